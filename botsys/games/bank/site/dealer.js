// One person's game against bots, told as the tables' routes tell it.
//
// A sitting is all that is kept of one: its `seats`, `rounds` and `rules`, and its `steps`. Each of
// those is the seats that banked, and the luck.

import { advance, asked, isOver, newGame, winShares } from "../js/rules.js";
import { diceOf } from "../js/throws.js";

const personAt = ({ seats }) => seats.findIndex(({ bot }) => !bot);

const publicState = ({ round, rounds, roll, pot, players }) => ({
  round,
  rounds,
  roll,
  pot,
  players: players.map(({ score, banked }) => ({ score, banked })),
});

/** `advance`, and tell what happened: a reveal, a throw, the end of a round. */
export function* happenings(game, bankers, luck) {
  let state = publicState(game);
  advance(game, bankers, luck);
  const [after, dice] = [publicState(game), diceOf(luck)];
  if (bankers.length) {
    const reveal = (player, seat) =>
      bankers.includes(seat) ? { ...after.players[seat], banked: true } : player;
    state = { ...state, players: state.players.map(reveal) };
    yield { type: "banked", seats: bankers, state };
  }
  if (after.round > state.round) {
    const stillIn = [...state.players.keys()].filter((seat) => !state.players[seat].banked);
    if (stillIn.length) {
      state = { ...state, roll: state.roll + 1 };
      yield { type: "busted", seats: stillIn, state, dice };
    }
    yield { type: "round-ended", seats: [], state };
  } else if (after.roll > state.roll) {
    yield { type: "rolled", seats: [], state: after, dice };
  }
}

/** The game after a sitting's steps, with the table and the events that a server would send. */
export function replay(sitting) {
  const { format, key, steps, ...setup } = sitting;
  const [game, me] = [newGame(setup.seats.length, setup.rounds, setup.rules), personAt(sitting)];
  const table = { ...setup, status: "playing", turn: 0, waiting_for: [], thinking: [] };
  const events = [];

  function tell(event) {
    table.state = event.state ?? table.state;
    table.last_event = events.length + 1;
    events.push({ id: table.last_event, turn: table.turn, state: table.state, ...event });
  }

  function ask() {
    table.turn += 1;
    tell({ type: "asked", seats: [me] });
  }

  for (const [bankers, luck] of steps) {
    if (asked(game).includes(me)) {
      ask();
      tell({
        type: "called",
        seats: [me],
        own: { answer: bankers.includes(me) ? "bank" : "roll" },
      });
    }
    for (const happening of happenings(game, bankers, luck)) tell(happening);
  }
  if (isOver(game)) {
    const scores = game.players.map(({ score }) => score);
    const winners = winShares(game).flatMap((share, seat) => (share ? [seat] : []));
    Object.assign(table, { status: "finished", scores, winners, you: { seat: me } });
    tell({ type: "finished", seats: winners, scores });
  } else {
    ask();
    const decision = { options: ["roll", "bank"] };
    Object.assign(table, { waiting_for: [me], you: { seat: me, decision } });
  }
  return { game, table, events };
}

/**
 * The sitting after the person's call, if they are asked for one, and after all that follows until
 * they are asked again. `players` has one for each bot's seat.
 */
export function playOn(sitting, players, random, call) {
  const [{ game }, me, steps] = [replay(sitting), personAt(sitting), [...sitting.steps]];
  const banks = (seat) => random() < (seat === me ? call === "bank" : players[seat](game, seat));
  do {
    const step = [asked(game).filter(banks), Math.floor(36 * random())];
    advance(game, ...step);
    steps.push(step);
  } while (!isOver(game) && !asked(game).includes(me));
  return { ...sitting, steps };
}
