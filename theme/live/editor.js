// CodeMirror, set up for Python, in the colours of the page's other code.
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory, undo } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { HighlightStyle, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const KINDS = { kw: tags.keyword, st: tags.string, co: tags.comment, dv: tags.number, op: tags.operator };
const colours = HighlightStyle.define(
  Object.entries(KINDS).map(([kind, tag]) => ({ tag, color: `var(--quarto-hl-${kind}-color)` })),
);
const A_DAY = 86_400_000;

export function createEditor({ code, label, onChange, onRun }) {
  const run = () => {
    onRun();
    return true;
  };
  const view = new EditorView({
    doc: code,
    extensions: [
      pythonLanguage,
      syntaxHighlighting(colours),
      indentUnit.of("    "),
      indentOnInput(),
      history(),
      lineNumbers(),
      EditorView.lineWrapping,
      keymap.of([
        { key: "Mod-Enter", run },
        { key: "Shift-Enter", run },
        indentWithTab,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of(({ docChanged, transactions }) => {
        if (docChanged) onChange(!transactions[0].annotation(Transaction.remote));
      }),
    ],
  });
  // CodeMirror draws only the lines on screen, unless it is printing. Previews, screen
  // readers and the browser's own search need them all. It has no public switch for this.
  Object.defineProperty(view.viewState, "printing", { get: () => true, set() {} });
  // Tab passes through, until the reader clicks in the code or presses another key.
  view.contentDOM.addEventListener("focus", () => view.setTabFocusMode(A_DAY));
  view.contentDOM.addEventListener("click", () => view.setTabFocusMode(false));

  const read = () => view.state.doc.toString();
  const replace = (insert, remote) => {
    const annotations = [Transaction.remote.of(remote), isolateHistory.of("full")];
    if (insert !== read()) view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, annotations });
  };
  return {
    element: view.dom,
    read,
    write: (code) => replace(code, false),
    follow: (code) => replace(code, true), // a change that was made in another tab
    undo() {
      undo(view);
      view.focus();
    },
  };
}
