// The bots that have names, each with a button to play it.

import { button, card, h } from "../dom.js";
import { filledWith, startGame } from "../play/sitting.js";

export function namedBots(game, bots) {
  const row = ({ name, about }) => {
    const play = button("", "Play", () => startGame(game, filledWith(game, { bot: name })));
    Object.assign(play, { ariaLabel: `Play ${name}`, hidden: game.players.at(-1) === 1 });
    return h("li", h("div.about", h("b", name), h("small", about)), play);
  };
  return card("Named bots", h("ul.shelf.named", bots.map(row)));
}
