// The map of a sweep. Two sweeps go across and up; one is wrapped into rows, like a calendar.

import { drawAxes, Grid, LETTER } from "./axes.js";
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
const BELOW = 42;

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Chart} chart
 * @param {Grid} grid
 */
function drawCells(pen, { across, cells, swatches }, grid) {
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
      pen.fillStyle = swatch.ink;
      const amount = hasAmounts ? swatch.amount : "";
      const lines = [grid.isLabelled ? `${across.values[cell]}${amount && ":"}` : "", amount].filter(Boolean);
      for (const [line, text = ""] of lines.entries()) {
        pen.fillText(text, x + width / 2, y + height / 2 + 1 + 14 * (line - (lines.length - 1) / 2), width - 4);
      }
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
    pen.fillStyle = getComputedStyle(canvas).color;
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
