// The rules in a few lines, and the ones that a table may change.

import { field, numberInput, rulesList, select } from "../../dom.js";
import { WHY_WAIT } from "./story.js";

const USUAL = { safe_rolls: 3, seven_bonus: 70, calls: "sealed" };
const CALLS = [
  ["sealed", "Sealed"],
  ["seat-order", "In seat order"],
];

export function rules(table) {
  const { safe_rolls, seven_bonus, calls } = table?.rules ?? USUAL;
  const safe =
    safe_rolls === 1 ? "A round's first roll is" : `A round's first ${safe_rolls} rolls are`;
  return rulesList([
    [
      "Every roll adds to one pot.",
      safe_rolls ? `${safe} safe: a seven adds ${seven_bonus}, and nobody can lose.` : "",
    ],
    ["Bank whenever you like.", "You score the pot and sit out the round; it stays for the rest."],
    [
      "Or push your luck.",
      `${safe_rolls ? "Every later" : "Every"} roll is risky. Doubles double the pot, but a seven ` +
        "is a bust: the round ends, and whoever has not banked loses the pot and scores nothing.",
    ],
    calls === "sealed"
      ? ["Calls are sealed.", "Nobody sees who rolls and who banks until everyone has chosen."]
      : ["Calls go in seat order.", "You see who has banked before you choose."],
    ["The highest total wins", "after the last round."],
    (table?.seats.length ?? 2) === 2 && ["With two players, waiting can be right.", WHY_WAIT],
    table?.turn_seconds && [
      `You have ${table.turn_seconds} seconds a call.`,
      "After that you bank.",
    ],
  ]);
}

export const houseRules = {
  fields: () => [
    field("Calls", select(CALLS, { name: "calls" })),
    field("Safe rolls", numberInput("safe_rolls", USUAL.safe_rolls, 0, 20)),
    field("Seven's bonus", numberInput("seven_bonus", USUAL.seven_bonus, 0, 10000)),
  ],
  read: ({ calls, safe_rolls, seven_bonus }) => ({
    calls: calls.value,
    safe_rolls: safe_rolls.valueAsNumber,
    seven_bonus: seven_bonus.valueAsNumber,
  }),
};
