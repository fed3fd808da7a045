// Draws the shapes of a `view`. Whatever can be clicked has its name as `data-name`.

import { shape as svg } from "./dom.js";
import { layOut } from "./layout.js";

/** @import { Point } from "./layout.js" */

/**
 * @typedef {object} Shape
 * @property {string} kind
 * @property {string} name
 * @property {number | null} x
 * @property {number | null} y
 * @property {number | null} [width]
 * @property {number | null} [height]
 * @property {string} [count]
 * @property {string[]} [ends]
 * @property {string} label
 * @property {string} colour
 * @property {string} piece
 */

/** The side of a square, and the width of a letter beside it, in the drawing's own units. */
const [SIDE, LETTER] = [50, 11];
const MOST_COUNTERS = 24;

/**
 * @param {string} text
 * @param {Point} centre
 * @param {number} room
 */
function label(text, { x, y }, room) {
  const size = /^[♔-♟]$/u.test(text) ? 38 : Math.min(19, (1.5 * room) / [...text].length);
  return text.trim() ? [svg("text", { x, y, "font-size": size }, text)] : [];
}

const disc = (/** @type {Point} */ { x, y }, /** @type {number} */ r, /** @type {string} */ name) =>
  svg("circle", { cx: x, cy: y, r, class: name });

class Drawing {
  /** @type {number[][]} Left, top, right and bottom of each thing. */
  boxes = [];

  /** @param {string} prefix of each name */
  constructor(prefix) {
    this.prefix = prefix;
  }

  /**
   * @param {Shape} shape
   * @param {Element[]} parts
   */
  group({ kind, name, colour, piece }, parts) {
    return svg("g", { class: `${kind} on-${piece || colour || "none"}`, "data-name": this.prefix + name }, ...parts);
  }

  /** @param {Shape} shape */
  square(shape) {
    const [x, y] = [SIDE * ((shape.x ?? 0) - 0.5), SIDE * ((shape.y ?? 0) - 0.5)];
    const [width, height] = [SIDE * Math.max(1, shape.width ?? 1), SIDE * Math.max(1, shape.height ?? 1)];
    const centre = { x: x + width / 2, y: y + height / 2 };
    this.boxes.push([x, y, x + width, y + height]);
    return this.group(shape, [
      svg("rect", { x, y, width, height, class: `body ${shape.colour}` }),
      ...(shape.piece ? [disc(centre, 19, `piece ${shape.piece}`)] : []),
      ...label(shape.label, centre, width - 12),
      svg("rect", { x: x + 2, y: y + 2, width: width - 4, height: height - 4, class: "ring" }),
      disc({ x: x + width - 9, y: y + 9 }, 5, "mark"),
    ]);
  }

  /**
   * @param {Shape} shape
   * @param {Point} at
   */
  node(shape, at) {
    this.boxes.push([at.x - 45, at.y - 25, at.x + 45, at.y + 25]);
    const mark = disc({ x: at.x + 16, y: at.y - 16 }, 5, "mark");
    return this.group(shape, [disc(at, 19, `body ${shape.colour}`), ...label(shape.label, at, 30), disc(at, 22, "ring"), mark]);
  }

  /**
   * @param {Shape} shape
   * @param {Point} a
   * @param {Point} b
   * @param {number} twin how many edges before it have the same ends
   */
  edge(shape, a, b, twin) {
    const bend = (Math.ceil(twin / 2) * (twin % 2 ? 44 : -44)) / (Math.hypot(b.x - a.x, b.y - a.y) || 1);
    const reach = 90 + 30 * twin;
    const top = a === b ? { x: a.x, y: a.y - 0.75 * reach } : { x: (a.x + b.x + bend * (b.y - a.y)) / 2, y: (a.y + b.y - bend * (b.x - a.x)) / 2 };
    const d =
      a === b
        ? `M${a.x} ${a.y}c${-reach} ${-reach} ${reach} ${-reach} 0 0`
        : `M${a.x} ${a.y}Q${2 * top.x - (a.x + b.x) / 2} ${2 * top.y - (a.y + b.y) / 2} ${b.x} ${b.y}`;
    this.boxes.push([top.x - 20, top.y - 20, top.x + 20, top.y + 20]);
    const paths = ["ring", `body ${shape.colour}`].map((name) => svg("path", { d, class: name }));
    return this.group(shape, [disc(top, 10, "grip"), ...paths, disc(top, 5, "mark"), ...label(shape.label, { x: top.x + 16, y: top.y - 12 }, 40)]);
  }

