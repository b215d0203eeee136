"""Knaves for two partnerships. Partners sit opposite each other, and pool their points."""

from random import Random
from typing import Any

import knaves
from knaves import PENALTY, SEATS, Table, strength

import botsys


def loyal(table: Table, seat: int, decision: Any, rng: Random) -> str:
    """Play carefully, but neither overtake the partner's trick nor throw a jack on it."""
    trick = table.trick
    if len(trick) > 1 and trick[-2] == max(trick, key=lambda card: strength(card, trick[0][1])):
        return str(min(decision.options, key=lambda c: (PENALTY.get(c, 0), strength(c, ""))))
    return knaves.careful(table, seat, decision, rng)


class Partners(knaves.Knaves):
    teams = ((0, 2), (1, 3))
    strategies = {"loyal": botsys.RuleBot(loyal)}  # noqa: RUF012

    def show(self, table: Table, seat: int) -> dict[str, Any]:
        ours, theirs = (sum(table.points[each % 2 :: 2]) for each in (seat, seat + 1))
        team = f"you and {botsys.seat_name((seat + 2) % SEATS)}"
        return {team: ours, "the others": theirs} | super().show(table, seat)
