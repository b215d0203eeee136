// How good a run's bot is: by its latest snapshot and, at the end, by its verdict.

import { h } from "../dom.js";
import { number, percent, score } from "../words.js";

const STANDINGS = { stronger: "Beats", unclear: "Too close to call against", weaker: "Loses to" };

const gamesIn = (count) => `${number(count)} game${count === 1 ? "" : "s"}`;

/** Earlier releases did not record the size. */
export const atTableOf = (players) => (players > 1 ? ` with ${players} players` : "");

export function tiles(latest, verdict) {
  const { games, model_bytes, states_learned, scores } = latest;
  const figures = [
    ["Games played", number(games)],
    states_learned === null
      ? ["Model size", `${(model_bytes / 1000).toFixed(1)} KB`]
      : ["States learned", number(states_learned)],
    ...(verdict?.tables.length
      ? verdict.tables.map((table) => measured(table, Boolean(scores)))
      : judged(latest)),
  ];
  return figures.map(([name, value, note]) =>
    h("div", h("dt", name), h("dd", value, note && h("small", note))),
  );
}

function judged({ win_rates, scores, judge_games, judge_players }) {
  const [table, games] = [atTableOf(judge_players), gamesIn(judge_games)];
  return Object.entries(win_rates).map(([name, rate]) =>
    scores
      ? [`Mean score; ~${name} has ${score(scores[name].rival)}`, score(scores[name].mean), games]
      : [`Against ~${name}${table}`, percent(rate), `of ${games}`],
  );
}

function measured({ standing, yardstick, players, games, result, result_ci95 }, isForScore) {
  const inWords = isForScore ? score : percent;
  const [low, high] = result_ci95.map((bound) => inWords(bound));
  const name = `${STANDINGS[standing]} ~${yardstick}${atTableOf(players)}`;
  const note = `${isForScore ? "mean score, " : ""}${low} to ${high}, in ${gamesIn(games)}`;
  return [name, inWords(result), note];
}

/** What the form's own fields can do about a verdict. */
export function adviceOn({ beats_random, gain }, { learner }) {
  const more = learner === "self-play" ? "more minutes" : "more episodes";
  if (!beats_random) return `It has shown no gain over random play yet. Try ${more}.`;
  if (!gain) return `The run was too short to tell whether ${more} would help.`;
  return gain.standing === "stronger"
    ? `It was still improving, so a run with ${more} should do better.`
    : `It gained nothing clear in its second half, so ${more} may add little.`;
}
