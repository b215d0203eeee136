"""The bot that plays from a set of models."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from botsys.decisions.picks import Picks, Topic, named_rows
from botsys.engine.bot import Bot, Source, uniform
from botsys.learning.trainer import Trainer
from botsys.models.file import SUFFIX
from botsys.models.model import softmax
from botsys.models.registry import ModelSet
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError


class TrainedBot(Bot):
    """Routes each decision to the trainer that applies, or else answers at random and says so."""

    takes_dominant = True

    def __init__(
        self,
        trainers: Sequence[Trainer],
        models: ModelSet,
        lean: Mapping[str, float] = MappingProxyType({}),
        temperature: float = 1.0,
    ) -> None:
        """`lean` adds to the named options' scores, which are then divided by `temperature`."""
        self.trainers = [
            trainer.at_version(models.models[trainer.name].feature_version)
            for trainer in trainers
            if trainer.name in models.models
        ]
        self.models = models
        self.lean = dict(lean)
        self.temperature = temperature
        by_name = {trainer.name: trainer for trainer in self.trainers}
        for name, model in models.models.items():
            fault = by_name[name].mismatch(model) if name in by_name else "no trainer has its name"
            if fault:
                raise BotsysError(f"cannot use {models.folder / (name + SUFFIX)}: {fault}")

    def trainer_for(self, topic: Topic) -> Trainer | None:
        """The trainer whose model answers on this topic, if one does."""
        return None if topic.dominant else route(self.trainers, topic)

    def probabilities(self, picks: Picks) -> Floats:
        width = picks.legal.shape[1]
        if picks.topic.dominant:
            certain = named_rows(picks.options[0], (picks.topic.dominant,), width)
            return certain[:, :, 0].repeat(len(picks), axis=0)
        trainer = route(self.trainers, picks.topic)
        if trainer is None:
            return uniform(picks)
        return self.chances(trainer, picks)

    def chances(self, trainer: Trainer, picks: Picks) -> Floats:
        model = self.models.models[trainer.name]
        scores = trainer.scores(model, picks)
        if self.lean:
            scores += picks.named_rows(tuple(self.lean)) @ list(self.lean.values())
        return softmax(scores, picks.legal, 0.0 if model.greedy else self.temperature)

    def source(self, topic: Topic) -> Source:
        trainer = self.trainer_for(topic)
        fallback = trainer is None and not topic.dominant
        return Source(trainer.name if trainer else None, self.models.version, fallback)


def route(trainers: Sequence[Trainer], topic: Topic) -> Trainer | None:
    for trainer in trainers:
        if trainer.applies_to(topic):
            return trainer
    return None
