"""Pick each generation's opponents, and turn the results into steps to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from botsys.engine.practice import Sparring
from botsys.learning.curriculum import CurriculumTrainer
from botsys.models.model import Model
from botsys.steps.step import LearningStep, LoggedDecision

LEAST_INTEREST = 0.25
"""Added to every chance of losing, so that beaten opponents are not forgotten."""
MEMORY = 0.7


@dataclass
class Lesson:
    """One generation's picks from the pool."""

    trainer: CurriculumTrainer
    pool: Sequence[Sparring]
    generation: int
    losses: Sequence[float]
    """The recent losing rate against each entry."""
    model: Model | None
    """Without one, the pool's weights alone decide."""

    def __post_init__(self) -> None:
        self.picks = self.trainer.picks(self.generation, self.pool, self.losses)
        weights = np.array([entry.weight for entry in self.pool], np.float64)
        if self.model:
            log_odds = self.trainer.scores(self.model, self.picks)[0]
            weights *= LEAST_INTEREST + 1 / (1 + np.exp(-log_odds))
        self.chances = weights / weights.sum()

    def draw(self, count: int, rng: np.random.Generator) -> list[int]:
        """Entries for `count` matches, at even strides, so that each gets close to its share."""
        marks = (np.arange(count) + rng.random()) / count
        return [int(entry) for entry in np.searchsorted(np.cumsum(self.chances)[:-1], marks)]

    def step(self, entry: int, lost: float) -> LearningStep:
        """The pick as a step, rewarded for finding an opponent that the learner loses to."""
        picks = self.picks
        assert picks.candidates is not None
        options, candidates = picks.options[0], picks.candidates[0].tolist()
        return LearningStep(
            picks.state[0].tolist(),
            options[entry],
            lost,
            LoggedDecision(picks.topic.name, picks.topic.kind, options, candidates),
            generation=self.generation,
            probabilities=self.chances.round(4).tolist(),
        )

    def losses_after(self, results: Sequence[tuple[int, float]]) -> list[float]:
        losses = list(self.losses)
        for entry, lost in results:
            losses[entry] = MEMORY * losses[entry] + (1 - MEMORY) * lost
        return losses


def losing_rate(win_rate: float, players: int) -> float:
    """A result on the scale of a heads-up game: 0.5 for a fair share at any table."""
    if players == 1:
        return 0.5
    return round((1 - win_rate) / (1 - win_rate + win_rate * (players - 1)), 4)
