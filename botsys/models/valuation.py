"""What a value model's output means, and how bots are to use it."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from botsys.engine.rules import Goal
from botsys.engine.teams import Teams
from botsys.support.arrays import Floats

Search = Literal["none", "minimax", "rollouts", "policy-rollouts", "mcts"]

MARGIN_SHARE = 0.5
"""The share of a reward that comes from the score margin; the rest comes from the win. Wins alone
would teach nothing to a weak learner, which never wins."""


@dataclass(frozen=True)
class Valuation:
    """Values are in the units of rewards: from -1 to 1 for a win, and points for a score."""

    goal: Goal
    centre: float = 0.0
    """In a game for a score: the points still to come when the model's output is 0."""
    unit: float = 0.0
    """In a game for a score: points for each unit of output. In a game for a win: a typical score
    margin, which scales the margin's part of the reward, or 0 to reward the win alone."""
    running: bool = False
    """Whether scores mean something before the end. If not, the model's score inputs are 0."""
    is_duel: bool = False
    """Whether the game is treated as two-player and zero-sum, with perfect information."""
    picks_moves: bool = False
    """Whether bots take the option whose afterstate has the best value, and ask no policy."""
    search: Search = "none"
    """How ~bot searches if its snapshot has no `search.json`. A TD run sets "minimax" here if the
    game allows that search."""
    teams: Teams = field(default_factory=Teams)

    @property
    def scale(self) -> float:
        """About how far rewards spread."""
        return self.unit if self.goal == "score" else 1

    @property
    def fitting_search(self) -> Search:
        """The search that suits the game, whether or not it makes the bot stronger."""
        return "minimax" if self.search == "minimax" else "rollouts"

    def rewards(self, scores: Floats, win_shares: Floats) -> Floats:
        """(games, seats): final rewards. The margin counts only where scores decided the win."""
        if self.goal == "score":
            return self.teams.pooled(scores)
        stakes: Floats = 2 * win_shares - 1
        if not self.unit:
            return stakes
        shaped = MARGIN_SHARE * np.tanh(self.teams.margins(scores) / self.unit)
        by_scores = np.isclose(win_shares, self.teams.win_shares(scores)).all(axis=1, keepdims=True)
        return np.where(by_scores, shaped + (1 - MARGIN_SHARE) * stakes, stakes)

    def values(self, outputs: Floats, scores: Floats) -> Floats:
        """Convert the model's outputs to values. `scores` is each row's seat's score so far."""
        if self.goal == "win":
            return np.tanh(outputs / 2)
        return scores + self.centre + self.unit * outputs

    def labels(self, values: Floats, scores: Floats) -> Floats:
        """Convert values to training targets: a probability for a win, a raw output for a score."""
        if self.goal == "win":
            return (1 + values) / 2
        return (values - scores - self.centre) / self.unit
