// A run as it goes: its figures, curves and log.

import { draw, plain } from "../charts.js";
import { card, fill, h, showLog } from "../dom.js";
import { capital, list } from "../words.js";
import { LEARNERS } from "./form.js";
import { adviceOn, atTableOf, tiles } from "./results.js";

const DIGITS = { maximumSignificantDigits: 12 };
const WAITING = "Start a run, and watch it learn here.";

export class Progress {
  #state = h("span.pill", { role: "status" });
  #bar = h("progress", { ariaLabel: "Progress" });
  #settings = h("p.muted.settings");
  #failure = h("p.failure", { role: "alert" });
  #figures = h("dl.figures");
  #verdict = h("p.verdict");
  #results = h("div.chart");
  #scores = h("div.chart");
  #caption = h("figcaption");
  #curves = h(
    "div.pair",
    h("figure", this.#caption, this.#results),
    h("figure", h("figcaption", "Score"), this.#scores),
  );
  #empty = h("p.empty");
  #log = h("pre", { tabIndex: 0, ariaLabel: "Training log" });
  #drawn = null;
  element = card(
    ["Latest run", this.#state],
    this.#settings,
    this.#failure,
    this.#bar,
    this.#empty,
    this.#figures,
    this.#verdict,
    this.#curves,
    this.#log,
  );

  show({ state, run, game, asked, metrics, log, verdict, error }) {
    this.#settings.textContent = run ? settingsInWords(game, asked) : "";
    this.#failure.textContent = error ? `It failed: ${error}` : "";
    const latest = metrics.at(-1);
    if (this.#state.dataset.state !== state) {
      this.#state.textContent = capital((this.#state.dataset.state = state));
    }
    const done =
      latest?.generation / asked.generations ||
      latest?.games / asked.episodes ||
      latest?.seconds / (60 * asked.minutes);
    this.#bar.hidden = state !== "running";
    done ? (this.#bar.value = done) : this.#bar.removeAttribute("value");
    this.#empty.textContent = state === "running" ? "Playing the first games…" : WAITING;
    this.#empty.hidden = Boolean(latest || error);
    this.#figures.hidden = this.#curves.hidden = !latest;
    showLog(this.#log, log);
    this.#verdict.textContent = verdict ? adviceOn(verdict, asked) : "";
    const moment = `${run} ${metrics.length} ${Boolean(verdict)}`;
    if (latest && this.#drawn !== moment) {
      this.#drawn = moment;
      fill(this.#figures, tiles(latest, verdict));
      this.#drawCurves(metrics);
    }
  }

  #drawCurves(metrics) {
    const x = metrics.map(({ games }) => games);
    const line = (name, read) => ({ name: plain(name), x, y: metrics.map(read) });
    const layout = { xaxis: { title: { text: "games played" } }, showlegend: true };
    const isForScore = Boolean(metrics.at(-1).scores);
    const results = Object.keys(metrics.at(-1).win_rates).flatMap((name) =>
      isForScore
        ? [
            line(`beside ~${name}`, ({ scores }) => scores?.[name]?.mean),
            line(`~${name} itself`, ({ scores }) => scores?.[name]?.rival),
          ]
        : line(`against ~${name}`, ({ win_rates }) => win_rates[name]),
    );
    this.#caption.textContent =
      (isForScore ? "Mean score" : "Win share") + atTableOf(metrics.at(-1).judge_players);
    const scores = ["median", "mean"].map((kind) => line(kind, (each) => each[`${kind}_score`]));
    const yaxis = isForScore ? {} : { tickformat: ".0%", range: [0, 1.02] };
    draw(this.#results, results, { ...layout, yaxis });
    draw(this.#scores, scores, { ...layout, yaxis: { rangemode: "tozero" } });
  }
}

function settingsInWords(game, { learner, opponents = [], seed = 0, game: _, ...numbers }) {
  const named = Object.entries(numbers).map(
    ([name, value]) => `${name.replace("_", " ")} ${value.toLocaleString("en", DIGITS)}`,
  );
  const rivals = opponents.length ? `against ${list(opponents)}` : "the usual sparring partners";
  return [game, LEARNERS[learner][0], ...named, `seed ${seed}`, rivals].join(" · ");
}
