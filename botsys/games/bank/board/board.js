// BANK's board. Paths that lead up from here lead into the page's own folder.

import { Dice } from "../../dice-game/dice.js";

export { Controls } from "./calls.js";
export { advice } from "./coach.js";
export { Board } from "./felt.js";
export { review } from "./review.js";
export { houseRules, rules } from "./rules.js";
export { tell } from "./story.js";

export const title = "BANK";
export const stylesheet = "board.css";
export const preferences = [["rollSafe", "Roll while safe", true]];

export function welcome() {
  const dice = new Dice([5, 5]);
  const rivals = ["bot", "cautious", "bold"].map((bot) => ({ bot }));
  dice.show([5, 5], 900);
  return {
    picture: dice.element,
    heading: "Bank it, or let it ride?",
    pitch: "Two dice, one growing pot, and bots that taught themselves when to stop.",
    quickGames: [
      ["Play three bots", rivals],
      ["Heads-up", rivals.slice(0, 1)],
    ],
  };
}
