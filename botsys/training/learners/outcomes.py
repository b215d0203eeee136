"""Learn from games that are already in the logs: posted episodes, GEMP's, or an earlier run's."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import filterfalse

from botsys.bots.catalog import trainers_of
from botsys.engine.game import Game, playable
from botsys.evaluation.estimates import share_of
from botsys.evaluation.seating import for_comparing
from botsys.evaluation.wording import counted, with_interval
from botsys.learning.agreement import agreement
from botsys.learning.options import METHODS, FitOptions, Method
from botsys.learning.outcomes import are_all_wins
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.learning.value import PositionValueTrainer
from botsys.models.model import Model
from botsys.steps.table import StepTable
from botsys.support.errors import BotsysError
from botsys.training.algorithms import ALGORITHMS
from botsys.training.algorithms.base import Progress
from botsys.training.checkpoint import Checkpoint
from botsys.training.folders import RunFolders
from botsys.training.judge import UNJUDGED, Judgement
from botsys.training.learners import learner_class, settings_of
from botsys.training.learners.base import Learner
from botsys.training.learners.online import OnlineLearner
from botsys.training.learners.online_settings import OnlineSettings
from botsys.training.learners.selection import with_greed
from botsys.training.logs import LogReader, check_logs_present, infer_names, log_files
from botsys.training.plan import make_plan
from botsys.training.played import Played
from botsys.training.settings import FitSettings
from botsys.training.succession import incumbent_of, judge_succession

POSTED = FitSettings(learner="outcomes", region_steps=2000)
"""The settings for logs that no run made: fit on the steps since the models last changed, and on
earlier ones too in a region that has few."""
PASSES = 20
"""The most epochs for a model that is fitted from nothing."""
MOST_SAMPLES = 2_000_000
"""The most steps that such a fit sees, over all its epochs."""

logger = logging.getLogger(__name__)


class FromScratch(OnlineSettings):
    """For the logs of a run that learned from every step, without its checkpoint."""

    def snapshot_options(
        self, generation: int, trainer: str, starts: Mapping[str, Model]
    ) -> FitOptions:
        options = super().snapshot_options(generation, trainer, starts)
        return replace(options, passes=PASSES, most_samples=MOST_SAMPLES, learning_rate_scale=2)


class Outcomes(Learner):
    """Fits one generation from logs. Given a run's checkpoint, it rebuilds the published set."""

    remedy = "the messages above say why"

    def __init__(self, folders: RunFolders, method: Method | None) -> None:
        trainers, settings = trainers_of(folders.game, folders.model_set), POSTED
        reader = LogReader(trainers)
        if saved := Checkpoint.of(folders):
            if saved.published is None:
                raise BotsysError(f"the run in {folders.logs} has not finished a generation")
            game = playable(folders.game)
            settings = own = settings_of(game, saved)
            learner = learner_class(game, saved.settings)
            trainers = saved.as_they_were(learner.trainers_for(folders, own))
            reader = LogReader(trainers, saved.published.generation, saved.feature_versions)
        elif not method and _has_values(folders):
            settings = own = FromScratch.model_validate({})
            trainers = [*OnlineLearner.trainers_for(folders, own)]
            reader = LogReader(trainers)
        super().__init__(trainers, settings.model_copy(update={"method": method} if method else {}))
        logger.info("Fitting by %s: %s.", self.settings.method, METHODS[self.settings.method])
        self.starts = saved.starts_for(trainers) if saved else {}
        self.may_search = bool(saved and saved.plan and not saved.plan.is_mixed)

        self._folders, self._incumbent = folders, incumbent_of(folders)
        check_logs_present(folders, trainers, saved.log_sizes if saved else {})
        infer_names(folders, trainers, saved.learner if saved else {})

        latest, counts = dict[str, int](), Counter[str]()
        # A checkpoint has the models that look ahead, which then need no fit.
        unneeded = {
            t.log(folders.logs).path for t in trainers if saved and t.model_set == COMPANIONS
        }
        for tables in reader.read(
            [*filterfalse(unneeded.__contains__, log_files(folders.logs, folders.game.slug))]
        ):
            self.remember(tables)
            for name, steps in tables.items():
                latest[name] = int(steps.generations[-1])
                counts[name] += len(steps)
        self._generation = reader.last_generation or max(latest.values(), default=0)
        for trainer in self.players:
            if replayed := self.replayed(trainer, self._generation):
                used, read = f"{len(replayed):,}", f"{counts[trainer.name]:,}"
                logger.info("%s learns from %s of %s steps", trainer.name, used, read)
                if settings is POSTED:
                    self._report_agreement(trainer, replayed)
        if isinstance(settings, FromScratch):
            self._start_from_scratch(playable(folders.game), settings)

    def generations(self) -> range:
        return range(self._generation, self._generation + 1)

    def play(self, generation: int) -> Iterator[Played]:
        """Play nothing: the steps were read from the logs."""
        return iter(())

    def fit(self, generation: int) -> dict[str, Model]:
        """Fit the set. A decision with nothing to learn from keeps the model that is in service."""
        fitted, serving = super().fit(generation), self._incumbent
        for trainer in self.players:
            if trainer.name in fitted:
                continue
            if not (log := trainer.log(self._folders.logs).path).exists():
                logger.warning("%s has no log: %s is missing", trainer.name, log)
            if serving and trainer.name in serving.models:
                logger.warning("%s keeps the model that is in service", trainer.name)
                fitted[trainer.name] = serving.models[trainer.name]
        return fitted

    def judge(self, generation: int, fitted: Mapping[str, Model]) -> Judgement:
        """Another engine's game cannot be played here, so its set goes unjudged."""
        if self._incumbent and isinstance(game := self._folders.game, Game):
            return judge_succession(game, fitted, self._incumbent)
        return UNJUDGED

    def _start_from_scratch(self, game: Game, settings: OnlineSettings) -> None:
        """Set `starts` to untrained models, of the kinds that a run on this game would make."""
        plan = make_plan(game, for_comparing(game, game.setup()), None, None)
        hyper, starts = settings.hyperparameters(0, len(game.features)), {}
        algorithm = ALGORITHMS[plan.algorithm](game, self.trainers, plan, hyper, Progress())
        for trainer in self.trainers:
            if trainer.model_set != "*" and (steps := self.replayed(trainer, self._generation)):
                starts[trainer.name] = algorithm.new_model(trainer, steps)
        self.may_search = not plan.is_mixed
        self.starts = with_greed(starts, is_greedy=not plan.is_mixed)

    def _report_agreement(self, trainer: Trainer, steps: StepTable) -> None:
        method = self.settings.method
        if method == "advantages" and are_all_wins(steps):
            logger.info("%s has only winners' moves, and imitates them", trainer.name)
        elif method != "imitation":
            return
        if not (found := agreement(trainer, steps, self.settings.fit_options(self._generation))):
            logger.info("%s has too few games to hold any out", trainer.name)
            return
        share = with_interval("win", share_of(found.share, found.steps))
        held_out = f"{counted(found.steps, 'step')} of {counted(found.games, 'held-out game')}"
        logger.info(
            f"{trainer.name}'s agreement with {held_out} is {share}; "
            f"guessing would give {found.by_chance:.1%}"
        )


def _has_values(folders: RunFolders) -> bool:
    game = folders.game
    return isinstance(game, Game) and PositionValueTrainer(game).log(folders.logs).size() > 0
