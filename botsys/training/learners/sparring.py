"""What the learners that play their own games share: a pool, a curriculum and a judge."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from botsys.bots.catalog import trainers_of
from botsys.bots.planning import trained_bot
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot
from botsys.engine.luck import derive_seed
from botsys.engine.play import pick_limit
from botsys.engine.rules import Setup
from botsys.evaluation.metrics import Metrics
from botsys.evaluation.seating import for_comparing
from botsys.evaluation.wording import listed
from botsys.learning.adaptation import adapted
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.models.file import ModelFile
from botsys.models.model import Model
from botsys.models.registry import ModelSet
from botsys.support.errors import BotsysError
from botsys.support.workers import Workers
from botsys.training.checkpoint import Checkpoint
from botsys.training.clock import Clock
from botsys.training.curriculum import Curriculum, curriculum_trainer
from botsys.training.ending.verdict import rivals_of
from botsys.training.folders import RunFolders
from botsys.training.judge import Judgement, against_record, judge
from botsys.training.learners.base import Learner
from botsys.training.logs import LogReader
from botsys.training.match import Match
from botsys.training.pool import check_pool, draw_opponents, draw_setup, pool_of
from botsys.training.settings import MOST_GENERATIONS, Settings

TARGET = "target"


class SparringLearner(Learner):
    """A learner that plays its own games. It resumes `saved`, which is empty for a new run."""

    schema: ClassVar[type[Settings]]
    about = ""
    """The algorithm and the model, for the plan that a run prints."""
    settings: Settings

    def __init__(
        self,
        folders: RunFolders,
        saved: Checkpoint,
        roster: Roster,
        workers: Workers,
        started: float,
    ) -> None:
        """`started` is the `time.monotonic()` from which the run's minutes count."""
        self.folders, self.saved, self.roster, self.workers = folders, saved, roster, workers
        self.game, settings = roster.game, self.schema.model_validate(saved.settings)
        super().__init__(saved.as_they_were(self.trainers_for(folders, settings)), settings)
        if not self.players:
            name = self.game.name
            raise BotsysError(f"{name} has no trainers; `botsys check-game` shows what to add")
        self.target: Bot | None = None
        """The bot to exploit, in a run that trains against that bot alone (see `train_rival`)."""
        self.pool = pool_of(self.game, folders.model_set, settings, [*roster.authors_bots()])
        check_pool(self.pool, roster)
        self.curriculum = Curriculum(curriculum_trainer(self.trainers), self.pool, saved.losses)
        self.models = {name: file.model() for name, file in saved.learner.items()}
        """The set that plays the next games."""
        minutes, before = getattr(settings, "minutes", None), saved.history[-1:]
        spent = before[0].seconds - saved.clock_start if before else 0
        self.clock = Clock(minutes, spent, started) if minutes else None
        taught = {name: file.model() for name, file in saved.teacher.items()}
        self.teacher = trained_bot(self.game, roster.trainers, ModelSet(None, taught), 0)
        """Plays generation 0, for the new models to imitate. With no models it is random."""
        self.inherited = {
            trainer.name: model
            for trainer in self.trainers
            if trainer.name in taught
            and not trainer.mismatch(model := adapted(taught[trainer.name], trainer))
        }
        """The teacher's models that suit this run's trainers, adapted to their layouts."""
        for trainer in (each for each in self.trainers if each.name in self.models):
            if trainer.game or self.game.added_features:  # A newer botsys may have added features.
                self.models[trainer.name] = adapted(self.models[trainer.name], trainer)
            if fault := trainer.mismatch(self.models[trainer.name]):
                raise BotsysError(
                    f"cannot go on with {trainer.name} in {folders.logs}: {fault}. "
                    f"Train into another folder, with --from {folders.models}"
                )

    @classmethod
    def trainers_for(cls, folders: RunFolders, settings: Settings) -> Sequence[Trainer]:
        return trainers_of(folders.game, folders.model_set)

    def recall(self) -> None:
        """Refill the replay buffers from the logs of the run's finished generations."""
        replayed = (trainer for trainer in self.trainers if trainer.model_set != COMPANIONS)
        paths = [trainer.log(self.folders.logs).path for trainer in replayed]
        for tables in LogReader(self.trainers).read(paths):
            self.remember(tables)

    def judge(self, generation: int, fitted: Mapping[str, Model]) -> Judgement:
        settings = self.settings
        players = settings.players or self.game.players[0]
        smallest = self.game.setup(players, settings.rounds, settings.rules)
        judgement = judge(
            self.game,
            for_comparing(self.game, smallest),
            self.bot(fitted),
            None if self.target else self.incumbent(),
            self.yardsticks(),
            settings.judge_games,
            ("judge", settings.seed, generation),
            self.workers,
        )
        return against_record(judgement, self.saved.published) if self.target else judgement

    def describe(self) -> list[str]:
        """How the run will learn, in a few lines."""
        yardsticks = listed([f"~{name}" for name in self.yardsticks()])
        return [f"Algorithm: {self.about}", f"Yardstick: {yardsticks}."]

    @cached_property
    def table(self) -> Setup:
        """The setup that the run was asked to train for, or else the game's usual one."""
        asked = self.settings.players, self.settings.rounds, self.settings.rules
        return for_comparing(self.game, self.game.setup(*asked))

    def yardsticks(self) -> dict[str, Bot]:
        """The baselines that the game names, or its author's bots, or else ~random."""
        if self.target:
            return {TARGET: self.target}
        return rivals_of(self.roster) or {"random": self.roster.get("random")}

    def incumbent(self) -> Bot | None:
        """The published snapshot's bot, which a new snapshot must not clearly lose to."""
        return self.snapshot(self.saved.published) if self.saved.published else None

    @property
    def is_open_ended(self) -> bool:
        """Whether the clock alone says how many more generations there will be."""
        return bool(self.clock) and self.saved.settings["generations"] == MOST_GENERATIONS

    def is_last(self, metrics: Metrics) -> bool:
        """For an open-ended run: whether there is no time for another generation like this one."""
        assert self.clock
        before = self.saved.history[-1].seconds if self.saved.history else 0
        return self.clock.left_to_learn <= metrics.seconds - before

    def checkpoint(self, metrics: Metrics, log_sizes: dict[str, int]) -> Checkpoint:
        """Add a finished generation to `saved`, and return that checkpoint for writing."""
        settings = self.saved.settings
        if self.is_open_ended and self.is_last(metrics):
            settings = settings | {"generations": metrics.generation}
        self.saved = Checkpoint(
            settings=settings,
            history=[*self.saved.history, metrics],
            log_sizes=log_sizes,
            learner=files_of(self.models),
            clock_start=self.saved.clock_start,
            starts=files_of(self.starts) if metrics.published else self.saved.starts,
            losses=self.curriculum.losses,
        )
        return self.saved

    def draw_entries(self, generation: int, count: int) -> tuple[list[int], np.random.Generator]:
        """The curriculum's picks from the pool, and luck for the generation's matches."""
        rng = np.random.default_rng(derive_seed("generation", self.settings.seed, generation))
        is_learned = self.settings.curriculum == "learned"
        model = self.models.get(self.curriculum.trainer.name) if is_learned else None
        return self.curriculum.draw(generation, model, count, rng), rng

    def match(
        self, generation: int, entry: int, learner: Bot, games: range, rng: np.random.Generator
    ) -> Match:
        """A match against this entry of the pool. In generation 0 the learner plays only itself."""
        sparring, history = self.pool[entry], self.saved.history

        def past() -> Bot:
            if not history:
                return learner
            return self.snapshot(self.kept(int(rng.integers(len(history) // 2, len(history)))))

        setup = draw_setup(self.game, sparring, self.settings, rng)
        pick_limit(self.game, setup)  # Found once, it travels to the workers with the game.
        rivals = draw_opponents(sparring, self.roster, learner, past, rng) if generation else []
        return Match(
            game=self.game,
            setup=setup,
            trainers=self.players,
            learner=learner,
            opponents=rivals or [learner],
            generation=generation,
            games=games,
            seed=int(rng.integers(2**63)),
            scattered=self.settings.scattered * sparring.scattered,
            horizon=sparring.horizon,
        )

    def bot(self, models: Mapping[str, Model]) -> Bot:
        return TrainedBot(self.trainers, ModelSet(None, models))

    def kept(self, place: int) -> Metrics:
        """The snapshot at this place of the history or, if that was pruned, the next one kept."""
        versions, later = (
            self.folders.registry.versions(*self.folders.place),
            self.saved.history[place:],
        )
        return next((each for each in later if each.version in versions), later[0])

    def snapshot(self, metrics: Metrics) -> Bot:
        return self.bot(self.folders.registry.load(*self.folders.place, metrics.version).models)


def files_of(models: Mapping[str, Model]) -> dict[str, ModelFile]:
    return {name: ModelFile.of(model) for name, model in models.items()}
