// The games to choose from.

import { find, make } from "./dom.js";

/**
 * @typedef {object} Gallery
 * @property {{name: string, description: string}[]} gallery
 * @property {string} given the game that the command named, if any
 */

/**
 * @param {string} url
 * @param {string} name
 * @param {string} description
 */
function card(url, name, description) {
  const link = make("a", "", make("strong", "", name), make("span", "", description.split("\n")[0] ?? ""));
  link.href = url;
  return make("li", "", link);
}

/** @param {Gallery} games */
export function showGallery({ gallery, given }) {
  find("description", HTMLElement).textContent = "Write rules, see the pattern, get the theorem, play the game.";
  find("games", HTMLElement).hidden = true;
  find("gallery", HTMLElement).replaceChildren(
    ...(given ? [card(".", given, "The game that you gave to mexer serve.")] : []),
    card("?game=new", "A new game", "Start from four lines, and write your own rules."),
    ...gallery.map(({ name, description }) => card(`?game=${name}`, name, description)),
  );
}
