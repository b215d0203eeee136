// Tabular Q-learning, as in learning/buckets.py and training/learners/qlearning.py.

import { observe } from "../js/request.js";
import { isSafe, playOut, stateFor, winShares } from "../js/rules.js";

const [ROLL, BANK] = [0, 1];

export class QTable {
  /**
   * `buckets` are [feature, edges]: its place in what a seat sees, and where its buckets start.
   * `values` has a [roll, bank] for each state, which is a bucket of every feature.
   */
  constructor(buckets, values) {
    const states = buckets.reduce((count, [, edges]) => count * (edges.length + 1), 1);
    this.buckets = buckets;
    this.values = Array.from({ length: states }, (_, state) => [...(values?.[state] ?? [0, 0])]);
  }

  get statesLearned() {
    return this.values.filter(([roll, bank]) => roll || bank).length;
  }

  stateOf(game, seat) {
    const seen = observe(stateFor(game, seat), game.rules);
    let state = 0;
    for (const [feature, edges] of this.buckets) {
      state = state * (edges.length + 1) + edges.findLastIndex((edge) => edge <= seen[feature]) + 1;
    }
    return state;
  }

  /** The better call, or either where they are worth the same. */
  greedyChance(state) {
    const [roll, bank] = this.values[state];
    return (1 + Math.sign(bank - roll)) / 2;
  }

  /** The chance that it banks. Like every trained bot, it waits through the safe rolls. */
  chance(game, seat) {
    return isSafe(game) ? 0 : this.greedyChance(this.stateOf(game, seat));
  }

  /** Move each [state, call] toward what came next. The last go first, so a reward reaches far. */
  learn(steps, reward, { learning_rate, discount }) {
    let target = reward;
    for (const [state, call] of steps.toReversed()) {
      const values = this.values[state];
      values[call] += learning_rate * (target - values[call]);
      target = discount * Math.max(...values);
    }
  }
}

export const epsilonAt = ({ epsilon, epsilon_decay, epsilon_min }, episode) =>
  Math.max(epsilon * epsilon_decay ** episode, Math.min(epsilon_min, epsilon));

/**
 * Play a new game out, and learn from it. `players` has one for each seat, and null for the
 * table's own. Returns its share of the win, and its score.
 */
export function playEpisode(table, game, players, epsilon, settings, random) {
  const [me, steps] = [players.indexOf(null), []];
  function banks(game, seat) {
    if (seat !== me) return random() < players[seat](game, seat);
    if (isSafe(game)) return false;
    const state = table.stateOf(game, seat);
    const isBanking = random() < (1 - epsilon) * table.greedyChance(state) + epsilon / 2;
    steps.push([state, isBanking ? BANK : ROLL]);
    return isBanking;
  }
  const share = winShares(playOut(game, banks, random))[me];
  table.learn(steps, 2 * share - 1, settings);
  return { share, score: game.players[me].score };
}
