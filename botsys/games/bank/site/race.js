// Two players heads-up, each in each seat as often, answered as the route of races answers.

import { newGame, playOut, winShares } from "../js/rules.js";
import { repeat } from "./slices.js";

const Z = 1.96;

/** Wilson's 95% interval, as in evaluation/estimates.py. */
export function wilson(rate, games) {
  const spread = Z ** 2 / games;
  const middle = (rate + spread / 2) / (1 + spread);
  const half = Math.sqrt(spread * (rate * (1 - rate) + spread / 4)) / (1 + spread);
  return [Math.max(middle - half, 0), Math.min(middle + half, 1)];
}

export async function race(players, games, rounds, rules, signal) {
  const totals = players.map(() => ({ wins: 0, score: 0 }));
  let ties = 0;
  function play(number) {
    const placeOf = (seat) => (seat + number) % 2;
    const banks = (game, seat) => Math.random() < players[placeOf(seat)](game, seat);
    const game = playOut(newGame(2, rounds, rules), banks, Math.random);
    const shares = winShares(game);
    ties += shares[0] === shares[1];
    shares.forEach((share, seat) => {
      totals[placeOf(seat)].wins += share;
      totals[placeOf(seat)].score += game.players[seat].score;
    });
  }
  await repeat(play, games, signal);
  signal?.throwIfAborted();
  const results = totals.map(({ wins, score }) => ({
    win_rate: wins / games,
    win_rate_ci95: wilson(wins / games, games),
    tie_rate: ties / games,
    mean_score: score / games,
  }));
  const lead_ci95 = results[0].win_rate_ci95.map((rate) => 2 * rate - 1);
  return { games, goal: "win", places: 2, results, lead_ci95 };
}
