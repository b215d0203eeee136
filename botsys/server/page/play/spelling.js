// Seats and cards in a game's own texts, as people read them.

const SUITS = { C: "♣", D: "♦", H: "♥", S: "♠" };
const RANK = "10|[2-9TJQKA]";
const CARD = new RegExp(`\\b(?:(${RANK})([CDHS])|([CDHS])(${RANK}))\\b`, "g");
const SEAT = /\{seat (\d+)\}/g;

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

/** A function that puts players' names for seats and, in a game of playing cards, 10♥ for TH. */
export function spelling(game, table) {
  const card = (_, rank, suit, suitFirst, rankLast) =>
    (rank ?? rankLast).replace("T", "10") + SUITS[suit ?? suitFirst];
  const name = (_, seat) => (table && namesOf(table)[seat]) ?? `Seat ${Number(seat) + 1}`;
  const withCards = (text) => (game.has_playing_cards ? text.replace(CARD, card) : text);
  return (text) => withCards(`${text}`).replace(SEAT, name); // Names last: "JD" may be one.
}
