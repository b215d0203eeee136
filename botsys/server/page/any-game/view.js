// Draw a seat's view as what it is: cards, rows of them, counts, and a panel for each player.
//
// A value is a scalar, a list, or one of {fields, label}, {numbers}, {seats} and {items, places, verb}.
// The last is a list whose places the moves name, as in "buy 3".

import { h } from "../dom.js";
import { namesOf, teamOf } from "../play/story.js";
import { capital, heading, score } from "../words.js";

const COLOURS = "white black red green blue yellow gold orange purple pink brown grey".split(" ");
const SUITS = { clubs: "♣", diamonds: "♦", hearts: "♥", spades: "♠" };
const FACE = /^(10|[2-9JQKA])([♣♦♥♠])$/;
const YES_NO = ["no", "yes"];
const TITLES = ["name", "label", "title"];
/** More cards than this are drawn small, as a discard pile is. */
const MOST_LARGE = 13;

const isScalar = (value) => value === null || typeof value !== "object";
const itemsOf = (value) => (Array.isArray(value) ? value : value?.items);
const isColour = (word) => COLOURS.includes(`${word}`.toLowerCase());
const areCounters = (entries) =>
  entries.length > 0 &&
  entries.every(([name, count]) => isColour(name) && typeof count === "number");
const isOneThing = (record) =>
  record.label || playingCard(record) || areCounters(Object.entries(record.fields));

export class View {
  /** Each field's cards. */
  #hands = [];

  constructor(fields, table, me, spell) {
    Object.assign(this, { table, me, spell });
    const entries = Object.entries(fields);
    const bySeat = entries.filter(([, value]) => value?.seats);
    const shared = entries.filter(([, value]) => !value?.seats);
    const draw = ([name, value]) => {
      this.#hands.push([]);
      return this.#field(name, value);
    };
    const common = shared.map(draw);
    this.#hands.push([]);
    this.element = h(
      "div.shown",
      bySeat.length > 0 && this.#players(bySeat),
      common.length > 0 && h("dl.facts", common),
    );
  }

  /** A tap on a card makes the move that names it, in the field whose cards have most moves. */
  offer(options, act) {
    const moveOf = ({ names }) => options.find(([label]) => names.includes(label));
    const counts = this.#hands.map((hand) => new Set(hand.map(moveOf).filter(Boolean)).size);
    const best = this.#hands.filter((_, n) => counts[n] === Math.max(...counts));
    for (const card of this.#hands.flat()) {
      const move = best.length === 1 && best[0].includes(card) && moveOf(card);
      card.element.classList.toggle("playable", Boolean(move));
      card.element.onclick = move ? () => act(move[1]) : null;
    }
  }

  #players(bySeat) {
    const panel = (name, seat) => {
      const own = bySeat.flatMap(([field, { seats }]) => {
        const isWhole = bySeat.length === 1 || /^(players|seats)$/i.test(field);
        const spreads = isWhole && seats[seat]?.fields && !isOneThing(seats[seat]);
        return spreads ? Object.entries(seats[seat].fields) : [[field, seats[seat] ?? null]];
      });
      const team = teamOf(this.table, seat);
      const role =
        seat === this.me ? "you" : team && team === teamOf(this.table, this.me) && "partner";
      const facts = h(
        "dl.facts",
        own.map((entry) => this.#field(...entry)),
      );
      const title = h("h3", name, " ", Boolean(role) && h("small", role));
      return h(`section.player${seat === this.me ? ".own" : ""}`, title, facts);
    };
    return h("div.players", namesOf(this.table).map(panel));
  }

  #field(name, value) {
    const isWide = !isScalar(value) && itemsOf(value)?.length !== 0 && !playingCard(value);
    const label = h("dt", this.spell(heading(name)));
    return h(isWide ? "div.wide" : "div", label, h("dd", this.#value(value)));
  }

  #value(value) {
    if (isScalar(value)) return this.#scalar(value);
    if (value.numbers)
      return value.numbers.map((each) => this.#scalar(each === null ? null : +each)).join(" ");
    if (value.seats) return this.#players([["", value]]);
    if (itemsOf(value)) return this.#row(itemsOf(value), value);
    if (value.label || playingCard(value)) return this.#card(value);
    const entries = Object.entries(value.fields);
    if (areCounters(entries)) return counters(entries);
    return h(
      "dl.facts",
      entries.map((entry) => this.#field(...entry)),
    );
  }

  #scalar(value) {
    if (value === null || value === "") return "–";
    if (typeof value !== "string") return typeof value === "number" ? score(value) : YES_NO[+value];
    if (isColour(value))
      return [
        h(`span.counter.${value.toLowerCase()}`, { title: value }),
        h("span.colour", ` ${value.toLowerCase()}`),
      ];
    return FACE.test(this.spell(value)) ? this.#card(value) : this.spell(value);
  }

  #row(items, { places, verb }) {
    if (!items.length) return "–";
    if (items.every((item) => itemsOf(item) || item?.numbers)) {
      return h(
        "div.rows",
        items.map((item) => h("div", this.#value(item))),
      );
    }
    const card = (item, place) => this.#card(item, places?.[place], verb);
    return h(items.length > MOST_LARGE ? "div.cards.small" : "div.cards", items.map(card));
  }

  #card(value, number, verb) {
    const title = isScalar(value) ? value : (value.label ?? titleOf(value));
    const face = FACE.exec(playingCard(value) ?? this.spell(title ?? ""));
    const place = number && h("span.place", number);
    let card;
    if (value === null) card = h("span.tile.gap", place);
    else if (face)
      card = h(`span.tile.face${/[♥♦]/.test(face[2]) ? ".red-suit" : ""}`, place, face[0]);
    else if (isScalar(value)) card = h("span.tile.word", place, h("b", this.#scalar(value)));
    else
      card = h(
        "span.tile.record",
        place,
        title != null && h("b", this.spell(title)),
        this.#on(value, title),
      );
    const names = [title != null && `${title}`, verb != null && `${verb} ${number}`.trim()];
    this.#hands.at(-1).push({ element: card, names });
    return card;
  }

  /** What a card says below its title. */
  #on(value, title) {
    if (!value.fields) return this.#value(value);
    const line = ([name, own]) =>
      h("span.line", h("small", heading(name)), " ", h("span", this.#value(own)));
    const entries = Object.entries(value.fields).filter(
      ([name, own]) => !TITLES.includes(name) || own !== title,
    );
    return areCounters(entries) ? counters(entries) : entries.map(line);
  }
}

const titleOf = ({ fields }) =>
  TITLES.map((name) => fields?.[name]).find((own) => own && isScalar(own));

/** The face of a record that is a rank and a French suit, and no more. */
function playingCard(value) {
  const { rank, suit, ...more } = value?.fields ?? {};
  const word = `${suit}`.toLowerCase();
  const sign = Object.entries(SUITS).find(([name, own]) =>
    [name, name[0], own].includes(word),
  )?.[1];
  const short = /^(jack|queen|king|ace)$/i.test(rank)
    ? capital(rank[0])
    : `${rank}`.replace(/^T$/, "10");
  return sign && !Object.keys(more).length && FACE.test(short + sign) ? short + sign : undefined;
}

/** So many of each colour. */
function counters(entries) {
  const counter = ([name, count]) => {
    const about = `${count} ${name.toLowerCase()}`;
    return h(
      `span.counter.${name.toLowerCase()}`,
      { title: about, ariaLabel: about, role: "img" },
      `${count}`,
    );
  };
  const held = entries.filter(([, count]) => count);
  return held.length ? h("span.counters", held.map(counter)) : "–";
}
