// Two bots side by side: a race with intervals, and their heatmaps.

import { request } from "../api.js";
import { COLORS } from "../charts.js";
import { button, card, field, fill, h, select } from "../dom.js";
import { number, percent, score } from "../words.js";

export class Comparison {
  #sides = [0, 1].map(() => select([], { onchange: () => this.#change(true) }));
  #result = h("div.race", { role: "status" });
  #racing = new AbortController();
  #isChosen = false;

  /** `counts` are three lengths for a race, in games. */
  constructor(game, signal, heatmaps, counts) {
    Object.assign(this, { game, heatmaps });
    const options = counts.map((games) => [games, number(games)]);
    this.games = select(options, { value: counts[1], onchange: () => this.#clear() });
    const contest = h(
      "div.fields.contest",
      field("This bot", this.#sides[0]),
      field("Against", this.#sides[1]),
      field("Games", this.games),
      button(".primary", "Race", () => this.#race()),
    );
    this.element = card("Compare two", contest, this.#result, this.heatmaps.element);
    signal.addEventListener("abort", () => this.#racing.abort());
  }

  /** `choices` are [spec, label] pairs. What a person chose stays, if it is still there. */
  offer(choices, usual, served) {
    this.served = served;
    this.#sides.forEach((side, n) => {
      const stays = this.#isChosen && choices.some(([spec]) => spec === side.value);
      const value = stays ? side.value : usual[n];
      fill(side, [...select(choices).options]).value = value;
    });
    this.#change(this.#isChosen);
  }

  #change(isChosen) {
    this.#isChosen = isChosen;
    this.#clear();
    this.heatmaps.show(this.#chosen());
  }

  /** A result, or a race that is still running, belongs to the choice that it was started with. */
  #clear() {
    this.#racing.abort();
    const [one, other] = this.#chosen().map(({ spec }) => spec.replace(`@${this.served}`, ""));
    fill(this.#result, one === other && h("p.muted", "These two are the same bot."));
  }

  #chosen() {
    return this.#sides.map((side) => ({ spec: side.value, label: side.selectedOptions[0].text }));
  }

  async #race() {
    const sides = this.#chosen();
    const { signal } = (this.#racing = new AbortController());
    const bots = sides.map(({ spec }) => spec);
    const body = { game: this.game.name, bots, games: Number(this.games.value) };
    const race = await request("POST", "races", { body, signal }).catch((error) => {
      if (!signal.aborted) throw error;
    });
    if (!signal.aborted) fill(this.#result, report(race, sides));
  }
}

function report({ games, goal, places, opening, results, lead_ci95: [low, high] }, sides) {
  const winner = low > 0 ? sides[0] : high < 0 ? sides[1] : null;
  const ties = results[0].tie_rate;
  const undecided = ties === 1 ? "Every game was a tie" : "Too close to call";
  const verdict = winner ? `${winner.label} is stronger` : undecided;
  const notes = [
    `, over ${number(games)} games.`,
    places > 2 && `${sides[1].label} had the other ${places - 1} places, and is shown for one.`,
    goal === "win" && `${percent(ties, 1)} were ties, which count as shared wins.`,
    opening > 0 && "Games began with random moves, since these bots would repeat a few games.",
    "Brackets hold 95% intervals.",
  ];
  const bounds = results.flatMap(({ mean_score_ci95 }) => mean_score_ci95);
  const [least, most] = [Math.min(0, ...bounds), Math.max(0, ...bounds)];
  const measure = ({ win_rate, win_rate_ci95, mean_score, mean_score_ci95 }) =>
    goal === "win"
      ? {
          values: [win_rate, ...win_rate_ci95],
          words: (share) => percent(share, 1),
          place: (share) => share,
          aside: `mean score ${score(mean_score)}`,
        }
      : {
          values: [mean_score, ...mean_score_ci95],
          words: score,
          place: (value) => (value - least) / (most - least || 1),
          aside: "mean score",
        };
  const lanes = results.map((result, n) => lane(sides[n].label, measure(result), COLORS[n]));
  return [lanes, h("p", h("b", verdict), notes.filter(Boolean).join(" "))];
}

function lane(label, { values, words, place, aside }, color) {
  const [rate, low, high] = values.map(place);
  const [own, ...interval] = values.map(words);
  const style = `--color: ${color}; --rate: ${rate}; --low: ${low}; --high: ${high}`;
  const figure = h("span", h("b", own), h("small", ` [${interval.join(", ")}]`));
  const who = h("span.who", h("span.name", label), h("small", aside));
  return h("div.lane", { style }, who, figure, h("span.track"));
}
