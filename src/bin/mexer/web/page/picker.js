// Telling a move from the squares that are clicked.

/**
 * @typedef {object} Choice A move, as the board shows it.
 * @property {HTMLElement[]} squares those that it changes
 * @property {boolean} isUniform they all become the same
 * @property {HTMLElement} button
 * @property {() => void} play
 */

/**
 * The move that one click on a square means: the only one to change it, or one that fills or
 * clears just what all the others would too, as a bite in Chomp does.
 * @param {Choice[]} choices those that change it
 */
function evident(choices) {
  if (choices.length === 1) return choices[0];
  const isLeast = (/** @type {Choice} */ { squares }) =>
    choices.every((other) => squares.every((square) => other.squares.includes(square)));
  const least = choices.filter(isLeast);
  return least.length === 1 && least[0]?.isUniform ? least[0] : undefined;
}

/**
 * In a game whose pieces fall, the square where one that is put on `square` would come to rest.
 * @param {HTMLTableCellElement} square
 * @param {Choice[]} choices
 */
function landing(square, choices) {
  const below = (/** @type {HTMLElement} */ cell) =>
    cell instanceof HTMLTableCellElement ? cell.parentElement?.nextElementSibling?.children[cell.cellIndex] : undefined;
  const isEmpty = (/** @type {Element | undefined} */ cell) => Boolean(cell?.querySelector(".empty"));
  if (!choices.every(({ squares: [only, other] }) => only && !other && !isEmpty(below(only)))) return undefined;
  /** @type {Element | undefined} */
  let cell = square;
  while (cell instanceof HTMLElement && isEmpty(cell)) {
    const at = cell;
    if (choices.some(({ squares }) => squares[0] === at)) return at;
    cell = below(at);
  }
  return undefined;
}

/**
 * Each click narrows the moves to those that change every square picked, until one is left.
 * @param {HTMLTableCellElement[]} squares
 * @param {Choice[]} choices
 * @returns {Map<Choice, HTMLElement>} the moves that have a square to themselves
 */
export function startPicking(squares, choices) {
  /** @type {HTMLElement[]} */
  let picked = [];
  const through = (/** @type {HTMLElement[]} */ wanted) =>
    choices.filter((choice) => wanted.every((square) => choice.squares.includes(square)));
  const pick = (/** @type {HTMLElement[]} */ chosen) => {
    picked = chosen;
    const left = through(picked);
    for (const choice of choices) {
      choice.button.hidden = !left.includes(choice);
      choice.button.tabIndex = choice === left[0] ? 0 : -1;
    }
    for (const square of squares) {
      square.classList.toggle("picked", picked.includes(square));
      square.classList.toggle("offered", picked.length > 0 && left.some((it) => it.squares.includes(square)));
    }
  };
  const click = (/** @type {HTMLElement} */ square) => {
    if (picked.includes(square)) {
      const exact = through(picked).filter((choice) => choice.squares.length === picked.length);
      return exact.length === 1 ? exact[0]?.play() : pick([]);
    }
    const chosen = through([...picked, square]).length > 0 ? [...picked, square] : [square];
    const left = through(chosen);
    const move = chosen.length === 1 || left.length === 1 ? evident(left) : undefined;
    return move ? move.play() : pick(chosen);
  };
  const own = new Map();
  for (const square of squares) {
    const target = through([square]).length > 0 ? square : landing(square, choices);
    square.classList.toggle("playable", target !== undefined);
    square.addEventListener("click", () => (target ? click(target) : pick([])));
    const [only, other] = through([square]);
    if (only?.squares.length === 1 && !other) own.set(only, square);
  }
  return own;
}
