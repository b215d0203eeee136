// A game as it stands after some of its events: the felt, the standings and the log.

import { card, fill, h, isCalm, sleep } from "../dom.js";
import { number } from "../words.js";
import { Dice } from "./dice.js";
import { rulesList } from "./rules.js";
import { Standings } from "./standings.js";
import { nextIsSafe, tell } from "./story.js";

const TUMBLE = 520;

export class Board {
  #dice = new Dice([5, 6]);
  #round = h("h1");
  #risk = h("span.risk");
  #label = h("span", "Pot");
  #pot = h("strong");
  #message = h("p.message", { role: "status" });
  #log = h("ol.log", { tabIndex: 0, ariaLabel: "Log, latest first" });
  #felt = h(
    "section.felt",
    h("div.felt-top", this.#round, this.#risk),
    this.#dice.element,
    h("p.pot", this.#label, this.#pot),
    this.#message,
  );

  constructor(table, me) {
    this.table = table;
    this.me = me;
    this.standings = new Standings(table, me);
  }

  /** The whole view. `controls` go under the felt, and on a phone `extras` go under the scores. */
  layout(controls, extras) {
    const rules = rulesList(this.table.rules, this.table.turn_seconds);
    return h(
      "div.game",
      h("div.column", this.#felt, controls, extras),
      h(
        "div.column",
        h("section.card.scores", this.standings.element),
        h("div.history", card("Log", this.#log), h("details.card", h("summary", "Rules"), rules)),
      ),
    );
  }

  /** Show the game after these events, at once. */
  jump(events) {
    const players = this.table.seats.map(() => ({ score: 0, banked: false }));
    const start = { ...this.table.state, round: 1, roll: 0, pot: 0, players };
    fill(this.#log);
    this.standings.reset();
    const stories = events.map((event) => this.#note(event));
    const last = stories.findLastIndex(Boolean);
    this.#dice.show(events.findLast(({ dice }) => dice)?.dice ?? [5, 6]);
    this.#draw(events[last] ?? { state: start }, stories[last] ?? { text: "" });
  }

  /** Show one more event. `pace` scales the time that it takes. */
  async play(event, pace) {
    if (event.dice) {
      if (event.state.roll === 1) this.#draw(this.#beforeRound(event), { text: "New round" });
      this.#dice.show(event.dice, TUMBLE * pace);
      await sleep(TUMBLE * pace);
    }
    const story = this.#note(event);
    if (!story) return this.standings.draw(event.state);
    this.#draw(event, story);
    if (event.type === "rolled" && !isCalm()) {
      this.#pot.animate({ scale: [story.tone ? 1.4 : 1.1, 1] }, { duration: 300, easing: "ease" });
    }
    await sleep(story.pause * pace);
  }

  #beforeRound({ state }) {
    this.standings.reset();
    return { state: { ...state, roll: 0, pot: 0 } };
  }

  #note(event) {
    const { type, state, seats, dice, name } = event;
    if (type === "joined") this.table.seats[seats[0]].name = name;
    this.standings.note(event);
    const story = tell(event, this.table, this.me);
    if (dice && state.roll === 1) this.#log.prepend(h("li.round", h("h3", `Round ${state.round}`)));
    if (story) {
      const pot = type === "rolled" && h("span", number(state.pot));
      const line = h("li", { className: story.tone ?? "" }, h("span", story.text), pot);
      const heading = type !== "finished" && this.#log.querySelector(".round");
      heading ? heading.after(line) : this.#log.prepend(line);
    }
    return story;
  }

  #draw({ type, state, seats }, { text, tone = "" }) {
    const over = type === "finished";
    const safe = nextIsSafe(this.table, state);
    this.#felt.dataset.tone = type === "timed-out" ? "" : tone;
    this.#round.textContent = over ? "Game over" : `Round ${state.round} of ${state.rounds}`;
    this.#risk.hidden = over || type === "busted";
    this.#risk.textContent = safe ? "Next roll is safe" : "A seven busts";
    this.#risk.classList.toggle("safe", safe);
    this.#label.textContent = over ? "Top score" : "Pot";
    this.#pot.textContent = number(over ? state.players[seats[0]].score : state.pot);
    this.#message.textContent = text;
    this.standings.draw(state);
  }
}
