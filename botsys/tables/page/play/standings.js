// Who leads, who is still in, and where banking now would put them.

import { h, isCalm } from "../dom.js";
import { number } from "../words.js";
import { namesOf } from "./story.js";

export class Standings {
  element = h("ol.standings", { ariaLabel: "Standings" });
  #rows;
  /** What each seat has done in this round: [kind, words]. */
  #marks = new Map();

  constructor(table, me) {
    this.table = table;
    this.#rows = table.seats.map((_, seat) => {
      const parts = { name: h("span.name"), mark: h("span.pill.mark"), score: h("span.score") };
      const who = h("span.who", parts.name, seat === me && h("small", "you"));
      const style = `--hue: ${(155 + 137 * seat) % 360}`;
      const item = h("li", { style }, who, parts.mark, parts.score, h("span.bar"));
      item.classList.toggle("mine", seat === me);
      return { ...parts, item };
    });
  }

  note({ type, seats, state }) {
    const mark = {
      banked: ["banked", `banked ${number(state.pot)}`],
      busted: ["bust", "bust"],
      asked: ["asked", "to call"],
      called: ["in", "called"],
      finished: ["won", "winner"],
    }[type];
    if (type === "finished" || (state.roll === 1 && ["rolled", "busted"].includes(type))) {
      this.#marks.clear();
    }
    if (type === "rolled") {
      state.players.forEach(({ banked }, seat) => banked || this.#marks.set(seat, ["in", "in"]));
    }
    if (mark) for (const seat of seats) this.#marks.set(seat, mark);
  }

  reset() {
    this.#marks.clear();
  }

  draw({ players, pot }) {
    const names = namesOf(this.table);
    const marks = players.map((_, seat) => this.#marks.get(seat) ?? ["", ""]);
    const reach = players.map(({ score }, seat) =>
      ["in", "asked"].includes(marks[seat][0]) ? score + pot : score,
    );
    const scale = Math.max(...reach, 300) / 100;
    this.#rows.forEach(({ item, name, mark, score }, seat) => {
      name.textContent = name.title = names[seat];
      [item.dataset.mark, mark.textContent] = marks[seat];
      score.textContent = number(players[seat].score);
      item.style.setProperty("--score", `${players[seat].score / scale}%`);
      item.style.setProperty("--reach", `${reach[seat] / scale}%`);
    });
    this.#rank([...players.keys()].sort((a, b) => players[b].score - players[a].score));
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
