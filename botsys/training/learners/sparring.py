"""What the learners that play their own games share: a pool, a curriculum and a judge."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import ClassVar

import numpy as np

from botsys.bots.catalog import trainers_of
from botsys.bots.definitions import plain_name
from botsys.bots.planning import MctsBot, trained_bot
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.luck import derive_seed
from botsys.engine.play import pick_limit
from botsys.engine.rules import Setup
from botsys.evaluation.match import for_comparing, places_at
from botsys.evaluation.metrics import Metrics
from botsys.learning.trainer import Trainer
from botsys.models.file import ModelFile
from botsys.models.model import Model
from botsys.models.registry import ModelSet
from botsys.support.errors import BotsysError
from botsys.support.workers import Workers
from botsys.training.budget import Budget
from botsys.training.checkpoint import Checkpoint
from botsys.training.curriculum import Curriculum, curriculum_trainer
from botsys.training.folders import RunFolders
from botsys.training.judge import Verdict, against_record, judge
from botsys.training.learners.base import Learner
from botsys.training.logs import LogReader
from botsys.training.match import Match
from botsys.training.pool import check_pool, draw_opponents, draw_setup, pool_of
from botsys.training.settings import Settings
from botsys.training.survey import Survey, survey

TARGET = "target"


class SparringLearner(Learner):
    """Goes on from a checkpoint, which for a new run is an empty one."""

    schema: ClassVar[type[Settings]]
    settings: Settings

    def __init__(
        self, folders: RunFolders, saved: Checkpoint, roster: Roster, workers: Workers
    ) -> None:
        self.folders, self.saved, self.roster, self.workers = folders, saved, roster, workers
        self.game, settings = roster.game, self.schema.model_validate(saved.settings)
        super().__init__(saved.as_they_were(self.trainers_for(folders, settings)), settings)
        if not self.players:
            name = self.game.name
            raise BotsysError(f"{name} has no trainers; `botsys check-game` shows what to add")
        quick = roster.quick_rule_bots().items()
        authors = {plain_name(name) for name in self.game.strategies} - {"random"}
        self.rules = {name: bot for name, bot in quick if name in authors}
        """The author's own bots."""
        self.target: Bot | None = None
        """The one bot that the run is to beat, if that is all that it is for."""
        self.pool = pool_of(self.game, folders.model_set, settings, [*self.rules])
        check_pool(self.pool, roster)
        self.curriculum = Curriculum(curriculum_trainer(self.trainers), self.pool, saved.losses)
        self.models = {name: file.model() for name, file in saved.learner.items()}
        """The set that plays the next games."""
        self.understudies = {name: file.model() for name, file in saved.understudies.items()}
        self.notes = dict(saved.notes)
        taught = {name: file.model() for name, file in saved.teacher.items()}
        self.teacher = trained_bot(self.game, roster.trainers, ModelSet(None, taught), 0)
        """It plays generation 0, for the new models to imitate. With no models, it is random."""
        self.inherited = {
            trainer.name: model
            for trainer in self.trainers
            if (model := taught.get(trainer.name)) and not trainer.mismatch(model)
        }
        """Those of its models that this run's trainers could go on with."""
        for trainer in self.trainers:
            if (model := self.models.get(trainer.name)) and (fault := trainer.mismatch(model)):
                raise BotsysError(f"cannot go on with {trainer.name} in {folders.logs}: {fault}")

    @classmethod
    def trainers_for(cls, folders: RunFolders, settings: Settings) -> Sequence[Trainer]:
        return trainers_of(folders.game, folders.model_set)

    def recall(self) -> None:
        """Remember what the run's finished generations logged."""
        paths = [trainer.log(self.folders.logs).path for trainer in self.trainers]
        for tables in LogReader(self.trainers).read(paths):
            self.remember(tables)

    def judge(self, generation: int, fitted: Mapping[str, Model]) -> Verdict:
        settings = self.settings
        players = settings.players or self.game.players[0]
        smallest = self.game.setup(players, settings.rounds, settings.rules)
        verdict = judge(
            self.game,
            for_comparing(self.game, smallest),
            self.bot(fitted),
            None if self.target else self.incumbent(),
            self.yardsticks(),
            settings.judge_games,
            ("judge", settings.seed, generation),
            self.workers,
        )
        return against_record(verdict, self.saved.published) if self.target else verdict

    def is_out_of_time(self, seconds: float) -> bool:
        """Whether a run of the default size, which has taken this long, should stop early."""
        return False

    @cached_property
    def table(self) -> Setup:
        """The one that the run is for, or else the game's usual one."""
        asked = self.settings.players, self.settings.rounds, self.settings.rules
        return for_comparing(self.game, self.game.setup(*asked))

    @cached_property
    def survey(self) -> Survey:
        return survey(self.game, self.table, self.rules)

    @cached_property
    def budget(self) -> Budget:
        length = self.notes.get("length", self.survey.length)
        return Budget(self.survey, len(self.game.features), length)

    def yardsticks(self, time: float | None = None) -> dict[str, Bot]:
        """The baselines that the game names, or its author's bots, or ~mcts, or else ~random."""
        game = self.game
        if self.target:
            return {TARGET: self.target}
        if game.baselines is Game.baselines and self.rules:
            return self.rules
        if game.baselines is Game.baselines and game.look_ahead:
            simulations = self.budget.yardstick(places_at(game, self.table), time)
            return {f"mcts:{simulations}": MctsBot(game, simulations)}
        return {name: self.roster.get(name) for name in game.baselines}

    def incumbent(self) -> Bot | None:
        """Whom a new snapshot must not clearly lose to."""
        return self.snapshot(self.saved.published) if self.saved.published else None

    def checkpoint(self, metrics: Metrics, log_sizes: dict[str, int]) -> Checkpoint:
        """Close a generation."""
        self.saved = Checkpoint(
            settings=self.saved.settings,
            history=[*self.saved.history, metrics],
            log_sizes=log_sizes,
            learner=files_of(self.models),
            understudies=files_of(self.understudies),
            notes=self.notes,
            starts=files_of(self.starts) if metrics.published else self.saved.starts,
            losses=self.curriculum.losses,
        )
        return self.saved

    def draw_entries(
        self, generation: int, count: int, first: int = 0
    ) -> tuple[list[int], np.random.Generator]:
        """The curriculum's picks from the pool, and luck for the matches from game `first` on."""
        place = (generation, first) if first else (generation,)
        rng = np.random.default_rng(derive_seed("generation", self.settings.seed, *place))
        is_learned = self.settings.curriculum == "learned"
        model = self.models.get(self.curriculum.trainer.name) if is_learned else None
        return self.curriculum.draw(generation, model, count, rng), rng

    def match(
        self, generation: int, entry: int, learner: Bot, games: range, rng: np.random.Generator
    ) -> Match:
        """Generation 0 has no rivals but the learner itself."""
        sparring, history = self.pool[entry], self.saved.history

        def past() -> Bot:
            if not history:
                return learner
            return self.snapshot(history[rng.integers(len(history) // 2, len(history))])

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

    def snapshot(self, metrics: Metrics) -> Bot:
        return self.bot(self.folders.registry.load(*self.folders.place, metrics.version).models)


def files_of(models: Mapping[str, Model]) -> dict[str, ModelFile]:
    return {name: ModelFile.of(model) for name, model in models.items()}


def split(games: int, matches: int, first: int = 0) -> Iterator[range]:
    """The numbers of each match's games."""
    bounds = pairwise(first + games * match // matches for match in range(matches + 1))
    return (range(start, stop) for start, stop in bounds)
