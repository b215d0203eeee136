// Caravan: a card game for two to four, with three phases and secret hands.
//
// There are 36 cards, numbered 1 to 9 in four goods. Each player is dealt eight.
//   draft   All at once, each passes two cards to the left, face down.
//   bid     In turn, each says how many tricks they will take.
//   tricks  Follow the good that was led if you can. Salt is trumps.
// A trick scores 1, and an exact bid 5 more. The highest score wins.

import { INVALID_MOVE, PlayerView } from "boardgame.io/core";

const [GOODS, TRUMPS, HAND, PASSED, BONUS] = [["silk", "tea", "jade", "salt"], "salt", 8, 2, 5];
const DECK = GOODS.flatMap((good) => [1, 2, 3, 4, 5, 6, 7, 8, 9].map((rank) => ({ good, rank })));

const place = ({ good, rank }) => 10 * GOODS.indexOf(good) + rank;
const sorted = (cards) => [...cards].sort((a, b) => place(a) - place(b));
const strength = ({ good, rank }, led) => rank + (good === TRUMPS ? 20 : good === led ? 10 : 0);
const byPlayer = (ctx, value) => Object.fromEntries(ctx.playOrder.map((id) => [id, value(id)]));
const after = (ctx, id, seats) => String((Number(id) + seats) % ctx.numPlayers);

function mayPlay({ players, trick }, playerID, card) {
  const led = trick[0]?.good;
  return card.good === led || !players[playerID].hand.some(({ good }) => good === led);
}

function play({ G, ctx, playerID, events }, index) {
  const { hand } = G.players[playerID];
  if (!hand[index] || !mayPlay(G, playerID, hand[index])) return INVALID_MOVE;
  G.trick.push(...hand.splice(index, 1));
  if (G.trick.length < ctx.numPlayers) return events.endTurn();
  const strengths = G.trick.map((card) => strength(card, G.trick[0].good));
  const taker = after(ctx, playerID, 1 + strengths.indexOf(Math.max(...strengths)));
  G.taken[taker]++;
  G.played.push(...G.trick.splice(0));
  events.endTurn({ next: taker });
}

/** Pass the lowest cards, bid the high ones, and then take tricks until the bid is made. */
function steady(G, ctx, playerID) {
  const { hand } = G.players[playerID];
  const led = G.trick[0]?.good;
  const worth = (index) => strength(hand[index], led);
  const rising = [...hand.keys()].sort((a, b) => worth(a) - worth(b));
  if (ctx.phase === "draft") return { move: "pass", args: [rising[0]] };
  if (ctx.phase === "bid") {
    const likely = hand.filter(
      ({ good, rank }) => rank >= (good === TRUMPS ? 1 : 4) + ctx.numPlayers,
    );
    return { move: "bid", args: [Math.round((likely.length * 1.5) / ctx.numPlayers)] };
  }
  const legal = rising.filter((index) => mayPlay(G, playerID, hand[index]));
  const top = Math.max(0, ...G.trick.map((card) => strength(card, led)));
  const cheapestWinner = led ? legal.find((index) => worth(index) > top) : legal.at(-1);
  const dearestLoser = legal.findLast((index) => worth(index) < top);
  const wantsIt = G.taken[playerID] !== G.bids[playerID];
  return { move: "play", args: [(wantsIt ? cheapestWinner : dearestLoser) ?? legal[0]] };
}

export const Caravan = {
  name: "caravan",
  minPlayers: 2,
  maxPlayers: 4,
  playerView: PlayerView.STRIP_SECRETS,

  setup({ ctx, random }) {
    const deck = random.Shuffle(DECK);
    return {
      players: byPlayer(ctx, () => ({ hand: sorted(deck.splice(0, HAND)), passed: [] })),
      secret: { deck },
      bids: byPlayer(ctx, () => null),
      taken: byPlayer(ctx, () => 0),
      trick: [],
      played: [],
    };
  },

  phases: {
    draft: {
      start: true,
      turn: {
        activePlayers: { all: "passing", maxMoves: PASSED },
        stages: {
          passing: {
            moves: {
              pass({ G, playerID }, index) {
                const { hand, passed } = G.players[playerID];
                if (!hand[index]) return INVALID_MOVE;
                passed.push(...hand.splice(index, 1));
              },
            },
          },
        },
      },
      endIf: ({ G }) => Object.values(G.players).every(({ passed }) => passed.length === PASSED),
      onEnd({ G, ctx }) {
        for (const id of ctx.playOrder) {
          const left = G.players[after(ctx, id, 1)];
          left.hand = sorted([...left.hand, ...G.players[id].passed]);
        }
      },
      next: "bid",
    },
    bid: {
      turn: { maxMoves: 1 },
      moves: {
        bid({ G, playerID }, tricks) {
          G.bids[playerID] = tricks;
        },
      },
      endIf: ({ G }) => !Object.values(G.bids).includes(null),
      next: "tricks",
    },
    tricks: { moves: { play } },
  },

  endIf({ G, ctx }) {
    if (G.played.length < HAND * ctx.numPlayers) return;
    return { scores: byPlayer(ctx, (id) => G.taken[id] + BONUS * (G.taken[id] === G.bids[id])) };
  },

  ai: {
    // In a trick this lists every card, and leaves it to `play` to refuse some.
    enumerate(G, ctx, playerID) {
      const move = { draft: "pass", bid: "bid", tricks: "play" }[ctx.phase];
      const count = move === "bid" ? HAND + 1 : G.players[playerID].hand.length;
      return Array.from({ length: count }, (_, number) => ({ move, args: [number] }));
    },
    strategies: { steady },
  },
};
