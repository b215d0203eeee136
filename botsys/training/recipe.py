"""From logged steps to models. Training and `retrain` both fit through here."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from botsys.learning import logistic, mlp
from botsys.learning.curriculum import CurriculumTrainer
from botsys.learning.trainer import Trainer
from botsys.models.model import Model
from botsys.steps.buffer import HistorySample, ReplayBuffer
from botsys.steps.table import StepTable
from botsys.training.settings import Settings

logger = logging.getLogger(__name__)


class Recipe:
    """Remembers each trainer's steps, and fits on them as the settings say."""

    def __init__(self, trainers: Sequence[Trainer], settings: Settings) -> None:
        self.trainers, self.settings = trainers, settings
        self._gemp = settings.preset == "gemp"
        self._family = mlp if settings.model_family == "mlp" else logistic
        self._memories = {
            trainer.name: HistorySample(settings.seed) if self._gemp else ReplayBuffer()
            for trainer in trainers
        }
        self._reported: set[str] = set()

    def remember(self, generation: int, tables: Mapping[str, StepTable]) -> None:
        for name, steps in tables.items():
            self._memories[name].add(generation, steps)

    def recall(self, logs: Path, last_generation: int) -> None:
        """Stream the logs into memory, up to the end of this generation."""
        for trainer in self.trainers:
            steps = trainer.log(logs).read(trainer.parse)
            for generation, group in groupby(steps, lambda step: step.generation or 0):
                if generation > last_generation:
                    break
                while chunk := list(islice(group, 20_000)):
                    table = StepTable.of(chunk, trainer.layout.columns)
                    self._memories[trainer.name].add(generation, table)

    def fit(self, generation: int) -> dict[str, Model]:
        """The set to publish. It depends on nothing but the logs and the settings."""
        record = self.settings.model_dump(mode="json", exclude={"generations"})
        models = {}
        with logistic.one_thread():
            for trainer in self.trainers:
                if model := self._fit(trainer, generation):
                    training = {"generation": generation, **record}
                    models[trainer.name] = replace(model, training=training)
        return models

    def improve(
        self, generation: int, learner: Mapping[str, Model], fitted: Mapping[str, Model]
    ) -> dict[str, Model]:
        """The set that plays the next generation: `learner`, moved toward what paid in this one."""
        if self._gemp:
            return dict(fitted)
        settings, models = self.settings, {**fitted, **learner}
        rate = settings.rate_at(generation)
        shrink = min(rate * settings.shrink, 1)
        with logistic.one_thread():
            for trainer in self.trainers:
                name = trainer.name
                if isinstance(trainer, CurriculumTrainer):
                    models |= {name: fitted[name]} if name in fitted else {}
                elif steps := self._memories[name].steps(since=generation):
                    improve = partial(self._family.improve, trainer, smoothing=settings.smoothing)
                    model, extra = models[name], 0.0
                    if settings.optimism and (earlier := self._before(name, generation, steps)):
                        extra = rate * settings.optimism
                        model = improve(model, earlier, -extra, 0)
                    models[name] = improve(model, steps, rate + extra, shrink)
        return models

    def _before(self, name: str, generation: int, latest: StepTable) -> StepTable:
        """The trainer's steps of the generation before this one."""
        both = self._memories[name].steps(since=generation - 1) or latest
        return both.take(np.arange(len(both) - len(latest)))

    def _fit(self, trainer: Trainer, generation: int) -> Model | None:
        memory = self._memories[trainer.name]
        if isinstance(trainer, CurriculumTrainer):
            picks = memory.steps() if self.settings.curriculum == "learned" else None
            return logistic.predict_rewards(trainer, picks) if picks else None
        # The last policy alone oscillates, and early ones are weak: average the last quarter.
        steps = memory.steps(since=generation - generation // 4) or memory.steps()
        if not steps:
            if trainer.name not in self._reported:
                logger.warning("%s is skipped: it has no steps", trainer.name)
            self._reported.add(trainer.name)
            return None
        return (logistic.copy_winners if self._gemp else self._family.imitate)(trainer, steps)
