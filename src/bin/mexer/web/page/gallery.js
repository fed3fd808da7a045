// The games to choose from.

import { find, make } from "./dom.js";
import { allDrafts, draftItem } from "./drafts.js";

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
    card("?game=new#draft=", "A new game", "Start from a few lines, and write your own rules."),
    ...gallery.map(({ name, description }) => card(`?game=${name}`, name, description)),
  );
  const names = new Set(["new", ...gallery.map(({ name }) => name)]);
  const items = allDrafts().map((draft) => {
    // Drafts of a file that the command does not name now are opened as a new game.
    const game = names.has(draft.game) ? draft.game : "new";
    return draftItem(draft, () => location.assign(`?game=${game}#draft=${draft.id}`));
  });
  find("all-drafts", HTMLElement).hidden = items.length === 0;
  find("all-draft-list", HTMLElement).replaceChildren(...items);
}
