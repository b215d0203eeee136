"""Games that tests/ports.mjs has again in JavaScript."""

import enum
import random
from dataclasses import dataclass

import botsys

Suit = enum.Enum("Suit", "SUN MOON")


@dataclass(frozen=True)
class Card:
    rank: int
    suit: Suit


@dataclass(frozen=True)
class Play:
    slot: int


def offered(cards):
    return [botsys.Candidate(f"card {at}", (card.rank,)) for at, card in enumerate(cards)]


def indexes(candidates):
    return [None if each is None else int(each.label[-1]) for each in candidates]


class Medley(botsys.PlainGame):
    """Secret hands, two to four seats, and a decision of each kind in turn."""

    name, players, usual_players = "medley", range(2, 5), 3

    def deal(self, loadouts, rng):
        deck = rng.sample([Card(rank, suit) for rank in range(1, 9) for suit in Suit], 16)
        hands = [deck[4 * seat : 4 * seat + 4] for seat in range(len(loadouts))]
        return {"hands": hands, "points": [0] * len(hands), "played": [], "turn": 0}

    def decision(self, state):
        stage, seat = divmod(state["turn"], len(state["hands"]))
        hand = state["hands"][seat]
        decisions = [
            lambda: botsys.Choice("play", map(Play, range(len(hand)))),
            lambda: botsys.Integer("bid", 0, 40),
            lambda: botsys.Assignment("place", offered(hand[:2]), offered(hand), may_skip=True),
            lambda: botsys.CandidateChoice("show", offered(hand)),
            lambda: botsys.Integer("forced", 1, 1),
            lambda: botsys.Subset("keep", offered(hand), 1, 2),
            lambda: botsys.YesNo("gamble"),
        ]
        return (seat, decisions[stage]()) if stage < len(decisions) else None

    def apply(self, state, action, rng):
        stage, seat = divmod(state["turn"], len(state["hands"]))
        hand, rival = state["hands"][seat], state["hands"][seat - 1]
        if stage == 0:
            state["played"].append(hand.pop(action.slot))
            gain = state["played"][-1].rank
        elif stage in (2, 3, 5):
            chosen = indexes([action] if stage == 3 else action)
            gain = sum(hand[at].rank - rival[at].rank for at in chosen if at is not None)
        else:
            gain = action % 7 * rng.randint(-2, 3)
        state["points"][seat] += gain
        state["turn"] += 1

    def score(self, state, seat):
        return state["points"][seat]

    def winners(self, state):
        """Nobody wins with an odd score."""
        points = state["points"]
        return [seat for seat, own in enumerate(points) if own == max(points) and own % 2 == 0]

    def observe(self, state, seat):
        return {"hand": state["hands"][seat], "played": {*state["played"]}} | {
            key: state[key] for key in ("points", "turn")
        }

    def resample(self, state, seat, rng):
        known = [*state["hands"][seat], *state["played"]]
        deck = [Card(rank, suit) for rank in range(1, 9) for suit in Suit]
        unseen = [card for card in deck if card not in known]
        rng.shuffle(unseen)
        for other, hand in enumerate(state["hands"]):
            hand[:] = hand if other == seat else [unseen.pop() for _ in hand]


class Dice(botsys.PlainGame):
    """Alone, keep any of nine dice and then of four, and throw the rest by the `random` module."""

    name, players, perfect_information = "dice", range(1, 2), True

    def deal(self, loadouts, rng):
        return {"dice": random.sample(range(1, 13), 9), "throws": 4}

    def decision(self, state):
        dice = [botsys.Candidate(str(face), (face,)) for face in state["dice"]]
        return (0, botsys.Subset("keep", dice)) if state["throws"] else None

    def apply(self, state, kept, rng):
        faces = [die.features[0] for die in kept][:4]
        state["dice"] = sorted(faces + [random.randint(1, 6) for _ in range(4 - len(faces))])
        state["throws"] -= 1

    def score(self, state, seat):
        return sum(state["dice"])
