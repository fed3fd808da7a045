// From a sweep to a theorem: guessing, checking and proving.

import { button, find, make, onSubmit } from "./dom.js";
import { asker } from "./explorer.js";
import { nameOf, settingsOf } from "./place.js";

/** @import { Explorer } from "./explorer.js" */

/**
 * @typedef {object} Finding
 * @property {"holds" | "proved" | "refuted" | "unknown"} status
 * @property {string} text a summary, and then details
 * @property {string | null} [start] the settings of a counterexample
 * @property {string} [theory] a guess, as rules
 * @property {string | null} [to_assume] the name of a theory that has passed its checks
 *
 * @typedef {{findings: Finding[]}} Findings
 */

const [guesser, checker] = [asker("guess-status"), asker("check-status")];
const [guesses, findings] = [find("guesses", HTMLElement), find("findings", HTMLElement)];
const claim = find("claim", HTMLInputElement);
const provedOnly = find("proved", HTMLInputElement);

/** What the guesses and the findings depend on. They go when that changes. */
const grounds = {
  guesses: (/** @type {Explorer} */ { place, swept }) => JSON.stringify([place.rules, swept, place.measure]),
  findings: (/** @type {Explorer} */ { place, settings, swept }) => JSON.stringify([place.rules, settings, swept, claim.value.trim()]),
};
const shownFor = { guesses: "", findings: "" };

/** @param {Explorer} explorer */
function dropStale(explorer) {
  for (const [key, list, each] of /** @type {const} */ ([["guesses", guesses, guesser], ["findings", findings, checker]])) {
    if (shownFor[key] === grounds[key](explorer)) continue;
    shownFor[key] = grounds[key](explorer);
    each.cancel();
    list.replaceChildren();
  }
}

/**
 * @param {Explorer} explorer
 * @param {Finding} finding
 */
function entry(explorer, { status, text, start, theory, to_assume }) {
  const [summary = "", ...details] = text.split("\n").map((line) => line.trim());
  const item = make("li", status, make("p", "", summary));
  if (details.length > 0) item.append(make("pre", "", details.join("\n")));
  if (start) {
    // A counterexample has every setting but the functions.
    const given = settingsOf(start).map(nameOf);
    const kept = explorer.about.settings.filter((it) => /^[^=]*\(/.test(it) && !given.includes(nameOf(it)));
    item.append(button("Go to the counterexample", () => explorer.jump([...kept, start].join(" "), "1")));
  }
  if (theory) item.append(adder(explorer, theory));
  if (to_assume && explorer.hasTheory(to_assume)) item.append(button("Assume it", () => explorer.assume(to_assume)));
  return item;
}

/**
 * A button that adds a guess to the rules, and then gives way to one that proves it.
 * @param {Explorer} explorer
 * @param {string} theory
 */
function adder(explorer, theory) {
  const add = button("Add to the rules", () => {
    const [item, name] = [add.parentElement, explorer.addTheory(theory)];
    const prove = button("Prove it", () => test(explorer, "prove", name));
    add.replaceWith(prove);
    guesses.replaceChildren(item ?? "");
    prove.focus();
  });
  return add;
}

/**
 * @param {Explorer} explorer
 * @param {"check" | "prove"} ask
 * @param {string} [theory] if just one is meant
 */
async function test(explorer, ask, theory) {
  explorer.settle();
  checker.cancel();
  findings.replaceChildren();
  const settings = ask === "check" ? explorer.swept : explorer.settings;
  const stated = theory ? null : claim.value.trim() || null;
  const question = { ask, rules: explorer.about.rules, settings, claim: stated, theory };
  find("theories", HTMLElement).scrollIntoView({ block: "nearest" });
  /** @type {Findings | undefined} */
  const answer = await checker.ask(question, ask === "check" ? "Checking…" : "Proving…");
  if (!answer) return;
  findings.replaceChildren(...answer.findings.map((finding) => entry(explorer, finding)));
}

/** @param {Explorer} explorer */
async function guess(explorer) {
  const sweep = find("sweep", HTMLInputElement);
  explorer.settle({ sweep: sweep.value.trim() || sweep.placeholder });
  guesses.replaceChildren();
  const question = { ask: "guess", rules: explorer.about.rules, settings: explorer.swept, measure: explorer.place.measure };
  /** @type {Findings | undefined} */
  const answer = await guesser.ask(question, "Looking for a pattern…");
  guesses.replaceChildren(...(answer?.findings ?? []).map((finding) => entry(explorer, finding)));
}

/** @param {Explorer} explorer */
export function startTheories(explorer) {
  onSubmit("check-form", () => test(explorer, "check"));
  find("prove", HTMLElement).addEventListener("click", () => test(explorer, "prove"));
  find("guess", HTMLElement).addEventListener("click", () => guess(explorer));
  provedOnly.addEventListener("change", () => explorer.go({ proved: provedOnly.checked ? "1" : "" }));
  claim.addEventListener("input", () => dropStale(explorer));
  explorer.watchers.push((place) => {
    provedOnly.checked = place.proved !== "";
    dropStale(explorer);
  });
}
