"""Start or resume a training run, or fit one set from logs."""

import logging
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from botsys.bots.catalog import trainers_of
from botsys.bots.changes import check_models
from botsys.bots.instant import InstantBot
from botsys.bots.planning import trained_bot
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.game import Game, playable
from botsys.evaluation.checks.conformance import check_quickly
from botsys.evaluation.compare import Allowance
from botsys.evaluation.metrics import Metrics
from botsys.evaluation.seating import for_comparing, spread_of_tables
from botsys.learning.options import Method
from botsys.migrations.q_table_runs import checkpoint_from_snapshots
from botsys.models.levels_file import read_levels, write_levels
from botsys.models.registry import ModelRegistry, ModelSet, models_at
from botsys.models.search_file import SearchPlan
from botsys.support.errors import BotsysError
from botsys.support.workers import Workers, in_process
from botsys.training.archive import Archive, RunArchive
from botsys.training.checkpoint import Checkpoint, under_rules
from botsys.training.ending import calibration, verdict
from botsys.training.ending.search_trial import choose_search
from botsys.training.folders import RunFolders
from botsys.training.learners import learner_class, resumed, settle
from botsys.training.learners.outcomes import Outcomes
from botsys.training.learners.sparring import SparringLearner, files_of
from botsys.training.logs import log_files
from botsys.training.loop import run_generations

Report = Callable[[Metrics, int | None, float | None], None]
"""Called with each generation's metrics and, if known, the last one's number and seconds left."""
FEWEST_ENDING_GAMES = 800
"""A run that reads no clock spends half as many games on the search, the levels and the verdict as
it trained on, but at least this many."""
MOST_ENDING_GAMES = 60_000
"""The most games for that ending, with or without a clock."""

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
        return _examined(learner)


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


def _examined(learner: SparringLearner) -> Checkpoint:
    """Choose the published set's search, measure its levels and add the verdict, unless done."""
    game, folders, saved, workers = learner.game, learner.folders, learner.saved, learner.workers
    if not saved.published or (
        saved.conclusion and saved.conclusion.version == saved.published.version
    ):
        return saved

    def bot_of(metrics: Metrics) -> TrainedBot:
        models = folders.registry.load(*folders.place, metrics.version)
        return trained_bot(game, learner.roster.trainers, models, None)

    games = min(max(saved.history[-1].games // 2, FEWEST_ENDING_GAMES), MOST_ENDING_GAMES)
    clock, bot = learner.clock, bot_of(saved.published)
    allowance = (
        Allowance(MOST_ENDING_GAMES, max(clock.left, clock.ending / 2))
        if clock
        else Allowance(games)
    )
    may_search = isinstance(bot, InstantBot) and saved.plan and not saved.plan.is_mixed
    shares = allowance.split([0.6] * bool(may_search) + [1, 1])
    if may_search and isinstance(instant := bot.without_search, InstantBot):
        choose_search(instant, learner.table, next(shares), workers).write(bot.models.folder)
        bot = bot_of(saved.published)
    if folders.model_set == "bot":
        logger.info("Measuring the levels.")
        sizes = [only] if (only := learner.settings.players) else game.players
        setups = spread_of_tables(game, learner.table, sizes, calibration.MOST_TABLES)
        dial = calibration.measure_levels(game, setups, bot, next(shares), workers)
        write_levels(bot.models.folder, dial)
    trained = {size for entry in learner.pool for size in entry.players}
    setups = spread_of_tables(game, learner.table, trained, verdict.MOST_TABLES)
    halfway = learner.kept(saved.published.generation // 2)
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
