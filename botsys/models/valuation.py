"""What a value model's output means, and how bots are to use it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from botsys.engine.rules import Goal
from botsys.engine.teams import Teams
from botsys.support.arrays import Floats

Search = Literal["none", "minimax", "rollouts", "policy-rollouts", "mcts"]

MARGIN_SHARE = 0.5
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
    picks_moves: bool = False
    """Whether bots take the option whose afterstate has the best value, and ask no policy."""
    search: Search = "none"
    """In format 2, how ~bot searches. Later snapshots say that in a file of its own."""
    teams: Teams = field(default_factory=Teams)

    @property
    def scale(self) -> float:
        """About how far rewards spread."""
        return self.unit if self.goal == "score" else 1

    @property
    def fitting_search(self) -> Search:
        """The search on this model that suits the game, whether or not it pays."""
        return "minimax" if self.search == "minimax" else "rollouts"

    def rewards(self, scores: Floats, win_shares: Floats) -> Floats:
        """(games, seats): what finished games are worth. A margin counts where scores decided."""
        if self.goal == "score":
            return self.teams.pooled(scores)
        stakes: Floats = 2 * win_shares - 1
        if not self.unit:
            return stakes
        shaped = MARGIN_SHARE * np.tanh(self.teams.margins(scores) / self.unit)
        by_scores = np.isclose(win_shares, self.teams.win_shares(scores)).all(axis=1, keepdims=True)
        return np.where(by_scores, shaped + (1 - MARGIN_SHARE) * stakes, stakes)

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
