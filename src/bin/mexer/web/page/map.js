// The map of a sweep. Two sweeps go across and up; one is wrapped into rows, like a calendar.

import { ARROWS, find, make } from "./dom.js";

/** @import { Swatch } from "./ask.js" */

/**
 * @typedef {{name: string, values: string[]}} Axis
 * @typedef {object} Chart
 * @property {Axis} across
 * @property {Axis | null} up
 * @property {(Swatch & {amount: string})[]} swatches
 * @property {(number | null)[]} cells row by row from the bottom, places in `swatches`
 * @property {{label: string, colours: string[], ends: [string, string] | null}[]} legend
 * @property {string[]} notes
 */

const figure = find("chart", HTMLElement);
const canvas = find("cells", HTMLCanvasElement);
const caption = find("cell", HTMLElement);
const [LETTER, TALLEST, LARGEST_CELL, BELOW] = [7.3, 560, 34, 42];

/** Where a chart's cells go, in a given width. */
class Grid {
  /**
   * @param {Chart} chart
   * @param {number} width
   */
  constructor({ across, up, cells }, width) {
    const labels = (up ?? across).values;
    const longest = labels.reduce((most, label) => Math.max(most, label.length), 0);
    this.left = Math.min(longest, 14) * LETTER + 30;
    const room = width - this.left - 12;
    const wrapped = 10 * Math.max(1, Math.floor(room / 270), Math.round(Math.sqrt(cells.length) / 10));
    this.columns = up ? across.values.length : Math.min(wrapped, cells.length);
    this.rows = Math.ceil(cells.length / this.columns);
    this.risesUp = up !== null;
    const sides = [room / this.columns, TALLEST / this.rows].map((side) => Math.min(side, LARGEST_CELL));
    const isSquare = Math.max(...sides) < 3 * Math.min(...sides);
    const [wide = 1, tall = 1] = isSquare ? sides.map(() => Math.min(...sides)) : sides;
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
  const first = Number(values[0]);
  const shift = Number(values.at(-1)) - first === values.length - 1 ? first : 0;
  return [...values.entries()].filter(([place]) => (place + shift) % step === 0);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Chart} chart
 * @param {Grid} grid
 */
function drawAxes(pen, { across, up }, grid) {
  const { left, wide, tall, height } = grid;
  pen.fillStyle = getComputedStyle(canvas).color;
  const firsts = across.values.filter((_, place) => place % grid.columns === 0);
  pen.textAlign = "right";
  for (const [row, label] of ticks(up?.values ?? firsts, tall, 24)) {
    const y = Math.max((grid.flip(row) + 0.5) * tall, 6);
    pen.fillText(label, left - 6, y, left - 26);
  }
  pen.textAlign = "center";
  const offsets = Array.from({ length: grid.columns }, (_, column) => `+${column}`);
  const labels = up ? across.values : /^-?\d+$/.test(across.values[0] ?? "") ? offsets : [];
  const room = LETTER * (2 + (labels.at(-1)?.length ?? 0));
  for (const [column, label] of ticks(labels, wide, room)) {
    pen.fillText(label, left + (column + 0.5) * wide, height + 12);
  }
  if (up) pen.fillText(across.name, left + (grid.columns * wide) / 2, height + 32);
  pen.save();
  pen.rotate(-Math.PI / 2);
  pen.fillText((up ?? across).name, -height / 2, 8, height);
  pen.restore();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Chart} chart
 * @param {Grid} grid
 */
function drawCells(pen, { cells, swatches }, grid) {
  const digits = swatches.reduce((most, { amount }) => Math.max(most, amount.length), 0);
  const hasAmounts = grid.tall >= 15 && grid.wide >= digits * LETTER + 5;
  // Cells may share a pixel, so the rarest values go last, on top.
  const groups = Map.groupBy(cells.keys(), (cell) => swatches[cells[cell] ?? -1]);
  pen.textAlign = "center";
  for (const [swatch, group] of [...groups].sort((a, b) => b[1].length - a[1].length)) {
    if (!swatch) continue;
    for (const cell of group) {
      const [x, y, width, height] = grid.box(cell);
      pen.fillStyle = swatch.fill;
      pen.fillRect(x, y, width, height);
      if (!hasAmounts) continue;
      pen.fillStyle = swatch.ink;
      pen.fillText(swatch.amount, x + width / 2, y + height / 2 + 1);
    }
  }
}

/** @param {Chart} chart */
function drawLegend({ legend, notes }) {
  const keys = legend.map(({ label, colours, ends }) => {
    const chip = make("i", ends ? "ramp" : "");
    chip.style.background = `linear-gradient(to right, ${[colours[0], ...colours].join()})`;
    return make("li", "", ...(ends ? [`${label} ${ends[0]}`, chip, ends[1]] : [chip, label]));
  });
  find("legend", HTMLElement).replaceChildren(...keys, ...notes.map((note) => make("li", "", note)));
}

/** Removes the listeners of the chart that is shown. */
let shown = new AbortController();

export function hideChart() {
  shown.abort();
  figure.hidden = true;
}

/**
 * @param {Chart} chart
 * @param {(settings: string[]) => void} open gets the swept settings of the cell that is chosen
 */
export function showChart(chart, open) {
  const pen = canvas.getContext("2d");
  if (!pen) return;
  hideChart();
  shown = new AbortController();
  figure.hidden = false;
  drawLegend(chart);
  const { across, up, cells, swatches } = chart;
  let [grid, cursor] = [new Grid(chart, figure.clientWidth), 0];
  const marker = make("div", "cursor");

  const settings = () => [
    `${across.name}=${across.values[cursor % across.values.length]}`,
    ...(up ? [`${up.name}=${up.values[Math.floor(cursor / across.values.length)]}`] : []),
  ];
  const point = (/** @type {number | undefined} */ cell) => {
    if (cell === undefined || cell >= cells.length) return false;
    cursor = cell;
    const [left, top, width, height] = grid.box(cell).map((length) => `${length}px`);
    Object.assign(marker.style, { left, top, width, height });
    const swatch = swatches[cells[cell] ?? -1];
    caption.replaceChildren(make("code", "", settings().join(" ")), ` ${swatch?.text ?? "not a start"}`);
    return swatch !== undefined;
  };
  const draw = () => {
    grid = new Grid(chart, figure.clientWidth);
    const height = grid.height + (up ? BELOW : BELOW / 2);
    [canvas.width, canvas.height] = [grid.width * devicePixelRatio, height * devicePixelRatio];
    canvas.style.width = `${canvas.width / devicePixelRatio}px`;
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: `12px ${getComputedStyle(canvas).fontFamily}`, textBaseline: "middle" });
    drawAxes(pen, chart, grid);
    drawCells(pen, chart, grid);
    point(cursor);
  };
  const under = (/** @type {MouseEvent} */ { offsetX, offsetY }) =>
    grid.cellAt(Math.floor((offsetX - grid.left) / grid.wide), Math.floor(offsetY / grid.tall));
  const onKey = (/** @type {KeyboardEvent} */ event) => {
    const step = ARROWS[event.key];
    const [x, y] = [cursor % grid.columns, grid.flip(Math.floor(cursor / grid.columns))];
    if (step) point(grid.cellAt(x + step[0], y + step[1]));
    else if (event.key === "Enter" && point(cursor)) open(settings());
    else return;
    event.preventDefault();
  };
  const { signal } = shown;
  canvas.addEventListener("pointermove", (event) => point(under(event)), { signal });
  canvas.addEventListener("click", (event) => point(under(event)) && open(settings()), { signal });
  canvas.addEventListener("keydown", onKey, { signal });
  addEventListener("resize", draw, { signal });
  signal.addEventListener("abort", () => marker.remove());
  canvas.after(marker);
  draw();
}
