// The bots of baselines.py. From its setting, each makes a function from what a seat sees to the
// chance that it banks.

import { LEAD, POT, ROLL, SAFE_LEFT, SEVEN_BONUS } from "./request.js";
import { diceOf, potAfter } from "./throws.js";

const THROWS = Array.from({ length: 36 }, (_, luck) => diceOf(luck));

function expectedPot(seen) {
  const after = (dice) => potAfter(seen[POT], dice, seen[SAFE_LEFT] > 0, seen[SEVEN_BONUS]);
  return THROWS.reduce((total, dice) => total + Math.max(after(dice), 0), 0) / THROWS.length;
}

export function Random(chance, refuse) {
  if (chance < 0 || chance > 1) refuse("bot", "~random's setting is a chance from 0 to 1");
  return () => chance;
}

export const Threshold = (pot) => (seen) => seen[POT] >= pot;

export const ExpectedValue = (share) => (seen) => seen[POT] >= share * expectedPot(seen);

export const Leader = (margin) => (seen) =>
  seen[ROLL] >= 3 && seen[LEAD] <= margin && seen[LEAD] + seen[POT] > margin;
