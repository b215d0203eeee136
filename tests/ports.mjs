// The games of ported_games.py, of fixtures/v2/games and of OpenSpiel, as plain rules.

export { default as knaves } from "../examples/knaves.mjs";

const upTo = (length) => [...Array(length).keys()];
const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

const DECK = upTo(16).map((at) => ({ rank: 1 + (at >> 1), suit: ["SUN", "MOON"][at % 2] }));
const offered = (cards) => cards.map(({ rank }, at) => ({ label: `card ${at}`, features: [rank] }));
const stageOf = ({ turn, hands }) => [Math.floor(turn / hands.length), turn % hands.length];

export const medley = {
  deal(loadouts, rng) {
    const deck = rng.sample(DECK, 16);
    const hands = loadouts.map((_, seat) => deck.slice(4 * seat, 4 * seat + 4));
    return { hands, points: hands.map(() => 0), played: [], turn: 0 };
  },
  decision(state) {
    const [stage, seat] = stageOf(state);
    const cards = offered(state.hands[seat]);
    const decision = [
      { kind: "choice", name: "play", moves: cards.map((_, slot) => ({ slot })) },
      { kind: "integer", name: "bid", low: 0, high: 40 },
      { kind: "assignment", name: "place", items: cards.slice(0, 2), slots: cards, may_skip: true },
      { kind: "candidate", name: "show", candidates: cards },
      { kind: "integer", name: "forced", low: 1, high: 1 },
      { kind: "subset", name: "keep", candidates: cards, fewest: 1, most: 2 },
      { kind: "yes-no", name: "gamble" },
    ][stage];
    return decision ? [seat, decision] : null;
  },
  apply(state, action, rng) {
    const [stage, seat] = stageOf(state);
    const [hand, rival] = [state.hands[seat], state.hands.at(seat - 1)];
    if (stage === 0) {
      state.played.push(...hand.splice(action.slot, 1));
      state.points[seat] += state.played.at(-1).rank;
    } else if ([2, 3, 5].includes(stage)) {
      const chosen = [action].flat().filter((at) => at !== null);
      state.points[seat] += sum(chosen.map((at) => hand[at].rank - rival[at].rank));
    } else state.points[seat] += (action % 7) * rng.randint(-2, 3);
    state.turn += 1;
  },
  score: (state, seat) => state.points[seat],
  winners: ({ points }) =>
    upTo(points.length).filter((s) => points[s] === Math.max(...points) && points[s] % 2 === 0),
  observe: ({ hands, played, points, turn }, seat) => ({
    hand: hands[seat],
    played: new Set(played),
    points,
    turn,
  }),
  resample(state, seat, rng) {
    const known = [...state.hands[seat], ...state.played].map((card) => JSON.stringify(card));
    const unseen = DECK.filter((card) => !known.includes(JSON.stringify(card)));
    rng.shuffle(unseen);
    state.hands = state.hands.map((hand, s) => (s === seat ? hand : hand.map(() => unseen.pop())));
  },
};

const keep = (faces) => ({
  kind: "subset",
  name: "keep",
  candidates: faces.map((face) => ({ label: `${face}`, features: [face] })),
});

export const dice = {
  deal: (loadouts, rng) => ({ dice: rng.sample(upTo(13).slice(1), 9), throws: 4 }),
  decision: (state) => (state.throws ? [0, keep(state.dice)] : null),
  apply({ dice, throws }, kept, rng) {
    const faces = upTo(4).map((at) => dice[kept[at]] ?? rng.randint(1, 6));
    return { dice: faces.sort((a, b) => a - b), throws: throws - 1 };
  },
  score: (state) => sum(state.dice),
};

const LINES = ["012", "345", "678", "036", "147", "258", "048", "246"];

