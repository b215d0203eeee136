"""Find how far a bot must be weakened to play at each level.

Games are few and noisy, so they are placed as QUEST places its trials (Watson and Pelli, 1983):
each stint is played where the curves that fit the stints so far say that a level lies.
"""

from collections.abc import Callable
from itertools import cycle, islice, product

import numpy as np

from botsys.bots.catalog import trainers_of
from botsys.bots.planning import BUDGETS, InstantBot, SearchBot, trained_bot
from botsys.bots.trained import TrainedBot
from botsys.bots.weakened import Weakened
from botsys.engine.bot import Bot, RandomBot
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.engine.spec import GameSpec
from botsys.evaluation.match import for_comparing, lineup_of, places_at, play_match
from botsys.learning.value import VALUE_TRAINER
from botsys.models.levels import AIMS, Level, LevelName, read_levels, write_levels
from botsys.models.registry import ModelRegistry, ModelSet
from botsys.support.arrays import Floats
from botsys.support.workers import Workers, in_process
from botsys.training.budget import ENDING, LEAST_SHARE, Budget
from botsys.training.survey import survey

STINTS, FAR = 16, 0.3
FEWEST_GAMES, ENOUGH_GAMES, MOST_GAMES = 24, 480, 6000
LOG_SLACKS = np.linspace(-5, 9, 281)
CARELESS = 30
"""At this slack most calls are a toss-up. Whatever lies past it is also a lean to a bad habit."""

_MIDDLES, _SLOPES, _FLOORS = np.array(
    [*product(LOG_SLACKS[::3], (0.8, 1.3, 2, 3.5), (0, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8))]
).T[:, :, None]
CURVES: Floats = _FLOORS + (1 - _FLOORS) / (1 + np.exp(_SLOPES * (LOG_SLACKS - _MIDDLES)))
"""(curves, slacks): ways in which strength may fall. Luck keeps it off 0 in many games."""
_FLOORLESS: Floats = CURVES[_FLOORS[:, 0] == 0]
"""For a bot with a bad habit, whose strength may level off for a while, but ends at 0."""


def copy_snapshot(
    game: GameSpec, models: ModelSet, registry: ModelRegistry, name: str, time: float = ENDING / 10
) -> str:
    """Keep a snapshot in another registry, with its levels, and return its version."""
    generation = max(model.training.get("generation", 0) for model in models.models.values())
    version = registry.save(game.slug, name, models.models, generation, "copy", models.fingerprint)
    copy = registry.load(game.slug, name, version)
    if levels := read_levels(models.folder):
        write_levels(copy.folder, levels)
    elif isinstance(game, Game) and name == "bot":
        level_snapshot(game, copy, time)
    return version


def level_snapshot(game: Game, models: ModelSet, time: float = ENDING / 10) -> None:
    """Measure the levels of a set that no run has just published."""
    if not read_levels(models.folder):
        setup = for_comparing(game, game.setup(models.only_players))
        found, bot = survey(game, setup, {}), trained_bot(game, trainers_of(game), models, None)
        budget = Budget(found, len(game.features), found.length)
        write_levels(models.folder, measure_levels(game, setup, bot, budget, time, in_process))


def measure_levels(
    game: Game, setup: Setup, bot: TrainedBot, budget: Budget, time: float, workers: Workers
) -> dict[LevelName, Level]:
    """`time` is in microseconds of one core."""

    def slacks(own: TrainedBot, pick_cost: float, share: float) -> dict[LevelName, Floats]:
        games = np.clip(share * time / (budget.length * pick_cost), FEWEST_GAMES, MOST_GAMES)
        strength = _strength_against(game, setup, own, int(games / STINTS), workers)
        return _slacks(strength, _FLOORLESS if _bad_habit(game, own) else CURVES)

    policy, cost = TrainedBot(bot.trainers, bot.models), budget.survey.pick_cost
    if not isinstance(bot, InstantBot):
        in_play = alone = slacks(policy, cost, 1)
    else:
        stand_in, search_cost = _stand_in(bot, budget, 0.8 * time)
        in_play, alone = slacks(stand_in, cost + search_cost, 0.8), slacks(policy, cost, 0.2)
    return {
        name: Level(
            slack=slack,
            policy_slack=alone[name][0],
            lean=_lean(game, bot, slack),
            strength=strength,
        )
        for name, (slack, strength) in in_play.items()
    }


