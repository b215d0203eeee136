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

export function welcome(game, bots) {
  const dice = new Dice([5, 5]);
  const rivals = ["bot", "cautious", "bold"].map((bot) => ({ bot }));
  const isUntrained = bots.find(({ name }) => name === "~bot").model_version === null;
  dice.show([5, 5], 900);
  return {
    picture: dice.element,
    heading: "Bank it, or let it ride?",
    pitch: isUntrained
      ? "Two dice and one growing pot. The bots are not trained yet, so they call at random."
      : "Two dice, one growing pot, and bots that taught themselves when to stop.",
    quickGames: [
      ["Play three bots", rivals],
      // Not ~bot: against it, good play is to wait at 0–0 until the game ends.
      ["Heads-up", [{ bot: "rookie" }]],
    ],
  };
}
