// The coach of ../coach.py and ../chances.py, for a page with no server.

import { repeat } from "../site/slices.js";
import { factsOf, reasonsFor, say, sentence } from "./phrases.js";
import { advance, asked, gameAt, isOver, isSafe, winShares } from "./rules.js";

/** Fewer than a server plays, since this may be a phone. */
const MOST_PLAYOUTS = 1000;
const FEWEST_PLAYOUTS = 25;
const MOST_WORK = 500 * 4 * 10 * 9;
const RISKY_ROLLS = 6;
const SECOND_LOOK = 3;
const STANDARD_ERRORS = 3;
const SLIGHT = 0.08;
const SAME = 0.02;

/**
 * What the coach's route answers, but for its `turn`, to an asked seat of a game of rules.js.
 *
 * - `book` is ../phrases.json, parsed.
 * - `bankChance(game, seat)` is how often ~bot banks there.
 * - `players` has the same for each seat's own bot. A rival without one is taken for ~bot.
 * - `key` is a 32-bit number. The same key gives the same advice, so make one for each turn.
 * - Once `signal` aborts, the work stops and the promise is rejected.
 */
export async function advise(game, seat, { book, bankChance, players = [], key, signal }) {
  const start = gameAt(game, game.rules);
  const adviser = (game, seat) => (isSafe(game) ? 0 : bankChance(game, seat));
  const seated = start.players.map((_, each) => (each !== seat && players[each]) || adviser);
  const bank = adviser(start, seat);
  const drawn = fraction(mix(key, -1)) < bank ? "bank" : "roll";
  const chances = await estimate(start, seat, seated, key, signal);
  return adviceFrom(book, factsOf(start, seat), chances, drawn, { roll: 1 - bank, bank });
}

export function adviceFrom(book, facts, chances, drawn, probabilities) {
  const settled = say(book, "sure_call", facts) || clearlyBetter(chances);
  if (!settled && gapOf(chances) <= SAME) {
    chances = { ...chances, win_chances: { roll: meanOf(chances), bank: meanOf(chances) } };
  }
  const call = settled || better(chances) || drawn;
  return {
    ...chances,
    call,
    headline: sentence(book, "headline", { ...facts, close: !settled, banks: call === "bank" }),
    close: !settled,
    probabilities,
    situation: sentence(book, "situation", facts),
    reasons: reasonsFor(book, call, facts),
  };
}

/** From each playout's win shares, [after rolling, after banking]. */
export function chancesOf(shares) {
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const gaps = [...shares.map(([roll, bank]) => bank - roll), 1];
  const middle = mean(gaps);
  const variance = mean(gaps.map((gap) => (gap - middle) ** 2));
  const byCall = (valueOf) => ({
    roll: mean(shares.map(([share]) => valueOf(share))),
    bank: mean(shares.map(([, share]) => valueOf(share))),
  });
  return {
    win_chances: byCall((share) => share),
    outright_chances: byCall((share) => share === 1),
    tie_chances: byCall((share) => share > 0 && share < 1),
    margin: STANDARD_ERRORS * Math.sqrt(variance / gaps.length),
  };
}

const gapOf = ({ win_chances: { roll, bank } }) => Math.abs(bank - roll);

const meanOf = ({ win_chances: { roll, bank } }) => (roll + bank) / 2;

const matters = (chances) => gapOf(chances) > SLIGHT * meanOf(chances) * (1 - meanOf(chances));

const better = ({ win_chances: { roll, bank } }) =>
  bank !== roll && (bank > roll ? "bank" : "roll");

const clearlyBetter = (chances) =>
  matters(chances) && gapOf(chances) > chances.margin && better(chances);

async function estimate(game, seat, seated, key, signal) {
  const shares = [];
  const playPair = () => {
    const luck = mix(key, shares.length);
    shares.push([false, true].map((banks) => playOut(game, seat, banks, seated, luck)));
  };
  const playOn = async (games) => {
    await repeat(playPair, games, signal);
    signal?.throwIfAborted();
    return chancesOf(shares);
  };
  const games = playoutsFor(game);
  let chances = await playOn(games);
  if (matters(chances) && !clearlyBetter(chances)) chances = await playOn(SECOND_LOOK * games);
  const canWait = isSafe(game) && better(chances) === "bank"; // And then bank no less.
  return canWait ? chancesOf(shares.map(([, bank]) => [bank, bank])) : chances;
}

function playoutsFor({ players, round, rounds, rules }) {
  const length = players.length * (rounds - round + 1) * (rules.safe_rolls + RISKY_ROLLS);
  return Math.min(Math.max(Math.floor(MOST_WORK / length), FEWEST_PLAYOUTS), MOST_PLAYOUTS);
}

/** The seat's win share after its call. Luck goes by round and roll, so both calls share dice. */
function playOut(start, seat, banks, seated, key) {
  const game = gameAt(start, start.rules);
  for (let isFirst = true; !isOver(game); isFirst = false) {
    const luck = mix(mix(key, game.round), game.roll);
    const bankers = asked(game).filter((each) =>
      isFirst && each === seat ? banks : fraction(mix(luck, each)) < seated[each](game, each),
    );
    advance(game, bankers, luck % 36);
  }
  return winShares(game)[seat];
}

/** Output `number` of the SplitMix32 stream that starts at `key`. */
function mix(key, number) {
  let bits = key + Math.imul(number + 1, 0x9e3779b9);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return (bits ^ (bits >>> 16)) >>> 0;
}

const fraction = (luck) => luck / 2 ** 32;
