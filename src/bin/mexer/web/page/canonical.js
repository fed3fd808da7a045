// A position's partisan value, and its thermograph.

import { find, make, shape, terms } from "./dom.js";

/**
 * @typedef {[number, number][]} Wall Corners, as a value and a temperature.
 * @typedef {{form: Record<string, string | undefined>, walls: [Wall, Wall], source: string}} Canonical
 */

const NAMES = {
  value: "Value",
  class: "Class",
  temperature: "Temperature",
  mean: "Mean",
  left_stop: "Left stop",
  right_stop: "Right stop",
  atomic_weight: "Atomic weight",
};
const [WIDTH, HEIGHT, MARGIN] = [320, 190, 36];

/** @param {Canonical} canonical */
function thermograph({ form, walls }) {
  const values = walls.flat().map(([value]) => value);
  const [high, low] = [Math.max(...values), Math.min(...values)];
  const [mean, heat] = walls[0].at(-1) ?? [0, 0];
  const top = 1.4 * heat || 1;
  // By custom, greater values are on the left.
  const x = (/** @type {number} */ value) =>
    high > low ? MARGIN + ((high - value) / (high - low)) * (WIDTH - 2 * MARGIN) : WIDTH / 2;
  const y = (/** @type {number} */ temperature) => (HEIGHT - 24) * (1 - temperature / top);
  const line = (/** @type {Wall} */ corners, /** @type {string} */ name) =>
    shape("polyline", { class: name, points: corners.map(([value, at]) => `${x(value)},${y(at)}`).join(" ") });
  const stop = (/** @type {Wall} */ wall, text = "") =>
    shape("text", { x: x(wall[0]?.[0] ?? 0), y: HEIGHT - 6, "text-anchor": "middle" }, text);
  return shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "The thermograph" },
    shape("polyline", { class: "ground", points: `0,${y(0)} ${WIDTH},${y(0)}` }),
    line(walls[0], "left"),
    line(walls[1], "right"),
    line([[mean, heat], [mean, top]], "mast"),
    stop(walls[0], form.left_stop),
    ...(form.left_stop === form.right_stop ? [] : [stop(walls[1], form.right_stop)]),
    ...(heat > 0 ? [shape("text", { x: x(mean) + 8, y: y(heat) - 4 }, `t = ${form.temperature}`)] : []),
  );
}

/** @param {Canonical | undefined} canonical */
export function showCanonical(canonical) {
  const panel = find("canonical", HTMLElement);
  if (!canonical) return panel.replaceChildren();
  const rows = Object.entries(NAMES).map(([key, name]) => [name, canonical.form[key] ?? ""]);
  panel.replaceChildren(
    make("dl", "", ...terms(rows.filter(([, text]) => text))),
    thermograph(canonical),
    make("p", "advice", `Left is the first player. From ${canonical.source}.`),
  );
}
