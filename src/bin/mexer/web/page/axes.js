// Where a map's cells go, and the labels from which each one's start can be read.

/** @import { Chart } from "./map.js" */

export const LETTER = 7.3;
const [TALLEST, LARGEST_CELL, MOST_LABELLED] = [560, 34, 600];

/**
 * The difference between neighbours, if they are integers and it is always the same.
 * @param {string[]} values
 */
function stepOf(values) {
  if (values.length < 2 || !values.every((value) => /^-?\d+$/.test(value))) return undefined;
  const [first = 0n, second = 0n] = values.slice(0, 2).map(BigInt);
  const step = second - first;
  return values.every((value, place) => BigInt(value) === first + step * BigInt(place)) ? step : undefined;
}

const longestOf = (/** @type {string[]} */ labels) => labels.reduce((most, it) => Math.max(most, it.length), 0);

/** Where a chart's cells go, in a given width. */
export class Grid {
  /**
   * @param {Chart} chart
   * @param {number} width
   */
  constructor({ across, up, cells }, width) {
    const longest = longestOf((up ?? across).values);
    this.step = up ? undefined : stepOf(across.values);
    // With no even step, no pair of labels gives a cell's start, so each cell bears its own.
    this.isLabelled = !up && this.step === undefined && cells.length <= MOST_LABELLED;
    this.left = this.isLabelled ? 22 : Math.min(longest, 20) * LETTER + 30;
    const room = width - this.left - 12;
    const labelled = Math.min(Math.max(longest * LETTER + 10, LARGEST_CELL), room);
    const wrapped = 10 * Math.max(1, Math.floor(room / 270), Math.round(Math.sqrt(cells.length) / 10));
    const fitting = this.isLabelled ? Math.floor(room / labelled) : wrapped;
    this.columns = up ? across.values.length : Math.min(fitting, cells.length);
    this.rows = Math.ceil(cells.length / this.columns);
    this.risesUp = up !== null;
    const sides = [room / this.columns, TALLEST / this.rows].map((side) => Math.min(side, LARGEST_CELL));
    const isSquare = Math.max(...sides) < 3 * Math.min(...sides);
    const plain = isSquare ? sides.map(() => Math.min(...sides)) : sides;
    const [wide = 1, tall = 1] = this.isLabelled ? [labelled, LARGEST_CELL] : plain;
    this.wide = wide;
    this.tall = tall;
    this.width = this.left + this.columns * wide + 12;
    this.height = this.rows * tall;
  }

  /**
   * Between a row's number and its place from the top, either way.
   * @param {number} row
   */
  flip(row) {
    return this.risesUp ? this.rows - 1 - row : row;
  }

  /**
   * A cell's left, top, width and height, on whole pixels of the screen.
   * @param {number} cell
   * @returns {[number, number, number, number]}
   */
  box(cell) {
    const [x, y] = [cell % this.columns, this.flip(Math.floor(cell / this.columns))];
    const snap = (/** @type {number} */ at) => Math.round(at * devicePixelRatio) / devicePixelRatio;
    const gap = Math.min(this.wide, this.tall) >= 9 ? 1 : 0;
    const [left, top] = [snap(this.left + x * this.wide), snap(y * this.tall)];
    const [right, bottom] = [snap(this.left + (x + 1) * this.wide), snap((y + 1) * this.tall)];
    return [left, top, Math.max(right - left - gap, 1), Math.max(bottom - top - gap, 1)];
  }

  /**
   * @param {number} x cells from the left
   * @param {number} y cells from the top
   */
  cellAt(x, y) {
    const isInside = x >= 0 && x < this.columns && y >= 0 && y < this.rows;
    return isInside ? this.flip(y) * this.columns + x : undefined;
  }
}

/**
 * The places to label on an axis: round numbers if it counts in ones, and `room` pixels apart.
 * @param {string[]} values
 * @param {number} side of a cell
 * @param {number} room
 */
function ticks(values, side, room) {
  const steps = [1, 10, 100, 1e3, 1e4, 1e5].flatMap((power) => [power, 2 * power, 5 * power]);
  const step = steps.find((size) => size * side >= room) ?? values.length;
  const shift = stepOf(values) === 1n ? Number(BigInt(values[0] ?? 0) % BigInt(step)) : 0;
  return [...values.entries()].filter(([place]) => (place + shift) % step === 0);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Chart} chart
 * @param {Grid} grid
 */
export function drawAxes(pen, { across, up }, grid) {
  const { left, wide, tall, height } = grid;
  const firsts = across.values.filter((_, place) => place % grid.columns === 0 && !grid.isLabelled);
  pen.textAlign = "right";
  for (const [row, label] of ticks(up?.values ?? firsts, tall, 24)) {
    const y = Math.max((grid.flip(row) + 0.5) * tall, 6);
    pen.fillText(label, left - 6, y, left - 26);
  }
  pen.textAlign = "center";
  const { step, columns } = grid;
  const offsets = step ? Array.from({ length: columns }, (_, column) => `+${step * BigInt(column)}`) : [];
  const labels = up ? across.values : offsets;
  const room = LETTER * (1 + longestOf(labels));
  for (const [column, label] of ticks(labels, wide, room)) {
    const middle = left + (column + 0.5) * wide;
    // A label that is cut off would read as another.
    if (middle + (label.length * LETTER) / 2 <= grid.width) pen.fillText(label, middle, height + 12);
  }
  if (up) pen.fillText(across.name, left + (grid.columns * wide) / 2, height + 32);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText((up ?? across).name, -height / 2, 8, height);
  pen.restore();
}
