"""A game with no front-end code, whose state is its view."""

from dataclasses import dataclass, field

import botsys


@dataclass(frozen=True)
class Card:
    cost: int
    points: int


@dataclass
class Trader:
    coins: int = 3
    built: list = field(default_factory=list)


@dataclass
class Stalls:
    market: list
    traders: list
    to_move: int = 0
    turns_left: int = 12


def any_card(rng):
    return Card(rng.randint(1, 3), rng.randint(1, 4))


class Market(botsys.PlainGame):
    """Buy the most points.

    - Buy a card.
    - Or take <b>coins</b>.
    """

    name = "market"
    perfect_information = True
    players = range(3, 4)

    def __init__(self, income=2, deck_file="/secret/cards.csv"):
        self.income = income

    def deal(self, loadouts, rng):
        botsys.tell(f"{botsys.seat_name(0)} opens the market")
        return Stalls([any_card(rng) for _ in range(4)], [Trader() for _ in loadouts])

    def decision(self, stalls):
        coins = stalls.traders[stalls.to_move].coins
        buys = [("buy", at) for at, card in enumerate(stalls.market) if card.cost <= coins]
        moves = botsys.Choice("move", [*buys, "coins"])
        return (stalls.to_move, moves) if stalls.turns_left else None

    def apply(self, stalls, move, rng):
        trader = stalls.traders[stalls.to_move]
        if move == "coins":
            trader.coins += self.income
        else:
            trader.built.append(stalls.market[move[1]])
            trader.coins -= trader.built[-1].cost
            stalls.market[move[1]] = any_card(rng)
        stalls.to_move, stalls.turns_left = (stalls.to_move + 1) % 3, stalls.turns_left - 1

    def score(self, stalls, seat):
        return sum(card.points for card in stalls.traders[seat].built)
