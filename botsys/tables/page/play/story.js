// Tell an event in words. `pause` is how long a person needs to take it in, in milliseconds.

import { list, number } from "../words.js";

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

export const nextIsSafe = (table, state) => state.roll < table.rules.safe_rolls;

export function tell({ type, seats, state, dice }, table, me) {
  const names = namesOf(table);
  const others = seats.filter((seat) => seat !== me).map((seat) => names[seat]);
  const you = seats.includes(me) ? ["You"] : [];
  const who = list(others.length > 3 ? [...you, `${others.length} rivals`] : [...you, ...others]);
  const s = seats.length === 1 && !you.length ? "s" : "";
  const pot = number(state.pot);

  switch (type) {
    case "joined":
      return { text: `${who} sit${s} down`, pause: 0 };
    case "rolled":
      return roll(dice, state.roll <= table.rules.safe_rolls, table.rules.seven_bonus);
    case "busted":
      return { text: `Seven! ${who} miss${s && "es"} ${pot}`, tone: "bust", pause: 1900 };
    case "banked":
      return { text: `${who} bank${s} ${pot}`, tone: "bank", pause: 1100 };
    case "timed-out":
      return { text: `${who} ran out of time`, tone: "bust", pause: 700 };
    case "finished": {
      const score = number(state.players[seats[0]].score);
      const text = `${who} ${seats.length > 1 ? "tie" : `win${s}`} with ${score}`;
      return { text, tone: you.length ? "won" : "over", pause: 0 };
    }
    default:
      return null;
  }
}

function roll([first, second], wasSafe, bonus) {
  if (first + second === 7) return { text: `A safe seven adds ${bonus}`, tone: "luck", pause: 550 };
  if (first === second && !wasSafe) {
    return { text: `Double ${first}s! The pot doubles`, tone: "luck", pause: 700 };
  }
  return { text: `Rolled ${first} + ${second}`, pause: 300 };
}
