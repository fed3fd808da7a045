// Places for the nodes of a graph that does not give them.

/** @typedef {{x: number, y: number}} Point */

const EDGE = 1.7;
/** The layout does about this many steps, so a larger graph gets fewer rounds. */
const STEPS = 4_000_000;

/**
 * The number of edges from one node to each, as far as they are joined.
 * @param {number[][]} neighbours
 * @param {number} start
 */
function distancesFrom(neighbours, start) {
  const distances = new Map([[start, 0]]);
  for (const [node, far] of distances) {
    for (const next of neighbours[node] ?? []) if (!distances.has(next)) distances.set(next, far + 1);
  }
  return distances;
}

/**
 * Each node in turn goes where its distances from the others best match those in the graph.
 * @param {{x: number | null, y: number | null}[]} given coordinates, which stay as they are
 * @param {number[][]} edges pairs of places in that list
 * @returns {Point[]}
 */
export function layOut(given, edges) {
  const count = given.length;
  const points = given.map(({ x, y }, at) => {
    const angle = (2 * Math.PI * (at + 0.5)) / count;
    return { x: x ?? -count * Math.cos(angle / 2), y: y ?? Math.sin(angle) };
  });
  if (given.every(({ x, y }) => x !== null && y !== null)) return points;
  const neighbours = given.map((_, at) => edges.filter((ends) => ends.includes(at)).flat());
  const distances = given.map((_, at) => distancesFrom(neighbours, at));
  for (let round = 0; round < Math.min(400, STEPS / count ** 2); round++) {
    for (const [at, point] of points.entries()) {
      const sum = { x: 0, y: 0, weight: 0 };
      for (const [other, { x, y }] of points.entries()) {
        if (other === at) continue;
        const wanted = EDGE * (distances[at]?.get(other) ?? Math.sqrt(count));
        const [stretch, weight] = [wanted / (Math.hypot(point.x - x, point.y - y) || 1), wanted ** -2];
        sum.x += weight * (x + stretch * (point.x - x));
        sum.y += weight * (y + stretch * (point.y - y));
        sum.weight += weight;
      }
      if (sum.weight === 0) continue;
      point.x = given[at]?.x ?? sum.x / sum.weight;
      point.y = given[at]?.y ?? sum.y / sum.weight;
    }
  }
  return points;
}
