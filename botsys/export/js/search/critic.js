// The value model at work, as in search/critic.py.

import { estimate } from "../value.js";
import { OVER } from "./lookahead.js";

/** About how far rewards spread. */
export const scaleOf = ({ valuation }) => (valuation.goal === "score" ? valuation.unit : 1);

/** What a position is worth to a seat. It is exact once the game is over. */
export function rate(look, critic, position, seat) {
  if (position.seat === OVER) return look.stakes(position)[seat];
  const scores = critic.valuation.running ? look.scores(position) : null;
  const next = position.seat === seat ? 1 + position.topic : 0;
  return estimate(critic, look.features(position, seat), scores, seat, next);
}

/** What each of these options leads to, in one sampled deal and with the same luck. */
export function afterstates(origin, options) {
  const position = origin.look.determinized(origin);
  return options.map((option) => origin.look.child(position, option, origin.key));
}

export function afterstateValues(critic, origin, options) {
  const { look, position } = origin;
  return afterstates(origin, options).map((each) => rate(look, critic, each, position.seat));
}
