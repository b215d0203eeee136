// The rules of BANK, step for step as in ../rules.py. They draw no dice: luck is passed in.
//
// A game is a state as `decide` takes it, with the house `rules` beside it. A round starts at
// roll 0, where nobody is asked and the next step throws the dice.

import { diceOf, MAX_POINTS, potAfter } from "./throws.js";

const HISTORY_FROM_ROLL = 3;

/** `rules` has all of `safe_rolls`, `seven_bonus` and `calls`. */
export function newGame(seats, rounds, rules) {
  const players = Array.from({ length: seats }, () => ({ score: 0, banked: false }));
  return gameAt({ round: 1, rounds, roll: 0, pot: 0, seat: 0, players }, rules);
}

/** A game that goes on from a state, or from another game, and shares nothing that changes. */
export function gameAt({ round, rounds, roll, pot, seat, players }, rules) {
  const copy = ({ score, banked, history, banked_at = null, passed = null }) => ({
    score,
    banked,
    history: history ?? [],
    banked_at,
    passed,
  });
  return { round, rounds, roll, pot, seat, players: players.map(copy), rules };
}

/** What `decide` takes as the state of an asked seat. It holds until the next step. */
export function stateFor({ round, rounds, roll, pot, players }, seat) {
  return { round, rounds, roll, pot, seat, players };
}

export const isOver = (game) => game.round > game.rounds;

export const isSafe = (game) => game.roll < game.rules.safe_rolls;

/** The seats that must now say bank or roll. Under seat-order calls, that is `game.seat`. */
export function asked({ roll, seat, players, rules }) {
  const seats = [];
  for (let each = 0; roll > 0 && each < players.length; each++) {
    if (!players[each].banked && (rules.calls === "sealed" || each === seat)) seats.push(each);
  }
  return seats;
}

/**
 * Apply the asked seats' calls: those in `bankers` bank, and the others roll. Once every seat has
 * called, throw the dice or end the round.
 */
export function advance(game, bankers, luck) {
  const { players, pot, roll, rules } = game;
  for (const seat of asked(game)) {
    const player = players[seat];
    if (bankers.includes(seat)) {
      player.score = Math.min(player.score + pot, MAX_POINTS);
      player.banked = true;
      player.banked_at = pot;
    } else if (roll >= HISTORY_FROM_ROLL) {
      player.passed = pot;
    }
  }
  if (roll > 0 && rules.calls !== "sealed") {
    const next = players.findIndex(({ banked }, seat) => !banked && seat > game.seat);
    if (next >= 0) {
      game.seat = next;
      return;
    }
  }
  const firstIn = players.findIndex(({ banked }) => !banked);
  const grown = potAfter(pot, diceOf(luck), isSafe(game), rules.seven_bonus);
  if (firstIn < 0 || grown < 0) return endRound(game);
  game.pot = grown;
  game.roll += 1;
  game.seat = firstIn;
}

function endRound(game) {
  game.round += 1;
  game.pot = game.roll = 0;
  for (const player of game.players) {
    // A new list, since copies of a game share the old one.
    player.history = [...player.history, { banked_at: player.banked_at, passed: player.passed }];
    player.banked = false;
    player.banked_at = player.passed = null;
  }
}

/** Play to the end. `banks(game, seat)` makes each call, and `random()` is from 0 up to 1. */
export function playOut(game, banks, random) {
  while (!isOver(game)) {
    const bankers = asked(game).filter((seat) => banks(game, seat));
    advance(game, bankers, Math.floor(36 * random()));
  }
  return game;
}

/** Each seat's share of the win. A tie splits it. */
export function winShares({ players }) {
  const top = Math.max(...players.map(({ score }) => score));
  const winners = players.filter(({ score }) => score === top).length;
  return players.map(({ score }) => (score === top ? 1 / winners : 0));
}
