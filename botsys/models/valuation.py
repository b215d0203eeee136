"""What a value model's output means, and how bots are to use it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from botsys.engine.rules import Goal
from botsys.engine.teams import Teams
from botsys.support.arrays import Floats

Search = Literal["none", "minimax", "rollouts", "mcts"]

MARGIN_SHARE = 0.7
"""Of a reward. Wins alone would tell a weak learner nothing, since it has none."""


@dataclass(frozen=True)
class Valuation:
    """Values are in the units of rewards: from -1 to 1 for a win, and points for a score."""

    goal: Goal
    centre: float = 0.0
    """For a score: the points still to come at an output of 0."""
    unit: float = 0.0
    """For a score: the points for each 1 of output. For a win: a usual margin, or 0 for none."""
    running: bool = False
    """Whether scores mean something before the end. If not, the model is told 0 for them."""
    is_duel: bool = False
    """Whether two seats see all, and one's gain is the other's loss."""
    search: Search = "none"
    teams: Teams = field(default_factory=Teams)

    @property
    def scale(self) -> float:
        """About how far rewards spread."""
        return self.unit if self.goal == "score" else 1

    def rewards(self, scores: Floats) -> Floats:
        """(games, seats): what these final scores are worth."""
        stakes = self.stakes(scores)
        if self.goal == "score" or not self.unit:
            return stakes
        shaped: Floats = MARGIN_SHARE * np.tanh(self.teams.margins(scores) / self.unit)
        return shaped + (1 - MARGIN_SHARE) * stakes

    def stakes(self, scores: Floats) -> Floats:
        """The same without the margin, for a bot that can see the end: a sure win is worth all."""
        if self.goal == "score":
            return self.teams.pooled(scores)
        return 2 * self.teams.win_shares(scores) - 1

    def values(self, outputs: Floats, scores: Floats) -> Floats:
        """`scores` are the seats' own so far."""
        if self.goal == "win":
            return np.tanh(outputs / 2)
        return scores + self.centre + self.unit * outputs

    def labels(self, values: Floats, scores: Floats) -> Floats:
        """For a win, the chance that stands for each value; for a score, the output."""
        if self.goal == "win":
            return (1 + values) / 2
        return (values - scores - self.centre) / self.unit
