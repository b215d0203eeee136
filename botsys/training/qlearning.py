"""A run of tabular Q-learning, the learner that the generation loop is compared with."""

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from botsys.bots.catalog import trainers_of
from botsys.bots.roster import Roster
from botsys.engine.bot import Bot
from botsys.engine.luck import derive_seed
from botsys.engine.play import Batch
from botsys.evaluation.metrics import METRICS_FILE, Metrics, read_metrics, write_metrics
from botsys.learning.buckets import BucketTrainer
from botsys.models.file import model_bytes
from botsys.support.errors import BotsysError, explain
from botsys.training.folders import RunFolders
from botsys.training.judge import judge
from botsys.training.pool import check_pool, draw_opponents, draw_setup, pool_of
from botsys.training.qtable import Explorer
from botsys.training.selfplay import Match, seat
from botsys.training.settings import check_unchanged, settle

EPISODES_AT_ONCE = 50
"""They share a table of values, and a setup. More would be faster, and learn from older values."""
MOST_SNAPSHOTS = 1000


class QSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    learner: str
    seed: int = Field(0, ge=0, lt=2**63)
    episodes: int = Field(50_000, ge=1, le=100_000_000)
    save_interval: int = Field(1000, ge=1)
    learning_rate: float = Field(0.1, gt=0, le=1)
    discount: float = Field(0.95, ge=0, le=1)
    epsilon: float = Field(0.3, ge=0, le=1)
    epsilon_decay: float = Field(0.9995, gt=0, le=1)
    epsilon_min: float = Field(0.01, ge=0, le=1)

    players: int | None = None
    rounds: int | None = None
    rules: dict[str, Any] = {}
    opponents: tuple[str, ...] = ()
    """Left empty: the game's baselines."""

    def epsilon_at(self, episode: int) -> float:
        return max(self.epsilon * self.epsilon_decay**episode, min(self.epsilon_min, self.epsilon))


def train_table(
    folders: RunFolders,
    asked: Mapping[str, Any],
    *,
    resume: bool = False,
    overwrite: bool = False,
    bots_file: Path | None = None,
    report: Callable[[Metrics, int], None] = lambda metrics, last: None,
) -> None:
    """Fill the table of `asked["learner"]`. `report` hears of each snapshot, and of the last."""
    if folders.model_set != "bot":
        raise BotsysError("--bot does not apply to a Q-table, which always plays as ~bot")
    roster = Roster(folders.game, None, bots_file)
    run = _Run(folders, roster, asked)  # Bad settings fail here, before any folder is touched.
    with folders.locked():
        if resume and (folders.snapshots / METRICS_FILE).exists():
            run = run.resumed(asked)
        else:
            folders.clear(overwrite)
        run.publish()
        stops = run.stops()
        last = len(run.history) + len(stops)
        for stop in stops:
            report(run.advance(stop), last)


