"""Start or resume a training run, or fit one set from logs."""

import logging
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from botsys.bots.catalog import trainers_of
from botsys.bots.changes import check_models
from botsys.bots.planning import trained_bot
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.game import Game, playable
from botsys.evaluation.conformance import check_quickly
from botsys.evaluation.metrics import Metrics
from botsys.learning.options import Method
from botsys.models.levels import write_levels
from botsys.models.registry import ModelRegistry, ModelSet, models_at
from botsys.support.errors import BotsysError
from botsys.support.workers import Workers, in_process
from botsys.training.archive import Archive, RunArchive
from botsys.training.checkpoint import Checkpoint
from botsys.training.conclusion import Examination
from botsys.training.difficulty import level_snapshot, measure_levels
from botsys.training.folders import RunFolders
from botsys.training.learners import learner_class, settle
from botsys.training.learners.outcomes import Outcomes
from botsys.training.learners.sparring import SparringLearner, files_of
from botsys.training.logs import log_files
from botsys.training.loop import run_generations

Report = Callable[[Metrics, int], None]
"""Hears of each generation, and which will be the last."""
HURRIED = 0.25
"""The share of their usual games that the levels and the verdict get, when time is up."""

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
    report: Report = lambda metrics, last: None,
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
        if earlier := resume and (Checkpoint.of(folders) or Checkpoint.of_table(folders)):
            saved = _resumed(folders, earlier, asked)
        else:
            saved = new_run(game, asked, start)
        return learner_class(game, saved.settings)(folders, saved, roster, workers), bool(earlier)

    prepare()  # Bad settings, and then a faulty game, fail here, before any folder is touched.
    check_quickly(game)
    for folder, name in roster.used.items():
        logger.info("The rival ~%s plays from %s", name, folder)
    with folders.locked():
        learner, is_resumed = prepare()
        if not is_resumed:
            folders.clear(overwrite)
            learner.saved.write(folders.checkpoint)
        archive = RunArchive(folders, learner)
        archive.recover()
        if learner.generations():
            learner.recall()
        is_late = run_in_time(learner, archive, asked, report, started)
        return _examined(learner, HURRIED if is_late else 1)


def new_run(game: Game, asked: Mapping[str, Any], teacher: ModelSet | None) -> Checkpoint:
    settings = settle(game, asked)
    if teacher and settings.learner != "self-play":
        raise BotsysError(f"--from does not apply to --learner {settings.learner}")
    if teacher:
        TrainedBot(trainers_of(game), teacher)  # Refuses models that do not fit the game.
    files = files_of(teacher.models) if teacher else {}
    return Checkpoint(settings=settings.model_dump(mode="json"), teacher=files)


def run_in_time(
    learner: SparringLearner,
    archive: Archive,
    asked: Mapping[str, Any],
    report: Report,
    started: float | None = None,
) -> bool:
    """Says whether a run of the default size has used up its time."""
    generations, started, is_late = learner.generations(), started or time.monotonic(), False
    for metrics in run_generations(learner, archive):
        report(metrics, generations[-1])
        is_sized_by_hand = asked.keys() & {"generations", "games"}
        is_late = not is_sized_by_hand and learner.is_out_of_time(time.monotonic() - started)
        if is_late and metrics.generation < generations[-1]:
            logger.warning(
                "Stopped after generation %d, since this game or machine is slow and a "
                "default run keeps to three minutes. Add --resume to go on.",
                metrics.generation,
            )
            break
    return is_late


def _examined(learner: SparringLearner, share: float) -> Checkpoint:
    """Add the conclusion on the published set, and measure its levels, unless that is done."""
    folders, saved, budget = learner.folders, learner.saved, learner.budget
    if not saved.published or (
        saved.conclusion and saved.conclusion.version == saved.published.version
    ):
        return saved
    models = folders.registry.load(*folders.place, saved.published.version)
    bot = trained_bot(learner.game, learner.roster.trainers, models, None)
    table = learner.game, learner.table, bot, budget
    for_levels, for_verdict = (share * each for each in budget.ending(saved.history[-1].games))
    if folders.model_set == "bot":
        logger.info("Measuring ~easy and ~medium.")
        write_levels(models.folder, measure_levels(*table, for_levels, learner.workers))
    yardsticks = learner.yardsticks(for_verdict)
    examination = Examination(*table, for_verdict / len(yardsticks), learner.workers)
    conclusion = examination.conclude(folders.model_set, yardsticks, learner.roster.get("random"))
    saved = saved.model_copy(update={"conclusion": conclusion})
    saved.write(folders.checkpoint)
    return saved


def retrain(folders: RunFolders, method: Method | None = None) -> Metrics:
    """Fit and save a set from the logs, and publish it unless it is worse than that in service."""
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
        level_snapshot(folders.game, folders.registry.load(*folders.place, metrics.version))
    return metrics


def _resumed(folders: RunFolders, saved: Checkpoint, asked: Mapping[str, Any]) -> Checkpoint:
    """A resumed run may change only the setting that gives its length."""
    game = playable(folders.game)
    before = settle(game, saved.settings)
    if asked.get("learner", before.learner) != before.learner:
        raise BotsysError(f"the run in {folders.logs} is another learner's: {before.learner}")
    now = settle(game, before.model_dump() | dict(asked), type(before))
    for name, value in now:
        if name != now.length and value != getattr(before, name):
            raise BotsysError(
                f"the run in {folders.logs} has {name} = {getattr(before, name)!r}, "
                f"not {value!r}; only --{now.length} can change when it is resumed"
            )
    return saved.model_copy(update={"settings": now.model_dump(mode="json")})