  /** @param {Shape} shape */
  counters(shape) {
    const [y, count] = [SIDE * (shape.y ?? 0), Number(shape.count)];
    const shown = Math.max(0, Math.min(count, MOST_COUNTERS));
    const text = `${shape.label || shape.count}${count > shown ? " …" : ""}`;
    this.boxes.push([-45 - LETTER * text.length, y - 20, 30 * Math.max(shown, 4), y + 20]);
    const each = Array.from({ length: shown }, (_, at) => {
      const centre = { x: 30 * at - 10, y };
      const parts = [disc(centre, 13, `body ${shape.colour || "gold"}`), disc(centre, 14, "ring"), disc(centre, 5, "mark")];
      return this.group({ ...shape, kind: "counter", name: `${shape.name},${shown - at}` }, parts);
    });
    return svg("g", {}, svg("text", { x: -35, y, class: "before" }, text), ...each);
  }

  /** @param {Shape} shape */
  caption({ x, y, label: text }) {
    const [left, middle] = [SIDE * ((x ?? 0) - 0.5), SIDE * (y ?? 0)];
    this.boxes.push([left, middle - 14, left + LETTER * text.length, middle + 14]);
    return svg("text", { x: left, y: middle, class: "caption" }, text);
  }
}

/**
 * @param {Shape[]} shapes
 * @param {string} prefix of each name
 */
export function drawShapes(shapes, prefix) {
  const ofKind = (/** @type {string[]} */ ...kinds) => shapes.filter(({ kind }) => kinds.includes(kind));
  const [drawing, vertices] = [new Drawing(prefix), ofKind("node", "square")];
  const places = new Map(vertices.map(({ name }, at) => [name, at]));
  const edges = ofKind("edge").map((shape) => ({ shape, ends: (shape.ends ?? []).map((it) => places.get(it) ?? -1).sort() }));
  const points = layOut(vertices, edges.map(({ ends }) => ends)).map(({ x, y }) => ({ x: SIDE * x, y: SIDE * y }));
  const lines = edges.flatMap(({ shape, ends }, at) => {
    const [a, b] = ends.map((end) => points[end]);
    const twins = edges.slice(0, at).filter((other) => String(other.ends) === String(ends));
    return a && b ? [drawing.edge(shape, a, b, twins.length)] : [];
  });
  const parts = [
    ...ofKind("square").map((shape) => drawing.square(shape)),
    ...lines,
    ...vertices.flatMap((shape, at) => (shape.kind === "node" && points[at] ? [drawing.node(shape, points[at])] : [])),
    ...ofKind("counters").map((shape) => drawing.counters(shape)),
    ...ofKind("caption").map((shape) => drawing.caption(shape)),
  ];
  const side = (/** @type {number} */ at) => (drawing.boxes.length > 0 ? drawing.boxes.map((box) => box[at] ?? 0) : [0]);
  const [left, top] = [Math.min(...side(0)) - 2, Math.min(...side(1)) - 2];
  const [width, height] = [Math.max(...side(2)) + 2 - left, Math.max(...side(3)) + 2 - top];
  const viewBox = `${left} ${top} ${width} ${height}`;
  return svg("svg", { class: "scene", viewBox, width, height, role: "img", "aria-label": "The board" }, ...parts);
}
