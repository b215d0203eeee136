// What a game gets with no front-end code. A game's own board.js may export any of these instead.

import { fill, h } from "../dom.js";
import { filledWith } from "../play/sitting.js";
import { namesOf, subject } from "../play/story.js";
import { percent, score } from "../words.js";
import { Grid } from "./grid.js";

export { Controls } from "./controls.js";

/** Draws a seat's view or, if it has none, what everyone may see. */
export class Board {
  #view = h("div.view");
  #message = h("p.message", { role: "status" });
  #grids = [];
  #hasOwnView = false;
  #drawn = "";
  #busy = { seats: [] };
  element = h("section.felt.any", this.#view, this.#message);

  constructor(table) {
    this.table = table;
  }

  /** Every event comes here, in order. `story` is what `tell` made of it, if anything. */
  show({ type, seats, state, own }, story) {
    this.#hasOwnView ||= Boolean(own?.view);
    const view = this.#hasOwnView ? own?.view : state;
    if (view && JSON.stringify(view) !== this.#drawn) this.#draw(view);
    if (story)
      [this.#message.textContent, this.element.dataset.tone] = [story.text, story.tone ?? ""];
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
  }

  #draw(view) {
    const { text, seen = {}, boards = [] } = view;
    this.#drawn = JSON.stringify(view);
    this.#grids = boards.map((board, n) => new Grid(board, this.#grids[n], boards.length > 1));
    const facts = Object.entries(seen).filter(([, value]) => !Array.isArray(value?.[0]));
    const fact = ([name, value]) =>
      h("div", h("dt", name), h("dd", [value].flat().map(score).join(" ")));
    const words = text ? h("pre", text) : facts.length > 0 && h("dl.facts", facts.map(fact));
    const isEmpty = !words && !boards.length;
    const hidden = isEmpty && h("p.unseen", "Only the players see what is on this table.");
    fill(
      this.#view,
      this.#grids.map(({ element }) => element),
      words,
      hidden,
    );
  }
}

export function tell({ type, seats, text, own }, table, me) {
  const answer = own?.answer;
  if (type !== "moved" || !(text || seats.length || answer)) return null;
  if (!text) {
    const { who, s } = subject(seats, table, me);
    return { text: answer ? `You chose ${answer}` : `${who} move${s}`, pause: 600 };
  }
  const line = `${seats.map((seat) => namesOf(table)[seat]).join(", ")} ${text}`.trim();
  const isSecret = answer && !["yes", "no", "pass"].includes(answer) && !text.includes(answer);
  return { text: isSecret ? `${line} (you chose ${answer})` : line, pause: 600 };
}

export const advice = {
  label: "Hints",
  route: "hint",
  draw({ answer, probabilities, fallback }) {
    if (fallback) return h("p.muted", "~bot has not been trained for this, so it has no hint.");
    const likely = Object.entries(probabilities).filter(([, chance]) => chance >= 0.05);
    const mix = likely.sort((a, b) => b[1] - a[1]).map(([name, p]) => `${name} ${percent(p)}`);
    return [
      h("h2", `~bot would choose ${answer}`),
      mix.length > 1 && h("p.muted", `It mixes its play: ${mix.slice(0, 5).join(", ")}.`),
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

/** The rules of a table or, with none, the usual ones. */
export const rules = () => null;

/** A card for a finished game. */
export const review = () => null;

export const houseRules = { fields: () => null, read: () => ({}) };

/** More boxes to tick, each as [key, label, usual value]. `recall(key)` reads one. */
export const preferences = [];
