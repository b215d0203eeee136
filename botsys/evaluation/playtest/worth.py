"""Which experiments to make, and the verdict on each option."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from botsys.engine.rules import Goal
from botsys.evaluation.playtest.claims import (
    SLIGHT,
    Measured,
    measured_gap,
    measured_share,
    span_of,
)
from botsys.evaluation.playtest.experiments import Experiments, Order
from botsys.evaluation.playtest.offers import Counts, Option

FEWEST_TESTED, MOST_TESTED = 4, 32
DEALS_AN_OPTION = 100
"""Where games are slow, fewer options are tested, so that each gets about this many deals."""
SHUNNED = 0.25
"""In choosing what to test, the weight of an option that the bot avoids; a favourite has 1.

It is lower since the take rate already tells most of the story.
"""
RARE = 0.05
"""A rate up to this counts as "never", if it is also at most a quarter of random play's."""
FINDINGS = "always right", "never right", "unused", "misjudged"
VERDICTS = *FINDINGS, "matters", "unclear", "untested"


class Worth(NamedTuple):
    option: Option
    verdict: str
    offered: int
    taken: int
    take_rate: Measured
    without: Measured | None
    forced: Measured | None
    """`without` is the loss when the option is banned, and `forced` when it must be taken."""


def options_to_test(counts: Counts, affordable_games: float) -> list[Option]:
    """As many options as time allows, first those whose take rate is furthest from chance."""

    def interest(option: Option) -> tuple[float, Option]:
        expected = counts.chance_rate(option) * counts.offered[option]
        liking = (counts.taken[option] - expected) / math.sqrt(expected + 1)
        return max(liking, -liking * SHUNNED), option

    most = int(min(max(affordable_games / DEALS_AN_OPTION, FEWEST_TESTED), MOST_TESTED))
    return sorted(counts.offered, key=interest, reverse=True)[:most]


def orders_for(counts: Counts, tested: Sequence[Option]) -> list[Order]:
    """Ban each tested option. Also force any that the bot takes almost never or almost always."""
    orders = [Order(option, "never") for option in tested]
    for option in tested:
        rate, by_chance = counts.take_rate(option), counts.chance_rate(option)
        if _is_rare(rate, by_chance):
            orders.append(Order(option, "at its first offer"))
        elif _is_rare(1 - rate, 1 - by_chance):
            orders.append(Order(option, "at every offer"))
    return orders


def worths(goal: Goal, counts: Counts, orders: Sequence[Order], found: Experiments) -> list[Worth]:
    """A `Worth` for every option that was offered, sorted in the order of VERDICTS."""
    without, forced = dict[Option, Measured](), dict[Option, Measured]()
    for (option, take), own in zip(orders, found.losses.T, strict=True):
        losses = without if take == "never" else forced
        losses[option] = measured_gap(goal, own, found.results, len(orders))
    slight, judged = SLIGHT * span_of(goal, found.results), []
    for option, offered in counts.offered.items():
        # Offers in one game are not independent, so the interval counts games.
        rate = measured_share(counts.take_rate(option), counts.games[option], len(counts.offered))
        both = without.get(option), forced.get(option)
        verdict = _verdict(rate, counts.chance_rate(option), *both, slight)
        judged.append(Worth(option, verdict, offered, counts.taken[option], rate, *both))
    return sorted(judged, key=_rank)


def _verdict(
    rate: Measured,
    by_chance: float,
    without: Measured | None,
    forced: Measured | None,
    slight: float,
) -> str:
    ban, force = (each.side_of(0) if each else 0 for each in (without, forced))
    liking = rate.side_of(by_chance)
    if _is_rare(1 - rate.mean, 1 - by_chance) and liking > 0 and ban > 0 >= force:
        return "always right"
    if _is_rare(rate.mean, by_chance) and liking < 0 and ban <= 0 < force:
        return "never right"
    if _is_rare(rate.strict.high, by_chance) and ban <= 0 == force:
        return "unused"
    if any(each and each.side_of(0) < 0 and each.mean < -slight for each in (without, forced)):
        return "misjudged"
    return "matters" if ban > 0 else "unclear" if without else "untested"


def _is_rare(rate: float, by_chance: float) -> bool:
    return rate <= min(RARE, by_chance / 4)


def _rank(worth: Worth) -> tuple[int, float, int, Option]:
    size = max((abs(each.mean) for each in (worth.without, worth.forced) if each), default=0)
    return VERDICTS.index(worth.verdict), -size, -worth.offered, worth.option
