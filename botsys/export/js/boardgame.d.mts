// Written by `botsys export --format js`.

import type { BotName, PlainRules } from "./bot.mjs";

/** A class for boardgame.io's `Local({ bots })`. Its instances suit `Step` and `Simulate`. */
export function botClass(
  name?: BotName,
  options?: { deadlineMs?: number },
): new (options?: { game?: object; enumerate?: unknown; seed?: string | number }) => any;

/** The game as plain rules, for bot.mjs's `act`, whose state is then `{ G, ctx, plugins }`. */
export function rulesOf(game: object): PlainRules;
