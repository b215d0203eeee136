// Two bots side by side: a race with intervals, and where each one banks.

import { get, request } from "../api.js";
import { COLORS, draw, plain, release } from "../charts.js";
import { button, card, field, fill, h, select } from "../dom.js";
import { number, percent } from "../words.js";

const ROUNDS = 10;
const ROLL_TO_BANK = [
  [0, "#1d6f58"],
  [0.5, "#9db86a"],
  [1, "#f9cf63"],
];

export class Comparison {
  #sides = [0, 1].map(() => select([], { onchange: () => this.#change() }));
  #games = select(
    [2000, 10000, 50000].map((games) => [games, number(games)]),
    { value: 10000 },
  );
  #round = this.#mapChoice(
    Array.from({ length: ROUNDS }, (_, n) => [n + 1, n + 1]),
    5,
  );
  #players = this.#mapChoice(
    [2, 4, 8].map((count) => [count, count]),
    2,
  );
  #result = h("div.race", { role: "status" });
  #maps = h("div.heatmaps");
  #drawing = 0;
  element = card(
    "Compare two",
    h(
      "div.fields.contest",
      field("This bot", this.#sides[0]),
      field("Against", this.#sides[1]),
      field("Games", this.#games),
      button(".primary", "Race", () => this.#race()),
    ),
    this.#result,
    h(
      "div.row.map-choices",
      h("div", h("h2", "When they bank"), h("p.scale", "rolls", h("i"), "banks")),
      field(`Round of ${ROUNDS}`, this.#round),
      field("Players", this.#players),
    ),
    this.#maps,
  );

  /** `choices` are [spec, label] pairs. A side that was already chosen stays. */
  offer(choices, usual) {
    this.#sides.forEach((side, n) => {
      const value = side.value || usual[n];
      fill(side, [...select(choices).options]).value = value;
    });
    this.#change();
  }

  #mapChoice(options, value) {
    return select(options, { value, onchange: () => this.#drawMaps() });
  }

  #change() {
    fill(this.#result);
    this.#drawMaps();
  }

  #chosen() {
    return this.#sides.map((side) => ({ spec: side.value, label: side.selectedOptions[0].text }));
  }

  async #race() {
    const sides = this.#chosen();
    const bots = sides.map(({ spec }) => spec);
    const body = { game: "bank", bots, games: Number(this.#games.value), rounds: ROUNDS };
    const { games, results } = await request("POST", "races", body);
    const [low, high] = results[0].win_rate_ci95;
    const winner = low > 0.5 ? sides[0] : high < 0.5 ? sides[1] : null;
    const verdict = winner ? `${winner.label} is stronger heads-up` : "Too close to call";
    const note = `, over ${number(games)} games. Brackets hold 95% intervals.`;
    const lanes = results.map((result, n) => lane(sides[n].label, result, COLORS[n]));
    fill(this.#result, lanes, h("p", h("b", verdict), note));
  }

  async #drawMaps() {
    const drawing = ++this.#drawing;
    const sides = this.#chosen();
    const query = `game=bank&rounds=${ROUNDS}&round=${this.#round.value}`;
    const load = ({ spec }) =>
      get(`bots/${encodeURIComponent(spec)}/heatmaps?${query}&players=${this.#players.value}`);
    this.#maps.ariaBusy = "true";
    const answers = await Promise.allSettled(sides.map(load));
    if (drawing !== this.#drawing) return;
    this.#maps.ariaBusy = null;
    release(this.#maps);
    const column = ({ value, reason }, n) =>
      h("div", h("h3", sides[n].label), value?.heatmaps.map(figure) ?? h("p", reason.message));
    fill(this.#maps, answers.map(column));
  }
}

function lane(label, { win_rate, win_rate_ci95: [low, high] }, color) {
  const style = `--color: ${color}; --rate: ${win_rate}; --low: ${low}; --high: ${high}`;
  const interval = h("small", ` [${percent(low, 1)}, ${percent(high, 1)}]`);
  const share = h("span", h("b", percent(win_rate, 1)), interval);
  return h("div.lane", { style }, h("span.name", label), share, h("span.track"));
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
    colorscale: ROLL_TO_BANK,
    showscale: false,
    hovertemplate: `${plain(`${x.name} %{x}, ${y.name} %{y}: ${option} %{z:.0%}`)}<extra></extra>`,
  };
  const axis = ({ name }) => ({ title: { text: plain(name), standoff: 4 }, ticks: "", nticks: 5 });
  draw(chart, [trace], { xaxis: axis(x), yaxis: axis(y) });
  return h("figure", h("figcaption", title), chart);
}
