"""Keep every one of the learner's picks in a match, in the order that they were made."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from botsys.bots.trained import route
from botsys.decisions.picks import Picks
from botsys.engine.play import Answers
from botsys.learning.trainer import Trainer
from botsys.steps.step import MOST_SEATS, LearningStep
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints
from botsys.training.match import LEARNER, Match
from botsys.training.played import steps_of


class Taken(NamedTuple):
    """A batch of one trainer's picks, with what was chosen. Each array has a row for each pick."""

    picks: Picks
    chances: Floats
    choices: Ints
    games: Ints
    """The index, within the match, of each pick's game."""
    seats: Ints
    values: Floats | None = None
    playouts: Floats | None = None
    """(picks, options), or NaN: an actor's afterstate advantages, or a position's `forgone`."""

    @classmethod
    def of(cls, answers: Answers) -> "Taken":
        games = answers.games[answers.rows]
        return cls(answers.picks, answers.probabilities, answers.choices, games, answers.seats)

    def of_legal_options(self) -> Floats:
        """`playouts` for the legal options only, flattened as a `StepTable` holds them."""
        legal = np.broadcast_to(self.picks.legal, self.chances.shape)
        return np.full(legal.sum(), np.nan) if self.playouts is None else self.playouts[legal]

    def among(self, which: Ints) -> "Taken":
        rest = (None if each is None else each[which] for each in self[1:])
        return Taken(self.picks.take(which), *rest)  # type: ignore[arg-type]


class Recorder:
    """Collects the learner's picks by trainer. Every `rewards` argument is (games, seats)."""

    def __init__(self, match: Match) -> None:
        self._match = match
        self.taken: dict[Trainer, list[Taken]] = defaultdict(list)

    def __len__(self) -> int:
        return sum(len(each.picks) for own in self.taken.values() for each in own)

    def trainer_of(self, answers: Answers) -> Trainer | None:
        """The trainer that learns from these answers, if any does."""
        topic = answers.picks.topic
        is_own = answers.bot == LEARNER and not topic.dominant
        return route(self._match.trainers, topic) if is_own else None

    def watch(self, answers: Answers) -> None:
        if trainer := self.trainer_of(answers):
            self.add(trainer, Taken.of(answers))

    def add(self, trainer: Trainer, taken: Taken) -> None:
        if len(taken.picks):
            self.taken[trainer].append(taken)

    def set_values(self, trainer: Trainer, values: Floats) -> None:
        """Attach a value to each of the trainer's picks so far, in order."""
        own = self.taken[trainer]
        parts = np.split(values, np.cumsum([len(each.picks) for each in own])[:-1])
        own[:] = [each._replace(values=part) for each, part in zip(own, parts, strict=True)]

    def tables(self, rewards: Floats) -> dict[str, StepTable]:
        """The picks as a `StepTable` for each trainer, which is far quicker than making `steps`."""
        tables = {}
        for trainer, own in self.taken.items():
            columns = trainer.layout.columns
            table = StepTable.of_picks([each[:3] for each in own], columns)
            games, seats = np.concatenate([(each.games, each.seats) for each in own], axis=1)
            table.rewards[:] = rewards[games, seats]
            table.episodes[:] = (self._match.games.start + games) * MOST_SEATS + seats
            if values := [each.values for each in own if each.values is not None]:
                table.values[:] = np.concatenate(values)
            table.playouts[:] = np.concatenate([each.of_legal_options() for each in own])
            tables[trainer.name] = table
        return tables

    def steps(self, rewards: Floats, games: int) -> dict[Trainer, Iterable[LearningStep]]:
        """The steps of the match's first `games` games, for the logs. They are made lazily."""
        return {trainer: self._steps(own, rewards, games) for trainer, own in self.taken.items()}

    def _steps(self, taken: list[Taken], rewards: Floats, games: int) -> Iterator[LearningStep]:
        for whole in taken:
            if len(which := np.flatnonzero(whole.games < games)):
                each = whole.among(which)
                earned = rewards[each.games, each.seats]
                numbers = self._match.games.start + each.games
                playouts = None if each.playouts is None else each.playouts.round(5)
                yield from steps_of(*each[:3], earned, numbers, each.seats, playouts, each.values)
