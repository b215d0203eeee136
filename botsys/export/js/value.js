// What a position is worth to a seat, as in learning/value.py and models/valuation.py.

import { refuse } from "./errors.js";
import { checked } from "./schema.js";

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

const mean = (numbers) => numbers.reduce((sum, each) => sum + each, 0) / (numbers.length || 1);

export function checkFeatures(given, names, owner, field) {
  if (given.length === names.length) return;
  const has = `${owner} has ${names.length} features: ${names.join(", ")}`;
  refuse(`${field}.features`, `${given.length} numbers, but ${has}`);
}

/** The mean score of the seat's team, and those of the other teams. */
function standing(scores, seat, members) {
  if (!scores || seat >= scores.length) refuse("position.scores", "give one for each seat");
  const teamOf = (own) => members.find((team) => team.includes(own)) ?? [own];
  const teams = scores.map((_, own) => teamOf(own).filter((each) => each < scores.length));
  const pooled = (team) => mean(team.map((each) => scores[each]));
  const rivals = teams.filter((team, own) => own === Math.min(...team) && !team.includes(seat));
  return [pooled(teams[seat]), rivals.map(pooled)];
}

export function valueOf(critic, position, { features: names, topics }) {
  const { seat, features = [], next, scores, over } = checked(POSITION, position, "position");
  const { goal, centre, unit, running, teams } = critic.valuation;
  const [own, rivals] = over || running ? standing(scores, seat, teams.members) : [0, []];
  if (over && goal === "score") return own;
  if (over) {
    const winners = 1 + rivals.filter((score) => score === own).length;
    return rivals.some((score) => score > own) ? -1 : 2 / winners - 1;
  }
  checkFeatures(features, names, "the game", "position");
  if (seat >= critic.seats) refuse("position.seat", `it must be less than ${critic.seats}`);
  const topic = 1 + topics.findIndex(({ name }) => name === next);
  // Only a model that picks the moves has learned from positions in which another seat is to move.
  if (!topic && (typeof next === "string" || !critic.valuation.picks_moves)) {
    const known = topics.map(({ name }) => name).join(", ");
    refuse("position.next", `name the decision that this seat faces: ${known}`);
  }
  const lead = rivals.length ? own - mean(rivals) : 0;
  const [output] = critic.scores([...features, own, lead, seat, topic], {
    options: critic.columns,
  });
  return goal === "win" ? Math.tanh(output / 2) : own + centre + unit * output;
}
