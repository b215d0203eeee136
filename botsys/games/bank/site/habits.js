// When each of two players banks, over pots and leads.

import { field, fill, h, select } from "../../dom.js";
import { lead, percent } from "../../words.js";
import { gameAt } from "../js/rules.js";
import facts from "./facts.json";
import { playerOf } from "./players.js";

const POTS = [600, 400, 250, 200, 150, 100, 75, 50, 25];
const LEADS = [-500, -300, -150, -100, -25, 0, 25, 100, 150, 300, 500];
const ROLL = 5;
const RIVAL = [
  ["banked", "Banked"],
  ["in", "Still in"],
];

export class Habits {
  #sides = [];
  #maps = h("div.heatmaps");

  constructor() {
    const { rounds } = facts.game;
    const choices = Array.from({ length: rounds }, (_, n) => [n + 1, `${n + 1} of ${rounds}`]);
    const onchange = () => this.show(this.#sides);
    this.round = select(choices, { value: Math.ceil(rounds / 2), onchange });
    this.rival = select(RIVAL, { onchange });
    const scale = h("p.scale", "rolls", h("i"), "banks");
    const heading = h("div", h("b", "When each one banks"), scale);
    const options = [field("Round", this.round), field("The rival", this.rival)];
    this.element = h("div.stack", h("div.row.map-choices", heading, options), this.#maps);
  }

  show(sides) {
    this.#sides = sides;
    fill(
      this.#maps,
      sides.map(({ spec, label }) => h("figure", h("h3", label), this.#map(playerOf(spec)))),
    );
  }

  #map(player) {
    const cell = (pot, points) => {
      const players = [
        { score: Math.max(points, 0), banked: false },
        { score: Math.max(-points, 0), banked: this.rival.value === "banked" },
      ];
      const state = {
        round: Number(this.round.value),
        rounds: facts.game.rounds,
        roll: ROLL,
        pot,
        players,
      };
      const chance = Number(player(gameAt(state, facts.rules), 0));
      const title = `Pot ${pot}, ${lead(points)}: banks ${percent(chance)} of the time`;
      return h("i", { title, style: `--chance: ${chance}` });
    };
    const rows = POTS.map((pot) => [
      h("small", String(pot)),
      LEADS.map((points) => cell(pot, points)),
    ]);
    const ends = [LEADS[0], 0, LEADS.at(-1)].map((points) => h("small", lead(points)));
    return h(
      "div.habits",
      { style: `--leads: ${LEADS.length}` },
      h("small", "pot"),
      h("p"),
      rows,
      h("p", ends),
    );
  }
}
