// Keeps what is typed, at each keystroke. A tab has its own text, and the browser has every tab's.

/** @typedef {{text: string, time: number}} Draft */

export class Drafts {
  /** @param {string} game */
  constructor(game) {
    this.prefix = `mexer/${game}/`;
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
    const { text: kept } = JSON.parse(stored(() => localStorage.getItem(this.prefix + own)) ?? "{}");
    const id = own && kept === this.typed("rules") ? own : crypto.randomUUID();
    this.type("draft", id);
    this.type("rules", text);
    const write = () => localStorage.setItem(this.prefix + id, JSON.stringify({ text, time: Date.now() }));
    return stored(write) !== null;
  }

  /** Leaves this tab's draft as it is, so that the next edit begins another. */
  shelve() {
    this.type("draft", null);
    this.type("rules", null);
  }

  /** @returns {Draft[]} the latest first */
  all() {
    const entries = stored(() => Object.entries(localStorage)) ?? [];
    const own = entries.filter(([key]) => key.startsWith(this.prefix));
    return own.map(([, draft]) => JSON.parse(draft)).sort((a, b) => b.time - a.time);
  }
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
