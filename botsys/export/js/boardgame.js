// An exported bot as a class for boardgame.io's `Local({ bots })`, `Step` and `Simulate`.

import { actionOf, isBoardgame, rulesOf } from "../../adapters/engines/js/boardgame.mjs";
import { Random } from "../../adapters/engines/js/random.mjs";
import { crc32 } from "./encoder/data.js";

/** `bot` is bot.mjs's, `library` is "boardgame.io/internal", and `importGame` loads the game. */
export function open({ bot, seats, library, importGame }) {
  const adapted = new WeakMap();
  function rulesFor(game) {
    if (!adapted.has(game)) adapted.set(game, rulesOf(game, library));
    return adapted.get(game);
  }

  async function trainedGame() {
    const module = await importGame();
    return [module.default, ...Object.values(module)].find(isBoardgame);
  }

  function botClass(name = "bot", { deadlineMs } = {}) {
    const player = bot(name);
    return class ExportedBot {
      #game;
      #seeds;

      constructor({ game, seed } = {}) {
        this.#game = game;
        this.#seeds = seed === undefined ? undefined : new Random(crc32(String(seed)));
        // `Simulate` looks a bot up by player, unless it is of that very library's own class.
        for (let seat = 0; seat < seats; seat++) this[seat] = this;
      }

      /** Like the library's own bots, it gives no action for a player who has no move. */
      async play({ G, ctx, plugins }, playerID = ctx.currentPlayer) {
        const rules = rulesFor((this.#game ??= await trainedGame()));
        const state = { G, ctx, plugins, playerID };
        if (rules.decision(state)?.[0] !== Number(playerID)) return { action: undefined };
        const seed = this.#seeds?.getrandbits(48);
        const move = player.act(rules, state, { seed, deadlineMs, numPlayers: ctx.numPlayers });
        return { action: actionOf(move, playerID) };
      }
    };
  }

  return { botClass, rulesOf: rulesFor };
}
