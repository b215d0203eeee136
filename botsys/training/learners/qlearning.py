"""Tabular Q-learning, the classic learner to compare the others with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from botsys.bots.catalog import trainers_of
from botsys.engine.bot import Exploring
from botsys.engine.game import Game
from botsys.engine.play import play
from botsys.engine.practice import Sparring
from botsys.learning.buckets import BucketTrainer
from botsys.learning.options import FitOptions
from botsys.learning.trainer import Trainer
from botsys.models.model import Model
from botsys.support.errors import BotsysError
from botsys.training.curriculum import curriculum_trainer
from botsys.training.folders import RunFolders
from botsys.training.judge import Judgement
from botsys.training.learners.sparring import SparringLearner
from botsys.training.played import Played, rewards_of
from botsys.training.recorder import Recorder
from botsys.training.settings import Settings

EPISODES_AT_ONCE = 50
"""Episodes played as one batch, with one Q-table and one setup. More would be faster, but would
learn from staler values."""
MOST_SNAPSHOTS = 1000


class QSettings(Settings):
    length = "episodes"

    episodes: int = Field(50_000, ge=1, le=100_000_000)
    save_interval: int = Field(1000, ge=1)
    learning_rate: float = Field(0.1, gt=0, le=1)
    discount: float = Field(0.95, ge=0, le=1)
    epsilon: float = Field(0.3, ge=0, le=1)
    epsilon_decay: float = Field(0.9995, gt=0, le=1)
    epsilon_min: float = Field(0.01, ge=0, le=1)
    curriculum: Literal["learned", "fixed"] = "fixed"
    scattered: float = Field(0, ge=0, le=1)

    @model_validator(mode="after")
    def _check_snapshots(self) -> Self:
        if self.episodes > MOST_SNAPSHOTS * self.save_interval:
            raise ValueError(f"that is over {MOST_SNAPSHOTS:,} snapshots; raise --save-interval")
        return self

    @classmethod
    def defaults(cls, game: Game) -> Mapping[str, Any]:
        return {"judge_games": game.training.get("judge_games", 400)}

    def rivals(self, game: Game) -> Sequence[Sparring]:
        return super().rivals(game) or [Sparring((name,)) for name in game.baselines]

    def fit_options(self, generation: int) -> FitOptions:
        return FitOptions(self.method, rate=self.learning_rate, discount=self.discount)

    def epsilon_at(self, episode: int) -> float:
        return max(self.epsilon * self.epsilon_decay**episode, min(self.epsilon_min, self.epsilon))


class QLearning(SparringLearner):
    """A generation is the episodes between two snapshots. Its last batch is the one it logs."""

    schema = QSettings
    about = "Q-learning, with a table of values. The bot does not look ahead."
    settings: QSettings

    @classmethod
    def trainers_for(cls, folders: RunFolders, settings: Settings) -> Sequence[Trainer]:
        if folders.model_set != "bot":
            raise BotsysError("--bot does not apply to a Q-table, which always plays as ~bot")
        trainers = trainers_of(folders.game, settings.learner)
        tables = [trainer for trainer in trainers if isinstance(trainer, BucketTrainer)]
        if not tables:
            raise BotsysError(f"{folders.game.name} has no BucketTrainer for {settings.learner}")
        return tables[0], curriculum_trainer(trainers)

    def generations(self) -> range:
        first = len(self.saved.history) + 1
        return range(first, first + len(self._stops()))

    def play(self, generation: int) -> Iterator[Played]:
        (trainer,), stop, lost = self.players, self._stops()[0], []
        options, firsts = self.settings.fit_options(generation), self._firsts(stop)
        empty = trainer.model(np.zeros(trainer.layout.shape), greedy=True)
        table = self.models.get(trainer.name, empty)
        entries, rng = self.draw_entries(generation, len(firsts))
        for entry, first in zip(rng.permutation(entries).tolist(), firsts, strict=True):
            games = range(first, min(first + EPISODES_AT_ONCE, stop))
            explorer = Exploring(self.bot({trainer.name: table}), self.settings.epsilon_at(first))
            match = self.match(generation, entry, explorer, games, rng)
            recorder = Recorder(match)
            final = play(match.start(rng), recorder.watch)
            rewards = rewards_of(self.game.payoffs(final))
            lost.append((entry, match.losing_rate(final)))
            if games.stop == stop:
                self.starts = {trainer.name: table}
                yield Played.of(recorder.steps(rewards, len(games)), generation, len(games))
            else:
                for steps in recorder.tables(rewards).values():
                    table = trainer.partial_fit(steps, replace(options, start=table))
                yield Played(games=len(games), steps=len(recorder))
        yield self.curriculum.record(generation, *zip(*lost, strict=True))

    def fit(self, generation: int) -> dict[str, Model]:
        self.models = super().fit(generation)
        return self.models

    def judge(self, generation: int, fitted: Mapping[str, Model]) -> Judgement:
        learned = fitted[self.players[0].name].weights.any(axis=(1, 2))
        return replace(super().judge(generation, fitted), states_learned=int(learned.sum()))

    def incumbent(self) -> None:
        """No incumbent, so every snapshot of the Q-table is published."""

    def _done(self) -> int:
        return self.saved.history[-1].games if self.saved.history else 0

    def _firsts(self, stop: int) -> range:
        return range(self._done(), stop, EPISODES_AT_ONCE)

    def _stops(self) -> list[int]:
        """The episodes after which a snapshot is still to be saved."""
        episodes, interval = self.settings.episodes, self.settings.save_interval
        stops = (*range(interval, episodes, interval), episodes)
        return [stop for stop in stops if stop > self._done()]
