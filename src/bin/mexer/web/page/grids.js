// For rules with no `view`: a position as boards where its text has grids, and as text elsewhere.

import { make } from "./dom.js";
import { drawShapes } from "./scene.js";

/** @typedef {{name: string, text: string}} View A field, or with no name what `show` printed. */
/** @typedef {{name: string, rows: string[][]} | View} Block */

const LARGEST_SIDE = 40;
const EMPTY = [".", "·", "_", "-", " "];
/** @type {Record<string, string | undefined>} Marks that are usually a side's pieces. */
const SIDES = { X: "first", x: "first", O: "second", o: "second" };

/**
 * A line's cells: short words, or the characters of one that has no spaces.
 * @param {string} line
 */
function cellsOf(line) {
  const words = line.trim().split(/\s+/);
  const cells = words.length === 1 ? [...line.trim()] : words;
  const isShort = (/** @type {string} */ cell) => /^(-?\d{1,4}|\S)$/u.test(cell);
  const isNumber = words.length === 1 && /^-?[1-9]\d*$/.test(line.trim());
  const isWord = /[a-z]{3}|=/.test(line) && !/^[\sxo.]*$/.test(line);
  const fits = cells.length <= LARGEST_SIDE && cells.every(isShort) && !isNumber && !isWord;
  return fits ? cells : [];
}

/**
 * @param {View} view
 * @returns {Block[]}
 */
function blocksOf({ name, text }) {
  if (name) {
    const texts = /^\[?('[^'\\]*'(, )?)+\]?$/.test(text) ? [...text.matchAll(/'([^']*)'/g)] : [];
    const letters = texts.map(([, row = ""]) => [...row]);
    const isGrid = (/** @type {string[]} */ row) => row.length === letters[0]?.length && row.length <= LARGEST_SIDE;
    if (letters[0]?.length && letters.length <= LARGEST_SIDE && letters.every(isGrid)) return [{ name, rows: letters }];
    const rows = /^\[[-\d, [\]]*\]$/.test(text) && !text.includes("[[[") && text.match(/\[[^[\]]*\]/g);
    const cells = rows ? rows.map((row) => row.match(/-?\d+/g) ?? []) : [];
    const fits = [cells, ...cells].every((list) => list.length <= LARGEST_SIDE);
    return [fits && cells.flat().length > 0 ? { name, rows: cells } : { name, text }];
  }
  /** @type {Block[]} */
  const blocks = [];
  const lines = text.split("\n");
  const indent = (/** @type {number} */ at) => lines[at]?.search(/\S/);
  // Staggered rows, as of a hexagonal board, mean something that squares would lose.
  const isStaggered = lines.some((line, at) => /^ +\D( \D)+$/.test(line) && indent(at) !== indent(0));
  for (const line of lines) {
    const [cells, last] = [isStaggered ? [] : cellsOf(line), blocks.at(-1)];
    if (cells.length > 0 && last && "rows" in last) last.rows.push(cells);
    else if (cells.length > 0) blocks.push({ name, rows: [cells] });
    else if (last && "text" in last) last.text += `\n${line}`;
    else blocks.push({ name, text: line });
  }
  return blocks;
}

/**
 * What each square holds, by a name that is the same from one position to the next.
 * @param {View[]} views
 */
function squaresOf(views) {
  const squares = views.flatMap(blocksOf).flatMap((block, at) =>
    "rows" in block
      ? block.rows.flatMap((row, y) => row.map((cell, x) => [`${at} ${y} ${x}`, cell]))
      : [],
  );
  return new Map(/** @type {[string, string][]} */ (squares));
}

/**
 * The names of the squares that differ.
 * @param {View[]} before
 * @param {View[]} after
 */
export function changedSquares(before, after) {
  const [old, current] = [squaresOf(before), squaresOf(after)];
  return [...old.keys()].filter((square) => old.get(square) !== current.get(square));
}

/**
 * @param {string[][]} rows
 * @param {number} at its place among the blocks
 */
function board(rows, at) {
  // A grid of only 0, 1 and 2 is nearly always empty squares and the two sides' pieces.
  const hasPieces = rows.length > 1 && rows.flat().every((cell) => /^[012]$/.test(cell));
  const squares = rows.flatMap((row, y) =>
    row.map((cell, x) => {
      const piece = (hasPieces ? ["", "first", "second"][Number(cell)] : SIDES[cell]) ?? "";
      const label = EMPTY.includes(cell) || (hasPieces && !piece) ? "" : cell;
      return { kind: "square", name: `${at} ${y} ${x}`, x, y, label, piece, colour: "" };
    }),
  );
  return drawShapes(squares, "");
}

/** @param {View[]} views */
export function drawTexts(views) {
  return views.flatMap(blocksOf).map((block, at) => {
    const body = "rows" in block ? board(block.rows, at) : make("pre", block.name ? "field" : "", block.text);
    return make("figure", "", ...(block.name ? [make("figcaption", "", block.name)] : []), body);
  });
}
