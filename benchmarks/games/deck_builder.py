"""A two-player deck-building game: play actions, buy cards, and shuffle them in.

It ends when the provinces or three piles run out. Training never meets `rule`.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

import botsys

State = dict[str, Any]

# cost, coins, points, cards, actions, buys
CARDS = {
    "copper": (0, 1, 0, 0, 0, 0),
    "silver": (3, 2, 0, 0, 0, 0),
    "gold": (6, 3, 0, 0, 0, 0),
    "estate": (2, 0, 1, 0, 0, 0),
    "duchy": (5, 0, 3, 0, 0, 0),
    "province": (8, 0, 6, 0, 0, 0),
    "curse": (0, 0, -1, 0, 0, 0),
    "hamlet": (3, 0, 0, 1, 2, 0),
    "forge": (4, 0, 0, 3, 0, 0),
    "study": (5, 0, 0, 2, 1, 0),
    "bazaar": (5, 1, 0, 1, 1, 1),
    "fair": (5, 2, 0, 0, 2, 1),
    "hex": (5, 0, 0, 2, 0, 0),
    "axe": (3, 2, 0, 0, 0, 1),
}
NAMES = tuple(CARDS)
ACTIONS = NAMES[7:]


def draw(p: State, count: int, rng: Random) -> None:
    for _ in range(count):
        if not p["deck"]:
            p["deck"], p["discard"] = p["discard"], []
            rng.shuffle(p["deck"])
        if p["deck"]:
            p["hand"].append(p["deck"].pop())


def rule(s: State, seat: int, decision: Any, rng: Random) -> Any:
    """Money, with two hexes: a simple plan that is hard to beat."""
    if decision.name == "play":
        return max(decision.options[:-1], key=lambda card: (CARDS[card][4], card == "hex"))
    left, owned = s["supply"]["province"], s["players"][seat]["owned"]
    wishes = {
        "province": owned["gold"] > 0 or left < 8,
        "duchy": left <= 4,
        "estate": left <= 2,
        "hex": owned["hex"] < 2,
        "gold": True,
        "silver": True,
    }
    return next(
        (card for card, wanted in wishes.items() if wanted and card in decision.options), "nothing"
    )


class PlayTrainer(botsys.MultipleChoiceTrainer):
    decision, options = "play", (*ACTIONS, "nothing")


class BuyTrainer(botsys.MultipleChoiceTrainer):
    decision, options = "buy", (*NAMES, "nothing")


class DeckBuilder(botsys.PlainGame[State]):
    name = "deck_builder"
    trainers = (PlayTrainer, BuyTrainer)

    def __init__(self, hex_cost: int = 5) -> None:
        self.costs = {name: card[0] for name, card in CARDS.items()} | {"hex": hex_cost}

    def deal(self, loadouts: Sequence[Mapping[str, Any]], rng: Random) -> State:
        players = [
            {
                "deck": [],
                "hand": [],
                "discard": ["copper"] * 7 + ["estate"] * 3,
                "owned": dict.fromkeys(NAMES, 0) | {"copper": 7, "estate": 3},
            }
            for _ in loadouts
        ]
        for p in players:
            draw(p, 5, rng)
        supply = dict.fromkeys(NAMES, 10) | {
            "copper": 46,
            "silver": 40,
            "gold": 30,
            "estate": 8,
            "duchy": 8,
            "province": 8,
        }
        s = {"players": players, "supply": supply, "turn": -1, "over": False}
        self.begin(s)
        return s

    def clone(self, s: State) -> State:
        return {
            **s,
            "supply": dict(s["supply"]),
            "played": s["played"][:],
            "players": [{k: v.copy() for k, v in p.items()} for p in s["players"]],
        }

    def resample(self, s: State, seat: int, rng: Random) -> None:
        own, rival = s["players"][seat], s["players"][1 - seat]
        own["deck"].sort()
        rng.shuffle(own["deck"])
        if s["turn"] % 2 == seat:
            unseen, held = sorted(rival["deck"] + rival["hand"]), len(rival["hand"])
            rng.shuffle(unseen)
            rival["hand"], rival["deck"] = unseen[:held], unseen[held:]

    def begin(self, s: State) -> None:
        s.update(turn=s["turn"] + 1, actions=1, buys=1, coins=0, played=[], buying=False)
        self.to_buying(s)

    def to_buying(self, s: State) -> None:
        hand = s["players"][s["turn"] % 2]["hand"]
        if not s["actions"] or not any(card in ACTIONS for card in hand):
            s["buying"] = True
            s["coins"] += sum(CARDS[card][1] for card in hand if card not in ACTIONS)

    def decision(self, s: State) -> tuple[int, botsys.Decision] | None:
        seat = s["turn"] % 2
        if s["over"]:
            return None
        if s["buying"]:
            return seat, botsys.MultipleChoice(
                "buy",
                [c for c in NAMES if s["supply"][c] and self.costs[c] <= s["coins"]] + ["nothing"],
            )
        return seat, botsys.MultipleChoice(
            "play", [c for c in ACTIONS if c in s["players"][seat]["hand"]] + ["nothing"]
        )

    def gain(self, s: State, p: State, card: str) -> None:
        s["supply"][card] -= 1
        p["discard"].append(card)
        p["owned"][card] += 1

    def apply(self, s: State, card: Any, rng: Random) -> None:
        p = s["players"][s["turn"] % 2]
        if not s["buying"]:
            if card == "nothing":
                s["actions"] = 0
            else:
                _, coins, _, cards, actions, buys = CARDS[card]
                p["hand"].remove(card)
                s["played"].append(card)
                s.update(
                    coins=s["coins"] + coins,
                    actions=s["actions"] + actions - 1,
                    buys=s["buys"] + buys,
                )
                draw(p, cards, rng)
                if card == "hex" and s["supply"]["curse"]:
                    self.gain(s, s["players"][1 - s["turn"] % 2], "curse")
            self.to_buying(s)
            return
        if card != "nothing":
            self.gain(s, p, card)
            s.update(coins=s["coins"] - self.costs[card], buys=s["buys"] - 1)
        if card == "nothing" or not s["buys"]:
            p["discard"] += p["hand"] + s["played"]
            p["hand"] = []
            draw(p, 5, rng)
            s["over"] = (
                not s["supply"]["province"]
                or sum(not n for n in s["supply"].values()) >= 3
                or s["turn"] >= 99
            )
            self.begin(s)

    def score(self, s: State, seat: int) -> Any:
        return sum(CARDS[card][2] * n for card, n in s["players"][seat]["owned"].items())

    def observe(self, s: State, seat: int) -> dict[str, Any]:
        own, rival, mine = s["players"][seat], s["players"][1 - seat], s["turn"] % 2 == seat
        return {
            "owned": list(own["owned"].values()),
            "rival": list(rival["owned"].values()),
            "supply": list(s["supply"].values()),
            "hand": [own["hand"].count(card) for card in NAMES],
            "deck": len(own["deck"]),
            "turn": s["turn"],
            "to move": mine,
            "actions": s["actions"] * mine,
            "buys": s["buys"] * mine,
            "coins": s["coins"] * mine,
            "buying": s["buying"] and mine,
            "lead": self.score(s, seat) - self.score(s, 1 - seat),
        }
