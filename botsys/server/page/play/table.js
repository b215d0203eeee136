// A live table. Events arrive in bursts, and are shown one by one at a pace that can be followed.

import { isShared, secondsUntil } from "../api.js";
import { button, card, checkbox, fill, h, notify, redraw, saveFile } from "../dom.js";
import { openGame } from "../games.js";
import { dropTicket, keepTicket, recall, remember, ticketFor } from "../memory.js";
import { list } from "../words.js";
import { Advice } from "./advice.js";
import { Banner } from "./banner.js";
import { Feed, readRecord } from "./feed.js";
import { People } from "./people.js";
import { Scene, sinceSeating } from "./scene.js";
import { Invitation } from "./seats.js";
import { arriveAt, playAgain, useSeatLink } from "./sitting.js";
import { namesOf, resultOf } from "./story.js";
import { Turn } from "./turn.js";

const FAST = 0.35;
/** Skipping still shows so many, which is how the wait ended and what is asked next. */
const LAST_EVENTS = 4;

export async function tableView(root, signal, id, seatToken) {
  const forgetIfGone = (error) => {
    if (error.status === 404) dropTicket(id);
    throw error;
  };
  if (seatToken) {
    await useSeatLink(id, seatToken).catch(forgetIfGone);
    return location.replace(`#/tables/${id}`); // The address gets shared, so it holds no token.
  }
  const record = await arriveAt(id).catch(forgetIfGone);
  const game = await openGame(record.table.game);
  if (!signal.aborted) new LiveTable(root, signal, game, record);
}

class LiveTable {
  #controls = h("div.controls");
  #extras = h("div.extras");
  #again = button(".primary", "Play again", () => playAgain(this.table.id, this.signal));
  /** The events yet to be shown. The first may be under way. */
  #queue = [];
  #isSkipping = false;
  #wasOut = false;

  constructor(root, signal, game, { table, events }) {
    Object.assign(this, { root, signal, game, table });
    const refresh = () => this.feed.refresh();
    this.people = new People(game, table, signal, refresh);
    this.invitation = new Invitation(table, signal, refresh);
    this.banner = new Banner(table, signal, () => this.invitation.sit());
    this.feed = new Feed(table, signal, {
      onNews: (news) => this.#receive(news),
      onOutage: (error) => this.#showOutage(error),
      onRefusal: redraw,
    });
    if (table.status === "waiting") this.#openRoom();
    else this.#openGame(events);
    this.#receive({ table, events: [] });
  }

