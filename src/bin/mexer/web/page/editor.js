// The rules: a transparent text area over a coloured copy of its text, with mistakes marked.

import { explained } from "./ask.js";
import { button, find, make } from "./dom.js";

/** @import { Problem, Spot } from "./ask.js" */
/** @import { Draft } from "./drafts.js" */

const area = find("rules", HTMLTextAreaElement);
const highlighted = find("highlighted", HTMLPreElement);
const mistakes = find("mistakes", HTMLElement);

const DECLARATIONS =
  "include param const state require def move win lose draw winner score end players impartial " +
  "symmetry stage regions show theory judge check claim gain cost part prefer again skip";
const KEYWORDS = "if elif else for while in and or not return break continue pass assert";
const anyOf = (/** @type {string} */ words) => `(?:${words.replaceAll(" ", "|")})\\b`;
const TOKENS = new RegExp(
  [
    "(?<comment>#.*)",
    `(?<string>"""[^]*?"""|"(?:\\\\.|[^"\\n])*"|'(?:\\\\.|[^'\\n])*')`,
    `(?<declaration>^[ \\t]*${anyOf(DECLARATIONS)}(?! *[-+*]?=))`,
    `(?<keyword>\\b${anyOf(KEYWORDS)})`,
    "(?<number>\\b\\d\\w*)",
    "\\w+|[^]",
  ].join("|"),
  "gmu",
);

/** @param {Spot[]} spots */
function paint(spots) {
  const lines = [make("div", "")];
  let column = 1;
  for (const { 0: token, groups = {} } of area.value.matchAll(TOKENS)) {
    const kind = Object.keys(groups).find((name) => groups[name]) ?? "";
    for (const [index, piece] of token.split("\n").entries()) {
      if (index > 0) {
        lines.push(make("div", ""));
        column = 1;
      }
      const [start, end] = [column, column + [...piece].length];
      const isWrong = spots.some(
        (spot) => spot.line === lines.length && spot.column < end && start < spot.column + spot.length,
      );
      const className = isWrong ? `${kind} wrong` : kind;
      lines.at(-1)?.append(className ? make("span", className, piece) : piece);
      column = end;
    }
  }
  for (const { line } of spots) lines[line - 1]?.classList.add("faulty");
  highlighted.replaceChildren();
  for (const line of lines) highlighted.append(line);
}

/** @param {Spot} spot */
function select({ line, column }) {
  const lines = area.value.split("\n").slice(0, line);
  const last = [...(lines.pop() ?? "")].slice(0, column - 1).join("");
  const offset = [...lines, last].join("\n").length;
  area.focus();
  area.setSelectionRange(offset, offset);
  highlighted.children[line - 1]?.scrollIntoView({ block: "nearest" });
}

/** @param {Problem[]} problems */
export function showMistakes(problems) {
  paint(problems.flatMap(({ spot }) => spot ?? []));
  area.setAttribute("aria-invalid", String(problems.length > 0));
  const entries = problems.map((problem) => {
    const { spot } = problem;
    const entry = explained(problem);
    if (spot) entry.prepend(button(`${spot.line}:${spot.column}`, () => select(spot), "link"));
    return entry;
  });
  mistakes.replaceChildren(...entries);
}

/** @param {string} rules */
export function showRules(rules) {
  if (area.value !== rules) area.value = rules;
  showMistakes([]);
}

/**
 * Adds to the end as typing would, so that it can be undone.
 * @param {string} text
 */
export function appendRules(text) {
  area.focus({ preventScroll: true });
  area.setSelectionRange(area.value.trimEnd().length, area.value.length);
  document.execCommand("insertText", false, text);
}

/**
 * @param {Draft[]} drafts
 * @param {(rules: string) => void} open
 */
export function showDrafts(drafts, open) {
  const items = drafts.map(({ text, time }) => {
    const label = `${new Date(time).toLocaleString()}, ${text.trimEnd().split("\n").length} lines`;
    return make("li", "", button(label, () => open(text), "link"));
  });
  find("drafts", HTMLElement).hidden = drafts.length === 0;
  find("draft-list", HTMLElement).replaceChildren(...items);
}

/**
 * @param {string} name of the game
 * @param {(rules: string) => void} changed
 */
export function startEditor(name, changed) {
  area.addEventListener("input", () => {
    changed(area.value);
    paint([]);
  });
  // Tab is left to move the focus, so Enter does the indenting.
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    const line = area.value.slice(0, area.selectionStart).split("\n").at(-1) ?? "";
    const indent = line.replace(/\S.*/, "") + (line.trimEnd().endsWith(":") ? "    " : "");
    // No newer call keeps the browser's undo history.
    if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
  });
  find("download", HTMLButtonElement).addEventListener("click", () => {
    const link = make("a", "");
    link.href = URL.createObjectURL(new Blob([area.value]));
    link.download = `${name}.game`;
    link.click();
    URL.revokeObjectURL(link.href);
  });
}
