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
 *
 * @typedef {{findings: Finding[], is_proved?: boolean}} Findings
 */

const [guesser, checker] = [asker("guess-status"), asker("check-status")];
const [guesses, findings] = [find("guesses", HTMLElement), find("findings", HTMLElement)];
const claim = find("claim", HTMLInputElement);
const provedOnly = find("proved", HTMLInputElement);

/**
 * @param {Explorer} explorer
 * @param {Finding} finding
 */
function entry(explorer, { status, text, start, theory }) {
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
  return item;
}

/**
 * A button that adds a guess to the rules, and then gives way to one that proves it.
 * @param {Explorer} explorer
 * @param {string} theory
 */
function adder(explorer, theory) {
  const add = button("Add to the rules", () => {
    const stem = theory.match(/^theory (\w+)/m)?.[1] ?? "";
    let name = stem;
    for (let count = 2; new RegExp(`^theory +${name}\\b`, "m").test(explorer.place.rules); count++) {
      name = `${stem}_${count}`;
    }
    const item = add.parentElement;
    explorer.append(theory.replace(/^theory \w+/m, `theory ${name}`));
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
  if (answer.is_proved && !stated) explorer.go({ proved: "1" }, false);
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
  explorer.watchers.push((place, old) => {
    provedOnly.checked = place.proved !== "";
    if (place.rules === old.rules) return;
    for (const each of [guesser, checker]) each.cancel();
    for (const list of [guesses, findings]) list.replaceChildren();
  });
}
