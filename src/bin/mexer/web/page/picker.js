// Telling a move from what is clicked.

/**
 * @typedef {object} Choice A move, as the board shows it.
 * @property {string[][]} runs of names, any of which makes it
 * @property {() => void} play
 */

/**
 * A move is played once its clicks are complete. If others go on from there, the last is clicked again.
 * @template {Choice} T
 * @param {SVGElement[]} targets
 * @param {T[]} choices
 * @param {boolean} isOrdered or else the clicks are any of the squares that a move changes
 * @param {(left: T[]) => void} narrowed gets the moves that the clicks so far allow
 */
export function startPicking(targets, choices, isOrdered, narrowed) {
  /** @type {string[]} */
  let picked = [];
  const all = choices.flatMap((choice) => choice.runs.map((run) => ({ choice, run })));
  const through = (/** @type {string[]} */ names) =>
    all.filter(({ run }) => names.every((name, at) => (isOrdered ? run[at] === name : run.includes(name) && names.indexOf(name) === at)));
  const only = (/** @type {typeof all} */ ways) => (new Set(ways.map(({ choice }) => choice)).size === 1 ? ways[0]?.choice : undefined);

  const pick = (/** @type {string[]} */ names) => {
    picked = names;
    const ways = through(picked);
    const next = new Set(ways.flatMap(({ run }) => (isOrdered ? run.slice(picked.length, picked.length + 1) : run)));
    for (const { classList, dataset: { name = "" } } of targets) {
      classList.toggle("picked", picked.includes(name));
      classList.toggle("playable", next.has(name));
      classList.toggle("offered", picked.length > 0 && next.has(name));
    }
    narrowed(picked.length > 0 ? [...new Set(ways.map(({ choice }) => choice))] : choices);
  };
  const click = (/** @type {string} */ name) => {
    const goesOn = through([...picked, name]).length > 0;
    if (!goesOn && picked.at(-1) === name) {
      const complete = only(through(picked).filter(({ run }) => run.length === picked.length));
      return complete ? complete.play() : pick([]);
    }
    const names = goesOn ? [...picked, name] : [name];
    const ways = through(names);
    const move = !isOrdered || ways.every(({ run }) => run.length === names.length) ? only(ways) : undefined;
    return move ? move.play() : pick(ways.length > 0 ? names : []);
  };
  for (const target of targets) target.addEventListener("click", () => click(target.dataset.name ?? ""));
  pick([]);
}