def _bad_habit(game: Game, bot: TrainedBot) -> str | None:
    """The game's, if the bot plays by log-odds alone, which a lean can be added to."""
    is_greedy = any(model.greedy for model in bot.models.models.values())
    return None if is_greedy or VALUE_TRAINER in bot.models.models else game.bad_habit


def _lean(game: Game, bot: TrainedBot, slack: float) -> dict[str, float]:
    habit = _bad_habit(game, bot)
    return {habit: round(slack - CARELESS, 4)} if habit and slack > CARELESS else {}


def _stand_in(bot: InstantBot, budget: Budget, time: float) -> tuple[TrainedBot, float]:
    """The bot with as much of its search as there is time for, and what that costs a pick."""
    if not isinstance(bot, SearchBot) or bot.search == "rollouts":  # Those change few choices.
        return bot.without_search, 0
    cost = budget.search_cost(bot.search)
    share = float(np.clip(time / (ENOUGH_GAMES * budget.length * cost), LEAST_SHARE, 1))
    positions = round(share * BUDGETS[bot.search])
    return SearchBot(bot.game, bot.trainers, bot.models, bot.search, positions), share * cost


Strength = Callable[[float, int], tuple[float, float]]
"""From a slack and a stint's number, to the strength on the scale of AIMS and its variance."""


def _strength_against(
    game: Game, setup: Setup, bot: TrainedBot, games: int, workers: Workers
) -> Strength:
    places = places_at(game, setup)
    games = -(-games // places) * places  # Each seat equally often.

    def results(rival: Bot, stint: int, count: int = games) -> Floats:
        lineup = lineup_of(rival, [bot], places)
        outcome = play_match(game, setup, lineup, count, ("levels", stint), workers)
        return (outcome.shares if outcome.goal == "win" else outcome.scores)[:, 0]

    def mean_at(slack: float, stint: int) -> float:
        lean = _lean(game, bot, slack)
        led = TrainedBot(bot.trainers, bot.models, lean) if lean else bot
        return float(results(Weakened(game, led, slack, slack), stint).mean())

    if game.plays_for == "win":
        return lambda slack, stint: (places * mean_at(slack, stint), (places - 1) / games)
    worst, best = (results(each, -1, 3 * games) for each in (RandomBot(), bot))
    span = max(float(best.mean() - worst.mean()), 1e-300)
    variance = min(float(best.var() + worst.var()) / 2 / games, span**2) / (span**2 or 1)
    return lambda slack, stint: (
        float(np.clip((mean_at(slack, stint) - worst.mean()) / span, -2, 3)),
        variance,
    )


def _slacks(strength: Strength, curves: Floats = CURVES) -> dict[LevelName, Floats]:
    """For each level, its slack and the strength that it has there."""
    misfits = {aim: np.zeros(len(curves)) for aim in AIMS.values()}

    def nearest(aim: float) -> tuple[int, float]:
        weights = np.exp((misfits[aim].min() - misfits[aim]) / 2)
        expected = weights @ curves / weights.sum()
        # An aim below the curve's floor would be sought without end: stop where it levels off.
        place = int(np.abs(expected - max(aim, expected[-1] + 0.04)).argmin())
        return place, float(expected[place])

    for stint, wanted in enumerate(islice(cycle(AIMS.values()), STINTS)):
        place, _ = nearest(wanted)
        measured, variance = strength(float(np.exp(LOG_SLACKS[place])), stint)
        for aim, own in misfits.items():
            # No curve is the true one, so a stint says less about a level the farther off it is.
            own += (curves[:, place] - measured) ** 2 / (
                variance + 1e-4 + (FAR * (measured - aim)) ** 2
            )
    found = {name: nearest(aim) for name, aim in AIMS.items()}
    return {name: np.round([np.exp(LOG_SLACKS[at]), own], 4) for name, (at, own) in found.items()}
