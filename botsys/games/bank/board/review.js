// The calls of a heads-up game that cost the most against perfect play.

import { insist } from "../../api.js";
import { card, fill, h } from "../../dom.js";
import { namesOf } from "../../play/story.js";
import { lead, number, percent } from "../../words.js";
import { leadOf, nextIsSafe } from "./story.js";

const MOST_SHOWN = 5;
/** Smaller costs are within the solver's rounding. */
const SLIGHT = 0.002;

/** A player sees their own calls, and an onlooker both sides'. */
export function review(table, me, signal) {
  if (table.seats.length !== 2 || table.rules.calls !== "sealed") return null;
  const body = h("div", h("p.muted", { ariaBusy: "true" }, "Comparing with perfect play…"));
  insist("GET", `tables/${table.id}/review`, { signal, patience: 0 }).then(
    ({ calls }) => fill(body, findings(calls, table, me)),
    (error) => fill(body, h("p.muted", error.message)),
  );
  return h("div.review", card("Review", body));
}

function findings(calls, table, me) {
  const isChoice = ({ state, call }) => call === "bank" || !nextIsSafe(table, state);
  const own = calls.filter(({ seat }) => me === undefined || seat === me).filter(isChoice);
  const slips = own.filter(({ cost }) => cost > SLIGHT);
  const names = namesOf(table);
  const slip = ({ seat, state, call, win_chances: chances, cost }) => {
    const [did, better, other] =
      call === "bank" ? ["banked", "Rolling", "roll"] : ["rolled on", "Banking", "bank"];
    const who = seat === me ? "you" : names[seat];
    const where = `at ${number(state.pot)} when ${lead(leadOf(state, seat))}`;
    const odds = `${percent(chances[other], 1)} of games, against ${percent(chances[call], 1)}`;
    return h(
      "li",
      h("b.cost", `−${percent(cost, 1)}`),
      h("span", `Round ${state.round}: ${who} ${did} ${where}.`),
      h("small", `${better} wins ${odds}.`),
    );
  };
  const good = `${own.length - slips.length} of ${own.length} calls lost nothing against perfect play.`;
  return [
    h("p", good, slips.length > 0 && " These cost the most win chance:"),
    h("ol", slips.slice(0, MOST_SHOWN).map(slip)),
  ];
}
