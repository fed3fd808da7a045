// The board and the list of moves, either of which plays one.

import { ARROWS, button, find, make, tint } from "./dom.js";
import { changedSquares, drawTexts } from "./grids.js";
import { startPicking } from "./picker.js";
import { drawShapes } from "./scene.js";

/** @import { Position, Values } from "./position.js" */

const views = find("views", HTMLElement);
const list = find("moves", HTMLFieldSetElement);

const moveButtons = () => [...list.querySelectorAll("button")].filter((it) => !it.hidden);

/**
 * Makes one button of the list the one that Tab stops at.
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

/** @param {string | undefined} move */
export function pointOut(move) {
  moveButtons().find((it) => it.querySelector("code")?.textContent === move)?.focus({ preventScroll: true });
}

/** @param {Position} position */
function drawBoard({ scenes }) {
  const figures = scenes.map(({ prefix, shapes, texts = [] }) => {
    const parts = shapes ? [drawShapes(shapes, prefix)] : drawTexts(texts);
    return prefix ? [make("figure", "", make("figcaption", "", prefix), ...parts)] : parts;
  });
  views.replaceChildren(...figures.flat());
  return [...views.querySelectorAll("g")].filter(({ dataset }) => dataset.name !== undefined);
}

/**
 * Shows them at once. The function that it returns adds their values, and puts the best first.
 * @param {Position} position
 * @param {(move: string) => void} play
 */
export function showMoves(position, play) {
  const [targets, before] = [drawBoard(position), position.scenes[0]?.texts];
  const named = Map.groupBy(targets, ({ dataset }) => dataset.name);
  const targetsOf = (/** @type {string[]} */ names) => names.flatMap((name) => named.get(name) ?? []);
  const entry = (/** @type {Position["moves"][number]} */ { text, odds, clicks, texts }) => {
    const runs = clicks ?? (before && texts && !position.has_more ? [changedSquares(before, texts)] : []);
    const [element, value] = [button("", () => play(text)), make("small", "")];
    element.append(make("code", "", text), value, ...(odds ? [make("small", "odds", odds)] : []));
    const point = (/** @type {boolean} */ isOn) => () => {
      for (const target of targetsOf(runs[0] ?? [])) target.classList.toggle("changed", isOn);
    };
    for (const type of ["pointerenter", "focus"]) element.addEventListener(type, point(true));
    for (const type of ["pointerleave", "blur"]) element.addEventListener(type, point(false));
    element.addEventListener("focus", () => rove(element));
    return { text, runs, button: element, value, play: () => play(text) };
  };
  const moves = position.moves.map(entry);
  const hadFocus = list.contains(document.activeElement);
  let [first, allowed] = [/** @type {typeof moves} */ ([]), moves];
  const fill = () => {
    const { activeElement } = document;
    const kept = first.filter((move) => allowed === moves || allowed.includes(move));
    const buttons = [...new Set([...kept, ...allowed.slice(0, position.listed)])].map((move) => move.button);
    list.replaceChildren(...buttons);
    const focused = buttons.find((it) => it === activeElement);
    rove(focused ?? buttons[0]);
    focused?.focus({ preventScroll: true });
  };
  const widths = position.moves.slice(0, position.listed).map(({ text, odds }) => Math.max(text.length, odds ? 22 : 0));
  list.style.setProperty("--letters", String(Math.max(0, ...widths)));
  startPicking(targets, moves, !before, (left) => {
    allowed = left;
    fill();
  });
  if (hadFocus) (moves[0]?.button ?? find("back", HTMLButtonElement)).focus({ preventScroll: true });

  return (/** @type {Values} */ { moves: swatches, best, value }) => {
    const byText = new Map(moves.map((move) => [move.text, move]));
    if (best && !byText.has(best)) byText.set(best, first.find(({ text }) => text === best) ?? entry({ text: best, odds: "" }));
    // The best move is worth what the position is, even if it comes too late to be valued.
    const valued = [...(best ? [{ ...value, move: best, is_best: true }] : []), ...swatches];
    for (const swatch of valued) {
      const move = byText.get(swatch.move);
      if (!move) continue;
      move.value.textContent = swatch.is_best ? `★ ${swatch.text}` : swatch.text;
      const own = move.runs.filter((run) => run.length === 1).flat();
      for (const element of [move.button, ...targetsOf(own)]) tint(element, swatch);
    }
    first = valued.flatMap(({ move, is_best }) => (is_best && byText.get(move)) || []);
    fill();
  };
}
