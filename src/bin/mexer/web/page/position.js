// The position's panel: the board, its value, and the moves.

import { changedSquares, drawViews } from "./board.js";
import { ARROWS, button, find, make, terms } from "./dom.js";
import { startPicking } from "./picker.js";

/** @import { Problem, Swatch } from "./ask.js" */
/** @import { View } from "./board.js" */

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
 * @property {View[]} views
 * @property {{text: string, views: View[]}[]} moves
 * @property {boolean} has_more
 *
 * @typedef {object} Values
 * @property {Swatch} value
 * @property {string | null} best
 * @property {string | null} grundy
 * @property {string} source
 * @property {string[][]} outlook what is still to come, as labels and amounts
 * @property {(Swatch & {is_best: boolean})[]} moves in the order of the position's, once known
 * @property {boolean} lacks_distances
 */

const views = find("views", HTMLElement);
const verdict = find("verdict", HTMLElement);
const list = find("moves", HTMLFieldSetElement);
const tally = find("tally", HTMLElement);
const trail = find("trail", HTMLElement);

const moveButtons = () => [...list.querySelectorAll("button")].filter((it) => !it.hidden);

/**
 * @param {HTMLElement} element
 * @param {Swatch} swatch
 */
function tint(element, { fill, ink }) {
  element.style.setProperty("--fill", fill);
  element.style.setProperty("--on-fill", ink);
  element.classList.add("valued");
}

/**
 * Makes one button of a group the one that Tab stops at.
 * @param {HTMLButtonElement | undefined} chosen
 */
function rove(chosen) {
  for (const other of moveButtons()) other.tabIndex = other === chosen ? 0 : -1;
}

list.addEventListener("keydown", (event) => {
  const [step, buttons] = [ARROWS[event.key], moveButtons()];
  if (!step) return;
  const columns = buttons.filter((other) => other.offsetTop === buttons[0]?.offsetTop).length;
  const next = buttons[buttons.findIndex((b) => b.matches(":focus")) + step[0] + step[1] * columns];
  event.preventDefault();
  next?.focus();
});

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
  moveButtons().find((it) => it.querySelector("code")?.textContent === move)?.focus({ preventScroll: true });
}

/**
 * @param {Position} position
 * @param {(move: string) => void} play
 */
function showMoves(position, play) {
  const squares = [...views.querySelectorAll("td")];
  const named = new Map(squares.map((td) => [td.dataset.square, td]));
  const moves = position.moves.map(({ text, views: after }) => {
    const changes = changedSquares(position.views, after);
    const changed = [...changes.keys()].flatMap((name) => named.get(name) ?? []);
    const [element, value] = [button("", () => play(text)), make("small", "")];
    element.append(make("code", "", text), value);
    const point = (/** @type {boolean} */ isOn) => () => {
      for (const square of changed) square.classList.toggle("changed", isOn);
    };
    for (const type of ["pointerenter", "focus"]) element.addEventListener(type, point(true));
    for (const type of ["pointerleave", "blur"]) element.addEventListener(type, point(false));
    element.addEventListener("focus", () => rove(element));
    const isUniform = new Set(changes.values()).size === 1;
    return { button: element, value, squares: changed, isUniform, play: () => play(text) };
  });
  // In a row of counts that a move changes all along, as in sowing, no one square stands for it.
  const isSown = moves.some(({ squares }) => squares.filter((td) => td.closest(".strip")).length > 2);
  const own = position.has_more || isSown ? new Map() : startPicking(squares, moves);
  const hadFocus = list.contains(document.activeElement);
  list.style.setProperty("--letters", String(Math.max(0, ...position.moves.map(({ text }) => text.length))));
  list.replaceChildren(...moves.map((move) => move.button));
  rove(moves[0]?.button);
  if (hadFocus) (moves[0]?.button ?? find("back", HTMLButtonElement)).focus({ preventScroll: true });
  return moves.map((move) => ({ ...move, square: own.get(move) }));
}

/**
 * Shows a position at once. The function that it returns adds the values, as they come.
 * @param {Position} position
 * @param {string} side the person's, if they are playing the engine
 * @param {(move: string) => void} play
 */
export function showPosition(position, side, play) {
  const { ending, is_puzzle, to_move } = position;
  const contest = side === to_move || is_puzzle ? "Your move." : "mexer is to move.";
  const turn = is_puzzle ? "from here." : `for the ${to_move} player, who is to move.`;
  views.replaceChildren(...drawViews(position.views));
  verdict.replaceChildren(make("p", ending ? "ending" : "", ending ?? (side ? contest : turn)));
  tally.replaceChildren(...terms(position.totals));
  find("move-form", HTMLFormElement).hidden = !position.has_more;
  find("moves-heading", HTMLElement).hidden = position.moves.length === 0 || side !== "";
  find("best", HTMLButtonElement).ariaDisabled = String(ending !== null);
  const moves = showMoves(position, play);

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
      ...(findDistances ? [button("Find distances", findDistances, "link")] : []),
    );
    tally.replaceChildren(...terms([...position.totals, ...values.outlook]));
    for (const [index, move] of moves.entries()) {
      const swatch = values.moves[index];
      if (!swatch) continue;
      move.value.textContent = swatch.is_best ? `★ ${swatch.text}` : swatch.text;
      tint(move.button, swatch);
      if (move.square) tint(move.square, swatch);
    }
  };
}
