"""The bot that plays from a set of models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from botsys.decisions.picks import Picks, Topic, named_rows
from botsys.engine.bot import Bot, Source, uniform
from botsys.engine.spec import GameSpec
from botsys.learning.adaptation import adapted
from botsys.learning.buckets import BucketTrainer
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.models.model import softmax
from botsys.models.registry import ModelSet
from botsys.support.arrays import Bools, Floats
from botsys.support.errors import BotsysError

MOST_ROUTES = 100
Q_LEAN = 0.1
"""A lean is in log-odds. For a Q-table, a lean of 1 adds this share of the state's largest |Q|."""


class Appraisal(NamedTuple):
    """How a bot rates each option, which levels weaken it by. Both fields are (picks, options)."""

    chances: Floats
    gaps: Floats
    """How far each option's merit is from that of the likeliest option. Infinite for an option that
    is illegal, or passes up a sure win."""

    @classmethod
    def of(
        cls, picks: Picks, chances: Floats, merits: Floats, wins: Bools | None = None
    ) -> "Appraisal":
        """`wins` says for each pick whether its likeliest option is a sure win."""
        gaps = np.abs(merits - np.take_along_axis(merits, chances.argmax(axis=1)[:, None], axis=1))
        if wins is not None:
            gaps[wins[:, None] & (chances < chances.max(axis=1, keepdims=True))] = np.inf
        return cls(chances, np.where(picks.legal, gaps, np.inf))


class TrainedBot(Bot):
    """Routes each decision to the trainer that applies, or else answers at random and says so."""

    takes_dominant = True

    def __init__(
        self,
        trainers: Sequence[Trainer],
        models: ModelSet,
        lean: Mapping[str, float] = MappingProxyType({}),
        temperature: float = 1.0,
        guard: GameSpec | None = None,
    ) -> None:
        """`lean` adds to the named options' scores, which are then divided by `temperature`.

        If `guard` is the game, the bot never takes an option that `guard.blunders` marks.
        """
        self.trainers = [
            trainer.at_version(models.models[trainer.name].feature_version)
            for trainer in trainers
            if trainer.name in models.models
        ]
        own = {each.name: adapted(models.models[each.name], each) for each in self.trainers}
        self.models = models if own == models.models else replace(models, models=own)
        self._routes: dict[Topic, Trainer] = {}
        self.lean = dict(lean)
        self.temperature, self.guard = temperature, guard
        faults = {each.name: each.mismatch(own[each.name]) for each in self.trainers}
        if not any(each.model_set not in ("*", COMPANIONS) for each in self.trainers):
            faults |= dict.fromkeys(models.models.keys() - own, "no trainer has its name")
        for name, fault in sorted(faults.items()):
            if fault:
                raise BotsysError(f"cannot use {models.file_of(name)}: {fault}")

    def trainer_for(self, topic: Topic) -> Trainer | None:
        """The trainer whose model answers on this topic, if one does."""
        if trainer := self._routes.get(topic):
            return trainer
        trainer = None if topic.dominant else route(self.trainers, topic)
        # A topic with a text is not cached, since texts can vary without limit.
        if trainer and not topic.text and len(self._routes) < MOST_ROUTES:
            self._routes[topic] = trainer
        return trainer

    def probabilities(self, picks: Picks) -> Floats:
        if picks.topic.dominant:
            certain = named_rows(picks.options[0], (picks.topic.dominant,), picks.legal.shape[1])
            return certain[:, :, 0].repeat(len(picks), axis=0)
        trainer = self.trainer_for(picks.topic)
        return self.chances(trainer, picks) if trainer else uniform(picks)

    def chances(self, trainer: Trainer, picks: Picks) -> Floats:
        temperature = 0.0 if self.models.models[trainer.name].greedy else self.temperature
        chances = softmax(self._scores(trainer, picks), picks.legal, temperature)
        return without_blunders(self.guard, picks, chances) if self.guard else chances

    def _scores(self, trainer: Trainer, picks: Picks) -> Floats:
        scores = trainer.scores(self.models.models[trainer.name], picks)
        if self.lean:
            is_table = isinstance(trainer, BucketTrainer)
            unit = Q_LEAN * np.abs(scores).max(axis=1, keepdims=True) if is_table else 1
            scores += unit * (picks.named_rows(tuple(self.lean)) @ list(self.lean.values()))
        return scores

    @property
    def without_search(self) -> "TrainedBot":
        return self

    def merits(self, picks: Picks) -> Floats:
        """(picks, options): each option's score, in logits, before any deeper search."""
        if trainer := route(self.trainers, picks.topic):
            return self._scores(trainer, picks)
        return np.zeros((len(picks), picks.legal.shape[1]))

    def appraise(self, picks: Picks) -> Appraisal:
        return Appraisal.of(picks, self.probabilities(picks), self.merits(picks))

    def source(self, topic: Topic) -> Source:
        trainer = self.trainer_for(topic)
        fallback = trainer is None and not topic.dominant
        return Source(trainer.name if trainer else None, self.models.version, fallback)


def without_blunders(game: GameSpec, picks: Picks, weights: Floats) -> Floats:
    """Normalise the weights over the legal options that are not blunders; uniform if all are 0."""
    sound = picks.legal & ~game.blunders(picks)
    weights = np.where((weights * sound).any(axis=1, keepdims=True), weights * sound, sound)
    chances: Floats = weights / weights.sum(axis=1, keepdims=True)
    return chances


def route(trainers: Sequence[Trainer], topic: Topic) -> Trainer | None:
    for trainer in trainers:
        if trainer.applies_to(topic):
            return trainer
    return None
