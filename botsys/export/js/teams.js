// Seats that win together, as in engine/teams.py. Scores have a number for each seat.

import { largest, mean, total } from "./numbers.js";

export class Teams {
  constructor(members) {
    this.members = members;
  }

  /** The seats of this one's team, at a table with these scores. */
  of(seat, scores) {
    const team = this.members.find((each) => each.includes(seat));
    return team?.filter((each) => each < scores.length) ?? [seat];
  }

  /** Each seat's team's mean. */
  pooled(scores) {
    if (!this.members.length) return scores;
    return scores.map((_, seat) => mean(this.of(seat, scores).map((each) => scores[each])));
  }

  onceEach(pooled) {
    return pooled.filter((_, seat) => seat === Math.min(...this.of(seat, pooled)));
  }

  /** Each team's part of what all teams have. */
  shares(amounts) {
    const sum = total(this.onceEach(amounts));
    return amounts.map((amount) => amount / sum);
  }

  /** 1 for the top score, split in a tie. */
  winShares(scores) {
    const pooled = this.pooled(scores);
    const top = largest(pooled);
    return this.shares(pooled.map((score) => +(score === top)));
  }

  /** 1 for each team with a seat among the winners. If that is all or none, it is a draw. */
  sideShares(isWinner) {
    const won = this.pooled(isWinner.map(Number)).map((share) => +(share > 0));
    return won.every((each) => each === won[0]) ? this.shares(won.map(() => 1)) : won;
  }

  /** The seat's team's score, and its lead over the mean of the others'. */
  standing(scores, seat) {
    const pooled = this.pooled(scores);
    const each = this.onceEach(pooled);
    const lead = (pooled[seat] * each.length - total(each)) / Math.max(each.length - 1, 1);
    return [pooled[seat], lead];
  }
}
