// Keeps the rules, the settings and the map in step with the place in the URL.

import { Asker } from "./ask.js";
import { find, onSubmit } from "./dom.js";
import { allDrafts, Drafts, draftItem } from "./drafts.js";
import { changeRules, showMistakes, showRules, startEditor } from "./editor.js";
import { hideChart, showChart } from "./map.js";
import { fromUrl, nameOf, settingsOf, startOf, toUrl } from "./place.js";

/** @import { Draft } from "./drafts.js" */
/** @import { Chart } from "./map.js" */
/** @import { Place } from "./place.js" */

/**
 * @typedef {object} Game
 * @property {string} name
 * @property {string | null} rules
 * @property {boolean} is_rule_file or else its rules, until edited, are not to be sent back
 * @property {string[]} settings
 * @property {string[]} sweep
 * @property {string[]} builtins
 */

/** Marks the entries in the history that the page has made. */
const OWN = "mexer";
/** Whether a link to some place was followed. A bare URL leaves what is typed alone. */
const isLink = () => history.state !== OWN && location.hash !== "";
const PAUSE_MS = 400;

const boxes = {
  start: find("settings", HTMLInputElement),
  sweep: find("sweep", HTMLInputElement),
  claim: find("claim", HTMLInputElement),
};
const draftName = find("draft-name", HTMLInputElement);
const measure = find("measure", HTMLSelectElement);

/** @param {string} id of the element that shows its progress */
export const asker = (id) => new Asker(find(id, HTMLElement), showMistakes);
const mapper = asker("map-status");

export class Explorer {
  /** @type {((place: Place, old: Place) => void)[]} The other panels. */
  watchers = [];
  /** The question that the map answers. */
  #mapped = "";
  /** The rules in the editor, which may be ahead of the place's. */
  #typed = "";
  #pause = 0;

  /** @param {Game} game */
  constructor(game) {
    this.game = game;
    this.drafts = new Drafts(game.name);
    /** @type {Place} */
    this.home = {
      start: game.settings.join(" "),
      reached: "",
      former: game.settings.join(" "),
      moves: "",
      sweep: game.sweep.join(" "),
      measure: "value",
      side: "",
      proved: "",
      value: "",
      rules: game.rules ?? "",
    };
    this.place = this.home;
  }

