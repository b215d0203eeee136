"""gems.py as its author might have had it before botsys: cards, tuples, no trainer, no `clone`."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from enum import Enum
from random import Random
from typing import Any

import gems

import botsys

Colour = Enum("Colour", "WHITE BLUE GREEN RED BLACK", start=0)
Move = tuple[Any, ...]


@dataclass(frozen=True)
class Card:
    points: int
    cost: tuple[int, ...]
    colour: Colour


@dataclass
class Merchant:
    gems: list[int] = field(default_factory=lambda: [0] * 5)
    bonus: list[int] = field(default_factory=lambda: [0] * 5)
    points: int = 0

    def price(self, card: Card) -> list[int]:
        return [max(cost - bonus, 0) for cost, bonus in zip(card.cost, self.bonus)]

    def can_afford(self, card: Card) -> bool:
        return all(c <= b + held for c, b, held in zip(card.cost, self.bonus, self.gems))


@dataclass
class Table:
    decks: list[list[Card]]
    market: list[Card | None]
    nobles: list[tuple[int, ...]]
    merchants: list[Merchant]
    bank: list[int]
    turn: int = 0


TIERS = [[Card(p, cost, Colour(colour)) for p, colour, cost in tier] for tier in gems.TIERS]
TAKES = [("take", some) for some in gems.TAKES.values()]


class Gems(botsys.PlainGame[Table]):
    name = "gems"

    def deal(self, loadouts: Sequence[Mapping[str, Any]], rng: Random) -> Table:
        decks = [rng.sample(tier, len(tier)) for tier in TIERS]
        market: list[Card | None] = [decks[slot // 4].pop() for slot in range(12)]
        return Table(decks, market, rng.sample(gems.NOBLES, 3), [Merchant(), Merchant()], [4] * 5)

    def decision(self, table: Table) -> tuple[int, botsys.Decision] | None:
        seat, bank = table.turn % 2, table.bank
        if not seat and (table.turn >= 120 or any(m.points >= 15 for m in table.merchants)):
            return None
        me = table.merchants[seat]
        room = min(10 - sum(me.gems), 3)
        most = min(room, sum(map(bool, bank)))

        def is_allowed(some: tuple[int, ...]) -> bool:
            if len(some) == 2 and some[0] == some[1]:
                return room > 1 and bank[some[0]] == 4
            return len(some) == most and all(bank[colour] for colour in some)

        moves: list[Move] = [take for take in TAKES if is_allowed(take[1])]
        moves += [
            ("buy", at) for at, card in enumerate(table.market) if card and me.can_afford(card)
        ]
        return seat, botsys.Choice("move", moves or [("pass",)])

    def apply(self, table: Table, move: Move, rng: Random) -> None:
        me, paid = table.merchants[table.turn % 2], [0] * 5
        match move:
            case "take", some:
                paid = [-some.count(colour) for colour in range(5)]
            case "buy", at:
                card, deck = table.market[at], table.decks[at // 4]
                assert card
                paid, table.market[at] = me.price(card), deck.pop() if deck else None
                me.bonus[card.colour.value] += 1
                me.points += card.points
                for noble in table.nobles:
                    if all(bonus >= need for bonus, need in zip(me.bonus, noble)):
                        table.nobles.remove(noble)
                        me.points += 3
                        break
            case _:
                paid[me.gems.index(max(me.gems))] = min(max(me.gems), 2)
        me.gems = [held - each for held, each in zip(me.gems, paid)]
        table.bank = [held + each for held, each in zip(table.bank, paid)]
        table.turn += 1

    def score(self, table: Table, seat: int) -> float:
        return table.merchants[seat].points

    def observe(self, table: Table, seat: int) -> dict[str, Any]:
        return {name: value for name, value in vars(table).items() if name != "decks"}

    def resample(self, table: Table, seat: int, rng: Random) -> None:
        for deck in table.decks:
            deck.sort(key=lambda card: (card.cost, card.colour.value))
            rng.shuffle(deck)


def rule(table: Table, seat: int, decision: Any, rng: Random) -> Move:
    """The rule of gems.py, which is shown the table in that file's terms."""
    flat = dict(zip(("gems", "bonus", "points"), zip(*map(astuple, table.merchants))))
    rows = [card and (card.points, card.colour.value, card.cost) for card in table.market]
    names: dict[Move, str] = {("take", some): name for name, some in gems.TAKES.items()}
    names |= {("buy", at): name for at, name in enumerate(gems.BUYS)}
    moves = {names.get(move, "pass"): move for move in decision.moves}
    asked = botsys.MultipleChoice("move", [*moves])
    chosen: Move = moves[
        gems.rule({**flat, "rows": rows, "nobles": table.nobles}, seat, asked, rng)
    ]
    return chosen
