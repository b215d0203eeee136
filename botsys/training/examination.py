"""The end of a run: choose how its bot searches, measure the levels, and give the verdict."""

import logging

from botsys.bots.instant import InstantBot
from botsys.bots.planning import trained_bot
from botsys.bots.trained import TrainedBot
from botsys.evaluation.compare import Allowance
from botsys.evaluation.metrics import Metrics
from botsys.evaluation.seating import spread_of_tables
from botsys.models.levels_file import write_levels
from botsys.training.checkpoint import Checkpoint
from botsys.training.ending import calibration, verdict
from botsys.training.ending.search_trial import choose_search
from botsys.training.learners.sparring import SparringLearner

FEWEST_ENDING_GAMES = 800
"""A run that reads no clock spends half as many games on the search, the levels and the verdict as
it trained on, but at least this many."""
MOST_ENDING_GAMES = 60_000
"""The most games for that ending, with or without a clock."""

logger = logging.getLogger(__name__)


def examined(learner: SparringLearner) -> Checkpoint:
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
    has_levels = folders.model_set == "bot"
    shares = allowance.split([0.6] * bool(may_search) + [1] * has_levels + [1])
    if may_search and isinstance(instant := bot.without_search, InstantBot):
        choose_search(instant, learner.table, next(shares), workers).write(bot.models.folder)
        bot = bot_of(saved.published)
    if has_levels:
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
