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
from botsys.evaluation.compare import Allowance
from botsys.evaluation.conformance import check_quickly
from botsys.evaluation.match import spread_of_tables
from botsys.evaluation.metrics import Metrics
from botsys.learning.options import Method
from botsys.models.levels import read_levels, write_levels
from botsys.models.registry import ModelRegistry, ModelSet, models_at
from botsys.support.errors import BotsysError
from botsys.support.workers import Workers, in_process
from botsys.training import calibration, verdict
from botsys.training.archive import Archive, RunArchive
from botsys.training.checkpoint import Checkpoint
from botsys.training.folders import RunFolders
from botsys.training.learners import learner_class, settle
from botsys.training.learners.outcomes import Outcomes
from botsys.training.learners.sparring import SparringLearner, files_of
from botsys.training.logs import log_files
from botsys.training.loop import run_generations

Report = Callable[[Metrics, int], None]
"""Hears of each generation, and which will be the last."""
ENDING_SECONDS = 22
"""For the levels and the verdict of a run that goes by the clock."""
FEWEST_ENDING_GAMES, MOST_ENDING_GAMES = 800, 60_000
"""Any other run gives them half as many games as it trained on, within these bounds."""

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
        games = max(sum(each.games for each in learner.saved.history) // 2, FEWEST_ENDING_GAMES)
        allowance = Allowance(min(games, MOST_ENDING_GAMES))
        if not (game.is_quick_to_play_out or asked.keys() & {"generations", "games"}):
            allowance = Allowance(MOST_ENDING_GAMES, ENDING_SECONDS / (4 if is_late else 1))
        return _examined(learner, allowance)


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


def _examined(learner: SparringLearner, allowance: Allowance) -> Checkpoint:
    """Add the verdict on the published set, and measure its levels, unless that is done."""
    game, folders, saved, workers = learner.game, learner.folders, learner.saved, learner.workers
    if not saved.published or (
        saved.conclusion and saved.conclusion.version == saved.published.version
    ):
        return saved

    def bot_of(metrics: Metrics) -> TrainedBot:
        models = folders.registry.load(*folders.place, metrics.version)
        return trained_bot(game, learner.roster.trainers, models, None)

    bot, shares = bot_of(saved.published), allowance.split([1, 1])
    if folders.model_set == "bot":
        logger.info("Measuring the levels.")
        sizes = [only] if (only := learner.settings.players) else game.players
        setups = spread_of_tables(game, learner.table, sizes, calibration.MOST_TABLES)
        dial = calibration.measure_levels(game, setups, bot, next(shares), workers)
        write_levels(bot.models.folder, dial)
    trained = {size for entry in learner.pool for size in entry.players}
    setups = spread_of_tables(game, learner.table, trained, verdict.MOST_TABLES)
    halfway = saved.history[saved.published.generation // 2]
    earlier = bot_of(halfway) if halfway.generation < saved.published.generation else None
    rivals = verdict.rivals_of(learner.roster)
    conclusion = verdict.give_verdict(
        game, setups, bot, rivals, earlier, next(shares), workers, folders.model_set
    )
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
        models = folders.registry.load(*folders.place, metrics.version)
        if not read_levels(models.folder):
            calibration.level_snapshot(folders.game, models, calibration.QUICK)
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
