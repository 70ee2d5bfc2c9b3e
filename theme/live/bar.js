// The buttons, progress bar and status line beneath an editor.
// Reset keeps to the far side, where a late click on Stop cannot land on it.
const CONTROLS = `
  <button class="btn btn-sm btn-primary" name="run">Run</button>
  <button class="btn btn-sm" name="stop" hidden>Stop</button>
  <progress aria-label="Loading Python" hidden></progress>
  <span role="status"></span>
  <div>
    <button class="btn btn-sm" name="undo" hidden>Undo</button>
    <button class="btn btn-sm" name="copy">Copy</button>
    <button class="btn btn-sm" name="reset">Reset</button>
  </div>`;

export function createBar(label, { run, stop, reset, undo, text }) {
  const settings = { className: "live-bar", role: "group", ariaLabel: label, innerHTML: CONTROLS };
  const element = Object.assign(document.createElement("div"), settings);
  const buttons = Object.fromEntries([...element.querySelectorAll("button")].map((each) => [each.name, each]));
  const progress = element.querySelector("progress");
  const status = element.querySelector("[role=status]");

  buttons.run.onclick = run;
  buttons.stop.onclick = stop;
  buttons.reset.onclick = reset;
  buttons.undo.onclick = undo;
  buttons.copy.hidden = !navigator.clipboard;
  buttons.copy.onclick = async () => {
    await navigator.clipboard.writeText(text());
    buttons.copy.textContent = "Copied";
    setTimeout(() => (buttons.copy.textContent = "Copy"), 1500);
  };

  // `loaded` is a share of the download, or "unknown"; without it there is no progress bar.
  function say(words, { running = false, loaded } = {}) {
    if (status.textContent !== words) status.textContent = words;
    if (!running && document.activeElement === buttons.stop) buttons.run.focus();
    buttons.stop.hidden = !running;
    progress.hidden = loaded === undefined;
    if (typeof loaded === "number") progress.value = loaded;
    else progress.removeAttribute("value");
  }

  return { element, buttons, say };
}
