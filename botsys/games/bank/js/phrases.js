// A position in a lay person's words, as in ../phrases.py. `book` is ../phrases.json, parsed.

import { isSafe } from "./rules.js";

const SIGNS = { "<": -1, "=": 0, ">": 1 };

export function factsOf(game, seat) {
  const { players, pot, rules } = game;
  const rivals = players.filter((_, other) => other !== seat);
  const stillIn = rivals.filter(({ banked }) => !banked);
  const toCall = players.filter(
    (rival, other) => stillIn.includes(rival) && (rules.calls === "sealed" || other > seat),
  );
  const leadOver = (some) => players[seat].score - Math.max(0, ...some.map(({ score }) => score));
  const [lead, leadIn] = [leadOver(rivals), leadOver(stillIn)];
  return {
    pot,
    safe: isSafe(game),
    later: game.rounds - game.round,
    rivals: rivals.length,
    still_in: stillIn.length,
    to_call: toCall.length,
    banked: rivals.length - stillIn.length,
    lead,
    after: lead + pot,
    needed: 1 - lead,
    lead_in: leadIn,
    lead_to_call: leadOver(toCall),
    target: leadIn + pot + 1,
  };
}

export const reasonsFor = (book, call, facts) =>
  Object.entries(book.reasons[call])
    .map(([phrase, weight]) => ({ about: sentence(book, phrase, facts), weight }))
    .filter(({ about }) => about)
    .slice(0, 2);

export function sentence(book, phrase, facts) {
  const text = say(book, phrase, facts);
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function say(book, phrase, facts) {
  const [, text] = book.phrases[phrase].find(([conditions]) => hold(conditions, facts));
  return text.replace(/\{(#?)(\w+)\}/g, (_, isSpelt, name) => {
    if (!(name in facts)) return say(book, name, facts);
    const size = Math.abs(facts[name]);
    return (isSpelt && book.numbers[size]) || size.toLocaleString("en");
  });
}

const hold = (conditions, facts) =>
  [...conditions.matchAll(/(\w+) ([<=>]) (\w+)/g)].every(
    ([, name, sign, bound]) => Math.sign(facts[name] - (facts[bound] ?? bound)) === SIGNS[sign],
  );
