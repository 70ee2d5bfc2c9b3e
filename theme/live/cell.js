// Turns a block of printed code into an editor, with its buttons, status line and result.
import { saveDraft, savedDraft } from "./draft.js";
import { createEditor } from "./editor.js";
import { Output } from "./output.js";
import * as python from "./python.js";

const CONTROLS = `
  <button class="btn btn-sm btn-primary" name="run">Run</button>
  <button class="btn btn-sm" name="stop" hidden>Stop</button>
  <button class="btn btn-sm" name="reset">Reset</button>
  <button class="btn btn-sm" name="copy">Copy</button>
  <progress aria-label="Loading Python" hidden></progress>
  <span role="status"></span>`;
const KEYS = "Ctrl+Enter runs. Esc, then Tab, leaves the editor.";

export class Cell {
  // What a run executes: any edited loops, and then a cell. page.js widens this.
  parts = () => [this];

  constructor(element, id, name) {
    Object.assign(this, { element, id, name });
    const printed = element.querySelector(".code-copy-outer-scaffold");
    this.original = printed.querySelector("code").textContent;
    this.editor = createEditor({
      code: savedDraft(id) ?? this.original,
      label: `Python code of ${name}. ${KEYS}`,
      onChange: () => this.#changed(),
      onRun: () => this.run(),
    });
    const bar = Object.assign(document.createElement("div"), { className: "live-bar", innerHTML: CONTROLS });
    printed.replaceWith(this.editor.element, bar);
    this.buttons = Object.fromEntries([...bar.querySelectorAll("button")].map((each) => [each.name, each]));
    this.progress = bar.querySelector("progress");
    this.status = bar.querySelector("[role=status]");
    this.buttons.run.onclick = () => this.run();
    this.buttons.stop.onclick = python.stop;
    this.buttons.reset.onclick = () => this.reset();
    this.buttons.copy.onclick = () => this.copy();
    this.buttons.copy.hidden = !navigator.clipboard;
  }

  get edited() {
    return this.editor.read() !== this.original;
  }

  #sources() {
    return this.parts().map(({ name, editor, element }) => ({
      name,
      code: editor.read(),
      module: element.dataset.module,
    }));
  }

  #changed() {
    this.unsaved = !saveDraft(this.id, this.edited ? this.editor.read() : null);
    this.element.dispatchEvent(new Event("live-edit", { bubbles: true }));
  }

  // Says whose code is here, and whether the result below belongs to it.
  describe() {
    if (this.running) return;
    const yours = this.parts().filter((part) => part.edited);
    const whose = yours.length ? `Your version of ${yours.map(({ name }) => name).join(" and ")}.` : "";
    const current = this.output ? this.request === JSON.stringify(this.#sources()) : !yours.length;
    const state = !current ? "Press Run for its result." : this.output ? this.outcome : KEYS;
    const warning = this.unsaved ? "This browser will not keep your edits." : "";
    this.#say([whose, state, warning].join(" ").trim());
  }

  #say(text) {
    if (this.status.textContent !== text) this.status.textContent = text;
  }

  run() {
    const sources = this.#sources();
    if (this.running && this.request === JSON.stringify(sources)) return;
    python.stop();
    this.request = JSON.stringify(sources);
    // The book's caption may be false of any other code's result.
    const altered = this.parts().some((part) => part.edited);
    const run = { output: new Output(), altered, faulty: false };
    this.#setRunning(run);
    this.#say("Loading Python…");
    python.run(sources, (message) => this.#hear(run, message));
  }

  async #hear(run, message) {
    if (message.total) return this.#showProgress(message);
    if (message.started) {
      run.started = performance.now();
      this.progress.hidden = true;
      return this.#say("Running…");
    }
    if (this.output !== run.output) this.#showOutput(run.output, run.altered);
    run.faulty ||= Boolean(message.error);
    await run.output.add(message.reason ? { error: `Python could not go on: ${message.reason}` } : message);
    if (!message.ending || this.running !== run) return;
    const seconds = ((performance.now() - run.started) / 1000).toFixed(2);
    const done = run.faulty ? "It ended with an error." : `Ran in ${seconds} s.`;
    this.outcome = { done, stopped: "Stopped.", failed: "Press Run to try again." }[message.ending];
    this.#setRunning(null);
  }

  #showProgress({ received, total }) {
    const loaded = received >= total;
    if (loaded) this.progress.removeAttribute("value");
    else this.progress.value = received / total;
    this.#say(loaded ? "Starting Python…" : `Loading Python, ${Math.round(total / 1e6)} MB…`);
  }

  #showOutput(output, altered) {
    this.output?.element.remove();
    this.output = output;
    if (output) this.element.querySelector(".live-output").prepend(output.element);
    this.element.classList.toggle("live-ran", Boolean(output));
    this.element.classList.toggle("live-altered", altered);
  }

  #setRunning(run) {
    this.running = run;
    if (!run && document.activeElement === this.buttons.stop) this.buttons.run.focus();
    this.buttons.stop.hidden = this.progress.hidden = !run;
    this.progress.removeAttribute("value");
    this.element.ariaBusy = Boolean(run);
    this.describe();
  }

  reset() {
    if (this.running) python.stop();
    this.#showOutput(null, false);
    this.editor.write(this.original);
    this.#setRunning(null);
  }

  async copy() {
    await navigator.clipboard.writeText(this.editor.read());
    this.#say("Copied.");
  }
}
