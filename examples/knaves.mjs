// Knaves, the trick-taking game of knaves.py, as a plain rules module. It draws from `rng` as that
// file does, so a seed deals the same game in both.

const [RANKS, SUITS, TRUMPS, SEATS] = ["789TJQKA", "CDHS", "S", 4];
const CARDS = [...SUITS].flatMap((suit) => [...RANKS].map((rank) => rank + suit));
const PLACE = new Map(CARDS.map((card, place) => [card, place]));
const PENALTY = new Map(Object.entries({ JH: 4, JD: 3, JC: 2, JS: 1 }));
const TABLE = [...Array(SEATS).keys()];

const inOrder = (cards) => cards.sort((a, b) => PLACE.get(a) - PLACE.get(b));
const seatOf = (table) => (table.leader + table.trick.length) % SEATS;
const penalty = (card) => PENALTY.get(card) ?? 0;
const highest = (cards, worth) => cards.reduce((a, b) => (worth(b) > worth(a) ? b : a));

/** How a card ranks in a trick that was led with the suit `led`. */
const strength = (card, led) =>
  RANKS.indexOf(card[0]) + (card[1] === TRUMPS ? 20 : card[1] === led ? 10 : 0);

/** Take a clean trick as cheaply as possible. Duck any other, with a jack if there is one. */
function careful({ trick }, seat, { options }) {
  const cards = [...options].sort((a, b) => strength(a) - strength(b));
  const plain = cards.every(penalty) ? cards : cards.filter((card) => !penalty(card));
  if (!trick.length) return plain[0];
  const led = trick[0][1];
  const top = Math.max(...trick.map((card) => strength(card, led)));
  const winner = plain.find((card) => strength(card, led) > top);
  const losers = cards.filter((card) => strength(card, led) < top);
  if (winner && !trick.some(penalty)) return winner;
  return losers.length ? highest(losers, penalty) : plain[0];
}

export default {
  players: SEATS,
  rulesText:
    "Follow suit if you can. Spades are trumps. A trick scores 1, but its jacks cost: " +
    "4 for hearts, 3 for diamonds, 2 for clubs and 1 for spades. The highest score wins.",
  strategies: { careful },

  deal(loadouts, rng) {
    const deck = rng.sample(CARDS, CARDS.length);
    return {
      hands: TABLE.map((seat) => inOrder(deck.filter((_, at) => at % SEATS === seat))),
      leader: rng.randrange(SEATS),
      trick: [],
      played: [],
      points: TABLE.map(() => 0),
      voids: TABLE.map(() => ""), // For each seat, the suits that it has failed to follow.
    };
  },

  decision(table) {
    const hand = table.hands[seatOf(table)];
    const following = hand.filter((card) => card[1] === table.trick[0]?.[1]);
    const options = following.length ? following : hand;
    return hand.length ? [seatOf(table), { kind: "multiple-choice", name: "play", options }] : null;
  },

  apply(table, card) {
    const [seat, { hands, trick }] = [seatOf(table), table];
    hands[seat].splice(hands[seat].indexOf(card), 1);
    const led = (trick[0] ?? card)[1];
    if (card[1] !== led) table.voids[seat] += led;
    if (trick.push(card) < SEATS) return;
    const best = highest(trick, (each) => strength(each, led));
    table.leader = (table.leader + trick.indexOf(best)) % SEATS;
    table.points[table.leader] += trick.reduce((points, each) => points - penalty(each), 1);
    table.played.push(...trick.splice(0));
  },

  score: (table, seat) => table.points[seat],

  observe: ({ hands, trick, played, points }, seat) => ({
    hand: hands[seat],
    trick,
    played,
    points,
  }),

  /** Deal the rivals' cards again, and give nobody a suit that they are known to be out of. */
  resample({ hands, voids }, seat, rng) {
    const rivals = TABLE.filter((other) => other !== seat);
    const takers = {};
    for (const suit of SUITS) takers[suit] = rivals.filter((rival) => !voids[rival].includes(suit));
    const hidden = [].concat(...rivals.map((rival) => hands[rival])).sort();
    hidden.sort((a, b) => takers[a[1]].length - takers[b[1]].length);
    for (;;) {
      const dealt = TABLE.map(() => []);
      const place = (card) => {
        const weights = takers[card[1]].map((rival) => hands[rival].length - dealt[rival].length);
        return (
          weights.some(Boolean) && dealt[rng.choices(takers[card[1]], { weights })[0]].push(card)
        );
      };
      if (hidden.every(place))
        return rivals.forEach((rival) => (hands[rival] = inOrder(dealt[rival])));
    }
  },

  announce: ({ trick }, seat, card) => `${trick.length ? "plays" : "leads"} ${card}`,

  show: ({ points, trick, hands }, seat) =>
    `Points: [${points.join(", ")}], of which yours are ${points[seat]}\n` +
    `Trick: ${trick.join(" ") || "none yet"}\nHand: ${hands[seat].join(" ")}`,
};
