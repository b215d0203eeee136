// A run as it goes: its figures, curves and log.

import { button, card, fill, h, showLog } from "../../dom.js";
import { capital, list, number, percent } from "../../words.js";
import { curve } from "./curve.js";
import facts from "./facts.json";
import { RECENT_GAMES } from "./run.js";

export class Progress {
  #state = h("span.pill", { role: "status" });
  #empty = h("p.empty", "Press Start training, and watch it learn here. It takes a few seconds.");
  #bar = h("progress", { ariaLabel: "Progress" });
  #running = h(
    "div.running",
    this.#bar,
    button("", "Stop", () => this.#drawn.run.stop()),
  );
  #figures = h("dl.figures");
  #curves = h("div.pair");
  #log = h("pre", { tabIndex: 0, ariaLabel: "Training log" });
  #drawn = {};

  /** `actions` go under the figures. */
  constructor(actions) {
    this.body = h("div.stack", this.#running, this.#figures, actions, this.#curves, this.#log);
    this.element = card(["Latest run", this.#state], this.#empty, this.body);
  }

  show(run) {
    this.#empty.hidden = Boolean(run);
    this.body.hidden = this.#state.hidden = !run;
    const drawn = this.#drawn;
    if (!run || (drawn.run === run && drawn.state !== "running")) return;
    const { state, played, settings, reports } = run;
    this.#drawn = { run, state };
    if (state !== drawn.state) this.#state.textContent = capital(state);
    this.#state.dataset.state = state;
    this.#running.hidden = state !== "running";
    this.#bar.value = played / settings.episodes;
    fill(this.#figures, figures(run.figures, settings.episodes));
    fill(this.#curves, curves(reports, settings.episodes));
    showLog(this.#log, logOf(run));
  }
}

function figures({ played, winRate, score, states }, episodes) {
  const recent = `last ${Math.min(played, RECENT_GAMES)} games`;
  const figure = (name, value, note) => h("div", h("dt", name), h("dd", value, h("small", note)));
  return [
    figure("Episodes", number(played), `of ${number(episodes)}`),
    figure("States learned", number(states), `of ${number(facts.table.regions.length)}`),
    figure("Win rate", percent(winRate), recent),
    figure("Average score", number(score), recent),
  ];
}

function curves(reports, episodes) {
  const points = (key) => reports.map((report) => [report.played, report[key]]);
  const top = 500 * Math.ceil(Math.max(1, ...reports.map(({ score }) => score)) / 500);
  return [
    curve("Win rate", points("winRate"), episodes, 1, percent),
    curve("Average score", points("score"), episodes, top, number),
  ];
}

function logOf({ agent, settings, reports, state, played, seconds }) {
  const rivals = list(settings.opponents.map((name) => `~${name}`));
  const line = ({ played, winRate, score, states, epsilon }) =>
    `${number(played)}: wins ${percent(winRate)}, scores ${number(score)}, ` +
    `${number(states)} states, explores ${percent(epsilon)}`;
  const lines = [
    `Training ${agent.name || "a new agent"} against ${rivals}.`,
    ...reports.map(line),
  ];
  if (state === "running") return lines;
  return [...lines, `${capital(state)}: ${number(played)} episodes in ${seconds.toFixed(1)} s.`];
}
