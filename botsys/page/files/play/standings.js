// Who sits where, what each is doing and, if the game shows scores, who leads.

import { h, isCalm } from "../dom.js";
import { score as inWords } from "../words.js";
import { namesOf } from "./story.js";

export class Standings {
  element = h("ol.standings", { ariaLabel: "Standings" });
  #rows;

  constructor(table, me) {
    this.table = table;
    this.me = me;
    this.#rows = table.seats.map((_, seat) => {
      const [name, note, mark] = [h("span.name"), h("small"), h("span.pill.mark")];
      const [score, bar] = [h("span.score"), h("span.bar")];
      const style = `--hue: ${(155 + 137 * (this.#teamOf(seat) ?? seat)) % 360}`;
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
    const names = namesOf(this.table);
    const scale = Math.max(...seats.flatMap(({ reach = 0, full = 1 }) => [reach, full])) / 100;
    seats.forEach(({ score, reach, mark = ["", ""] }, seat) => {
      const row = this.#rows[seat];
      row.name.textContent = row.name.title = names[seat];
      row.note.textContent = this.#noteOn(seat);
      [row.item.dataset.mark, row.mark.textContent] = mark;
      row.score.textContent = score === undefined ? "" : inWords(score);
      row.bar.hidden = reach === undefined;
      row.item.style.setProperty("--score", `${score / scale}%`);
      row.item.style.setProperty("--reach", `${reach / scale}%`);
    });
    this.#rank([...seats.keys()].sort((a, b) => (seats[b].score ?? 0) - (seats[a].score ?? 0)));
  }

  #teamOf(seat) {
    return this.table.teams?.findIndex((team) => team.includes(seat));
  }

  #noteOn(seat) {
    const { is_stand_in, bot } = this.table.seats[seat];
    const team = this.table.teams?.length > 1 && `team ${this.#teamOf(seat) + 1}`;
    const notes = [seat === this.me && "you", team, is_stand_in && `played by ~${bot}`];
    return notes.filter(Boolean).join(", ");
  }

  /** Slide the rows to their new places, so that the eye can follow an overtaking. */
  #rank(seats) {
    const items = seats.map((seat) => this.#rows[seat].item);
    if (items.every((item, place) => this.element.children[place] === item)) return;
    const tops = items.map((item) => item.offsetTop);
    this.element.append(...items);
    items.forEach((item, place) => {
      if (!tops[place] || isCalm()) return;
      const translate = [`0 ${tops[place] - item.offsetTop}px`, "0 0"];
      item.animate({ translate }, { duration: 400, easing: "ease-in-out" });
    });
  }
}
