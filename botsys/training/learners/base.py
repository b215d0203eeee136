"""What the generation loop asks of a learner."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from botsys.learning.curriculum import CurriculumTrainer
from botsys.learning.threads import fitting
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.models.encoded import EncodedModel
from botsys.models.encoding_file import quantised
from botsys.models.model import Model
from botsys.steps.table import StepTable
from botsys.support.errors import BotsysError
from botsys.training.judge import Judgement
from botsys.training.played import Played
from botsys.training.settings import FitSettings

logger = logging.getLogger(__name__)


class Learner(ABC):
    """A way to produce steps, such as self-play or reading logs. The trainers then fit them."""

    remedy = "play more games, or run check-game"
    """What to try if nothing can be fitted."""

    def __init__(self, trainers: Sequence[Trainer], settings: FitSettings) -> None:
        self.trainers, self.settings = trainers, settings
        family = getattr(settings, "model_family", "logistic")
        for trainer in trainers:
            trainer.check_width(has_coefficients=family == "logistic")
        self.players = [each for each in trainers if _plays(each)]
        """The trainers of the game's own decisions."""
        self.starts: Mapping[str, Model] = {}
        """The models that the next fits start from. They hold what unlogged steps taught."""
        self._buffers = {trainer.name: settings.buffer(trainer) for trainer in trainers}
        self._idle: set[str] = set()

    @abstractmethod
    def generations(self) -> range:
        """The numbers of the generations that are still to be run."""

    @abstractmethod
    def play(self, generation: int) -> Iterator[Played]: ...

    def remember(self, tables: Mapping[str, StepTable]) -> None:
        for name, steps in tables.items():
            self._buffers[name].add(steps)

    def fit(self, generation: int) -> dict[str, Model]:
        """The set to publish. It depends on nothing but the logs, the settings and `starts`."""
        models = self.fit_some(self.trainers, generation)
        if not any(trainer.name in models for trainer in self.players):
            raise BotsysError(f"no trainer could be fitted; {self.remedy}")
        return models

    def fit_some(self, trainers: Sequence[Trainer], generation: int) -> dict[str, Model]:
        settings, models = self.settings, {}
        record = settings.model_dump(mode="json", exclude={settings.length, "minutes"})
        with fitting():
            for trainer in trainers:
                if model := self._fit(trainer, generation):
                    training = {"generation": generation, **record}
                    models[trainer.name] = replace(model, training=training)
        return models

    def replayed(self, trainer: Trainer, generation: int) -> StepTable | None:
        """What the trainer's model of this generation is fitted on."""
        return self._buffers[trainer.name].steps(self.settings.first_replayed(generation))

    def steps_of(self, trainer: Trainer, generation: int) -> StepTable | None:
        """What the trainer logged in one recent generation."""
        steps = self._buffers[trainer.name].all()
        return steps and steps.take(np.flatnonzero(steps.generations == generation))

    def select(self, generation: int, fitted: dict[str, Model]) -> dict[str, Model]:
        """The fitted set, or a variant of it that proves the better one to publish."""
        return fitted

    @abstractmethod
    def judge(self, generation: int, fitted: Mapping[str, Model]) -> Judgement: ...

    def _fit(self, trainer: Trainer, generation: int) -> Model | None:
        options = self.settings.snapshot_options(generation, trainer.name, self.starts)
        if steps := self.replayed(trainer, generation):
            return trainer.fit(steps, options)
        if isinstance(options.start, EncodedModel):
            return quantised(options.start, options.most_bytes)
        if options.start:
            return options.start
        if trainer in self.players and trainer.name not in self._idle:
            logger.warning("%s is skipped: it has no steps", trainer.name)
            self._idle.add(trainer.name)
        return None


def _plays(trainer: Trainer) -> bool:
    return not isinstance(trainer, CurriculumTrainer) and trainer.model_set != COMPANIONS
