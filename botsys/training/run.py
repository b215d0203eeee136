"""Start or resume a training run."""

import logging
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from botsys.bots.catalog import trainers_of
from botsys.bots.changes import check_models
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.game import Game, playable
from botsys.evaluation.checks.conformance import check_quickly
from botsys.evaluation.metrics import Metrics
from botsys.migrations.q_table_runs import checkpoint_from_snapshots
from botsys.models.registry import ModelRegistry, ModelSet, models_at
from botsys.support.errors import BotsysError
from botsys.support.workers import Workers, in_process
from botsys.training.archive import Archive, RunArchive
from botsys.training.checkpoint import Checkpoint
from botsys.training.examination import examined
from botsys.training.folders import RunFolders
from botsys.training.learners import learner_class, resumed, settle
from botsys.training.learners.sparring import SparringLearner, files_of
from botsys.training.loop import run_generations

Report = Callable[[Metrics, int | None, float | None], None]
"""Called with each generation's metrics and, if known, the last one's number and seconds left."""

logger = logging.getLogger(__name__)


def train(
    folders: RunFolders,
    asked: Mapping[str, Any],
    *,
    resume: bool = False,
    overwrite: bool = False,
    teacher: Path | None = None,
    bots_file: Path | None = None,
    rival_models: Path | None = None,
    workers: Workers = in_process,
    report: Report = lambda metrics, last, seconds: None,
    say: Callable[[str], None] = logger.info,
) -> Checkpoint:
    """Check the game, run the generation loop, and examine what it published."""
    game, started = playable(folders.game), time.monotonic()
    if folders.model_set not in game.pools:
        known = ", ".join(game.pools)
        raise BotsysError(f"{game.name} has no set {folders.model_set!r} to train; it has {known}")
    # By default rivals are from this run's folder if another set was trained there, else shipped.
    beside = folders.model_set != "bot" and folders.registry.published(game.slug, "bot")
    rival_models = rival_models or (folders.models if beside else None)
    roster = Roster(game, ModelRegistry(rival_models) if rival_models else None, bots_file)

    start = None
    if teacher and not (resume and folders.checkpoint.exists()):
        start = models_at(teacher, *folders.place)
        logger.info("Starting from %s", start.folder)
        check_models(game, start, may_refuse=False)

    def prepare() -> tuple[SparringLearner, bool]:
        """The learner, and whether it goes on with an earlier run."""
        if earlier := resume and (Checkpoint.of(folders) or checkpoint_from_snapshots(folders)):
            saved = resumed(game, earlier, asked, folders.logs)
        else:
            saved = new_run(game, asked, start)
        kind = learner_class(game, saved.settings)
        return kind(folders, saved, roster, workers, started), bool(earlier)

    prepare()  # Bad settings, and then a faulty game, fail here, before any folder is touched.
    check_quickly(game)
    for folder, name in roster.used.items():
        logger.info("The rival ~%s plays from %s", name, folder)
    with folders.locked():
        learner, is_resumed = prepare()
        for line in learner.describe() if learner.generations() else ():
            say(line)
        if not is_resumed:
            folders.clear(overwrite)
            learner.saved.write(folders.checkpoint)
        archive = RunArchive(folders, learner)
        archive.recover()
        if learner.generations():
            learner.recall()
        run_in_time(learner, archive, report)
        return examined(learner)


def new_run(game: Game, asked: Mapping[str, Any], teacher: ModelSet | None) -> Checkpoint:
    settings = settle(game, asked)
    if teacher and settings.learner != "self-play":
        raise BotsysError(f"--from does not apply to --learner {settings.learner}")
    if teacher:
        TrainedBot(trainers_of(game), teacher)  # Refuses models that do not fit the game.
    files = files_of(teacher.models) if teacher else {}
    return Checkpoint(settings=settings.model_dump(mode="json"), teacher=files)


def run_in_time(learner: SparringLearner, archive: Archive, report: Report) -> None:
    """Run the generations. An open-ended run stops after the one that uses up its time."""
    generations, clock, is_open_ended = learner.generations(), learner.clock, learner.is_open_ended
    for metrics in run_generations(learner, archive):
        report(metrics, None if is_open_ended else generations[-1], clock.left if clock else None)
        if is_open_ended and not learner.is_open_ended:
            return
