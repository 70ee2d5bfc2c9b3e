// Shows a run's text, figures and error as they arrive. Text is never read as HTML.
import { drawPanels } from "./figure.js";

export class Output {
  element = Object.assign(document.createElement("div"), { className: "live-result" });
  faulty = false;

  #add(tag, className) {
    return this.element.appendChild(Object.assign(document.createElement(tag), { className }));
  }

  #print(text, className) {
    const last = this.element.lastChild;
    (last?.className === className ? last : this.#add("pre", className)).append(text);
  }

  #draw(figure) {
    try {
      drawPanels(this.#add("div", "live-figure"), figure);
    } catch (error) {
      this.show({ error: `The figure could not be drawn: ${error.message}` });
    }
  }

  show({ text, error, ...figure }) {
    if (text) this.#print(text, "live-text");
    if (error) this.#print(error, "live-error");
    if (figure.panels) this.#draw(figure);
    this.faulty ||= Boolean(error);
  }
}
