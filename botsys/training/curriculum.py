"""Pick each generation's opponents, and turn the results into steps to learn from."""

from collections.abc import Sequence

import numpy as np

from botsys.engine.practice import Sparring
from botsys.learning.curriculum import CurriculumTrainer
from botsys.learning.trainer import Trainer
from botsys.models.model import Model
from botsys.steps.step import LearningStep, LoggedDecision
from botsys.training.played import Played

CHANCE_FLOOR = 0.25
"""Added to every chance of losing, so that beaten opponents are not forgotten."""
DECAY = 0.7
"""The decay, for each match, of the moving average of losing rates."""


def curriculum_trainer(trainers: Sequence[Trainer]) -> CurriculumTrainer:
    return next(trainer for trainer in trainers if isinstance(trainer, CurriculumTrainer))


class Curriculum:
    def __init__(
        self, trainer: CurriculumTrainer, pool: Sequence[Sparring], losses: Sequence[float]
    ) -> None:
        self.trainer, self.pool = trainer, pool
        self.losses = list(losses) if len(losses) == len(pool) else [0.5] * len(pool)
        """The recent losing rate against each entry. They start again if the pool has changed."""

    def draw(
        self, generation: int, model: Model | None, count: int, rng: np.random.Generator
    ) -> list[int]:
        """Pool entries for `count` matches, by systematic sampling: each gets close to its share.

        Without a model, the pool's weights alone decide.
        """
        self._picks = self.trainer.picks(generation, self.pool, self.losses)
        weights = np.array([float(each.weight * (generation >= each.since)) for each in self.pool])
        if model:
            log_odds = self.trainer.scores(model, self._picks)[0]
            weights *= CHANCE_FLOOR + 1 / (1 + np.exp(-log_odds))
        self.chances = weights / weights.sum()
        marks = (np.arange(count) + rng.random()) / count
        return [int(entry) for entry in np.searchsorted(np.cumsum(self.chances)[:-1], marks)]

    def record(self, generation: int, entries: Sequence[int], lost: Sequence[float]) -> Played:
        """The last draw as steps, each rewarded for finding an opponent that beats the learner."""
        picks, steps = self._picks, []
        assert picks.candidates is not None
        options, candidates = picks.options[0], picks.candidates[0].tolist()
        decision = LoggedDecision(picks.topic.name, picks.topic.kind, options, candidates)
        for entry, rate in zip(entries, lost, strict=True):
            self.losses[entry] = DECAY * self.losses[entry] + (1 - DECAY) * rate
            step = LearningStep(
                picks.state[0].tolist(), options[entry], round(2 * rate - 1, 4), decision
            )
            step.probabilities = self.chances.round(4).tolist()
            steps.append(step)
        return Played.of({self.trainer: steps}, generation)
