// The rule language, as the editor knows it: its words, its indentation and its completions.

import { autocompletion, HighlightStyle, indentOnInput, indentService, indentUnit, StreamLanguage, syntaxHighlighting, tags } from "./codemirror.js";

const words = (/** @type {string} */ text) => text.split(" ");
const DECLARATIONS = words(
  "include param const state require def move win lose draw winner score end players impartial assume " +
    "symmetry stage regions show view clicks theory judge check claim gain cost part prefer again skip",
);
const KEYWORDS = words("if elif else for while in is and or not return break continue pass assert lambda del");
const VALUES = words("True False None player stuck endless WIN DRAW LOSS INFINITE");
const NAME = /[\p{L}_][\p{L}\p{N}_]*/u;
const STEP = 4;

const tokens = StreamLanguage.define({
  startState: () => ({ closer: "" }),
  token(stream, state) {
    const opener = state.closer ? null : stream.match(/^("""|''')/);
    if (Array.isArray(opener)) state.closer = opener[0];
    if (state.closer) {
      if (stream.skipTo(state.closer) && stream.match(state.closer)) state.closer = "";
      else stream.skipToEnd();
      return "string";
    }
    const isFirst = /^\s*(assume\s+)?$/.test(stream.string.slice(0, stream.pos));
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^(["'])(\\.|(?!\1).)*\1?/)) return "string";
    if (stream.match(/^\d\w*/)) return "number";
    if (!stream.match(new RegExp(`^${NAME.source}`, "u"))) {
      stream.next();
      return null;
    }
    const word = stream.current();
    if (isFirst && DECLARATIONS.includes(word) && !stream.match(/^\s*([-+*]?=|\[)/, false)) return "definitionKeyword";
    return KEYWORDS.includes(word) ? "keyword" : VALUES.includes(word) ? "atom" : null;
  },
  languageData: { commentTokens: { line: "#" }, indentOnInput: /^\s*(else:|elif )$/ },
});

const indentOf = (/** @type {string} */ line) => line.search(/\S|$/);

const indentation = indentService.of((context, at) => {
  const { doc } = context.state;
  const { text, number, from } = doc.lineAt(at);
  if (context.simulatedBreak !== null) {
    const code = text.slice(0, at - from).replace(/#[^"']*$/, "");
    const opens = /[:([{]\s*$/.test(code);
    const closes = /^\s*(return|pass|skip|break|continue)\b/.test(code);
    return Math.max(0, indentOf(code) + (opens ? STEP : closes ? -STEP : 0));
  }
  // An `else` lines up with the nearest `if` that is still open.
  let limit = indentOf(text);
  for (let above = number - 1; above > 0 && /^\s*(else|elif)\b/.test(text); above--) {
    const line = doc.line(above).text;
    if (line.trim() === "" || indentOf(line) > limit) continue;
    if (/^\s*(if|elif)\b/.test(line)) return indentOf(line);
    limit = Math.min(limit, indentOf(line));
  }
  return null;
});

const colours = HighlightStyle.define([
  { tag: [tags.comment, tags.string], color: "var(--faint)" },
  { tag: tags.definitionKeyword, color: "var(--blue)", fontWeight: "bold" },
  { tag: tags.keyword, color: "var(--violet)" },
  { tag: [tags.number, tags.atom], color: "var(--orange)" },
]);

/** @param {string[]} builtins */
export function language(builtins) {
  const completion = autocompletion({
    // Enter starts a line, unless a completion has been picked.
    selectOnOpen: false,
    icons: false,
    override: [
      (context) => {
        const word = context.matchBefore(NAME);
        if ((!word && !context.explicit) || context.tokenBefore(["comment", "string"])) return null;
        const [text, from] = [context.state.doc.toString(), word?.from ?? context.pos];
        const code = `${text.slice(0, from)} ${text.slice(context.pos)}`.replace(/"""[\s\S]*?"""|"[^"\n]*"|#.*/g, "");
        const known = new Set([...builtins, ...DECLARATIONS, ...KEYWORDS, ...VALUES]);
        const own = new Set(code.match(new RegExp(NAME, "gu")));
        const options = [...own.union(known)].map((label) => ({ label, boost: known.has(label) ? 0 : 1 }));
        return { from, options, validFor: /^\w*$/ };
      },
    ],
  });
  return [tokens, indentUnit.of(" ".repeat(STEP)), indentation, indentOnInput(), syntaxHighlighting(colours), completion];
}
