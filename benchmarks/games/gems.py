"""Two merchants collect gems and buy cards, which give discounts and points.

On your turn, do one of these:
- Take three gems of different colours from the bank, or two of a colour that has all four there.
  You may hold ten, and take fewer if that is all there is room for.
- Buy a card with the gems that it costs. It is a discount on every later purchase: one gem of the
  colour that it gives.

A noble is worth 3 points, and comes to whoever first has the discounts that it wants. The round in
which one merchant reaches 15 points is the last, and the most points win.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from random import Random
from typing import Any

import botsys

State = dict[str, Any]

COLOURS = "white", "blue", "green", "red", "black"
COSTS = (
    [
        (0, (0, 1, 1, 1, 1)),
        (0, (0, 1, 2, 1, 1)),
        (0, (0, 2, 2, 0, 1)),
        (0, (1, 0, 0, 1, 3)),
        (0, (0, 0, 0, 2, 1)),
        (0, (0, 2, 0, 2, 0)),
        (0, (0, 0, 3, 0, 0)),
        (1, (0, 0, 0, 4, 0)),
    ],
    [
        (1, (0, 3, 2, 2, 0)),
        (1, (2, 3, 0, 3, 0)),
        (2, (0, 0, 1, 4, 2)),
        (2, (0, 0, 0, 5, 3)),
        (2, (0, 0, 0, 5, 0)),
        (3, (6, 0, 0, 0, 0)),
    ],
    [(3, (0, 3, 3, 5, 3)), (4, (0, 0, 0, 0, 7)), (4, (3, 0, 0, 3, 6)), (5, (3, 0, 0, 0, 7))],
)
TIERS = [
    [
        (points, colour, cost[-colour:] + cost[:-colour])
        for colour in range(5)
        for points, cost in tier
    ]
    for tier in COSTS
]
NOBLES = [need[-n:] + need[:-n] for n in range(5) for need in ((4, 4, 0, 0, 0), (3, 3, 3, 0, 0))]
TAKES = {
    "take " + ", ".join(COLOURS[c] for c in some): some
    for some in [
        *(c for n in (1, 2, 3) for c in combinations(range(5), n)),
        *((c, c) for c in range(5)),
    ]
}
BUYS = [f"buy #{slot + 1}" for slot in range(12)]
MOVES = (*TAKES, *BUYS, "pass")


def short(s: State, seat: int, card: Any) -> list[int]:
    return [
        max(cost - bonus - held, 0)
        for cost, bonus, held in zip(card[2], s["bonus"][seat], s["gems"][seat])
    ]


def rule(s: State, seat: int, decision: Any, rng: Random) -> Any:
    """Aim at the card with the most worth for the turns it takes: buy it, or take what it lacks.

    Training never meets this bot.
    """

    def appeal(slot: int) -> Any:
        card = s["rows"][slot]
        lack, due = (
            short(s, seat, card),
            [max(c - b, 0) for c, b in zip(card[2], s["bonus"][seat])],
        )
        wanted = sum(need[card[1]] > s["bonus"][seat][card[1]] for need in s["nobles"])
        turns = max(max(lack), sum(lack) / 3) + 9 * (max(due) > 4)
        return (card[0] + 1.5 * max(1 - s["points"][seat] / 12, 0) + 0.2 * wanted) / (
            1 + turns + sum(due) / 6
        )

    slots = sorted((slot for slot, card in enumerate(s["rows"]) if card), key=appeal, reverse=True)
    if BUYS[slots[0]] in decision.options:
        return BUYS[slots[0]]
    lacks = [short(s, seat, s["rows"][slot]) for slot in slots[:3]]
    use = {
        name: sum(
            w * sum(min(lack[c], TAKES[name].count(c)) for c in range(5))
            for w, lack in zip((4, 1, 0.5), lacks)
        )
        + len(TAKES[name]) / 4
        for name in decision.options
        if name in TAKES
    }
    buys = [BUYS[slot] for slot in slots if BUYS[slot] in decision.options]
    if buys and max(use.values(), default=0) < 4:
        return buys[0]
    return max(use, key=use.__getitem__) if use else decision.options[0]


class MoveTrainer(botsys.MultipleChoiceTrainer):
    options = MOVES


class Gems(botsys.PlainGame[State]):
    name = "gems"
    trainers = (MoveTrainer,)

    def deal(self, loadouts: Sequence[Mapping[str, Any]], rng: Random) -> State:
        decks = [rng.sample(tier, len(tier)) for tier in TIERS]
        return {
            "decks": decks,
            "rows": [decks[slot // 4].pop() for slot in range(12)],
            "nobles": rng.sample(NOBLES, 3),
            "bank": [4] * 5,
            "gems": [[0] * 5, [0] * 5],
            "bonus": [[0] * 5, [0] * 5],
            "points": [0, 0],
            "turn": 0,
        }

    def clone(self, s: State) -> State:
        return {
            "decks": [d[:] for d in s["decks"]],
            "rows": s["rows"][:],
            "nobles": s["nobles"][:],
            "bank": s["bank"][:],
            "gems": [g[:] for g in s["gems"]],
            "bonus": [b[:] for b in s["bonus"]],
            "points": s["points"][:],
            "turn": s["turn"],
        }

    def resample(self, s: State, seat: int, rng: Random) -> None:
        for deck in s["decks"]:
            deck.sort()
            rng.shuffle(deck)

    def decision(self, s: State) -> tuple[int, botsys.Decision] | None:
        seat, bank = s["turn"] % 2, s["bank"]
        if not seat and (max(s["points"]) >= 15 or s["turn"] >= 120):
            return None
        room = min(10 - sum(s["gems"][seat]), 3)
        most = min(room, sum(map(bool, bank)))
        moves = [
            name
            for name, some in TAKES.items()
            if (
                room > 1 and bank[some[0]] == 4
                if some[0] == some[-1] and len(some) == 2
                else len(some) == most and all(bank[c] for c in some)
            )
        ]
        moves += [
            BUYS[slot]
            for slot, card in enumerate(s["rows"])
            if card and not any(short(s, seat, card))
        ]
        return seat, botsys.MultipleChoice("move", moves or ["pass"])

    def apply(self, s: State, move: Any, rng: Random) -> None:
        seat = s["turn"] % 2
        gems, bonus = s["gems"][seat], s["bonus"][seat]
        paid = [0] * 5
        if move in TAKES:
            paid = [-TAKES[move].count(c) for c in range(5)]
        elif move == "pass":
            paid[gems.index(max(gems))] = min(max(gems), 2)
        else:
            slot = BUYS.index(move)
            points, colour, cost = s["rows"][slot]
            paid = [max(c - b, 0) for c, b in zip(cost, bonus)]
            bonus[colour] += 1
            deck = s["decks"][slot // 4]
            s["rows"][slot] = deck.pop() if deck else None
            noble = next(
                (need for need in s["nobles"] if all(b >= n for b, n in zip(bonus, need))),
                None,
            )
            if noble:
                s["nobles"].remove(noble)
                botsys.tell(f"A noble comes to {botsys.seat_name(seat)}: +3")
            s["points"][seat] += points + 3 * bool(noble)
        for c in range(5):
            gems[c] -= paid[c]
            s["bank"][c] += paid[c]
        s["turn"] += 1

    def score(self, s: State, seat: int) -> Any:
        return s["points"][seat]

    def observe(self, s: State, seat: int) -> dict[str, Any]:
        seen = {"bank": s["bank"], "to move": s["turn"] % 2 == seat, "turn": s["turn"]}
        for who, name in ((seat, "own"), (1 - seat, "rival")):
            seen |= {
                f"{name} gems": s["gems"][who],
                f"{name} bonus": s["bonus"][who],
                f"{name} points": s["points"][who],
            }
        seen["cards"] = [
            x
            for card in s["rows"]
            for x in ((card[0], *(card[1] == c for c in range(5)), *card[2]) if card else (0,) * 11)
        ]
        seen["nobles"] = [x for need in (s["nobles"] + [(0,) * 5] * 3)[:3] for x in need]
        return seen

    def announce(self, s: State, seat: int, move: str) -> str:
        if move == "pass":
            return "passes, and returns up to two gems"
        if move in TAKES:
            return move.replace("take", "takes")
        points, colour, _ = s["rows"][BUYS.index(move)]
        return f"buys a {COLOURS[colour]} card" + f": +{points}" * bool(points)

    def show(self, s: State, seat: int) -> dict[str, Any]:
        def gems(counts: Sequence[int]) -> dict[str, int]:
            return dict(zip(COLOURS, counts))

        def card(slot: int) -> dict[str, Any] | None:
            if not s["rows"][slot]:
                return None
            points, colour, cost = s["rows"][slot]
            name = BUYS[slot]
            return {"name": name, "points": points, "gives": COLOURS[colour], "cost": gems(cost)}

        merchants = zip(s["points"], map(gems, s["gems"]), map(gems, s["bonus"]))
        return {
            "players": {
                botsys.seat_name(n): dict(zip(("points", "gems", "discounts"), own))
                for n, own in enumerate(merchants)
            },
            "points to win": 15,
            "bank": gems(s["bank"]),
            "nobles give 3 points for these discounts": [*map(gems, s["nobles"])],
            "market": [[card(4 * tier + place) for place in range(4)] for tier in (2, 1, 0)],
        }
