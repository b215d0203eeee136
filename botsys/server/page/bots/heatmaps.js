// Where each of two bots takes an option, for games that have planes of positions.

import { about, request } from "../api.js";
import { draw, plain, release } from "../charts.js";
import { field, fill, h, select } from "../dom.js";

const NEVER_TO_ALWAYS = [
  [0, "#1d6f58"],
  [0.5, "#9db86a"],
  [1, "#f9cf63"],
];

export class Heatmaps {
  #heading = h("h2");
  #maps = h("div.heatmaps");
  #sides = [];
  #drawing = new AbortController();

  constructor(game, signal) {
    this.game = game;
    const choice = (values, value) =>
      select(
        values.map((each) => [each, each]),
        { value, onchange: () => this.show() },
      );
    const rounds = Array.from({ length: game.rounds ?? 1 }, (_, n) => n + 1);
    const sizes = game.players.filter((count, n) => !n || [4, 8].includes(count));
    this.round = choice(rounds, Math.ceil(rounds.length / 2));
    this.players = choice(sizes, sizes[0]);
    const choices = h(
      "div.row.map-choices",
      h("div", this.#heading, h("p.scale", "never", h("i"), "always")),
      rounds.length > 1 && field(`Round of ${game.rounds}`, this.round),
      sizes.length > 1 && field("Players", this.players),
    );
    this.element = h("div.stack", { hidden: true }, choices, this.#maps);
    signal.addEventListener("abort", () => this.#drawing.abort());
  }

  async show(sides = this.#sides) {
    this.#sides = sides;
    this.#drawing.abort();
    const { signal } = (this.#drawing = new AbortController());
    const query = about(this.game, { round: this.round.value, players: this.players.value });
    const load = ({ spec }) =>
      request("GET", `bots/${encodeURIComponent(spec)}/heatmaps?${query}`, { signal });
    this.#maps.ariaBusy = "true";
    const answers = await Promise.allSettled(sides.map(load));
    if (signal.aborted) return;
    this.#maps.ariaBusy = null;
    const [first] = answers.flatMap(({ value }) => value?.heatmaps ?? []);
    if (first)
      [this.element.hidden, this.#heading.textContent] = [false, `When they ${first.option}`];
    release(this.#maps);
    const column = ({ value, reason }, n) =>
      h("div", h("h3", sides[n].label), value?.heatmaps.map(figure) ?? h("p", reason.message));
    fill(this.#maps, answers.map(column));
  }
}

function figure({ title, option, x, y, chances }) {
  const chart = h("div.chart", { role: "img", ariaLabel: `Chance to ${option}. ${title}.` });
  const trace = {
    type: "heatmap",
    x: x.values,
    y: y.values,
    z: chances,
    zmin: 0,
    zmax: 1,
    colorscale: NEVER_TO_ALWAYS,
    showscale: false,
    hovertemplate: `${plain(`${x.name} %{x}, ${y.name} %{y}: ${option} %{z:.0%}`)}<extra></extra>`,
  };
  const axis = ({ name }) => ({ title: { text: plain(name), standoff: 4 }, ticks: "", nticks: 5 });
  draw(chart, [trace], { xaxis: axis(x), yaxis: axis(y) });
  return h("figure", h("figcaption", title), chart);
}
