// Where a visitor arrives: one click to a game, or a table of their own.

import { listBots, listSnapshots, playable } from "../api.js";
import { button, card, fill, h } from "../dom.js";
import { Dice } from "./dice.js";
import { nameField } from "./invite.js";
import { recall, startGame } from "./memory.js";
import { rulesList, USUAL_RULES } from "./rules.js";
import { setupForm } from "./setup.js";

const RIVALS = [{ bot: "bot" }, { bot: "cautious" }, { bot: "bold" }];
const MOST_LISTED = 4;

export async function lobbyView(root) {
  const dice = new Dice([5, 5]);
  const hero = h(
    "section.felt.hero",
    dice.element,
    h(
      "div",
      h("h1", "Bank it, or let it ride?"),
      h("p", "Two dice, one growing pot, and bots that taught themselves when to stop."),
      h(
        "div.row",
        button(".gold", "Play three bots", () => startGame(RIVALS)),
        button(".ghost", "Heads-up", () => startGame(RIVALS.slice(0, 1))),
      ),
    ),
  );
  const setup = card("Set up a table", nameField());
  const aside = h("div.column", recentGames(), card("How to play", rulesList(USUAL_RULES)));
  fill(root, h("div.lobby", hero, aside, setup));
  dice.show([5, 5], 900);

  const [bots, snapshots] = await Promise.all([listBots(), listSnapshots()]);
  setup.append(setupForm(bots, playable(bots, snapshots)));
}

function recentGames() {
  const game = ({ id, rivals, result }) => {
    const parts = [h("b", result ?? "Continue"), rivals && h("span", `against ${rivals}`)];
    return h("li", h("a", { href: `#/tables/${id}` }, parts));
  };
  const games = recall("tables").slice(0, MOST_LISTED);
  return games.length > 0 && card("Your games", h("ul.recent", games.map(game)));
}
