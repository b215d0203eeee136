"""Fit one set of models from logs alone."""

import logging

from botsys.bots.catalog import trainers_of
from botsys.bots.instant import InstantBot
from botsys.bots.planning import trained_bot
from botsys.engine.game import Game
from botsys.evaluation.metrics import Metrics
from botsys.evaluation.seating import for_comparing
from botsys.learning.options import Method
from botsys.models.levels_file import read_levels
from botsys.models.registry import ModelSet
from botsys.models.search_file import SearchPlan
from botsys.support.errors import BotsysError
from botsys.support.workers import in_process
from botsys.training.archive import Archive
from botsys.training.checkpoint import under_rules
from botsys.training.ending import calibration
from botsys.training.ending.search_trial import choose_search
from botsys.training.folders import RunFolders
from botsys.training.learners.outcomes import Outcomes
from botsys.training.logs import log_files
from botsys.training.loop import run_generations

logger = logging.getLogger(__name__)


def retrain(folders: RunFolders, method: Method | None = None) -> Metrics:
    """Fit and save a set from the logs, and publish it unless it is worse than that in service."""
    folders = under_rules(folders, None, is_continued=True)
    if not log_files(folders.logs, folders.game.slug):
        raise BotsysError(
            f"{folders.logs} holds no logs called {folders.game.slug}-*.jsonl; "
            "name their folder with --data"
        )
    with folders.locked():
        learner = Outcomes(folders, method)
        (metrics,) = run_generations(learner, Archive(folders, learner.trainers))
    if not metrics.published:
        logger.warning("%s is held back, and the set in service stays.", metrics.version)
    elif isinstance(folders.game, Game) and folders.model_set == "bot":
        models = folders.registry.load(*folders.place, metrics.version)
        if not SearchPlan.read(models.folder):
            _search_for(folders.game, models, learner.may_search)
        if not read_levels(models.folder):
            calibration.level_snapshot(folders.game, models, calibration.QUICK)
    return metrics


def _search_for(game: Game, models: ModelSet, may_search: bool) -> None:
    bot = trained_bot(game, trainers_of(game), models, 0)
    if may_search and isinstance(bot, InstantBot):
        setup = for_comparing(game, game.setup(models.only_players))
        choose_search(bot, setup, calibration.QUICK, in_process).write(models.folder)
