// Turns a block of printed code into an editor, and keeps its result and status true to it.
import { createBar } from "./bar.js";
import { saveDraft, savedDraft, watchDraft } from "./draft.js";
import { createEditor } from "./editor.js";
import { Output } from "./output.js";
import * as python from "./python.js";

const KEYS = "Ctrl+Enter runs. Esc, then Tab, leaves the editor.";

export class Cell {
  // What a run executes: any edited loops, and then a cell. page.js widens this.
  parts = () => [this];
  #running = null; // the run in progress
  #shown = null; // the run whose result is on the page, in place of the stored one
  #outcome = "";
  #unsaved = false;

  constructor(element, id, name) {
    Object.assign(this, { element, name });
    const printed = element.querySelector(".code-copy-outer-scaffold");
    const run = () => this.#run();
    this.original = printed.querySelector("code").textContent;
    this.editor = createEditor({
      code: savedDraft(id) ?? this.original,
      label: `Python code of ${name}. ${KEYS}`,
      onRun: run,
      onChange: (byReader) => {
        if (byReader) this.#unsaved = !saveDraft(id, this.edited ? this.editor.read() : null);
        this.bar.buttons.undo.hidden = true;
        dispatchEvent(new Event("live-edit"));
      },
    });
    watchDraft(id, (draft) => this.#unsaved || this.editor.follow(draft ?? this.original));
    this.bar = createBar(`Controls of ${name}`, {
      run,
      stop: python.stop,
      reset: () => this.#reset(),
      undo: this.editor.undo,
      text: this.editor.read,
    });
    printed.replaceWith(this.editor.element, this.bar.element);
    this.output = Object.assign(element.querySelector(".live-output"), { ariaLive: "polite" });
  }

  get edited() {
    return this.editor.read() !== this.original;
  }

  #request() {
    const source = ({ name, editor, element }) => ({ name, code: editor.read(), module: element.dataset.module });
    return JSON.stringify(this.parts().map(source));
  }

  // Says whose code is here, and whether the result below belongs to it.
  describe() {
    if (this.#running) return;
    const yours = this.parts().filter((part) => part.edited);
    const stale = this.#shown ? this.#shown.request !== this.#request() : yours.length > 0;
    const sentences = [
      yours.length && `Your version of ${yours.map(({ name }) => name).join(" and ")}.`,
      stale && "Press Run for its result.",
      this.#unsaved && "This browser will not keep your edits.",
      stale && this.#shown ? "" : this.#outcome,
    ];
    this.bar.say(sentences.filter(Boolean).join(" ") || KEYS);
    this.element.classList.toggle("live-stale", stale);
  }

  #run() {
    const request = this.#request();
    if (this.#running?.request === request) return;
    const run = { request, output: new Output(), altered: this.parts().some((part) => part.edited) };
    python.run(request, (message) => this.#hear(run, message)); // which first ends any other
    this.#running = run;
    this.bar.say("Starting Python…", { running: true, loaded: "unknown" });
  }

  #hear(run, message) {
    if (message.total) this.#showProgress(message);
    else if (message.started) this.#start(run);
    else if (message.ending) this.#end(run, message);
    else run.output.show(message);
  }

  #showProgress({ received, total }) {
    const words = `Loading Python, ${Math.round(total / 1e6)} MB…`;
    if (received < total) this.bar.say(words, { running: true, loaded: received / total });
    else this.bar.say("Starting Python…", { running: true, loaded: "unknown" });
  }

  #start(run) {
    run.started = performance.now();
    this.output.ariaBusy = true;
    this.#show(run);
    this.bar.say("Running…", { running: true });
  }

  #end(run, { ending, reason }) {
    const seconds = ((performance.now() - run.started) / 1000).toFixed(2);
    const done = run.output.faulty ? "It ended with an error." : `Ran in ${seconds}\u00a0s.`;
    const failed = `Python could not go on (${reason}). Run tries again.`;
    this.#outcome = { done, failed, stopped: "Stopped." }[ending];
    if (this.#shown !== run) this.#show(null); // an older result is not this run's
    this.#running = null;
    this.output.ariaBusy = false;
    this.describe();
  }

  #show(run) {
    this.#shown?.output.element.remove();
    this.#shown = run;
    if (run) this.output.prepend(run.output.element);
    this.element.classList.remove("live-stale");
    this.element.classList.toggle("live-ran", Boolean(run));
    // The book's caption may be false of any other code's result.
    this.element.classList.toggle("live-altered", Boolean(run?.altered));
  }

  #reset() {
    if (this.#running) python.stop();
    this.#outcome = "";
    this.#show(null);
    if (this.edited) {
      this.editor.write(this.original);
      this.bar.buttons.undo.hidden = false;
    }
    this.describe();
  }
}
