// Tell an event in words.
//
// A story has a `text`, and may have a `tone`, an `aside` and a `heading` for the log. In
// milliseconds, `windUp` is how long the board moves before it, and `pause` how long it is read.

import { list, score } from "../words.js";
import { namesOf, spelling } from "./spelling.js";

export { namesOf };

/** A seat's team, counted from 1, or 0 where no teams play against each other. */
export const teamOf = ({ teams }, seat) =>
  teams?.length > 1 ? teams.findIndex((team) => team.includes(seat)) + 1 : 0;

/** These seats as a sentence's subject, and the ending that its verb takes. */
export function subject(seats, table, me) {
  const names = namesOf(table);
  const others = seats.filter((seat) => seat !== me).map((seat) => names[seat]);
  const you = seats.includes(me) ? ["You"] : [];
  const who = list(others.length > 3 ? [...you, `${others.length} others`] : [...you, ...others]);
  return { who, s: seats.length === 1 && !you.length ? "s" : "" };
}

/** What the game's own `tell` says or, for what happens at any table, these words. */
export function storyOf(event, game, table, me) {
  const { type, seats, name, text, own } = event;
  const { who, s } = subject(seats, table, me);
  switch (type) {
    case "joined":
      // The seat may have changed hands since.
      return {
        text: `${name === table.seats[seats[0]].name ? `${who} sit${s}` : `${name} sits`} down`,
      };
    case "replaced":
      return { text: text ?? `${name} sits down` };
    case "reopened":
      return { text: `The host reopens ${name}'s seat` };
    case "came-late":
      return { text: `${name} will join the next game` };
    case "timed-out": {
      const answer = own?.answer && spelling(game, table)(own.answer);
      const choice = answer ? `, so “${answer}” was chosen for you` : "";
      return { text: `${who} ran out of time${choice}`, tone: "late", pause: 700 };
    }
    case "stopped":
      return { text: "The table stops", tone: "late" };
    case "finished":
      return { text: resultOf(game, table, me), tone: isWinner(game, table, me) ? "won" : "over" };
    default:
      return game.tell(event, table, me, game);
  }
}

const isWinner = (game, table, me) =>
  table.winners.includes(me) && (game.goal === "score" || !isTie(table));

/** Each team with its score, winners first. Where there are no teams, each seat is one. */
export function finalOrder({ seats, teams, scores, team_scores, winners }) {
  const sides = (teams ?? seats.map((_, seat) => [seat])).map((team, n) => ({
    team,
    points: (team_scores ?? scores)[n],
    hasWon: winners.includes(team[0]),
  }));
  return sides.sort((a, b) => b.hasWon - a.hasWon || b.points - a.points);
}

/** The static page's tables, and those of earlier releases, do not say. */
export const isTie = (table) => table.is_tie ?? table.winners.length > 1;

/** Where a score only says who won, it is no news. */
const hasPoints = ({ scores }) => scores.some((each) => Math.abs(each) > 1);

export const isDraw = (table) =>
  isTie(table) && table.winners.length === table.seats.length && !hasPoints(table);

export function resultOf(game, table, me) {
  const sides = finalOrder(table);
  const isLevel = (some) => some.every(({ points }) => points === some[0].points);
  if (game.goal === "score") {
    const all = { team: [...table.seats.keys()], points: sides[0].points };
    const scored = ({ team, points }, place) => {
      const { who, s } = subject(team, table, me);
      const isYouLater = place > 0 && team.includes(me);
      return `${isYouLater ? `y${who.slice(1)}` : who} score${s} ${score(points)}`;
    };
    return (isLevel(sides) ? [all] : sides).map(scored).join("; ");
  }
  if (isDraw(table)) return "A draw";
  const { who, s } = subject(table.winners, table, me);
  const top = sides.filter(({ hasWon }) => hasWon);
  const by = hasPoints(table) && isLevel(top) ? ` with ${score(top[0].points)}` : "";
  const isTieBreak = by && sides.some(({ hasWon, points }) => !hasWon && points === top[0].points);
  return `${who} ${isTie(table) ? "tie" : `win${s}`}${by}${isTieBreak ? ", on a tie-break" : ""}`;
}
