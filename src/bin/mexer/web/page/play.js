// Moving through a game: freely, with every value shown, or against the engine.

import { explained } from "./ask.js";
import { showCanonical } from "./canonical.js";
import { find, onSubmit } from "./dom.js";
import { asker } from "./explorer.js";
import { showMistakes } from "./editor.js";
import { movesOf } from "./place.js";
import { showPosition, showRemark, showTrail } from "./position.js";

/** @import { Swatch } from "./ask.js" */
/** @import { Explorer } from "./explorer.js" */
/** @import { Place } from "./place.js" */
/** @import { Position, Values } from "./position.js" */
/** @typedef {{move: string, value: Swatch, source: string}} Advice */

/** Cancelling a solve loses what it has learnt, so one that is nearly done may finish. */
const PATIENCE_MS = 1200;

const [looker, solver, valuer] = [asker("position-status"), asker("solve-status"), asker("value-status")];
const sides = find("side", HTMLSelectElement);
const partisan = find("partisan", HTMLDetailsElement);

export class Play {
  /** @type {string[]} Moves that were taken back. */
  #undone = [];
  /** Moves that the rules refused partway, to try again when those change. */
  #refused = "";
  /** @type {Position | undefined} */
  #position;
  /** @type {string | undefined} What Best plays, once it is known. */
  #best;
  /** @type {Promise<unknown>} */
  #solving = Promise.resolve();
  /** Counts the positions opened, so that late answers can be told from current ones. */
  #visit = 0;
  /** What the panel shows. */
  #shown = "";
  /** Presses of Best that have yet to be played. */
  #owed = 0;
  /** @type {((played: string) => string) | undefined} A remark on the last move, once its dice have fallen. */
  #announce;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
  }

  get #played() {
    return movesOf(this.explorer.place);
  }

  get #about() {
    return { ...this.explorer.about, moves: this.#played };
  }

  /** @param {string} move */
  #play(move, isNewEntry = true) {
    this.explorer.go({ moves: [...this.#played, move].join(";") }, isNewEntry);
  }

  /** Whether the position is on show, with the person to move. */
  get #isOwnTurn() {
    const [position, { side }] = [this.#position, this.explorer.place];
    return position !== undefined && !position.ending && (side === "" || side === position.to_move || position.is_puzzle);
  }

  /** @param {string} move */
  #choose(move) {
    if (this.#isOwnTurn) this.#play(move);
  }

  /** @param {number} count of the moves played and taken back, to keep */
  #keep(count) {
    const line = [...this.#played, ...this.#undone];
    this.#owed = 0;
    if (count >= 0 && count <= line.length) this.explorer.go({ moves: line.slice(0, count).join(";") });
  }

  /** Against the engine, takes back its replies too. */
  #back() {
    const { side } = this.explorer.place;
    this.#keep(side ? (this.#position?.movers.lastIndexOf(side) ?? -1) : this.#played.length - 1);
  }

  /** @returns {Promise<Advice | undefined>} */
  #advice() {
    return solver.ask({ ask: "advice", ...this.#about }, "Thinking…");
  }

  /** Plays the best move or, against the engine, tells it. */
  async #useBest() {
    if (this.explorer.place.side === "") {
      if (this.#owed++ === 0 && this.#position) await this.#playBest();
    } else if (this.#isOwnTurn) {
      const [visit, advice] = [this.#visit, await this.#advice()];
      if (advice && visit === this.#visit) showRemark(`Hint: ${advice.move}, for ${advice.value.text}. From ${advice.source}.`, advice.move);
    }
  }

  async #playBest() {
    const visit = this.#visit;
    const move = this.#position?.ending ? undefined : (this.#best ?? (await this.#advice())?.move);
    if (visit !== this.#visit) return;
    this.#owed = move ? this.#owed - 1 : 0;
    if (move) this.#play(move);
  }

  /**
   * @param {Place} place
   * @param {Place} old
   */
  #follow(place, old) {
    if (place.start !== old.start || place.rules !== old.rules || place.side) this.#owed = 0;
    if (place.moves !== old.moves || place.start !== old.start) this.#refused = "";
    if (this.#refused && place.rules !== old.rules) this.explorer.amend({ moves: this.#refused });
    const [line, played] = [[...movesOf(old), ...this.#undone], this.#played];
    const isOnLine = place.start === old.start && played.every((move, at) => move === line[at]);
    this.#undone = isOnLine ? line.slice(played.length) : [];
    [sides.value, partisan.open] = [place.side, place.value !== ""];
    find("best-label", HTMLElement).textContent = place.side ? "Hint" : "Best";
    find("back-label", HTMLElement).textContent = place.side ? "Undo" : "Back";
    const shown = JSON.stringify([this.#about, place.side, place.value]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    this.#open();
  }

  async #open() {
    const [visit, announce] = [++this.#visit, this.#announce];
    this.#announce = undefined;
    const state = find("state", HTMLElement);
    [this.#best, this.#position] = [undefined, undefined];
    solver.status.replaceChildren();
    valuer.cancel();
    showCanonical(undefined);
    showRemark("");
    state.ariaBusy = "true";
    /** @type {Position | undefined} */
    const position = await looker.ask({ ask: "position", ...this.#about, side: this.explorer.place.side }, "Listing the moves…");
    if (visit !== this.#visit) return;
    [state.inert, state.ariaBusy] = [!position, "false"];
    if (!position) {
      [this.#shown, this.#owed] = ["", 0];
      return solver.cancel();
    }

    this.#position = position;
    if (position.refusal) this.#refused = this.explorer.place.moves;
    this.explorer.amend({ moves: position.played.join(";") });
    this.#describe(position);
    const { side, value } = this.explorer.place;
    const showValues = showPosition(position, side, (move) => this.#choose(move), (text) => this.explorer.addTheory(text));
    const last = position.played.at(-1) ?? "";
    showRemark(announce?.(last) ?? (/=[^()]*$/.test(last) ? `Drawn: ${last.split("=").at(-1)}.` : ""));
    if (value && position.may_be_partisan && !side) {
      valuer.ask({ ask: "canonical", ...this.#about }, "Finding the value…").then(showCanonical);
    }
    if (side && !position.ending && !this.#isOwnTurn) await this.#reply(position);
    else if (side) solver.cancel();
    else if (this.#owed > 0) await this.#playBest();
    else await this.#solve(showValues);
  }

  /** @param {Position} position */
  #describe(position) {
    find("description", HTMLElement).textContent = position.description;
    find("settings", HTMLInputElement).placeholder = position.defaults;
    find("sweep", HTMLInputElement).placeholder = position.sweep;
    find("claim", HTMLInputElement).placeholder = position.theories > 0 ? "none: the theories in the rules" : "win = …";
    find("second", HTMLOptionElement).disabled = position.is_puzzle;
    partisan.hidden = !position.may_be_partisan || this.explorer.place.side !== "";
    showTrail(position.played, this.#undone, (count) => this.#keep(count));
    const problems = [position.refusal, position.flaw].filter((it) => it !== null);
    find("refusal", HTMLElement).replaceChildren(...problems.map(explained));
    if (position.flaw?.spot) showMistakes([position.flaw]);
  }

  /** @param {Position} position */
  async #reply(position) {
    if (position.is_circling) return showRemark("mexer can keep the turn for ever, so play is endless.");
    const visit = this.#visit;
    const advice = await this.#advice();
    // Cancelled or out of time, it plays what it can.
    const move = advice?.move ?? position.moves[0]?.text;
    if (!move || visit !== this.#visit) return;
    const grounds = advice ? `From ${advice.source}.` : "It had not finished thinking.";
    this.#announce = (played) => `mexer played ${played}. ${grounds}`;
    // In place of the person's entry in the history, so that Back is an undo.
    this.#play(move, false);
  }

  /** @param {ReturnType<typeof showPosition>} showValues */
  async #solve(showValues) {
    const [visit, about] = [this.#visit, this.#about];
    /** @param {"value" | "moves" | "quick_distances" | "distances"} detail */
    const refine = async (detail) => {
      /** @type {Promise<Values | undefined>} */
      const solving = solver.ask({ ask: "values", ...about, detail }, detail.includes("distances") ? "Finding distances…" : "Solving…");
      this.#solving = solving;
      const values = await solving;
      if (visit !== this.#visit) return undefined;
      if (!values) {
        // So that setting the same start tries again.
        this.#shown = "";
        return undefined;
      }
      const isStuck = values.lacks_distances && detail === "quick_distances";
      showValues(values, isStuck ? () => refine("distances") : null);
      this.#best = values.best ?? undefined;
      return values;
    };
    await Promise.race([this.#solving, new Promise((wake) => setTimeout(wake, PATIENCE_MS))]);
    const isWanted = () => visit === this.#visit && this.#owed === 0;
    if (!isWanted() || !(await refine("value")) || !isWanted()) return;
    if ((await refine("moves"))?.lacks_distances && isWanted()) await refine("quick_distances");
  }

  listen() {
    const { explorer } = this;
    const actions = {
      back: () => this.#back(),
      forward: () => this.#keep(this.#played.length + 1),
      best: () => this.#useBest(),
    };
    const buttons = Object.entries(actions).map(([id, action]) => {
      const button = find(id, HTMLButtonElement);
      button.addEventListener("click", action);
      return button;
    });
    addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof Element && event.target.matches("input, select, #editor");
      if (isTyping || event.metaKey || event.ctrlKey !== event.altKey) return;
      buttons.find((button) => button.getAttribute("aria-keyshortcuts") === event.key)?.click();
    });
    const typed = find("move", HTMLInputElement);
    onSubmit("move-form", () => {
      if (!typed.value.trim() || !this.#isOwnTurn) return;
      this.#play(typed.value.trim());
      typed.value = "";
    });
    sides.addEventListener("change", () => explorer.go({ side: sides.value }));
    partisan.addEventListener("toggle", () => explorer.go({ value: partisan.open ? "1" : "" }, false));
    explorer.watchers.push((place, old) => this.#follow(place, old));
  }
}
