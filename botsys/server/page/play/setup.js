// The form for a table of one's own.

import { isShared } from "../api.js";
import { button, field, form, h, numberInput, select } from "../dom.js";
import { botSeat, startGame } from "./sitting.js";
import { teamOf } from "./story.js";

const FRIEND = "";
const DEADLINES = [["", "No limit"], ...[15, 30, 60, 300].map((s) => [s, `${s} seconds`])];
const PLACES = [
  ["first", "First"],
  ["last", "Last"],
];

export function setupForm(game, bots, choices) {
  const [fewest, most] = [game.players[0] - 1, game.players.at(-1) - 1];
  const seats = h("ol.seats");
  const add = button("", "Add a seat", () => addSeat(seats.lastChild?.firstChild.value ?? "bot"));
  add.hidden = fewest === most;
  const place = select(PLACES, { onchange: showTeams });

  function addSeat(value) {
    const about = h("span");
    const describe = () => {
      const bot = bots.find(({ name }) => name === `~${who.value}`);
      about.textContent = who.value ? (bot?.about ?? "One that was saved") : "Joins by link";
    };
    const properties = { value, ariaLabel: "Who sits here", onchange: describe };
    const who = select(isShared ? [[FRIEND, "A friend"], ...choices] : choices, properties);
    const remove = button(".remove", "×", () => {
      remove.parentNode.remove();
      limit();
    });
    Object.assign(remove, { ariaLabel: "Remove this seat", hidden: add.hidden });
    seats.append(h("li", who, h("small", h("b.side"), about), remove));
    describe();
    limit();
  }

  function limit() {
    const count = seats.children.length;
    add.disabled = count === most;
    for (const remove of seats.querySelectorAll("button")) remove.disabled = count === fewest;
    showTeams();
  }

  function showTeams() {
    const rivals = seats.children.length;
    const table = { teams: game.teams?.[rivals + 1] };
    const isLast = place.value === "last";
    const own = teamOf(table, isLast ? rivals : 0);
    seats.querySelectorAll(".side").forEach((label, n) => {
      const team = teamOf(table, isLast ? n : n + 1);
      const other = table.teams?.length > 2 ? `Team ${team}. ` : "Other team. ";
      label.textContent = !team ? "" : team === own ? "Your partner. " : other;
    });
  }

  function create(fields) {
    const rivals = [...seats.querySelectorAll("option:checked")].map(({ value, text }) =>
      value === FRIEND ? {} : botSeat(value, text),
    );
    const options = {
      rounds: fields.rounds?.valueAsNumber,
      turn_seconds: Number(fields.turn_seconds?.value) || null,
      rules: game.houseRules.read(fields, game),
    };
    return startGame(game, rivals, options, place.value === "last" ? rivals.length : 0);
  }

  const rivals = Math.max(fewest, Math.min(most, 2));
  for (let seat = 0; seat < rivals; seat++) addSeat(seat || !isShared ? "bot" : FRIEND);
  return form(
    ".stack",
    create,
    seats,
    h(
      "div.fields.options",
      game.rounds && field("Rounds", numberInput("rounds", game.rounds, 1, "")),
      most > 0 && field("You sit", place),
      isShared && field("Time to move", select(DEADLINES, { name: "turn_seconds" })),
      game.houseRules.fields(game),
    ),
    h("div.row", add, h("button.primary", "Open the table")),
  );
}
