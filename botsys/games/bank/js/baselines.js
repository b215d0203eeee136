// The bots of baselines.py. From its setting, each makes a function from what a seat sees to the
// chance that it banks.

import { LEAD, POT, ROLL, SAFE_LEFT, SEVEN_BONUS } from "./request.js";

const MAX_POINTS = 1e15;

function expectedPot(seen) {
  const [pot, isSafe] = [seen[POT], seen[SAFE_LEFT] > 0];
  let total = 0;
  for (let first = 1; first <= 6; first++) {
    for (let second = 1; second <= 6; second++) {
      const plain = first === second && !isSafe ? 2 * pot : pot + first + second;
      const seven = isSafe ? pot + seen[SEVEN_BONUS] : 0;
      total += Math.min(first + second === 7 ? seven : plain, MAX_POINTS);
    }
  }
  return total / 36;
}

export function Random(chance, refuse) {
  if (chance < 0 || chance > 1) refuse("bot", "~random's setting is a chance from 0 to 1");
  return () => chance;
}

export const Threshold = (pot) => (seen) => seen[POT] >= pot;

export const ExpectedValue = (share) => (seen) => seen[POT] >= share * expectedPot(seen);

export const Leader = (margin) => (seen) =>
  seen[ROLL] >= 3 && seen[LEAD] <= margin && seen[LEAD] + seen[POT] > margin;
