// BANK's events in words.

import { TUMBLE } from "../../dice-game/felt.js";
import { subject } from "../../play/story.js";
import { number } from "../../words.js";

export const WHY_WAIT =
  "At level scores, whoever banks first gives the other a score to beat. " +
  "So two good players wait for each other, even if that ends in a tie.";

export const nextIsSafe = (table, state) => state.roll < table.rules.safe_rolls;

/** By how much a seat leads the best of the others. */
export function leadOf({ players }, seat) {
  const rivals = players.filter((_, other) => other !== seat);
  return players[seat].score - Math.max(...rivals.map(({ score }) => score));
}

export function tell({ type, seats, state, dice }, table, me) {
  const { who, s } = subject(seats, table, me);
  const pot = number(state.pot);
  const thrown = { windUp: TUMBLE, heading: state.roll === 1 && `Round ${state.round}` };
  switch (type) {
    case "rolled":
      return { ...thrown, ...roll(dice, state, table.rules), aside: pot };
    case "busted":
      return {
        ...thrown,
        text: `Seven! ${who} miss${s && "es"} ${pot}`,
        tone: "bust",
        pause: 1900,
      };
    case "banked":
      return { text: `${who} bank${s} ${pot}`, tone: "gain", pause: 1100 };
    default:
      return null;
  }
}

function roll([first, second], state, { safe_rolls, seven_bonus }) {
  if (first + second === 7) {
    return { text: `A safe seven adds ${seven_bonus}`, tone: "luck", pause: 550 };
  }
  if (first === second && state.roll > safe_rolls) {
    return { text: `Double ${first}s! The pot doubles`, tone: "luck", pause: 700 };
  }
  return { text: `Rolled ${first} + ${second}`, pause: 300 };
}
