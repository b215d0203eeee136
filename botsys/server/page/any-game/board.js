// What a game gets with no front-end code. A game's own board.js may export any of these instead.

import { fill, h } from "../dom.js";
import { filledWith } from "../play/sitting.js";
import { spelling } from "../play/spelling.js";
import { namesOf, subject } from "../play/story.js";
import { percent } from "../words.js";
import { buttonsOf, onButton } from "./controls.js";
import { Grid } from "./grid.js";
import { View } from "./view.js";

export { Controls } from "./controls.js";
export { houseRules, rules } from "./rules.js";

/** The latest lines of the log stay on the felt, since on a phone the log is out of sight. */
const RECENT_LINES = 4;

/** Draws a seat's view or, if it has none, what everyone may see. */
export class Board {
  #view = h("div.view");
  #lines = h("ol.latest", { role: "status", ariaAtomic: "false" });
  #grids = [];
  #fields = null;
  #hasOwnView = false;
  #drawn = "";
  #busy = { seats: [] };
  element = h("section.felt.any", this.#view, this.#lines);

  constructor(table, me, game) {
    Object.assign(this, { table, me, spell: spelling(game, table) });
  }

  /** Every event comes here, in order. `story` is what `tell` made of it, if anything. */
  show({ type, seats, state, own }, story) {
    this.#hasOwnView ||= Boolean(own?.view);
    const view = this.#hasOwnView ? own?.view : state;
    if (view && JSON.stringify(view) !== this.#drawn) this.#draw(view);
    if (story) this.#say(story);
    const doing = { asked: "to move", thinking: "thinking" }[type];
    if (doing || type === "moved") this.#busy = { seats: doing ? seats : [], doing };
  }

  /** For each seat, what `Standings.draw` takes. */
  standings() {
    const { seats, doing } = this.#busy;
    return this.table.seats.map((_, seat) =>
      seats.includes(seat) ? { mark: ["asked", doing] } : {},
    );
  }

  /** The seat's decision, or null between its turns. */
  offer(decision, act) {
    this.#grids[0]?.offer(decision?.squares ?? [], act);
    const buttons = (decision && buttonsOf(decision)) ?? [];
    this.#fields?.offer(
      buttons.filter(([, action]) => action !== null),
      act,
    );
  }

  /** The action that a hint recommends, or undefined. */
  hint(action) {
    this.#grids[0]?.hint(action);
  }

  #say({ text, tone = "" }) {
    this.#lines.append(h("li", { className: tone }, text));
    if (this.#lines.children.length > RECENT_LINES) this.#lines.firstChild.remove();
  }

  #draw(view) {
    const { table, me, spell } = this;
    const { text, boards = [], seen } = view;
    // Tables of earlier releases have only the view's numbers.
    const shown = view.shown ?? (text || !seen ? null : numbersIn(seen));
    this.#drawn = JSON.stringify(view);
    const isNamed = boards.length > 1;
    this.#grids = boards.map(
      (own, n) => new Grid(own, table, me, { before: this.#grids[n], isNamed }),
    );
    this.#fields = shown && new View(shown, table, me, spell);
    const words = this.#fields?.element ?? (text && h("pre", spell(text)));
    const unseen = h("p.unseen", "Only the players see what is on this table.");
    const grids = this.#grids.map(({ element }) => element);
    fill(this.#view, grids, words || (!boards.length && unseen));
  }
}

function numbersIn(seen) {
  const flat = Object.entries(seen).filter(([, value]) => !Array.isArray(value?.[0]));
  return Object.fromEntries(flat.map(([name, value]) => [name, { numbers: [value].flat() }]));
}

export function tell({ type, seats, text, own }, table, me, game) {
  const [answer, spell] = [own?.answer, spelling(game, table)];
  if (type === "told") return { text: spell(text), tone: "gain", pause: 1100 };
  if (type !== "moved" || !(text || seats.length || answer)) return null;
  if (!text) {
    const { who, s } = subject(seats, table, me);
    return { text: answer ? `You chose ${spell(answer)}` : `${who} move${s}`, pause: 600 };
  }
  const line = `${seats.map((seat) => namesOf(table)[seat]).join(", ")} ${spell(text)}`.trim();
  return {
    text: isKeptBack(answer, text) ? `${line} (you chose ${spell(answer)})` : line,
    pause: 600,
  };
}

/** Whether the public text leaves out what the mover chose, as it does a sealed bid. */
function isKeptBack(answer, text) {
  if (!answer || ["yes", "no", "pass"].includes(answer)) return false;
  const words = answer.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return !words.some((word) => text.toLowerCase().includes(word));
}

export const advice = {
  label: "Hints",
  route: "hint",
  draw({ answer, probabilities, fallback }, decision, spell) {
    if (fallback) return h("p.muted", "~bot has not been trained for this, so it has no hint.");
    const label = (option) => spell(onButton(decision, option));
    const chances = new Map();
    for (const [option, chance] of buttonsOf(decision) ? Object.entries(probabilities) : []) {
      chances.set(label(option), chance + (chances.get(label(option)) ?? 0));
    }
    const likely = [...chances].filter(([, chance]) => chance >= 0.05).sort((a, b) => b[1] - a[1]);
    const mix = likely.slice(0, 5).map(([name, chance]) => `${name} ${percent(chance)}`);
    return [
      h("h2", `~bot would choose ${label(answer)}`),
      mix.length > 1 && h("p.muted", `It mixes its play: ${mix.join(", ")}.`),
    ];
  },
};

export function welcome(game, bots) {
  const rivals = filledWith(game, { bot: "bot" });
  const isTrained = bots.some(({ name, model_version }) => name === "~bot" && model_version);
  const searcher = rivals.length > 0 && bots.some(({ name }) => name === "~mcts");
  return {
    heading: game.title,
    pitch: isTrained
      ? "Play the bot that taught itself this game, or send friends a link."
      : "~bot has not been trained yet, so it moves at random. Train it, or send friends a link.",
    quickGames: [
      [rivals.length ? "Play ~bot" : "Play", rivals],
      ...(searcher ? [["Play ~mcts", filledWith(game, { bot: "mcts" })]] : []),
    ],
  };
}

/** A card for a finished game. */
export const review = () => null;

/** More boxes to tick, each as [key, label, usual value]. `recall(key)` reads one. */
export const preferences = [];
