// Opens the game that the URL names, or the gallery.

import { Asker } from "./ask.js";
import { find } from "./dom.js";
import { Explorer } from "./explorer.js";
import { showGallery } from "./gallery.js";
import { Play } from "./play.js";
import { startTheories } from "./theories.js";

/** @import { Game } from "./explorer.js" */
/** @import { Gallery } from "./gallery.js" */

const question = { ask: "game", game: new URLSearchParams(location.search).get("game") };
/** @type {Game | Gallery | undefined} */
const game = await new Asker(find("page-status", HTMLElement), () => {}).ask(question, "Loading…");
if (game && "gallery" in game) {
  showGallery(game);
} else if (game) {
  document.title = `${game.name} · mexer`;
  find("name", HTMLElement).textContent = game.name;
  find("game", HTMLElement).hidden = false;
  for (const id of ["rules-panel", "theories", "guess"]) find(id, HTMLElement).hidden = game.rules === null;
  const explorer = new Explorer(game);
  new Play(explorer).listen();
  startTheories(explorer);
  explorer.start();
}
