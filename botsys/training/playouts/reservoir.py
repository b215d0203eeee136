"""Keep a fixed number of the learner's picks, with their states, while games go by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields

import numpy as np

from botsys.bots.trained import route
from botsys.engine.game import Game
from botsys.engine.play import Answers
from botsys.learning.trainer import Trainer
from botsys.support.arrays import Floats, Ints, States
from botsys.training.match import LEARNER

DOUBT_FLOOR = 0.02


@dataclass(frozen=True)
class Sample:
    """Picks as they were made, each with a copy of its game at that moment."""

    states: States
    games: Ints
    seats: Ints
    topics: Ints
    choices: Ints
    lots: Floats
    """Each pick's random key in the reservoir. The lowest keys are kept."""

    def __len__(self) -> int:
        return len(self.lots)

    def take(self, which: Ints) -> "Sample":
        return Sample(*(getattr(self, field.name)[which] for field in fields(self)))


class Reservoir:
    """A weighted reservoir (Efraimidis and Spirakis): each pick draws a lot, and the lowest stay.

    With `prefer_doubt`, a pick is likelier to stay the less sure the learner was. Playouts are
    dear, and teach most where the policy could go either way.
    """

    def __init__(
        self,
        game: Game,
        trainers: Sequence[Trainer],
        quota: int,
        rng: np.random.Generator,
        prefer_doubt: bool,
    ) -> None:
        self._game, self._trainers, self._quota, self._rng = game, trainers, quota, rng
        self._prefer_doubt = prefer_doubt
        self._kept: list[Sample] = []
        self._count = 0
        self._bar = np.inf

    def watch(self, answers: Answers) -> None:
        picks = answers.picks
        if answers.bot != LEARNER or picks.topic.dominant or not route(self._trainers, picks.topic):
            return
        lots = self._rng.standard_exponential(len(picks))
        if self._prefer_doubt:
            chances = answers.probabilities
            lots /= 1 + DOUBT_FLOOR - np.einsum("ij,ij->i", chances, chances)
        which = np.flatnonzero((lots < self._bar) & (picks.legal.sum(axis=1) > 1))
        which = which[np.argsort(lots[which])[: self._quota]]
        if not len(which):
            return
        rows = answers.rows[which]
        topics = np.full(len(which), self._game.topics.index(picks.topic))
        states, games = self._game.copy(answers.states, rows), answers.games[rows]
        seats, choices = answers.seats[which], answers.choices[which]
        self._kept.append(Sample(states, games, seats, topics, choices, lots[which]))
        self._count += len(which)
        if self._count > 2 * self._quota:
            self._prune()

    def by_topic(self) -> Iterator[tuple[int, Sample]]:
        """The sample, in an order that does not depend on how the game numbers its topics."""
        if self._kept:
            sample = self._prune()
            for topic in dict.fromkeys(sample.topics.tolist()):
                yield topic, sample.take(np.flatnonzero(sample.topics == topic))

    def _prune(self) -> Sample:
        names = [field.name for field in fields(Sample)]
        sample = Sample(*(np.concatenate([getattr(m, n) for m in self._kept]) for n in names))
        sample = sample.take(np.argsort(sample.lots)[: self._quota])
        self._kept, self._count, self._bar = [sample], len(sample), sample.lots[-1]
        return sample