export const noughts = {
  deal: () => Array(9).fill(0),
  decision(marks) {
    const options = upTo(9).flatMap((square) => (marks[square] ? [] : `${square}`));
    if (!options.length || this.score(marks, 0) || this.score(marks, 1)) return null;
    return [(9 - options.length) % 2, { kind: "multiple-choice", name: "mark", options }];
  },
  apply(marks, square) {
    marks[square] = 1 + (marks.filter(Boolean).length % 2);
  },
  score: (marks, seat) => LINES.some((line) => [...line].every((at) => marks[at] === seat + 1)),
  observe: (marks, seat) => ({ board: [0, 3, 6].map((at) => marks.slice(at, at + 3)), seat }),
};

export const gamble = {
  deal: () => ({ totals: [0, 0, 0], seat: 0 }),
  decision: ({ seat }) => (seat < 3 ? [seat, { kind: "yes-no", name: "roll" }] : null),
  apply(state, roll, rng) {
    const die = roll ? rng.randint(1, 6) : 0;
    state.totals[state.seat] = die === 1 ? 0 : state.totals[state.seat] + die;
    state.seat += die < 2 || state.totals[state.seat] > 40;
  },
  score: ({ totals }, seat) => totals[seat],
  observe: ({ totals }, seat) => ({ totals, own: totals[seat], seat }),
};

export const keeping = {
  deal: (loadouts, rng) => ({
    cards: upTo(3).map(() => rng.choice([-3, -2, -1, 1, 2, 3])),
    kept: [],
  }),
  decision: ({ cards, kept }) => (kept.length < 2 ? [kept.length, keep(cards)] : null),
  apply: ({ cards, kept }, own) => ({ cards, kept: [...kept, sum(own.map((at) => cards[at]))] }),
  score: ({ kept }, seat) => kept[seat] ?? 0,
  observe: (state, seat) => ({ seat }),
};

const move = (moves, chances) => ({ kind: "choice", name: "move", moves, chances });

export const connectFour = {
  deal: () => ({ cells: Array(42).fill(null), moves: 0, winner: null }),
  moveNumber: ({ moves }) => moves,
  decision({ cells, moves, winner }) {
    const open = upTo(7).filter((column) => cells[35 + column] === null);
    return winner === null && open.length ? [moves % 2, move(open)] : null;
  },
  apply(state, column) {
    const [{ cells }, seat] = [state, state.moves++ % 2];
    const row = upTo(6).find((at) => cells[7 * at + column] === null);
    cells[7 * row + column] = seat;
    const run = (up, across, r = row + up, c = column + across) =>
      c >= 0 && c < 7 && cells[7 * r + c] === seat ? 1 + run(up, across, r + up, c + across) : 0;
    const isLine = (up, across) => run(up, across) + run(-up, -across) >= 3;
    if (isLine(0, 1) || isLine(1, -1) || isLine(1, 0) || isLine(1, 1)) state.winner = seat;
  },
  score: ({ winner }, seat) => (winner === null ? 0 : winner === seat ? 1 : -1),
  observe: ({ cells }) => [].concat(...[0, 1, null].map((own) => cells.map((cell) => cell === own))),
};

const GOAL = 12;
const oneHot = (place) => upTo(GOAL + 1).map((at) => at === Math.min(place, GOAL));

export const spielPig = {
  deal: () => ({ scores: [0, 0], total: 0, seat: 0, isRolling: false, moves: 0 }),
  moveNumber: ({ moves }) => moves,
  decision({ scores, total, seat, isRolling }) {
    if (Math.max(...scores) >= GOAL) return null;
    if (isRolling) return [-1, move(upTo(6), Array(6).fill(1 / 6))];
    return [seat, move(scores[seat] + total < GOAL ? [0, 1] : [1])];
  },
  apply(state, action) {
    const { isRolling, seat } = state;
    [state.isRolling, state.moves] = [!isRolling && action === 0, state.moves + 1];
    if (isRolling && action) state.total += action + 1;
    else if (!state.isRolling) {
      state.scores[seat] += isRolling ? 0 : state.total;
      [state.total, state.seat] = [0, 1 - seat];
    }
  },
  score: ({ scores }, seat) => (scores[seat] >= GOAL) - (scores[1 - seat] >= GOAL),
  observe: ({ scores, total }) => [total, ...scores].flatMap(oneHot),
};
