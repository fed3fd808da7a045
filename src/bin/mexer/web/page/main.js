// Keeps the panels in step with the place in the URL.

import { Asker, explained } from "./ask.js";
import { showFindings } from "./check.js";
import { find, onSubmit } from "./dom.js";
import { showMistakes, showRules, startEditor } from "./editor.js";
import { hideChart, showChart } from "./map.js";
import { fromUrl, movesOf, nameOf, settingsOf, toUrl } from "./place.js";
import { showPosition, showTrail } from "./position.js";

/** @import { Finding } from "./check.js" */
/** @import { Chart } from "./map.js" */
/** @import { Place } from "./place.js" */
/** @import { Position, Values } from "./position.js" */

/**
 * @typedef {object} Game What `mexer serve` was given.
 * @property {string} name
 * @property {string | null} rules
 * @property {boolean} is_rule_file or else its rules, until edited, are not to be sent back
 * @property {string[]} settings
 * @property {string[]} sweep
 */

/** Cancelling a solve loses what it has learnt, so one that is nearly done may finish. */
const PATIENCE_MS = 1200;

const [start, sweep, claim, typedMove] = /** @type {const} */ ([
  find("settings", HTMLInputElement),
  find("sweep", HTMLInputElement),
  find("claim", HTMLInputElement),
  find("move", HTMLInputElement),
]);
const measure = find("measure", HTMLSelectElement);
const asker = (/** @type {string} */ id) => new Asker(find(id, HTMLElement), showMistakes);
const [looker, solver] = [asker("position-status"), asker("solve-status")];
const [mapper, checker] = [asker("map-status"), asker("check-status")];

class Explorer {
  /** @type {string[]} Moves that were taken back. */
  undone = [];
  /** @type {string | undefined} What Best plays. */
  best;
  /** @type {Promise<unknown>} */
  solving = Promise.resolve();
  /** Counts the positions opened, so that late answers can be told from current ones. */
  visit = 0;
  /** The question that the map answers. */
  mapped = "";

  /** @param {Game} game */
  constructor(game) {
    this.game = game;
    /** @type {Place} */
    this.home = {
      start: game.settings.join(" "),
      reached: "",
      moves: "",
      sweep: game.sweep.join(" "),
      measure: "value",
      rules: game.rules ?? "",
    };
    this.place = fromUrl(this.home);
  }

  /** @param {Partial<Place>} changes */
  go(changes, isNewEntry = true) {
    const place = { ...this.place, ...changes };
    const url = toUrl(place, this.home);
    const isSame = url === toUrl(this.place, this.home);
    history[isNewEntry && !isSame ? "pushState" : "replaceState"](null, "", url);
    this.show(place);
  }

  /** @param {Place} place */
  show(place, old = this.place) {
    this.place = place;
    const [line, played] = [[...movesOf(old), ...this.undone], movesOf(place)];
    const isOnLine = place.start === old.start && played.every((move, at) => move === line[at]);
    this.undone = isOnLine ? line.slice(played.length) : [];
    if (place.rules !== old.rules || place === old) {
      showRules(place.rules);
      checker.cancel();
      showFindings([], () => {});
    }
    find("revert", HTMLButtonElement).hidden = place.rules === this.home.rules;
    [start.value, sweep.value, measure.value] = [place.start, place.sweep, place.measure];
    this.openPosition();
    this.drawMap();
  }

  /** What every question says. */
  get about() {
    const { rules, start, reached } = this.place;
    const isOwn = this.game.is_rule_file || rules !== this.home.rules;
    return { rules: isOwn ? rules : null, settings: settingsOf(start), reached: reached !== "" };
  }

  /** The start's settings that the sweep leaves alone, and then the sweep's. */
  get swept() {
    const own = settingsOf(this.place.sweep);
    const others = this.about.settings.filter((s) => !own.map(nameOf).includes(nameOf(s)));
    return [...others, ...own];
  }

  /** @param {string | undefined} move */
  play(move) {
    if (move) this.go({ moves: [...movesOf(this.place), move].join(";") });
  }

  /** @param {number} count of the moves played and taken back, to keep */
  keep(count) {
    const line = [...movesOf(this.place), ...this.undone];
    if (count >= 0 && count <= line.length) this.go({ moves: line.slice(0, count).join(";") });
  }

  /** @param {string[]} settings */
  jump(settings, reached = "") {
    this.go({ start: settings.join(" "), reached, moves: "" });
    find("position", HTMLElement).scrollIntoView({ block: "nearest" });
  }

