"""Knaves: a trick-taking game for four.

Each player has eight cards of 32, from 7 up to ace, and must follow suit if they can. Spades are
trumps. The highest trump takes the trick, or else the highest card of the suit led, and its player
leads next. A trick scores 1, but the jacks in it cost: 4 for hearts, 3 for diamonds, 2 for clubs
and 1 for spades. The highest score wins.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import botsys

RANKS, SUITS, TRUMPS, SEATS = "789TJQKA", "CDHS", "S", 4
CARDS = tuple(rank + suit for suit in SUITS for rank in RANKS)
PLACE = {card: place for place, card in enumerate(CARDS)}
PENALTY = {"JH": 4, "JD": 3, "JC": 2, "JS": 1}


@dataclass
class Table:
    hands: list[list[str]]
    leader: int
    trick: list[str]
    played: list[str]
    points: list[int]
    voids: list[str]
    """For each seat, the suits that it has failed to follow."""

    @property
    def seat(self) -> int:
        return (self.leader + len(self.trick)) % SEATS


def strength(card: str, led: str) -> int:
    """How a card ranks in a trick that was led with the suit `led`."""
    return RANKS.index(card[0]) + (20 if card[1] == TRUMPS else 10 if card[1] == led else 0)


def careful(table: Table, seat: int, decision: Any, rng: Random) -> str:
    """Take a clean trick as cheaply as possible. Duck any other, with a jack if there is one."""
    cards: list[str] = sorted(decision.options, key=lambda card: strength(card, ""))
    plain = [card for card in cards if card not in PENALTY] or cards
    if not table.trick:
        return plain[0]
    led = table.trick[0][1]
    top = max(strength(card, led) for card in table.trick)
    winners = [card for card in plain if strength(card, led) > top]
    losers = [card for card in cards if strength(card, led) < top]
    if winners and not any(card in PENALTY for card in table.trick):
        return winners[0]
    return max(losers, key=lambda card: PENALTY.get(card, 0)) if losers else plain[0]


class Knaves(botsys.PlainGame[Table]):
    players = range(SEATS, SEATS + 1)
    strategies = {"careful": botsys.RuleBot(careful)}  # noqa: RUF012

    def deal(self, loadouts: Sequence[Mapping[str, Any]], rng: Random) -> Table:
        deck = rng.sample(CARDS, len(CARDS))
        hands = [sorted(deck[seat::SEATS], key=PLACE.__getitem__) for seat in range(SEATS)]
        return Table(hands, rng.randrange(SEATS), [], [], [0] * SEATS, [""] * SEATS)

    def decision(self, table: Table) -> tuple[int, botsys.Decision] | None:
        hand = table.hands[table.seat]
        following = [card for card in hand if table.trick and card[1] == table.trick[0][1]]
        return (table.seat, botsys.MultipleChoice("play", following or hand)) if hand else None

    def apply(self, table: Table, card: str, rng: Random) -> None:
        table.hands[table.seat].remove(card)
        led = (table.trick or [card])[0][1]
        if card[1] != led:
            table.voids[table.seat] += led
        table.trick.append(card)
        if len(table.trick) == SEATS:
            best = max(table.trick, key=lambda each: strength(each, led))
            table.leader = (table.leader + table.trick.index(best)) % SEATS
            worth = 1 - sum(PENALTY.get(each, 0) for each in table.trick)
            table.points[table.leader] += worth
            botsys.tell(f"{botsys.seat_name(table.leader)} takes the trick with {best}: {worth:+}")
            table.played += table.trick
            table.trick = []

    def score(self, table: Table, seat: int) -> float:
        return table.points[seat]

    def observe(self, table: Table, seat: int) -> dict[str, Any]:
        public = {"trick": table.trick, "played": table.played, "points": table.points}
        return {"hand": table.hands[seat], **public}

    def resample(self, table: Table, seat: int, rng: Random) -> None:
        """Deal the rivals' cards again, and give nobody a suit that they are known to be out of."""
        rivals = [other for other in range(SEATS) if other != seat]
        hidden = sorted(card for rival in rivals for card in table.hands[rival])
        takers = {suit: [r for r in rivals if suit not in table.voids[r]] for suit in SUITS}
        hidden.sort(key=lambda card: len(takers[card[1]]))
        while True:
            hands: dict[int, list[str]] = {rival: [] for rival in rivals}
            for card in hidden:
                room = [len(table.hands[r]) - len(hands[r]) for r in takers[card[1]]]
                if not any(room):
                    break
                hands[rng.choices(takers[card[1]], room)[0]].append(card)
            else:
                for rival, hand in hands.items():
                    table.hands[rival] = sorted(hand, key=PLACE.__getitem__)
                return

    def announce(self, table: Table, seat: int, card: str) -> str:
        return f"{'plays' if table.trick else 'leads'} {card}"

    def show(self, table: Table, seat: int) -> dict[str, Any]:
        names = [botsys.seat_name(each) for each in range(SEATS)]
        in_turn = names[table.leader :] + names[: table.leader]
        return {
            "points": dict(zip(names, table.points, strict=True)),
            "trick": dict(zip(in_turn, table.trick, strict=False)),
            "hand": table.hands[seat],
        }
