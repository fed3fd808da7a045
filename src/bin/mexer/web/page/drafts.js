// Keeps what is typed, at each keystroke. A tab has its own text, and the browser has every tab's.

import { button, make } from "./dom.js";

/** @typedef {{key: string, game: string, id: string, name: string, text: string, time: number}} Draft */

const PREFIX = "mexer/";

export class Drafts {
  /** @param {string} game */
  constructor(game) {
    this.prefix = `${PREFIX}${game}/`;
  }

  /**
   * What was last typed into a box in this tab.
   * @param {string} box
   */
  typed(box) {
    return stored(() => sessionStorage.getItem(this.prefix + box)) ?? null;
  }

  /**
   * @param {string} box
   * @param {string | null} text null to forget it
   */
  type(box, text) {
    const key = this.prefix + box;
    stored(() => (text === null ? sessionStorage.removeItem(key) : sessionStorage.setItem(key, text)));
  }

  /**
   * Writes the rules over this tab's draft. False if the browser would not keep them.
   * @param {string} text
   */
  save(text) {
    const own = this.typed("draft");
    // A copy of a tab has the same draft, which goes to the first of them to change it.
    const { text: kept, name } = JSON.parse(stored(() => localStorage.getItem(this.prefix + own)) ?? "{}");
    const id = own && kept === this.typed("rules") ? own : crypto.randomUUID();
    this.type("draft", id);
    this.type("rules", text);
    const write = () => localStorage.setItem(this.prefix + id, JSON.stringify({ text, name, time: Date.now() }));
    return stored(write) !== null;
  }

  /** Leaves this tab's draft as it is, so that the next edit begins another. */
  shelve() {
    this.type("draft", null);
    this.type("rules", null);
  }

  /**
   * Makes a draft this tab's own, so that edits go on in it.
   * @param {Draft} draft
   */
  resume({ id, text }) {
    this.type("draft", id);
    this.type("rules", text);
  }

  /** @param {string} name for this tab's draft */
  rename(name) {
    const own = this.own;
    if (own) stored(() => localStorage.setItem(own.key, JSON.stringify({ text: own.text, name, time: own.time })));
  }

  get own() {
    return this.all().find(({ id }) => id === this.typed("draft"));
  }

  all() {
    return allDrafts().filter(({ key }) => key.startsWith(this.prefix));
  }
}

/** @returns {Draft[]} of every game, the latest first */
export function allDrafts() {
  const entries = (stored(() => Object.entries(localStorage)) ?? []).filter(([key]) => key.startsWith(PREFIX));
  const drafts = entries.map(([key, json]) => {
    const [{ text, name, time }, cut] = [JSON.parse(json), key.lastIndexOf("/")];
    // Until it is given a name, it goes by its first words.
    const opening = text.trim().replace(/^["#\s]+/, "").split(/[\n"]/)[0].slice(0, 48);
    return { key, game: key.slice(PREFIX.length, cut), id: key.slice(cut + 1), name: name || opening || "Empty", text, time };
  });
  return drafts.sort((a, b) => b.time - a.time);
}

/**
 * An item of a list, which opens a draft or deletes it.
 * @param {Draft} draft
 * @param {() => void} open
 */
export function draftItem({ key, name, text, time }, open) {
  const about = make("span", "advice", `${text.trimEnd().split("\n").length} lines, ${new Date(time).toLocaleString()}`);
  const remove = () => {
    if (!confirm(`Delete the draft "${name}"? It cannot be brought back.`)) return;
    localStorage.removeItem(key);
    item.remove();
  };
  const item = make("li", "row", button(name, open, "link open"), about, button("Delete", remove, "link"));
  return item;
}

/**
 * Null if storage is full or turned off.
 * @template T
 * @param {() => T} use
 */
function stored(use) {
  try {
    return use();
  } catch {
    return null;
  }
}
