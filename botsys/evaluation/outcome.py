"""What came of a match, and how sure that is."""

from dataclasses import dataclass

import numpy as np

from botsys.engine.rules import Goal
from botsys.engine.teams import Teams
from botsys.evaluation.estimates import Estimate, Z, mean_of, share_of
from botsys.support.arrays import Floats, Ints

SCORES_KEPT = 100_000


@dataclass(frozen=True)
class Outcome:
    """Each array has an entry, or a column, for each place in the lineup."""

    goal: Goal
    games: int
    stalled: int
    """How many games were cut off, and scored as they stood."""
    win_rates: Floats
    """Ties are split."""
    tie_rates: Floats
    """How often the win was shared."""
    loss_rates: Floats
    mean_scores: Floats
    shares: Floats
    scores: Floats
    numbers: Ints
    """`shares`, `scores` and `numbers` have a row for each of the first SCORES_KEPT games.

    A game's number sets its luck and seating.
    """
    z: float = Z
    """Standard errors on each side of an interval. A match that may stop early needs more."""
    opening: int = 0
    """How many random picks began each game."""
    distinct: int | None = None
    """The number of distinct games, if each seating repeated one. Intervals then use it as n."""

    def interval(self, place: int = 0) -> tuple[float, float]:
        return share_of(float(self.win_rates[place]), self.distinct or self.games, self.z).interval

    def median_score(self, place: int = 0) -> float:
        return float(np.median(self.scores[:, place]))

    def mean_score(self, place: int = 0) -> Estimate:
        return mean_of(
            self.scores[:, place],
            float(self.mean_scores[place]),
            self.distinct or self.games,
            self.z,
        )

    def result(self, place: int = 0) -> Estimate:
        """What the game is played for: the win share, or the mean score."""
        if self.goal == "score":
            return self.mean_score(place)
        return share_of(float(self.win_rates[place]), self.distinct or self.games, self.z)

    def result_as(self, team: int, place: int = 0) -> Estimate | None:
        """`result` over only the games in which `place` sat as `team`. None if there were none."""
        own = (self.numbers + place) % len(self.win_rates) == team, place
        if not len(shares := self.shares[own]):
            return None
        if self.goal == "score":
            return mean_of(self.scores[own], z=self.z)
        return share_of(float(shares.mean()), 1 if self.distinct else len(shares), self.z)

    def lead(self) -> Estimate:
        """How far the first place's result is above an even share, or above the others' mean."""
        if self.goal == "score":
            return mean_of(Teams().margins(self.scores)[:, 0], None, self.distinct, self.z)
        return Estimate(*(each - self.even_share for each in self.result()))

    @property
    def even_share(self) -> float:
        """The win share of equal bots. Where several can win in full, it exceeds 1 / places."""
        return float(self.win_rates.mean())
