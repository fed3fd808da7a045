// Questions to the server: their answers, their progress, and cancelling them.

import { button, make } from "./dom.js";

/** @typedef {{line: number, column: number, length: number}} Spot A place in the rules. */
/** @typedef {{message: string, advice: string[], spot: Spot | null}} Problem */
/** @typedef {{text: string, fill: string, ink: string}} Swatch A value in words and colours. */

/** Work that is done sooner shows no progress. */
const QUIET_MS = 250;
const RETRY_MS = 1000;
const LOST = { message: "The server does not answer. The page will go on once `mexer serve` runs again.", advice: [], spot: null };

/** @param {Problem} problem */
export function explained({ message, advice }) {
  const notes = advice.map((line) => make("p", "advice", line));
  return make("div", "problem", make("p", "", message), ...notes);
}

/** One panel's questions. A new one cancels the one before. */
export class Asker {
  /** @type {AbortController | undefined} */
  #running;

  /**
   * @param {HTMLElement} status where progress and problems are shown
   * @param {(problems: Problem[]) => void} blame gets the problems that have a place in the rules
   */
  constructor(status, blame) {
    this.status = status;
    this.blame = blame;
  }

  cancel() {
    this.#running?.abort();
    this.status.replaceChildren();
  }

  /**
   * The answer, or nothing if the question failed or was cancelled.
   * @template T
   * @param {object} question
   * @param {string} doing what the wait is for
   * @returns {Promise<T | undefined>}
   */
  async ask(question, doing) {
    // A warning is given once, so it stays while the same panel asks for more.
    const warnings = [...this.status.querySelectorAll(".warning")];
    this.cancel();
    this.status.append(...warnings);
    const running = new AbortController();
    this.#running = running;
    const stop = () => {
      this.cancel();
      this.status.append(make("p", "advice", "Cancelled."));
    };
    const timer = setTimeout(() => {
      if (running.signal.aborted) return;
      this.status.replaceChildren(make("p", "busy", doing, button("Cancel", stop)));
    }, QUIET_MS);
    let answer = await post(question, running.signal);
    clearTimeout(timer);
    while (!answer && !running.signal.aborted) {
      this.status.replaceChildren(explained(LOST));
      await new Promise((wake) => setTimeout(wake, RETRY_MS));
      answer = await post(question, running.signal);
    }
    if (!answer || running.signal.aborted) return undefined;
    this.status.replaceChildren();
    if (!answer.errors) {
      const texts = new Set([...warnings.map((it) => it.textContent ?? ""), ...(answer.warnings ?? [])]);
      this.status.append(...[...texts].map((text) => make("p", "advice warning", text)));
      return /** @type {T} */ (answer);
    }
    const placed = answer.errors.filter(({ spot }) => spot);
    if (placed.length > 0) this.blame(placed);
    // The marks in the rules go with the next question of any panel, so each panel keeps its own words.
    const [first] = placed;
    const shown = first ? [{ ...first, message: `Line ${first.spot?.line}: ${first.message}` }] : answer.errors;
    this.status.append(...shown.map(explained));
    return undefined;
  }
}

/**
 * @param {object} question
 * @param {AbortSignal} signal
 * @returns {Promise<{errors?: Problem[], warnings?: string[]} | undefined>} nothing without a server
 */
async function post(question, signal) {
  try {
    const response = await fetch("ask", { method: "POST", body: JSON.stringify(question), signal });
    if (response.ok) return await response.json();
    const message = response.status === 413 ? "The rules are too long to send." : await response.text();
    return { errors: [{ message, advice: [], spot: null }] };
  } catch {
    return undefined;
  }
}