  start() {
    const [isLinked, isFresh] = [isLink(), location.hash === "#draft="];
    startEditor(this.game, (rules) => this.#edit(rules));
    const unsent = Object.entries(boxes).map(([key, box]) => ({ key, box, text: this.drafts.typed(key) }));
    [boxes.start.value, boxes.sweep.value] = [this.home.start, this.home.sweep];
    this.#arrive(this.drafts.typed("rules"));
    for (const { key, box, text } of unsent) {
      // A link has a start and a sweep of its own.
      const kept = isFresh || (isLinked && key !== "claim") ? null : text;
      if (kept !== null) box.value = kept;
      this.drafts.type(key, kept);
      box.addEventListener("input", () => this.drafts.type(key, box.value));
    }
    addEventListener("popstate", () => this.#arrive(this.#typed));
    onSubmit("settings-form", () => this.go({ start: boxes.start.value.trim(), reached: "", moves: "" }));
    const draw = () => {
      this.#mapped = "";
      this.settle({ sweep: boxes.sweep.value.trim() || boxes.sweep.placeholder, measure: measure.value });
    };
    onSubmit("sweep-form", draw);
    measure.addEventListener("change", draw);
    find("revert", HTMLElement).addEventListener("click", () => this.#open(undefined));
    draftName.addEventListener("input", () => this.drafts.rename(draftName.value.trim()));
  }

  /**
   * Goes where the URL says. The history is one of positions, so only a link changes the rules.
   * @param {string | null} rules those in hand
   */
  #arrive(rules) {
    const [place, id] = [fromUrl(this.home), new URLSearchParams(location.hash.slice(1)).get("draft")];
    const draft = allDrafts().find((it) => it.id === id);
    if (draft) return this.#open(draft);
    const isLinked = isLink() && place.rules !== rules;
    if (isLinked) this.drafts.shelve();
    this.#typed = isLinked ? place.rules : (rules ?? place.rules);
    showRules(this.#typed);
    this.go(place, false);
  }

  /** @param {string} rules */
  #edit(rules) {
    this.#typed = rules;
    find("unkept", HTMLElement).hidden = this.drafts.save(rules);
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.go({}, false), PAUSE_MS);
  }

  /**
   * Opens a draft, or else the game's own rules. What was typed stays among the drafts.
   * @param {Draft | undefined} draft
   */
  #open(draft) {
    if (draft) this.drafts.resume(draft);
    else this.drafts.shelve();
    this.#typed = draft?.text ?? this.home.rules;
    showRules(this.#typed);
    this.go({}, false);
  }

  /**
   * Adds a theory to the rules, under a name that is not taken, and gives that name.
   * @param {string} text
   */
  addTheory(text) {
    const stem = text.match(/^theory (\w+)/m)?.[1] ?? "";
    let name = stem;
    for (let count = 2; this.#theoryAt(name) >= 0; count++) name = `${stem}_${count}`;
    const insert = `\n\n${text.replace(/^theory \w+/m, `theory ${name}`).trimEnd()}\n`;
    changeRules((rules) => ({ from: rules.trimEnd().length, to: rules.length, insert }));
    this.go({}, false);
    return name;
  }

  /** @param {string} name of a theory in the editor */
  assume(name) {
    changeRules(() => ({ from: this.#theoryAt(name), insert: "assume " }));
    this.go({ proved: "" }, false);
  }

  /** @param {string} name of a theory, which may be in a file that is included */
  hasTheory(name) {
    return this.#theoryAt(name) >= 0;
  }

  /** @param {string} name */
  #theoryAt(name) {
    return this.#typed.search(new RegExp(`^(assume +)?theory +${name} *:`, "m"));
  }

  #showDrafts() {
    const { own } = this.drafts;
    find("draft-row", HTMLElement).hidden = !own;
    if (own && document.activeElement !== draftName) draftName.value = own.name;
    const others = this.drafts.all().filter(({ id, text }) => id !== own?.id && text !== this.home.rules);
    find("drafts", HTMLElement).hidden = others.length === 0;
    find("draft-list", HTMLElement).replaceChildren(...others.map((draft) => draftItem(draft, () => this.#open(draft))));
  }

  /** @param {Partial<Place>} changes */
  go(changes, isNewEntry = true) {
    clearTimeout(this.#pause);
    const [old, place] = [this.place, { ...this.place, ...changes, rules: this.#typed }];
    if (!place.reached) place.former = this.home.former;
    const url = toUrl(place, this.home);
    history[isNewEntry && url !== toUrl(old, this.home) ? "pushState" : "replaceState"](OWN, "", url);
    this.place = place;
    for (const key of /** @type {const} */ (["start", "sweep"])) {
      if (place[key] === old[key]) continue;
      boxes[key].value = place[key];
      this.drafts.type(key, null);
    }
    measure.value = place.measure;
    find("revert", HTMLElement).hidden = place.rules === this.home.rules;
    this.#showDrafts();
    if (place.rules !== old.rules || place.start !== old.start) showMistakes([]);
    for (const watch of this.watchers) watch(place, old);
    this.#drawMap();
  }

  /**
   * Corrects the URL, with no new question.
   * @param {Partial<Place>} changes
   */
  amend(changes) {
    this.place = { ...this.place, ...changes };
    history.replaceState(OWN, "", toUrl(this.place, this.home));
  }

  /**
   * Takes up all that has been typed, whether or not it was submitted.
   * @param {Partial<Place>} changes
   */
  settle(changes = {}) {
    const start = boxes.start.value.trim();
    const restart = start === this.place.start ? {} : { start, reached: "", moves: "" };
    this.go({ ...restart, sweep: boxes.sweep.value.trim(), ...changes });
  }

  /** @param {string} start */
  jump(start, reached = "") {
    this.go({ start, reached, former: this.#chosen, moves: "" });
    find("position", HTMLElement).scrollIntoView({ block: "nearest" });
  }

  /** What every question says. */
  get about() {
    const { rules, start, reached, proved } = this.place;
    const isOwn = this.game.is_rule_file || rules !== this.home.rules;
    return { rules: isOwn ? rules : null, ...startOf(start), reached: reached !== "", proved: proved !== "" };
  }

  /** The start that the user chose. A counterexample sets every field, even those that follow from others. */
  get #chosen() {
    return this.place.reached ? this.place.former : this.place.start;
  }

  get settings() {
    return startOf(this.#chosen).settings;
  }

  /** The settings that the sweep leaves alone, and then the sweep's. */
  get swept() {
    const own = settingsOf(this.place.sweep);
    const others = this.settings.filter((s) => !own.map(nameOf).includes(nameOf(s)));
    return [...others, ...own];
  }

  async #drawMap() {
    const { rules, proved, sum, plus } = this.about;
    const question = { ask: "map", rules, proved, settings: this.swept, measure: this.place.measure };
    const held = question.settings.slice(0, -settingsOf(this.place.sweep).length);
    const notes = held.length > 0 ? [`With ${held.join(" ")}.`] : [];
    if (sum.length + plus.length > 0) notes.push("Of one component, not of the sum.");
    const mapped = JSON.stringify([question, notes]);
    if (mapped === this.#mapped) return;
    this.#mapped = mapped;
    mapper.cancel();
    hideChart();
    /** @type {Chart | undefined} */
    const chart = this.place.sweep ? await mapper.ask(question, "Solving the sweep…") : undefined;
    if (!chart) return;
    chart.notes.push(...notes);
    showChart(chart, (chosen) => {
      const chosenFor = (/** @type {string} */ s) => chosen.find((c) => nameOf(c) === nameOf(s));
      this.jump(question.settings.map((setting) => chosenFor(setting) ?? setting).join(" "));
    });
  }
}
