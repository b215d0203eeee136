"""Find how ~bot should search: for how many positions there is time, and whether that pays."""

from dataclasses import replace

import numpy as np

from botsys.bots.instant import InstantBot
from botsys.bots.planning import SearchBot
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot
from botsys.engine.play import Answers, play
from botsys.engine.rules import Setup
from botsys.evaluation.compare import Allowance, compare
from botsys.evaluation.match import start_match
from botsys.evaluation.seating import places_at
from botsys.models.search_file import SearchPlan
from botsys.models.valuation import Search
from botsys.support.workers import Workers

SECONDS_A_MOVE = 0.035
"""In the slowest of a few sampled positions, which leaves room for others below 50 ms."""
TIMED_POSITIONS = 5
PROBES: dict[Search, int] = {"minimax": 200, "rollouts": 40, "mcts": 10}
FEWEST: dict[Search, int] = {"minimax": 30, "rollouts": 16, "mcts": 100}
LARGEST_BUDGET = 4000
"""The budget at which a search is timed, the least that is worth having, and the most."""
TRIAL_SHARE, FEWEST_GAMES = 0.1, 8
"""Of its budget, for a search in a trial. With the whole there would be too few games."""

NO_SEARCH = SearchPlan(search="none", budget=0)


def choose_search(
    bot: InstantBot, setup: Setup, allowance: Allowance, workers: Workers
) -> SearchPlan:
    """Trials are short. Minimax has the benefit of the doubt, and MCTS the burden of proof."""
    game, picks = bot.game, _picks_of_a_game(bot, setup)
    positions = picks[:: len(picks) // TIMED_POSITIONS + 1]
    seconds_a_game = SECONDS_A_MOVE * len(picks) / places_at(game, setup)
    first = bot.critic.valuation.fitting_search
    searches: list[Search] = [first, "mcts"] if bot.look.is_open else [first]
    best, holder = NO_SEARCH, bot
    for search, share in zip(searches, allowance.split([1] * len(searches)), strict=True):
        if (budget := _affordable(bot, search, positions)) < FEWEST[search]:
            continue
        challenger = SearchBot(bot, search, max(round(TRIAL_SHARE * budget), FEWEST[search]))
        seconds = FEWEST_GAMES * seconds_a_game * challenger.budget / budget / workers.count
        pays = search == "minimax"
        if share.seconds is None or seconds < share.seconds:
            found = compare(game, setup, challenger, holder, share.for_search(), "search", workers)
            lead = found.lead
            pays = {"minimax": lead.high, "rollouts": lead.mean, "mcts": lead.low}[search] > 0
        if pays:
            best, holder = SearchPlan(search=search, budget=budget), challenger
    return best


def _picks_of_a_game(bot: InstantBot, setup: Setup) -> list[Picks]:
    """Each has a copy of its state."""
    game, sampled = bot.game, list[Picks]()

    def keep(answers: Answers) -> None:
        origin = answers.picks.origin
        assert origin
        copy = origin._replace(states=game.copy(origin.states, np.arange(len(origin.states))))
        sampled.append(replace(answers.picks, origin=copy))

    play(start_match(game, setup, [bot] * places_at(game, setup), "search", np.arange(1))[0], keep)
    return sampled


def _affordable(bot: InstantBot, search: Search, positions: list[Picks]) -> int:
    def slowest(searcher: Bot) -> float:
        times = []
        for picks in positions:
            started = bot.look.cpu_seconds()
            searcher.probabilities(picks)
            times.append(bot.look.cpu_seconds() - started)
        return max(times, default=0) + 1e-6

    seconds = slowest(SearchBot(bot, search, PROBES[search]))
    return int(min(PROBES[search] * SECONDS_A_MOVE / seconds, LARGEST_BUDGET))
