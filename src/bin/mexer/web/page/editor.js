// The rules, in CodeMirror, with mistakes marked.

import { explained } from "./ask.js";
import * as cm from "./codemirror.js";
import { button, find, make } from "./dom.js";
import { language } from "./language.js";

/** @import { Problem, Spot } from "./ask.js" */

const mistakes = find("mistakes", HTMLElement);
// In a shadow root CodeMirror adopts its styles, which the page's policy would refuse as an element.
const root = find("editor", HTMLElement).attachShadow({ mode: "open", delegatesFocus: true });
const view = new cm.EditorView({ parent: root, root });
/** @type {NonNullable<Parameters<typeof cm.EditorState.create>[0]>["extensions"]} */
let extensions = [];

const theme = cm.EditorView.theme({
  "&": { maxHeight: "62vh", fontSize: "13.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "21px" },
  ".cm-content": { minHeight: "12em", padding: "10px 0" },
  ".cm-gutters": { border: "none", background: "none", color: "var(--faint)", fontSize: "11px" },
  ".cm-cursor": { borderLeftColor: "var(--ink)" },
  ".cm-selectionBackground": { background: "#62a8d955 !important" },
  ".cm-tooltip": { border: "1px solid var(--line)", background: "var(--card)" },
  ".cm-lintRange-error": { background: "var(--alarm)", textDecoration: "underline wavy var(--orange)" },
});

/** Takes the completion that is offered, or else indents. */
function tab() {
  const { state } = view;
  const { head, empty } = state.selection.main;
  if (cm.selectedCompletionIndex(state) === null) cm.moveCompletionSelection(true)(view);
  if (cm.acceptCompletion(view)) return true;
  const before = state.sliceDoc(state.doc.lineAt(head).from, head);
  if (!empty || before.trim() === "") return cm.indentMore(view);
  view.dispatch(state.replaceSelection(" ".repeat(4 - (before.length % 4))), { userEvent: "input" });
  return true;
}

/**
 * A spot counts characters, and the editor UTF-16 units.
 * @param {Spot} spot
 */
function rangeOf({ line, column, length }) {
  const { from, text } = view.state.doc.line(Math.min(line, view.state.doc.lines));
  const after = (/** @type {number} */ count) => from + [...text].slice(0, count).join("").length;
  return { from: after(column - 1), to: after(column - 1 + length) };
}

/** @param {Problem[]} problems */
export function showMistakes(problems) {
  const severity = /** @type {const} */ ("error");
  const marks = problems.flatMap(({ spot, message }) => (spot ? [{ ...rangeOf(spot), severity, message }] : []));
  view.dispatch(cm.setDiagnostics(view.state, marks));
  const entries = problems.map((problem) => {
    const [{ spot }, entry] = [problem, explained(problem)];
    const select = (/** @type {Spot} */ at) => {
      view.dispatch({ selection: { anchor: rangeOf(at).from }, scrollIntoView: true });
      view.focus();
    };
    if (spot) entry.prepend(button(`${spot.line}:${spot.column}`, () => select(spot), "link"));
    return entry;
  });
  mistakes.replaceChildren(...entries);
}

/**
 * Other rules, with a history of their own.
 * @param {string} rules
 */
export function showRules(rules) {
  if (view.state.doc.toString() !== rules) view.setState(cm.EditorState.create({ doc: rules, extensions }));
  showMistakes([]);
}

/**
 * Makes a change as one step that can be undone.
 * @param {(rules: string) => {from: number, to?: number, insert: string}} change
 */
export function changeRules(change) {
  const changes = change(view.state.doc.toString());
  const selection = { anchor: changes.from + changes.insert.length };
  view.dispatch({ changes, selection, scrollIntoView: true, annotations: cm.isolateHistory.of("full") });
}

/**
 * @param {{name: string, builtins: string[]}} game
 * @param {(rules: string) => void} changed
 */
export function startEditor({ name, builtins }, changed) {
  extensions = [
    language(builtins),
    theme,
    cm.lineNumbers(),
    cm.history(),
    cm.drawSelection(),
    cm.bracketMatching(),
    cm.closeBrackets(),
    cm.EditorView.lineWrapping,
    cm.EditorView.contentAttributes.of({ "aria-label": "The rules. Escape and then Tab leaves them." }),
    cm.keymap.of([{ key: "Tab", run: tab, shift: cm.indentLess }, ...cm.closeBracketsKeymap, ...cm.defaultKeymap, ...cm.historyKeymap]),
    cm.EditorView.updateListener.of(({ docChanged, state }) => docChanged && changed(state.doc.toString())),
  ];
  view.setState(cm.EditorState.create({ extensions }));
  // An Escape that closes the completions counts too.
  view.dom.addEventListener("keydown", ({ key }) => key === "Escape" && view.setTabFocusMode(2000));
  // Browsers keep one history for the whole page, and would undo a box that the keys were not typed in.
  /** @type {EventTarget | undefined} */
  let typedIn;
  addEventListener("keydown", (event) => (typedIn = event.composedPath()[0]), true);
  const guard = (/** @type {InputEvent} */ event) => {
    if (!event.inputType.startsWith("history") || event.composedPath()[0] === typedIn) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("beforeinput", guard, true);
  find("download", HTMLButtonElement).addEventListener("click", () => {
    const link = make("a", "");
    link.href = URL.createObjectURL(new Blob([view.state.doc.toString()]));
    link.download = `${name}.game`;
    link.click();
    URL.revokeObjectURL(link.href);
  });
}
