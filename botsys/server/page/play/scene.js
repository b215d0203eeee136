// A game as it stands after some of its events: the board, the standings and the log.

import { card, fill, h, sleep } from "../dom.js";
import { Standings } from "./standings.js";
import { storyOf } from "./story.js";

/** Before seats were taken away, the others had other numbers, so those events are not shown. */
export const sinceSeating = (events) =>
  events.slice(events.findLastIndex(({ type }) => type === "seats-removed") + 1);

export class Scene {
  #stage = h("div.stage");
  #log = h("ol.log", { tabIndex: 0, ariaLabel: "Log, latest first" });
  #isOver = false;

  /** It draws from `table` and the events that it is given, and calls no server. */
  constructor(game, table, me) {
    Object.assign(this, { game, table, me, standings: new Standings(table, me) });
  }

  /** The whole view. On a phone, `advice` goes straight under the controls. */
  layout({ controls, advice, extras, people }) {
    const rules = this.game.rules(this.table, this.game);
    return h(
      "div.game",
      h("div.column", this.#stage, controls, extras),
      h(
        "div.column",
        advice,
        h("section.card.scores", this.standings.element),
        h(
          "div.history",
          card("Log", this.#log),
          people,
          rules && h("details.card", h("summary", "Rules"), rules),
        ),
      ),
    );
  }

  storyOf(event) {
    return storyOf(event, this.game, this.table, this.me);
  }

  /** Show the game after these events, at once. */
  jump(events) {
    this.board = new this.game.Board(this.table, this.me, this.game);
    this.#isOver = false;
    fill(this.#log);
    for (const event of events) this.#show(event, this.storyOf(event));
    fill(this.#stage, this.board.element);
    this.#rank();
  }

  /** Show one more event. `pace` scales the time that it takes. */
  async play(event, pace) {
    const story = this.storyOf(event);
    if (story?.windUp && pace) {
      const { board } = this;
      board.windUp(event, story.windUp * pace);
      await sleep(story.windUp * pace);
      if (board !== this.board) return; // A jump has overtaken it.
    }
    this.#show(event, story);
    this.#rank();
    if (story?.pause && pace) await sleep(story.pause * pace);
  }

  #show(event, story) {
    this.#isOver ||= event.type === "finished";
    this.board.show(event, story);
    if (!story) return;
    const { text, tone = "", aside, heading } = story;
    if (heading) this.#log.prepend(h("li.heading", h("h3", heading)));
    const line = h("li", { className: tone }, h("span", text), aside && h("span", aside));
    const latest = !this.#isOver && this.#log.querySelector(".heading");
    latest ? latest.after(line) : this.#log.prepend(line);
  }

  #rank() {
    if (this.#isOver) return this.standings.drawResult(this.game.goal === "win");
    const isStopped = this.table.status === "stopped";
    const seats = this.board.standings();
    this.standings.draw(isStopped ? seats.map(({ mark, ...rest }) => rest) : seats);
  }
}
