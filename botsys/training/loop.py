"""The generation loop."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from itertools import pairwise

import numpy as np

from botsys.bots.catalog import trainers_of
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot
from botsys.engine.game import playable
from botsys.engine.luck import derive_seed
from botsys.evaluation.metrics import Metrics, read_metrics, write_metrics
from botsys.learning.curriculum import CurriculumTrainer
from botsys.models.file import ModelFile, model_bytes
from botsys.models.model import Model
from botsys.models.registry import ModelSet
from botsys.steps.buffer import REPLAY_CAPACITY
from botsys.steps.table import StepTable
from botsys.support.errors import BotsysError
from botsys.support.workers import Workers
from botsys.training.checkpoint import Checkpoint
from botsys.training.curriculum import Lesson, losing_rate
from botsys.training.folders import RunFolders
from botsys.training.judge import Verdict, judge
from botsys.training.pool import draw_opponents, draw_setup, pool_of
from botsys.training.recipe import Recipe
from botsys.training.selfplay import Match, Played, self_play

BOOTSTRAP_GAMES = 1000


class GenerationLoop:
    """Goes on from a checkpoint, which for a new run is an empty one."""

    def __init__(
        self, folders: RunFolders, checkpoint: Checkpoint, roster: Roster, workers: Workers
    ) -> None:
        self.folders, self.saved, self.roster, self.workers = folders, checkpoint, roster, workers
        self.game, self.settings = playable(folders.game), checkpoint.settings
        self.place = self.game.slug, folders.model_set
        self.trainers = trainers_of(self.game, folders.model_set)
        self.curriculum = next(t for t in self.trainers if isinstance(t, CurriculumTrainer))
        self.players = [trainer for trainer in self.trainers if trainer is not self.curriculum]
        self.pool = pool_of(self.game, folders.model_set, self.settings)
        self.recipe = Recipe(self.trainers, self.settings)
        self.learner = {name: file.model() for name, file in checkpoint.learner.items()}
        self.losses = checkpoint.losses or [0.5] * len(self.pool)

    def run(self) -> Iterator[Metrics]:
        self.recover()
        for generation in range(len(self.saved.history), self.settings.generations + 1):
            started = time.perf_counter()
            played = self.play(generation)
            steps = self.log(generation, played)
            fitted = self.fit(generation)
            verdict = self.judge(generation, fitted)
            self.commit(generation, fitted, verdict, steps, time.perf_counter() - started)
            self.publish()
            yield self.saved.history[-1]

    def play(self, generation: int) -> list[Played]:
        """Let the curriculum pick the matches, and play them. Its picks are steps too."""
        model = self.learner.get(self.curriculum.name)
        lesson = Lesson(self.curriculum, self.pool, generation, self.losses, model)
        entries, matches = zip(*self._matches(generation, lesson), strict=True)
        played = list(self.workers(self_play, ((match,) for match in matches)))
        results = [
            (entry, losing_rate(result.win_rate, match.setup.players))
            for entry, match, result in zip(entries, matches, played, strict=True)
        ]
        self.losses = lesson.losses_after(results)
        picks = [lesson.step(*result) for result in results]
        return [*played, Played.of({self.curriculum: picks})]

    def log(self, generation: int, played: list[Played]) -> int:
        tables = defaultdict(list)
        for trainer in self.trainers:
            if lines := b"".join(each.lines.get(trainer.name, b"") for each in played):
                trainer.log(self.folders.logs).append(lines)
        for each in played:
            for name, table in each.tables.items():
                tables[name].append(table)
        self.recipe.remember(generation, {name: StepTable.join(t) for name, t in tables.items()})
        return sum(len(table) for each in played for table in each.tables.values())

    def fit(self, generation: int) -> dict[str, Model]:
        fitted = self.recipe.fit(generation)
        if not any(trainer.name in fitted for trainer in self.players):
            raise BotsysError("no trainer could be fitted; play more games, or run check-game")
        self.learner = self.recipe.improve(generation, self.learner, fitted)
        return fitted

    def judge(self, generation: int, fitted: Mapping[str, Model]) -> Verdict:
        settings, published = self.settings, self.saved.published
        players = settings.players or self.game.players[0]
        return judge(
            self.game,
            self.game.setup(players, settings.rounds, settings.rules),
            self._bot(fitted),
            self._snapshot(published) if published else None,
            {name: self.roster.get(name) for name in self.game.baselines},
            settings.judge_games,
            ("judge", settings.seed, generation),
            self.workers,
        )

    def commit(
        self,
        generation: int,
        fitted: Mapping[str, Model],
        verdict: Verdict,
        steps: int,
        seconds: float,
    ) -> None:
        """Keep the snapshot, then the checkpoint. Until that is written, nothing has happened."""
        before = self.saved.history[-1] if self.saved.history else None
        metrics = Metrics(
            generation=generation,
            version=self.folders.registry.save(*self.place, fitted, generation),
            games=self._games(generation) + (before.games if before else 0),
            steps=steps + (before.steps if before else 0),
            seconds=round(seconds + (before.seconds if before else 0), 2),
            model_bytes=sum(len(model_bytes(model)) for model in fitted.values()),
            **asdict(verdict),
        )
        self.saved = Checkpoint(
            settings=self.settings,
            history=[*self.saved.history, metrics],
            log_sizes={t.name: t.log(self.folders.logs).size() for t in self.trainers},
            learner={name: ModelFile.of(model) for name, model in self.learner.items()},
            losses=self.losses,
        )
        self.saved.write(self.folders.checkpoint)

    def publish(self) -> None:
        if published := self.saved.published:
            self.folders.registry.publish(*self.place, published.version)
            write_metrics(self.folders.snapshots, self.saved.history)

    def recover(self) -> None:
        """Undo what an interrupted generation logged, and finish what a complete one had left."""
        for trainer in self.trainers:
            trainer.log(self.folders.logs).cut_to(self.saved.log_sizes.get(trainer.name, 0))
        if read_metrics(self.folders.snapshots) != self.saved.history:
            self.publish()
        if len(self.saved.history) <= self.settings.generations:
            self.recipe.recall(self.folders.logs, len(self.saved.history) - 1)

    def _games(self, generation: int) -> int:
        return self.settings.games if generation else min(self.settings.games, BOOTSTRAP_GAMES)

    def _matches(self, generation: int, lesson: Lesson) -> Iterator[tuple[int, Match]]:
        settings, games = self.settings, self._games(generation)
        rng = np.random.default_rng(derive_seed("generation", settings.seed, generation))
        count = min(max(settings.matches, games // self.game.batch_size), games)
        # A learning step needs this generation and the last in the buffer together.
        steps = min(
            settings.steps_per_game * games, REPLAY_CAPACITY // (2 if settings.playouts else 1)
        )
        learner = self._bot(self.learner) if generation else self.roster.get("random")

        def past() -> Bot:
            return self._snapshot(self.saved.history[rng.integers(generation // 2, generation)])

        bounds = pairwise(games * match // count for match in range(count + 1))
        for entry, (first, last) in zip(lesson.draw(count, rng), bounds, strict=True):
            sparring = self.pool[entry]
            match = Match(
                game=self.game,
                setup=draw_setup(self.game, sparring, settings, rng),
                trainers=self.players,
                learner=learner,
                opponents=(
                    draw_opponents(sparring, self.roster, learner, past, rng)
                    if generation
                    else [learner]
                ),
                generation=generation,
                games=range(first, last),
                steps=max(int(steps / count), 1),
                playouts=settings.playouts,
                scattered=settings.scattered,
                seed=int(rng.integers(2**63)),
            )
            yield entry, match

    def _bot(self, models: Mapping[str, Model]) -> Bot:
        return TrainedBot(self.trainers, ModelSet(None, models))

    def _snapshot(self, metrics: Metrics) -> Bot:
        return TrainedBot(self.trainers, self.folders.registry.load(*self.place, metrics.version))