  async openPosition() {
    const visit = ++this.visit;
    const state = find("state", HTMLElement);
    this.best = undefined;
    solver.status.replaceChildren();
    state.ariaBusy = "true";
    const asked = { ask: "position", ...this.about, moves: movesOf(this.place) };
    /** @type {Position | undefined} */
    const position = await looker.ask(asked, "Listing the moves…");
    if (visit !== this.visit) return;
    [state.inert, state.ariaBusy] = [!position, "false"];
    if (!position) return solver.cancel();

    this.place.moves = position.played.join(";");
    history.replaceState(null, "", toUrl(this.place, this.home));
    find("description", HTMLElement).textContent = position.description;
    [start.placeholder, sweep.placeholder] = [position.defaults, position.sweep];
    claim.placeholder = position.theories > 0 ? "none: the theories in the rules" : "win = …";
    showTrail(position.played, this.undone, (count) => this.keep(count));
    const showValues = showPosition(position, (move) => this.play(move));
    find("refusal", HTMLElement).replaceChildren(...(position.refusal ? [explained(position.refusal)] : []));

    /** @param {"value" | "moves" | "quick_distances" | "distances"} detail */
    const refine = async (detail) => {
      const question = { ...asked, ask: "values", moves: position.played, detail };
      /** @type {Promise<Values | undefined>} */
      const solving = solver.ask(question, detail.includes("distances") ? "Finding distances…" : "Solving…");
      this.solving = solving;
      const values = await solving;
      if (!values || visit !== this.visit) return undefined;
      const isStuck = values.lacks_distances && detail === "quick_distances";
      showValues(values, isStuck ? () => refine("distances") : null);
      this.best = values.best ?? position.moves[0]?.text;
      return values;
    };
    await Promise.race([this.solving, new Promise((wake) => setTimeout(wake, PATIENCE_MS))]);
    if (visit !== this.visit || !(await refine("value"))) return;
    if ((await refine("moves"))?.lacks_distances) await refine("quick_distances");
  }

  async drawMap() {
    const question = { ask: "map", rules: this.about.rules, settings: this.swept, measure: this.place.measure };
    if (JSON.stringify(question) === this.mapped) return;
    this.mapped = JSON.stringify(question);
    mapper.cancel();
    hideChart();
    /** @type {Chart | undefined} */
    const chart = this.place.sweep ? await mapper.ask(question, "Solving the sweep…") : undefined;
    if (!chart) return;
    showChart(chart, (chosen) => {
      const chosenFor = (/** @type {string} */ s) => chosen.find((c) => nameOf(c) === nameOf(s));
      this.jump(question.settings.map((setting) => chosenFor(setting) ?? setting));
    });
  }

  async check() {
    const text = claim.value.trim();
    // A theory has `check` lines of its own. A claim has the map's starts, or else the position's.
    const question = { ask: "check", rules: this.about.rules, settings: text ? this.swept : [], claim: text || null };
    showFindings([], () => {});
    /** @type {{findings: Finding[]} | undefined} */
    const answer = await checker.ask(question, "Checking…");
    if (answer) showFindings(answer.findings, (settings) => this.jump(settings, "1"));
  }

  listen() {
    const actions = {
      back: () => this.keep(movesOf(this.place).length - 1),
      forward: () => this.keep(movesOf(this.place).length + 1),
      best: () => this.play(this.best),
      revert: () => this.go({ rules: this.home.rules }),
    };
    const buttons = Object.entries(actions).map(([id, action]) => {
      const button = find(id, HTMLButtonElement);
      button.addEventListener("click", action);
      return button;
    });
    addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
      if (isTyping || event.metaKey || event.ctrlKey !== event.altKey) return;
      buttons.find((button) => button.getAttribute("aria-keyshortcuts") === event.key)?.click();
    });
    addEventListener("popstate", () => this.show(fromUrl(this.home)));
    onSubmit("settings-form", () => this.go({ start: start.value.trim(), reached: "", moves: "" }));
    onSubmit("move-form", () => this.play(typedMove.value.trim()));
    onSubmit("check-form", () => this.check());
    const draw = () => {
      this.mapped = "";
      this.go({ sweep: sweep.value.trim() || sweep.placeholder, measure: measure.value });
    };
    onSubmit("sweep-form", draw);
    measure.addEventListener("change", draw);
    // The first edit is a step in the history, so that Back undoes them all.
    startEditor(this.game.name, (rules) => this.go({ rules }, this.place.rules === this.home.rules));
  }
}

/** @type {Game | undefined} */
const game = await looker.ask({ ask: "game" }, "Loading…");
if (game) {
  document.title = `${game.name} · mexer`;
  find("name", HTMLElement).textContent = game.name;
  find("rules-panel", HTMLElement).hidden = game.rules === null;
  const explorer = new Explorer(game);
  explorer.listen();
  explorer.show(explorer.place);
}
