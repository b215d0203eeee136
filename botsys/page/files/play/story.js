// Tell an event in words.
//
// A story has a `text`, and may have a `tone`, an `aside` and a `heading` for the log. In
// milliseconds, `windUp` is how long the board moves before it, and `pause` how long it is read.

import { list, score } from "../words.js";

/** The seats' names, with those that occur twice told apart. */
export function namesOf({ seats }) {
  return seats.map(({ name }, seat) => {
    const same = (other) => other.name === name;
    if (name === null) return "Open seat";
    return seats.filter(same).length > 1
      ? `${name} ${seats.slice(0, seat + 1).filter(same).length}`
      : name;
  });
}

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
  const { type, seats, name } = event;
  const { who, s } = subject(seats, table, me);
  switch (type) {
    case "joined":
      return { text: `${who} sit${s} down` };
    case "replaced":
      return { text: `${name} takes seat ${seats[0] + 1}` };
    case "timed-out":
      return { text: `${who} ran out of time`, tone: "late", pause: 700 };
    case "stopped":
      return { text: "The table stops", tone: "late" };
    case "finished":
      return { text: resultOf(game, table, me), tone: isWinner(game, table, me) ? "won" : "over" };
    default:
      return game.tell(event, table, me);
  }
}

const isWinner = (game, { winners, seats }, me) =>
  winners.includes(me) && (winners.length < seats.length || game.goal === "score");

export function resultOf(game, table, me) {
  const { winners, scores, seats } = table;
  const teams = table.teams ?? seats.map((_, seat) => [seat]);
  const scoreOf = (team) => team.reduce((sum, seat) => sum + scores[seat], 0) / team.length;
  const { who, s } = subject(winners, table, me);
  if (game.goal === "score") {
    const groups = new Set(teams.map(scoreOf)).size === 1 ? [teams.flat()] : teams;
    const scored = (team) => {
      const { who, s } = subject(team, table, me);
      return `${who} score${s} ${score(scoreOf(team))}`;
    };
    return groups
      .toSorted((a, b) => scoreOf(b) - scoreOf(a))
      .map(scored)
      .join("; ");
  }
  const top = teams.filter((team) => winners.includes(team[0]));
  // Where a score only says who won, it is no news.
  const by = scores.some((each) => Math.abs(each) > 1) ? ` with ${score(scoreOf(top[0]))}` : "";
  return `${who} ${top.length > 1 ? "tie" : `win${s}`}${by}`;
}
