"""The generation loop's own decision: whom to play next."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from botsys.decisions.picks import Picks, Topic
from botsys.engine.practice import Sparring
from botsys.engine.spec import GameSpec
from botsys.learning.options import FitOptions
from botsys.learning.trainer import Trainer
from botsys.models.model import Layout, Model
from botsys.steps.step import LearningStep
from botsys.steps.table import StepTable

CURRICULUM_PICK = Topic("curriculum-pick", "candidate")


class CurriculumTrainer(Trainer):
    """Its model gives the log-odds that the learner loses to each entry of the opponent pool."""

    kind = CURRICULUM_PICK.kind
    decision = CURRICULUM_PICK.name
    columns = ("bias", "self", "past", "log players", "recent log-odds of losing")
    fewest_steps = 10_000

    def __init__(self, game: GameSpec) -> None:
        super().__init__(game)
        self.features = ("newness",)
        self.layout = Layout(self.regions, ("bias", *self.features), self.columns)

    def fit(self, steps: StepTable, options: FitOptions) -> Model:
        """Regress on each pick's reward, whatever `options.method` is."""
        from botsys.learning import logistic

        return logistic.predict_rewards(self, steps)

    def parse(self, fields: Any) -> LearningStep:
        step = super().parse(fields)
        if step.feature_version is None:  # Such lines hold a losing rate, from 0 to 1.
            step.reward = 2 * step.reward - 1
        return step

    def picks(self, generation: int, pool: Sequence[Sparring], losses: Sequence[float]) -> Picks:
        """The decision for this generation, given the recent losing rate against each entry."""
        candidates = [
            [
                1.0,
                float("self" in entry.opponents),
                float("past" in entry.opponents),
                math.log(np.mean(entry.players)),
                math.log((lost + 0.01) / (1.01 - lost)),
            ]
            for entry, lost in zip(pool, losses, strict=True)
        ]
        state = np.array([[round(1 / math.sqrt(1 + generation), 4)]])
        labels = [entry.label for entry in pool]
        # A log names the entry that was picked, so those that differ only in rounds are numbered.
        options = tuple(
            f"{label}, entry {number}" if labels.count(label) > 1 else label
            for number, label in enumerate(labels, start=1)
        )
        legal = np.ones((1, len(pool)), np.bool_)
        return Picks(CURRICULUM_PICK, state, [options], legal, np.round([candidates], 4))
