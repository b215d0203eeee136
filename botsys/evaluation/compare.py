"""Compare two bots: play until it is clear which is stronger, or the allowance is used up.

A "look" is a test of the result so far. Repeated looks would make a 95% interval wrong far more
often than one time in twenty. So, as in Haybittle and Peto's rule, each early look uses a 99.8%
interval, and the last look gets what is left of the 5%.
"""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from scipy.special import ndtri, stdtrit

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.evaluation.estimates import Estimate
from botsys.evaluation.match import Match
from botsys.evaluation.outcome import Outcome
from botsys.evaluation.seating import against, for_comparing
from botsys.support.workers import Workers, in_process

Standing = Literal["stronger", "unclear", "weaker"]

RISK, EARLY_RISK = 0.05, 0.002
"""The chance that an interval misses: over all looks, and at each early one."""
FIRST_LOOK, MOST_LOOKS = 16, 10
"""Games before the first look, and the most early looks. The games double from look to look."""
SEARCH_COST, FEWEST_SEARCHED = 40, 12
"""With no time limit, a game with search costs as much as SEARCH_COST games without.

`for_search` never cuts an allowance to fewer than FEWEST_SEARCHED games.
"""


@dataclass(frozen=True)
class Allowance:
    """A limit on games and on wall time, whichever runs out first. One game is always played."""

    games: int
    seconds: float | None = None
    """With None no clock is read, so a result is the same on any number of workers."""

    def share(self, fraction: float) -> "Allowance":
        seconds = None if self.seconds is None else self.seconds * fraction
        return Allowance(max(round(self.games * fraction), 1), seconds)

    def split(self, weights: Sequence[float]) -> Iterator["Allowance"]:
        """An allowance for each task in turn, by weight. Later tasks absorb time saved or lost."""
        deadline = self.deadline()
        for at, weight in enumerate(weights):
            left = None if deadline is None else max(deadline - time.time(), 0)
            games = self.share(weight / sum(weights)).games
            yield Allowance(games, left and left * weight / sum(weights[at:]))

    def for_search(self) -> "Allowance":
        """This allowance for bots that search: fewer games, unless it has a time limit."""
        games = max(self.games // SEARCH_COST, min(self.games, FEWEST_SEARCHED))
        return self if self.seconds is not None else Allowance(games)

    def deadline(self) -> float | None:
        """The `time.time()` at which the allowance ends, if it starts now."""
        return None if self.seconds is None else time.time() + self.seconds


@dataclass(frozen=True)
class Comparison:
    outcome: Outcome
    """The first bot has place 0. The intervals are widened to allow for early stopping."""

    @property
    def lead(self) -> Estimate:
        """The first bot's win share minus an even share, or its mean score minus the other's."""
        lead = self.outcome.lead()
        has_spread = self.outcome.goal == "win" or self.outcome.games > 1
        return lead if has_spread else Estimate.around(lead.mean, math.inf)

    @property
    def effect(self) -> Estimate:
        """The lead, in standard deviations of one game's result."""
        results = self.outcome.shares if self.outcome.goal == "win" else self.outcome.scores
        return Estimate(*(each / (float(results.std()) or 1) for each in self.lead))

    @property
    def standing(self) -> Standing:
        return "stronger" if self.lead.low > 0 else "weaker" if self.lead.high < 0 else "unclear"


def compare(
    game: Game,
    setup: Setup,
    a: Bot,
    b: Bot,
    allowance: Allowance,
    seed: object = 0,
    workers: Workers = in_process,
    *,
    stop_early: bool = True,
    first_look: int = FIRST_LOOK,
) -> Comparison:
    """Seat `a` at a table of `b`s. In a solo or co-operative game, each plays the same deals."""
    deadline, setup = allowance.deadline(), for_comparing(game, setup)
    lineup = against(game, setup, a, b)
    match, risk = Match(game, setup, lineup, seed, workers), RISK
    first_look += -first_look % len(lineup)  # Each seat equally often.
    for games in (first_look << look for look in range(MOST_LOOKS * stop_early)):
        if games >= allowance.games:
            break
        match.play(games - match.games, deadline)
        if match.games < games:
            return _at_risk(match.outcome(), risk)
        if (early := _at_risk(match.outcome(), EARLY_RISK)).standing != "unclear":
            return early
        risk -= EARLY_RISK
    match.play(max(allowance.games, 1) - match.games, deadline)
    return _at_risk(match.outcome(), risk)


def _at_risk(outcome: Outcome, risk: float) -> Comparison:
    """Set intervals that miss with chance `risk`. Scores use Student's t, and shares a normal z."""
    tail, freedom = 1 - risk / 2, max(outcome.games - 1, 1)
    z = ndtri(tail) if outcome.goal == "win" else stdtrit(freedom, tail)
    return Comparison(replace(outcome, z=float(z)))
