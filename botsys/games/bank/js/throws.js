// A throw of the dice, and what it does to the pot, as in ../rules.py.

export const MAX_POINTS = 1e15;

/** The faces of a throw, which is a whole number from 0 to 35. */
export const diceOf = (luck) => [Math.floor(luck / 6) + 1, (luck % 6) + 1];

/** The pot after a throw, or -1 if the throw ends the round. */
export function potAfter(pot, [first, second], safe, sevenBonus) {
  if (first + second === 7) return safe ? Math.min(pot + sevenBonus, MAX_POINTS) : -1;
  return Math.min(first === second && !safe ? 2 * pot : pot + first + second, MAX_POINTS);
}
