// What a position is worth to a seat, as in learning/value.py and models/valuation.py.

import { refuse } from "./errors.js";
import { checked } from "./schema.js";
import { Teams } from "./teams.js";

const NUMBERS = { type: "array", items: { type: "number" } };
const POSITION = {
  type: "object",
  additionalProperties: false,
  required: ["seat"],
  properties: {
    seat: { type: "integer", minimum: 0 },
    features: NUMBERS,
    next: { anyOf: [{ type: "string" }] },
    scores: NUMBERS,
    over: { type: "boolean" },
  },
};

export function checkFeatures(given, names, owner, field) {
  if (given.length === names.length) return;
  const has = `${owner} has ${names.length} features: ${names.join(", ")}`;
  refuse(`${field}.features`, `${given.length} numbers, but ${has}`);
}

/** Of a game in progress. `next` is 0, or 1 more than the topic that the seat is now asked. */
export function estimate(critic, features, scores, seat, next) {
  const { goal, centre, unit, running, teams } = critic.valuation;
  const [own, lead] = running ? new Teams(teams.members).standing(scores, seat) : [0, 0];
  const [output] = critic.scores(features.concat(own, lead, seat, next), {
    options: critic.columns,
  });
  return goal === "win" ? Math.tanh(output / 2) : own + centre + unit * output;
}

/** The module's `value`. */
export function valueOf(critic, position, { features: names, topics }) {
  const { seat, features = [], next, scores, over } = checked(POSITION, position, "position");
  const { goal, running, picks_moves, teams } = critic.valuation;
  if ((over || running) && !(seat < scores?.length)) {
    refuse("position.scores", "give one for each seat");
  }
  if (over) {
    const sides = new Teams(teams.members);
    return goal === "score" ? sides.pooled(scores)[seat] : 2 * sides.winShares(scores)[seat] - 1;
  }
  checkFeatures(features, names, "the game", "position");
  if (seat >= critic.seats) refuse("position.seat", `it must be less than ${critic.seats}`);
  const topic = 1 + topics.findIndex(({ name }) => name === next);
  // Only a model that picks the moves is sure to know positions in which another seat is to move.
  if (!topic && (typeof next === "string" || !picks_moves)) {
    const known = topics.map(({ name }) => name).join(", ");
    refuse("position.next", `name the decision that this seat faces: ${known}`);
  }
  return estimate(critic, features, scores, seat, topic);
}
