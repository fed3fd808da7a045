// The position's panel: the board, its value, and the moves.

import { changedSquares, drawViews } from "./board.js";
import { ARROWS, button, find, make } from "./dom.js";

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
 * @property {string} turn
 * @property {View[]} views
 * @property {{text: string, views: View[]}[]} moves
 * @property {boolean} has_more
 *
 * @typedef {object} Values
 * @property {Swatch} value
 * @property {string | null} best
 * @property {string[]} notes
 * @property {(Swatch & {is_best: boolean})[]} moves in the order of the position's, once known
 * @property {boolean} lacks_distances
 */

const views = find("views", HTMLElement);
const verdict = find("verdict", HTMLElement);
const list = find("moves", HTMLFieldSetElement);
const trail = find("trail", HTMLElement);

const moveButtons = () => [...list.querySelectorAll("button")];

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
 * Shows a position at once. The function that it returns adds the values, as they come.
 * @param {Position} position
 * @param {(move: string) => void} play
 */
export function showPosition(position, play) {
  views.replaceChildren(...drawViews(position.views));
  verdict.replaceChildren(make("p", "", position.turn));
  find("move-form", HTMLFormElement).hidden = !position.has_more;
  find("moves-heading", HTMLElement).hidden = position.moves.length === 0;
  find("best", HTMLButtonElement).ariaDisabled = "true";

  const squares = new Map([...views.querySelectorAll("td")].map((td) => [td.dataset.square, td]));
  const changes = position.moves.map((move) =>
    changedSquares(position.views, move.views).flatMap((name) => squares.get(name) ?? []),
  );
  const moves = position.moves.map(({ text }, index) => {
    const changed = changes[index] ?? [];
    const element = button("", () => play(text));
    const value = make("small", "", "…");
    element.append(make("code", "", text), value);
    const point = (/** @type {boolean} */ isOn) => () => {
      for (const square of changed) square.classList.toggle("changed", isOn);
    };
    for (const type of ["pointerenter", "focus"]) element.addEventListener(type, point(true));
    for (const type of ["pointerleave", "blur"]) element.addEventListener(type, point(false));
    element.addEventListener("focus", () => rove(element));
    // A square stands for a move that changes nothing else, if no other move changes it.
    const [only] = changed;
    const isOwn = changed.length === 1 && changes.filter((c) => only && c.includes(only)).length === 1;
    const square = isOwn && !position.has_more ? only : undefined;
    square?.classList.add("playable");
    square?.setAttribute("title", text);
    square?.addEventListener("click", () => play(text));
    return { element, value, square };
  });
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...moves.map(({ element }) => element));
  rove(moves[0]?.element);
  if (hadFocus) (moves[0]?.element ?? find("back", HTMLButtonElement)).focus({ preventScroll: true });

  /**
   * @param {Values} values
   * @param {(() => void) | null} findDistances offered if they were not found at once
   */
  return (values, findDistances) => {
    const badge = make("strong", "", values.value.text);
    tint(badge, values.value);
    const best = values.best ? [" Best: ", make("code", "", values.best)] : [];
    verdict.replaceChildren(
      make("p", "", badge, position.turn, ...best),
      ...values.notes.map((note) => make("p", "advice", note)),
      ...(findDistances ? [button("Find distances", findDistances, "link")] : []),
    );
    find("best", HTMLButtonElement).ariaDisabled = String(moves.length === 0);
    for (const [index, { element, value, square }] of moves.entries()) {
      const swatch = values.moves[index];
      if (!swatch) continue;
      value.textContent = swatch.is_best ? `★ ${swatch.text}` : swatch.text;
      tint(element, swatch);
      if (square) tint(square, swatch);
    }
  };
}
