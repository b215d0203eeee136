// Where a visitor arrives: one click to a game, or a table of their own.

import { listBots, listSnapshots } from "../api.js";
import { button, card, fill, h } from "../dom.js";
import { gamePicker, openGame } from "../games.js";
import { dropTicket, tickets } from "../memory.js";
import { playable } from "../snapshots.js";
import { setupForm } from "./setup.js";
import { nameField, startGame } from "./sitting.js";

export async function lobbyView(root) {
  const game = await openGame();
  const [bots, snapshots] = await Promise.all([listBots(game), listSnapshots(game)]);
  const { picture, heading, pitch, quickGames } = game.welcome(game, bots);
  const start = ([label, rivals], n) =>
    button(n ? ".ghost" : ".gold", label, () => startGame(game, rivals));
  const words = h("div", h("h1", heading), h("p", pitch), h("div.row", quickGames.map(start)));
  const form = setupForm(game, bots, playable(bots, snapshots));
  const rules = game.rules(undefined, game);
  const aside = [yourGames(), rules && card("How to play", rules)].filter(Boolean);
  const parts = [
    h("section.felt.hero", picture, words),
    aside.length > 0 && h("div.column", aside),
    card("Set up a table", nameField(), form),
  ];
  fill(root, gamePicker(game), h("div.lobby", parts));
}

function yourGames() {
  const row = ({ id, game, rivals, result }) => {
    const about = [game, rivals && `with ${rivals}`].filter(Boolean).join(" ");
    const link = h(
      "a",
      { href: `#/tables/${id}` },
      h("b", result ?? "Continue"),
      h("small", about),
    );
    const remove = button(".remove", "×", () => {
      if (!result && !confirm("This game is not over. Forget your seat at it?")) return;
      dropTicket(id);
      item.remove();
      list.parentNode.hidden = !list.children.length;
    });
    remove.ariaLabel = "Remove from this list";
    const item = h("li", link, remove);
    return item;
  };
  // A ticket without rivals is for a seat that was asked for, and never given.
  const list = h(
    "ul.recent",
    tickets()
      .filter((ticket) => "rivals" in ticket)
      .map(row),
  );
  return list.children.length > 0 && card("Your games", list);
}
