// The rules in a few lines.

import { h } from "../dom.js";

export const USUAL_RULES = { safe_rolls: 3, seven_bonus: 70, calls: "sealed" };

export function rulesList({ safe_rolls, seven_bonus, calls }, turnSeconds) {
  const safe = safe_rolls === 1 ? "The first roll is" : `The first ${safe_rolls} rolls are`;
  const lines = [
    ["Every roll adds to one pot.", safe_rolls ? `${safe} safe: a seven adds ${seven_bonus}.` : ""],
    ["Bank whenever you like.", "You score the pot and sit out the round; it stays for the rest."],
    ["Or push your luck.", "On a risky roll, doubles double the pot and a seven ends the round."],
    calls === "sealed"
      ? ["Calls are sealed,", "then shown together. The highest total wins."]
      : ["Calls go in seat order.", "The highest total wins."],
    turnSeconds && [`You have ${turnSeconds} seconds a call.`, "After that you bank."],
  ];
  const items = lines.filter(Boolean).map(([head, rest]) => h("li", h("b", head), " ", rest));
  return h("ol.rules", items);
}
