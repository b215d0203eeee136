// Who sits where, what each is doing and, if the game shows scores, who leads.

import { h, isCalm } from "../dom.js";
import { score as inWords } from "../words.js";
import { notesOn } from "./seats.js";
import { finalOrder, isDraw, isTie, namesOf, teamOf } from "./story.js";

export class Standings {
  element = h("ol.standings", { ariaLabel: "Standings" });
  #rows;

  constructor(table, me) {
    this.table = table;
    this.me = me;
    this.#rows = table.seats.map((_, seat) => {
      const [name, note, mark] = [h("span.name"), h("small"), h("span.pill.mark")];
      const [score, bar] = [h("span.score"), h("span.bar")];
      const style = `--hue: ${(155 + 137 * ((teamOf(table, seat) || seat + 1) - 1)) % 360}`;
      const item = h("li", { style }, h("span.who", name, note), mark, score, bar);
      item.classList.toggle("mine", seat === me);
      return { item, name, note, mark, score, bar };
    });
  }

  /**
   * Each seat may have a `mark` ([kind, words]) and a `score`. It gets a bar if it has a `reach`,
   * the score that it could still get now; `full` is the least that a whole bar stands for.
   */
  draw(seats) {
    this.#fill(seats);
    const order = [...seats.keys()].sort((a, b) => (seats[b].score ?? 0) - (seats[a].score ?? 0));
    this.#rank(order.map((seat) => this.#rows[seat].item));
  }

  /** The winners come first, and partners stand together under their team's score. */
  drawResult(hasWinners) {
    const { table } = this;
    const top = isTie(table) ? ["tied", isDraw(table) ? "draw" : "tie"] : ["won", "winner"];
    const markOf = (seat) => (hasWinners && table.winners.includes(seat) ? top : undefined);
    this.#fill(table.scores.map((score, seat) => ({ score, mark: markOf(seat) })));
    const rowsOf = ({ team, points }) => {
      const number = teamOf(table, team[0]);
      const heading = h("li.team", h("span", `Team ${number}`), h("span.total", inWords(points)));
      return [...(number ? [heading] : []), ...team.map((seat) => this.#rows[seat].item)];
    };
    this.#rank(finalOrder(table).flatMap(rowsOf));
  }

  #fill(seats) {
    const names = namesOf(this.table);
    const scale = Math.max(...seats.flatMap(({ reach = 0, full = 1 }) => [reach, full])) / 100;
    seats.forEach(({ score, reach, mark = ["", ""] }, seat) => {
      const row = this.#rows[seat];
      row.name.textContent = row.name.title = names[seat];
      row.note.textContent = notesOn(this.table, seat, this.me).join(", ");
      [row.item.dataset.mark, row.mark.textContent] = mark;
      row.score.textContent = score === undefined ? "" : inWords(score);
      row.bar.hidden = reach === undefined;
      row.item.style.setProperty("--score", `${score / scale}%`);
      row.item.style.setProperty("--reach", `${reach / scale}%`);
    });
  }

  /** Slide the rows to their new places, so that the eye can follow an overtaking. */
  #rank(items) {
    if (items.every((item, place) => this.element.children[place] === item)) return;
    const tops = items.map((item) => item.offsetTop);
    this.element.replaceChildren(...items);
    items.forEach((item, place) => {
      if (!tops[place] || isCalm()) return;
      const translate = [`0 ${tops[place] - item.offsetTop}px`, "0 0"];
      item.animate({ translate }, { duration: 400, easing: "ease-in-out" });
    });
  }
}