class _Run:
    """Its snapshots and metrics are all that it needs to go on."""

    def __init__(self, folders: RunFolders, roster: Roster, asked: Mapping[str, Any]) -> None:
        self.folders, self.roster, self.game = folders, roster, roster.game
        self.place = self.game.slug, folders.model_set
        try:
            self.settings = settings = QSettings.model_validate(asked)
        except ValidationError as error:
            raise BotsysError(explain(error)) from error
        if settings.episodes > MOST_SNAPSHOTS * settings.save_interval:
            raise BotsysError(f"that is over {MOST_SNAPSHOTS:,} snapshots; raise --save-interval")
        trainers = trainers_of(self.game, settings.learner)
        tables = [trainer for trainer in trainers if isinstance(trainer, BucketTrainer)]
        if not tables:
            raise BotsysError(f"{self.game.name} has no BucketTrainer for {settings.learner}")
        self.trainer = tables[0]
        self.model = self.trainer.model(np.zeros(self.trainer.layout.shape), greedy=True)
        self.history: list[Metrics] = []

        shared = settings.model_dump(include={"players", "rounds", "rules"})
        opponents = settings.opponents or self.game.baselines
        self.shared = settle(self.game, shared | {"opponents": opponents})
        self.pool = pool_of(self.game, folders.model_set, self.shared)
        check_pool(self.pool, roster)

    def resumed(self, asked: Mapping[str, Any]) -> "_Run":
        history = read_metrics(self.folders.snapshots)
        if not history:
            return self
        saved = self.folders.registry.load(*self.place, history[-1].version)
        if self.trainer.name not in saved.models:
            raise BotsysError(f"the run in {self.folders.snapshots} is another learner's")
        model = saved.models[self.trainer.name]
        run = _Run(self.folders, self.roster, {**model.training, **asked})
        check_unchanged(self.folders.snapshots, model.training, run._record(), "episodes")
        run.model, run.history = model, history
        return run

    def stops(self) -> list[int]:
        """The episodes after which a snapshot is still to be saved."""
        episodes, interval = self.settings.episodes, self.settings.save_interval
        done = self.history[-1].games if self.history else 0
        return [stop for stop in (*range(interval, episodes, interval), episodes) if stop > done]

    def advance(self, stop: int) -> Metrics:
        """Learn up to this episode, then judge, save and publish the table."""
        settings, started = self.settings, time.perf_counter()
        before = self.history[-1] if self.history else None
        explorer, updates = Explorer(self.trainer, self.model), 0
        for first in range(before.games if before else 0, stop, EPISODES_AT_ONCE):
            explorer.epsilon = settings.epsilon_at(first)
            batch = self._seat(explorer, first, min(first + EPISODES_AT_ONCE, stop))
            updates += explorer.learn(batch, settings.learning_rate, settings.discount)

        rounded = self.trainer.model(explorer.model.weights, greedy=True)
        self.model = replace(rounded, training=self._record())
        generation = len(self.history) + 1
        players = settings.players or self.game.players[0]
        verdict = judge(
            self.game,
            self.game.setup(players, settings.rounds, settings.rules),
            self._latest(),
            None,
            {name: self.roster.get(name) for name in self.game.baselines},
            self.shared.judge_games,
            ("judge", settings.seed, generation),
        )
        models = {self.trainer.name: self.model}
        metrics = Metrics(
            generation=generation,
            version=self.folders.registry.save(*self.place, models, generation),
            games=stop,
            steps=updates + (before.steps if before else 0),
            seconds=round(time.perf_counter() - started + (before.seconds if before else 0), 2),
            model_bytes=len(model_bytes(self.model)),
            states_learned=int(self.model.weights.any(axis=(1, 2)).sum()),
            **asdict(verdict),
        )
        self.history.append(metrics)
        self.publish()
        return metrics

    def publish(self) -> None:
        write_metrics(self.folders.snapshots, self.history)
        if self.history:
            self.folders.registry.publish(*self.place, self.history[-1].version)

    def _seat(self, explorer: Explorer, first: int, last: int) -> Batch:
        rng = np.random.default_rng(derive_seed("episodes", self.settings.seed, first))
        weights = np.array([entry.weight for entry in self.pool])
        entry = self.pool[rng.choice(len(weights), p=weights / weights.sum())]
        match = Match(
            game=self.game,
            setup=draw_setup(self.game, entry, self.shared, rng),
            trainers=[self.trainer],
            learner=explorer,
            opponents=draw_opponents(entry, self.roster, explorer, self._latest, rng),
            generation=len(self.history) + 1,
            games=range(first, last),
            steps=0,
            playouts=0,
            seed=int(rng.integers(2**63)),
        )
        return seat(match, rng)[0]

    def _latest(self) -> Bot:
        return Explorer(self.trainer, self.model)

    def _record(self) -> dict[str, Any]:
        return self.settings.model_dump(mode="json", exclude={"episodes"})
