// The position's panel: its value, the totals, and the moves that led to it.

import { button, find, make, terms, tint } from "./dom.js";
import { pointOut, showMoves } from "./moves.js";

/** @import { Problem, Swatch } from "./ask.js" */
/** @import { View } from "./grids.js" */
/** @import { Shape } from "./scene.js" */

/**
 * @typedef {object} Position What is known without solving.
 * @property {string} description
 * @property {string} defaults every setting, as it is at the start
 * @property {string} sweep one that may be worth drawing
 * @property {number} theories
 * @property {string[]} played as many of the moves asked for as were legal
 * @property {Problem | null} refusal why the next was not
 * @property {string[]} movers who made each, "first" or "second"
 * @property {string} to_move
 * @property {boolean} is_puzzle
 * @property {boolean} may_be_partisan
 * @property {boolean} is_circling the player to move has come round to it within one turn
 * @property {string | null} ending the result, if the game is over
 * @property {string[][]} totals what has been gained or spent, as labels and amounts
 * @property {{prefix: string, shapes?: Shape[], texts?: View[]}[]} scenes one for each component
 * @property {Problem | null} flaw in the rules' `view` or `clicks`
 * @property {{text: string, odds: string, clicks?: string[][], texts?: View[]}[]} moves
 * @property {number} listed how many of those go in the list
 * @property {boolean} has_more
 *
 * @typedef {object} Values
 * @property {Swatch} value
 * @property {string | null} best
 * @property {string | null} grundy
 * @property {string} source
 * @property {string | null} theorem one that was found from the rules, and gave the answer
 * @property {string[][]} outlook what is still to come, as labels and amounts
 * @property {(Swatch & {move: string, is_best: boolean})[]} moves once they are known
 * @property {boolean} lacks_distances
 */

const verdict = find("verdict", HTMLElement);
const tally = find("tally", HTMLElement);
const trail = find("trail", HTMLElement);

/**
 * @param {string[]} played
 * @param {string[]} undone moves that Forward would play again
 * @param {(count: number) => void} goTo keeps so many moves
 */
export function showTrail(played, undone, goTo) {
  const hadFocus = trail.contains(document.activeElement);
  const steps = ["start", ...played, ...undone].map((text, count) => {
    const step = button(text, () => goTo(count), count > played.length ? "link undone" : "link");
    if (count === played.length) step.setAttribute("aria-current", "step");
    return step;
  });
  trail.replaceChildren(...(steps.length > 1 ? steps : []));
  if (hadFocus) steps[played.length]?.focus();
  find("back", HTMLButtonElement).ariaDisabled = String(played.length === 0);
  find("forward", HTMLButtonElement).ariaDisabled = String(undone.length === 0);
}

/**
 * @param {string} text
 * @param {string} [move] one to point out
 */
export function showRemark(text, move) {
  find("remark", HTMLElement).textContent = text;
  if (move) pointOut(move);
}

/**
 * @param {string} text
 * @param {(theory: string) => void} add
 */
function theorem(text, add) {
  const adder = /^theory /m.test(text) ? [button("Add to the rules", () => add(text))] : [];
  return make("div", "theorem", make("pre", "", text.trimEnd()), ...adder);
}

/**
 * Shows a position at once. The function that it returns adds the values, as they come.
 * @param {Position} position
 * @param {string} side the person's, if they are playing the engine
 * @param {(move: string) => void} play
 * @param {(theory: string) => void} addTheory
 */
export function showPosition(position, side, play, addTheory) {
  const { ending, is_puzzle, to_move } = position;
  const contest = side === to_move || is_puzzle ? "Your move." : "mexer is to move.";
  const turn = is_puzzle ? "from here." : `for the ${to_move} player, who is to move.`;
  verdict.replaceChildren(make("p", ending ? "ending" : "", ending ?? (side ? contest : turn)));
  tally.replaceChildren(...terms(position.totals));
  find("move-form", HTMLFormElement).hidden = !position.has_more;
  find("moves-heading", HTMLElement).hidden = position.moves.length === 0 || side !== "";
  find("best", HTMLButtonElement).ariaDisabled = String(ending !== null);
  const valueMoves = showMoves(position, play);

  /**
   * @param {Values} values
   * @param {(() => void) | null} findDistances offered if they were not found at once
   */
  return (values, findDistances) => {
    if (ending) return;
    const badge = make("strong", "", values.value.text);
    tint(badge, values.value);
    const best = values.best ? [" Best: ", make("code", "", values.best)] : [];
    const grundy = values.grundy && !values.value.text.includes("Grundy") ? `Grundy value ${values.grundy}. ` : "";
    verdict.replaceChildren(
      make("p", "", badge, turn, ...best),
      make("p", "advice", `${grundy}From ${values.source}.`),
      ...(values.theorem ? [theorem(values.theorem, addTheory)] : []),
      ...(findDistances ? [button("Find distances", findDistances, "link")] : []),
    );
    tally.replaceChildren(...terms([...position.totals, ...values.outlook]));
    valueMoves(values);
  };
}