  #openRoom() {
    const rules = this.game.rules(this.table, this.game);
    const cards = [
      this.invitation.element,
      this.people.element,
      rules && card("How to play", rules),
    ];
    fill(this.root, h("div.column.room", this.banner.element, cards));
  }

  #openGame(past) {
    const { game, table, signal } = this;
    const me = (this.me = table.you?.seat);
    this.scene = new Scene(game, table, me);
    this.scene.jump(sinceSeating(past));
    const mark = (action) =>
      [this.scene.board, this.turn?.controls].map((on) => on?.hint?.(action));
    this.advice = table.you && new Advice(game, table, signal, mark);
    this.turn = new Turn(game, table, me, signal, {
      onOffer: (decision, act) => {
        this.scene.board.offer?.(decision, act);
        this.advice?.consider(decision ? table.turn : null);
      },
      onSent: () => this.feed.refresh(),
      onSkip: () => (this.#isSkipping = true),
      replace: (seat) => this.people.replace(seat),
    });
    fill(this.#controls, this.turn.element);
    fill(this.#extras, this.#preferences());
    const people = isShared && this.people.element;
    const parts = { controls: this.#controls, extras: this.#extras, people };
    const scene = this.scene.layout({ ...parts, advice: this.advice?.element });
    fill(this.root, this.banner.element, isShared && this.invitation.element, scene);
  }

  #receive({ table, events }) {
    Object.assign(this.table, table);
    if (this.scene && table.you?.seat !== this.me) return redraw(); // Another tab sat down or left.
    if (isShared) for (const part of [this.people, this.invitation, this.banner]) part.draw();
    this.#keep();
    if (table.status === "waiting") return;
    if (!this.scene) this.#openGame([]);
    const isIdle = !this.#queue.length;
    this.#queue.push(...sinceSeating(events));
    if (isIdle) this.#drain();
    else this.#updateTurn();
  }

  async #drain() {
    while (this.#queue.length && !this.signal.aborted) {
      this.#updateTurn();
      const [event] = this.#queue;
      if (event.type === "timed-out" && event.own) notify(`${this.scene.storyOf(event).text}.`);
      await this.scene.play(event, this.#pace());
      this.#queue.shift();
    }
    this.#isSkipping = false;
    this.#updateTurn();
    if (this.table.status === "finished") this.#finish();
  }

  #updateTurn() {
    const isShown = !this.#queue.some(({ type }) => ["asked", "finished"].includes(type));
    this.turn.update({ isShown, canSkip: this.#queue.length > LAST_EVENTS + 1 });
  }

  #pace() {
    const queue = this.#queue;
    if (document.hidden || (this.#isSkipping && queue.length > LAST_EVENTS)) return 0;
    const isBehind = queue.filter(({ type }) => type === "asked").length > 1;
    const wanted = recall("fast", false) || isBehind ? FAST : 1;
    const { deadline, turn_seconds } = this.table;
    if (!deadline) return wanted;
    // The server starts the clock some seconds late. All must be shown by then.
    const stories = queue.map((event) => this.scene.storyOf(event) ?? {});
    const needed = stories.reduce((sum, { windUp = 0, pause = 0 }) => sum + windUp + pause, 1);
    const left = 1000 * (secondsUntil(deadline) - turn_seconds);
    return Math.min(wanted, Math.max(left / needed, 0));
  }

  #finish() {
    const { game, table, me, signal } = this;
    this.#again.hidden = !table.you && table.next_seat !== "held";
    if (!this.turn.element.isConnected) return;
    const download = async () => {
      const content = new Blob([JSON.stringify(await readRecord(table.id))]);
      saveFile(`${game.title.toLowerCase()}-${table.id}.json`, content);
    };
    // The result takes the place of the controls, so that a late tap starts nothing.
    const style = `min-height: ${this.turn.height}px`;
    const actions = h(
      "div.afterwards",
      this.#again,
      h("a.button", { href: `#/tables/${table.id}/replay` }, "Replay"),
      button("", "Download", download),
    );
    fill(this.#controls, h("p.result", { style }, resultOf(game, table, me)), actions);
    fill(this.#extras, game.review(table, me, signal));
    this.advice?.element.remove();
  }

  #showOutage(error) {
    if (this.turn && this.table.status === "playing") this.turn.showOutage(error);
    else if (error || this.#wasOut) notify(error ? "Reconnecting…" : "");
    this.#wasOut = Boolean(error);
  }

  /** Note how the lobby should list this game. */
  #keep() {
    const { game, table } = this;
    const me = table.you?.seat;
    if (me === undefined || !ticketFor(table.id)) return;
    const rivals = list(namesOf(table).filter((_, seat) => seat !== me));
    const result = table.status === "finished" ? resultOf(game, table, me) : null;
    keepTicket({ id: table.id, group: table.first_table, game: game.title, rivals, result });
  }

  #preferences() {
    const preference = ([key, label, usual]) => {
      const onchange = ({ target }) => {
        remember(key, target.checked);
        this.advice?.consider();
      };
      return checkbox(label, { checked: recall(key, usual), onchange });
    };
    const own = [["coach", this.game.advice.label, false], ...this.game.preferences];
    const all = [...(this.table.you ? own : []), ["fast", "Fast", false]];
    return h("div.preferences", all.map(preference));
  }
}
