// Where the explorer is, which is all in the URL's fragment.

/**
 * @typedef {object} Place
 * @property {string} rules
 * @property {string} start settings, as on the command line
 * @property {string} reached "1" if the start arose in play, so that no `require` applies to it
 * @property {string} former the start that such a one replaced, which sweeps and proofs go on using
 * @property {string} moves separated by semicolons
 * @property {string} sweep
 * @property {string} measure what the map shows
 * @property {string} side the person's, "first" or "second", in a game against the engine
 * @property {string} proved "1" if all assumptions are set aside
 * @property {string} value "1" if the partisan value is shown
 */

/**
 * @param {Place} home what a bare URL means
 * @returns {Place}
 */
export function fromUrl(home) {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(home).map(([key, value]) => [key, given.get(key) ?? value]);
  return Object.fromEntries(entries);
}

/**
 * @param {Place} place
 * @param {Place} home
 */
export function toUrl(place, home) {
  const keys = /** @type {(keyof Place)[]} */ (Object.keys(home));
  const readable = (/** @type {string} */ text) =>
    encodeURIComponent(text.toWellFormed())
      .replace(/%(3D|2C|3B|5B|5D)/g, decodeURIComponent)
      .replaceAll("%20", "+");
  const changed = keys.filter((key) => place[key] !== home[key]);
  const fragment = changed.map((key) => `${key}=${readable(place[key])}`).join("&");
  return location.pathname + location.search + (fragment && `#${fragment}`);
}

/**
 * Splits text where `boundary` matches outside all brackets and quotes.
 * @param {string} text
 * @param {RegExp} boundary
 */
function split(text, boundary) {
  const tokens = new RegExp(`"(?:\\\\.|[^"])*"|'(?:\\\\.|[^'])*'|[()[\\]]|(${boundary.source})`, "gu");
  const parts = [];
  let [depth, from] = [0, 0];
  for (const match of text.matchAll(tokens)) {
    if (match[1] === undefined) {
      depth += Number("([".includes(match[0])) - Number(")]".includes(match[0]));
    } else if (depth === 0) {
      parts.push(text.slice(from, match.index));
      from = match.index + match[0].length;
    }
  }
  return [...parts, text.slice(from)].map((part) => part.trim()).filter(Boolean);
}

/**
 * `k=2 piles=1, 2, 3 f(q)=q * q` is three settings.
 * @param {string} text
 */
export function settingsOf(text) {
  return split(text, /\s(?=[\p{L}_][\p{L}\p{N}_]*(?:\([^()]*\))?\s*=(?!=))/u);
}

/**
 * Settings, and then any `--sum` and `--plus` as the command takes them.
 * @param {string} text
 */
export function startOf(text) {
  const pieces = split(text, /(?:^|\s)(?=--(?:sum|plus)\s)/);
  const after = (/** @type {string} */ flag) =>
    pieces.filter((it) => it.startsWith(flag)).map((it) => it.slice(flag.length).trim().replace(/^'(.*)'$/s, "$1"));
  const settings = pieces.filter((it) => !/^--(sum|plus)\s/.test(it)).flatMap(settingsOf);
  return { settings, sum: after("--sum"), plus: after("--plus") };
}

/** @param {string} setting */
export function nameOf(setting) {
  return setting.replace(/\s*[(=].*/s, "");
}

/** @param {Place} place */
export function movesOf(place) {
  return split(place.moves, /;/);
}
