// What `check` found.

import { button, find, make } from "./dom.js";

/**
 * @typedef {object} Finding
 * @property {boolean} holds
 * @property {string} text as `mexer check` prints it
 * @property {string[] | null} counterexample its settings
 */

/**
 * @param {Finding[]} findings
 * @param {(settings: string[]) => void} open
 */
export function showFindings(findings, open) {
  const items = findings.map(({ holds, text, counterexample }) => {
    const [summary = "", ...details] = text.split("\n").map((line) => line.trim());
    const item = make("li", holds ? "holds" : "fails", make("p", "", summary));
    if (details.length > 0) item.append(make("pre", "", details.join("\n")));
    if (counterexample) item.append(button("Go to the counterexample", () => open(counterexample)));
    return item;
  });
  find("findings", HTMLElement).replaceChildren(...items);
}
