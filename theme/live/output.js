// Shows a run's text, figures and error as they arrive. Text is never read as HTML.
export class Output {
  #shown = Promise.resolve();

  constructor() {
    this.element = Object.assign(document.createElement("div"), { className: "live-result" });
  }

  #add(tag, className) {
    return this.element.appendChild(Object.assign(document.createElement(tag), { className }));
  }

  #print(text, className) {
    const last = this.element.lastChild;
    (last?.className === className ? last : this.#add("pre", className)).append(text);
  }

  async #show({ text, error, ...figure }) {
    if (text) this.#print(text, "live-text");
    if (error) this.#print(error, "live-error");
    if (!figure.panels) return;
    const { drawPanels } = await import("./figure.js");
    drawPanels(this.#add("div", "live-figure"), figure);
  }

  // Resolves once the message is on the page, after all those before it.
  add(message) {
    this.#shown = this.#shown
      .then(() => this.#show(message))
      .catch((error) => this.#print(`The figure could not be drawn: ${error.message}`, "live-error"));
    return this.#shown;
  }
}
