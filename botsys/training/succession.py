"""Judge a set that was fitted from logs against the one in service."""

import logging
from collections.abc import Mapping
from dataclasses import replace

from botsys.bots.catalog import trainers_of
from botsys.bots.changes import check_models
from botsys.bots.planning import trained_bot
from botsys.engine.bot import Bot, Exploring
from botsys.engine.game import Game
from botsys.evaluation.match import play_match
from botsys.evaluation.seating import against, for_comparing
from botsys.evaluation.wording import MEASURES, counted, figure, with_interval
from botsys.models.file import contents_of
from botsys.models.model import Model
from botsys.models.registry import ModelSet
from botsys.support.errors import BotsysError
from botsys.training.folders import RunFolders
from botsys.training.judge import UNJUDGED, Judgement

QUICK_GAMES, GAMES, SEARCHED_GAMES = 8000, 1000, 60
EPSILON = 0.02
"""Both sides' chance of a random move. Without it, greedy bots would repeat one game."""

logger = logging.getLogger(__name__)


def incumbent_of(folders: RunFolders) -> ModelSet | None:
    """The set in service, if there is one that can still play."""
    if not folders.registry.published(*folders.place):
        return None
    try:
        models = folders.registry.load(*folders.place)
        trained_bot(folders.game, trainers_of(folders.game), models, 0)
        check_models(folders.game, models)
    except BotsysError as error:
        logger.info("The set in service cannot play, and will be replaced: %s", error)
        return None
    return models


def judge_succession(game: Game, fitted: Mapping[str, Model], incumbent: ModelSet) -> Judgement:
    """Hold the new set back if it loses to the incumbent beyond the 95% interval."""
    if contents_of(fitted) == contents_of(incumbent.models):
        return UNJUDGED
    trainers, sets = trainers_of(game), (ModelSet(None, fitted), incumbent)
    record = next(iter(incumbent.models.values())).training
    rules = None if game.constructor_rules else record.get("rules")
    setup = game.setup(incumbent.only_players, record.get("rounds"), rules)
    setup = for_comparing(game, setup)

    def holds_its_own(new: Bot, old: Bot, games: int) -> bool:
        lineup = against(game, setup, Exploring(new, EPSILON), Exploring(old, EPSILON))
        outcome = play_match(game, setup, lineup, games, "retrain")
        goal, result = outcome.goal, outcome.result()
        logger.info(
            "Over %s the new set's %s is %s, and that of the set in service %s.",
            counted(games, "game"),
            MEASURES[goal],
            with_interval(goal, result),
            figure(goal, outcome.result(1).mean, result),
        )
        return outcome.lead().high >= 0

    new, old = (trained_bot(game, trainers, each, 0) for each in sets)
    is_fit = holds_its_own(new, old, QUICK_GAMES if game.is_quick_to_play_out else GAMES)
    new, old = (trained_bot(game, trainers, each, None) for each in sets)
    if is_fit and old.searches and not new.searches:
        is_fit = holds_its_own(new, old, SEARCHED_GAMES)
    return replace(UNJUDGED, published=is_fit)
