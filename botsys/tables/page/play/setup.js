// The form for a table of one's own.

import { button, field, form, h, numberInput, select } from "../dom.js";
import { botSeat, startGame } from "./memory.js";
import { USUAL_RULES } from "./rules.js";

const MOST_RIVALS = 19;
const FRIEND = "";
const CALLS = [
  ["sealed", "Sealed"],
  ["seat-order", "In seat order"],
];
const DEADLINES = [["", "No limit"], ...[15, 30, 60, 300].map((s) => [s, `${s} seconds`])];

export function setupForm(bots, choices) {
  const seats = h("ol.seats");
  const add = button("", "Add a seat", () => addSeat(seats.lastChild.firstChild.value));

  function addSeat(value) {
    const about = h("small");
    const describe = () => {
      const bot = bots.find(({ name }) => name === `~${who.value}`);
      about.textContent = who.value ? (bot?.about ?? "A saved snapshot") : "Joins by link";
    };
    const properties = { value, ariaLabel: "Who sits here", onchange: describe };
    const who = select([[FRIEND, "A friend"], ...choices], properties);
    const remove = button(".remove", "×", () => {
      remove.parentNode.remove();
      limit();
    });
    remove.ariaLabel = "Remove this seat";
    seats.append(h("li", who, about, remove));
    describe();
    limit();
  }

  function limit() {
    const count = seats.children.length;
    add.disabled = count === MOST_RIVALS;
    for (const remove of seats.querySelectorAll("button")) remove.disabled = count === 1;
  }

  const create = ({ rounds, calls, safe_rolls, seven_bonus, turn_seconds }) =>
    startGame(
      [...seats.querySelectorAll("option:checked")].map(({ value, text }) =>
        value === FRIEND ? {} : botSeat(value, text),
      ),
      {
        rounds: rounds.valueAsNumber,
        turn_seconds: Number(turn_seconds.value) || null,
        rules: {
          calls: calls.value,
          safe_rolls: safe_rolls.valueAsNumber,
          seven_bonus: seven_bonus.valueAsNumber,
        },
      },
    );

  addSeat(FRIEND);
  addSeat("bot");
  return form(
    ".stack",
    create,
    seats,
    h(
      "div.fields.options",
      field("Rounds", numberInput("rounds", 10, 1, 100)),
      field("Calls", select(CALLS, { name: "calls" })),
      field("Time to call", select(DEADLINES, { name: "turn_seconds" })),
      field("Safe rolls", numberInput("safe_rolls", USUAL_RULES.safe_rolls, 0, 20)),
      field("Seven's bonus", numberInput("seven_bonus", USUAL_RULES.seven_bonus, 0, 10000)),
    ),
    h("div.row", add, h("button.primary", "Open the table")),
  );
}
