// The calls of a finished game that cost the most, and why.

import { insist } from "../../api.js";
import { card, fill, h } from "../../dom.js";
import { namesOf } from "../../play/story.js";
import { capital, lead, number } from "../../words.js";
import { inPercents, reasonsList, tiesInWords } from "./coach.js";
import { leadOf, WHY_WAIT } from "./story.js";

const MOST_SHOWN = 5;
const METHOD =
  "An estimate, as the coach makes it: the game is played on many times after each call.";

/** A player sees their own calls, and an onlooker everyone's. */
export function review(table, me, signal) {
  const body = h("div", h("p.muted", { ariaBusy: "true" }, "Going over the calls…"));
  insist("GET", `tables/${table.id}/review`, { signal, patience: 0 }).then(
    (answer) => fill(body, findings(answer, table, me)),
    (error) => fill(body, h("p.muted", error.message)),
  );
  return h("div.review", card("Review", body));
}

function findings({ choices, calls }, table, me) {
  const isOwn = (seat) => me === undefined || seat === me;
  const checked = calls.filter(({ seat }) => isOwn(seat));
  const slips = checked.filter(({ cost }) => cost > 0);
  const made = choices.reduce((sum, count, seat) => sum + (isOwn(seat) ? count : 0), 0);
  const isScoreless = table.seats.length === 2 && table.scores.every((score) => score === 0);
  return [
    isScoreless && h("p", `Why 0–0? ${WHY_WAIT}`),
    h("p.muted.method", METHOD),
    h("p", tally(made, checked.length, slips.length)),
    h(
      "ol",
      slips.slice(0, MOST_SHOWN).map((call) => slip(call, table, me)),
    ),
  ];
}

function tally(made, checked, slips) {
  const calls = `${number(checked)} call${checked === 1 ? "" : "s"}`;
  const which = checked < made ? `${calls} checked, of ${number(made)}` : calls;
  if (!checked) return made ? "Only other calls were checked." : "There was no call to check.";
  if (!slips) return `${which}: no clear mistake.`;
  const worst = slips > MOST_SHOWN ? ` The ${MOST_SHOWN} costliest:` : "";
  return `${which}: ${slips} clear mistake${slips === 1 ? "" : "s"}.${worst}`;
}

function slip(reviewed, table, me) {
  const { seat, state, call, by, win_chances, rivals, reasons } = reviewed;
  const name = seat === me ? "you" : namesOf(table)[seat];
  const isStoodIn = by === "bot" && (seat === me || table.seats[seat].is_stand_in);
  const who = isStoodIn ? `a bot playing for ${name}` : name;
  const pot = number(state.pot);
  const did = call === "bank" ? `banked ${pot}` : `rolled on with ${pot} in the pot`;
  const what = by === "clock" ? `${who} ran out of time, which ${did}` : `${who} ${did}`;
  const [better, other] = call === "bank" ? ["rolling", "roll"] : ["banking", "bank"];
  const { [call]: worse, [other]: best } = inPercents(win_chances);
  const ties = tiesInWords(reviewed);
  const forBetter = reasons.filter(({ weight }) => weight === reasons[0].weight);
  const gap = ties
    ? `${ties} With ties split, that is ${best} for ${better}`
    : `${capital(better)} wins about ${best} of games`;
  return h(
    "li",
    h("b", `Round ${state.round}: ${what}, when ${lead(leadOf(state, seat))}.`),
    h("p", `${rivals} ${gap}, against `, h("b.cost", worse), ` for ${call}ing.`),
    h("div.said", `The case for ${better}:`, reasonsList(forBetter)),
  );
}
