"""What a value model's output means, and how bots are to use it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from botsys.support.arrays import Floats

Search = Literal["none", "minimax", "rollouts", "mcts"]

MARGIN_SHARE = 0.7
"""Of a reward. Wins alone would tell a weak learner nothing, since it has none."""


@dataclass(frozen=True)
class Valuation:
    """Values are in the units of rewards: from -1 to 1 for a win, and points for a score."""

    goal: Literal["win", "score"]
    centre: float = 0.0
    """For a score: the points still to come at an output of 0."""
    unit: float = 0.0
    """For a score: the points for each 1 of output. For a win: a usual margin, or 0 for none."""
    running: bool = False
    """Whether scores mean something before the end. If not, the model is told 0 for them."""
    is_duel: bool = False
    """Whether two seats see all, and one's gain is the other's loss."""
    search: Search = "none"

    @property
    def scale(self) -> float:
        """About how far rewards spread."""
        return self.unit if self.goal == "score" else 1

    def rewards(self, scores: Floats) -> Floats:
        """(games, seats): what these final scores are worth."""
        if self.goal == "score":
            return scores
        wins = outcomes(scores)
        if not self.unit:
            return wins
        shaped: Floats = MARGIN_SHARE * np.tanh(margins(scores) / self.unit)
        return shaped + (1 - MARGIN_SHARE) * wins

    def stakes(self, scores: Floats) -> Floats:
        """The same without the margin, for a bot that can see the end: a sure win is worth all."""
        return scores if self.goal == "score" else outcomes(scores)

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


def outcomes(scores: Floats) -> Floats:
    """(games, seats): 1 for the top score and -1 for any other. A tie splits the win."""
    winners = scores == scores.max(axis=1, keepdims=True)
    won: Floats = 2 * winners / winners.sum(axis=1, keepdims=True) - 1
    return won


def margins(scores: Floats) -> Floats:
    """(games, seats): each score less the mean of the others."""
    rivals = scores.shape[1] - 1
    ahead: Floats = (scores * (rivals + 1) - scores.sum(axis=1, keepdims=True)) / max(rivals, 1)
    return ahead
