"""A match of one bot against a table of another, as a playtest reports it."""

from typing import Any, NamedTuple

from botsys.engine.rules import Goal
from botsys.engine.teams import Teams
from botsys.evaluation.estimates import Estimate
from botsys.evaluation.outcome import Outcome
from botsys.evaluation.playtest.answer import Series
from botsys.evaluation.playtest.claims import Measured, measured_gap, measured_share, span_of
from botsys.evaluation.wording import figure, with_interval


class Duel(NamedTuple):
    result: Measured
    """The first bot's win share or, in a game for scores, its score less the others' mean."""
    even: float
    span: float
    series: Series

    @classmethod
    def of(cls, outcome: Outcome, claims: int) -> "Duel":
        own, goal = slice(outcome.distinct), outcome.goal
        deals, scores = outcome.numbers[own], outcome.scores[own]
        if goal == "win":
            shares = outcome.shares[own, 0]
            result = measured_share(float(shares.mean()), len(shares), claims)
            return cls(result, outcome.even_share, 1, Series(deals, shares))
        margins = Teams().margins(scores)[:, 0]
        result = measured_gap(goal, margins, scores, claims)
        return cls(result, 0, span_of(goal, scores), Series(deals, margins, goal))

    @property
    def lead(self) -> Estimate:
        """How far the result is above an even one, with the strict interval."""
        return Estimate(*(each - self.even for each in self.result.strict))

    @property
    def standing(self) -> int:
        return self.result.side_of(self.even)

    def fields(self) -> dict[str, Any]:
        key = "win_rate" if self.series.goal == "win" else "score_lead"
        return {"games": len(self.series.deals), **self.result.fields(key)}

    def in_words(self) -> str:
        result = with_interval(self.series.goal, self.result.strict)
        if self.series.goal == "score":
            return f"has a lead in score of {result}"
        return f"wins {result}, where {figure('win', self.even)} is even"

    def cells(self) -> tuple[str, str]:
        return with_interval(self.series.goal, self.result.usual), f"{len(self.series.deals):,}"

    @staticmethod
    def headers(goal: Goal) -> tuple[str, str]:
        return f"{'win share' if goal == 'win' else 'lead in score'} (95% interval)", "games"
