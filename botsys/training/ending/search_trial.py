"""Choose ~bot's search: how large a budget fits the time for a move, and whether it helps."""

import time
from dataclasses import replace

import numpy as np

from botsys.bots.instant import ActorBot, InstantBot
from botsys.bots.planning import SearchBot
from botsys.bots.trained import TrainedBot
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot
from botsys.engine.play import Answers, play
from botsys.engine.rules import Setup
from botsys.evaluation.compare import Allowance, compare
from botsys.evaluation.estimates import Estimate
from botsys.evaluation.match import start_match
from botsys.evaluation.seating import places_at
from botsys.models.model import softmax
from botsys.models.search_file import SearchPlan
from botsys.models.valuation import Search
from botsys.search.rollouts import worth_trying
from botsys.support.workers import Workers

SECONDS_A_MOVE = 0.038
"""A budget is tuned so that the slowest of a few timed positions takes this long."""
MOST_SECONDS = 0.045
"""A budget is refused if that position takes longer, so that untimed ones stay below 50 ms."""
TIMED_POSITIONS, TIMINGS = 5, 3
FEWEST: dict[Search, int] = {"minimax": 30, "rollouts": 16, "policy-rollouts": 16, "mcts": 100}
"""The smallest budget that is worth having, for each search."""
LARGEST_BUDGET = 4000
"""The cap on a budget, however quick the search is."""
TRIAL_SHARE = 0.1
"""The share of its budget that a search gets in a trial. The whole would leave too few games."""
FEWEST_GAMES = 8
"""A trial is skipped if there is no time for this many games."""
SAMPLED_GAMES = 8
"""The games in which the bare policy's moves are compared with the bot's."""
AGREEMENT = 0.8
"""If the bare policy makes this share of the bot's moves, it plays the rollouts."""
USUAL_GAIN = 0.07
"""The prior mean of the gain from rollouts, in standard deviations of a game's result."""
SPREAD_OF_GAINS = 0.09
"""The prior's standard deviation: how much that gain differs from one game's rules to another's."""
LEAST_GAIN = 0.02
"""The posterior gain above which rollouts are kept. 0.02 is about a point of win share."""

NO_SEARCH = SearchPlan(search="none", budget=0)


def choose_search(
    bot: InstantBot, setup: Setup, allowance: Allowance, workers: Workers
) -> SearchPlan:
    """Each search that fits the game, and the time, meets the best bot so far in a short match."""
    game, picks = bot.game, _picks_of_a_game(bot, setup)
    seconds_a_game = SECONDS_A_MOVE * len(picks) / places_at(game, setup)
    first = bot.critic.valuation.fitting_search
    if isinstance(bot, ActorBot) and _agreement_with_policy(bot, setup) >= AGREEMENT:
        first = "policy-rollouts"
    searches: list[Search] = [first, "mcts"] if bot.look.is_open else [first]
    best, holder = NO_SEARCH, bot
    for search, share in zip(searches, allowance.split([1] * len(searches)), strict=True):
        # Rollouts take no time where the bot is sure, so such positions would allow any budget.
        timed = [each for each in picks if "rollouts" not in search or _is_unsure(bot, each)]
        positions = timed[:: len(timed) // TIMED_POSITIONS + 1]
        if not (positions and (budget := _affordable(bot, search, positions))):
            continue
        challenger = SearchBot(bot, search, max(round(TRIAL_SHARE * budget), FEWEST[search]))
        seconds = FEWEST_GAMES * seconds_a_game * challenger.budget / budget / workers.count
        pays = search == "minimax"
        if share.seconds is None or seconds < share.seconds:
            found = compare(game, setup, challenger, holder, share.for_search(), "search", workers)
            pays = _pays(search, found.effect)
        if pays:
            best, holder = SearchPlan(search=search, budget=budget), challenger
    return best


def _pays(search: Search, gain: Estimate) -> bool:
    """Whether to keep a search: minimax unless it clearly loses, MCTS only if it clearly wins.

    A short match cannot show the few points that rollouts gain, so their result is shrunk toward
    the usual gain, the more so the fewer its games.
    """
    if search in ("minimax", "mcts"):
        return (gain.high if search == "minimax" else gain.low) > 0
    error = (gain.high - gain.low) / 4
    trust = SPREAD_OF_GAINS**2 / (SPREAD_OF_GAINS**2 + error**2)
    return USUAL_GAIN + trust * (gain.mean - USUAL_GAIN) > LEAST_GAIN


def _is_unsure(bot: InstantBot, picks: Picks) -> bool:
    return any(len(worth_trying(own)) > 1 for own in softmax(bot.merits(picks), picks.legal, 1))


def _agreement_with_policy(bot: InstantBot, setup: Setup) -> float:
    policy, agreed = TrainedBot(bot.trainers, bot.models), list[bool]()

    def note(answers: Answers) -> None:
        if bot.takes_whole_answers(answers.picks.topic):  # The policy has other options there.
            agreed.extend([False] * len(answers.picks))
        else:
            own = policy.probabilities(answers.picks).argmax(axis=1)
            agreed.extend(own == answers.probabilities.argmax(axis=1))

    lineup, games = [bot] * places_at(bot.game, setup), np.arange(SAMPLED_GAMES)
    play(start_match(bot.game, setup, lineup, "search", games)[0], note)
    return sum(agreed) / max(len(agreed), 1)


def _picks_of_a_game(bot: InstantBot, setup: Setup) -> list[Picks]:
    """The picks of one game of self-play, each with a copy of the state that it was asked in."""
    game, sampled = bot.game, list[Picks]()

    def keep(answers: Answers) -> None:
        origin = answers.picks.origin
        assert origin
        copy = origin._replace(states=game.copy(origin.states, np.arange(len(origin.states))))
        sampled.append(replace(answers.picks, origin=copy))

    play(start_match(game, setup, [bot] * places_at(game, setup), "search", np.arange(1))[0], keep)
    return sampled


def _affordable(bot: InstantBot, search: Search, positions: list[Picks]) -> int:
    """The largest budget that was timed within the limit, or 0.

    A search works in rounds, so its time does not grow in proportion to its budget.
    """

    def slowest(searcher: Bot) -> float:
        times = []
        for picks in positions:
            # A busy machine stretches the wall time, and an engine's CPU time comes in ticks.
            cpu, wall = bot.look.cpu_seconds(), time.perf_counter()
            searcher.probabilities(picks)
            times.append(min(time.perf_counter() - wall, bot.look.cpu_seconds() - cpu))
        return max(times) + 1e-6

    slowest(SearchBot(bot, search, 1))  # A warm-up, which loads the kernels.
    best, budget = 0, FEWEST[search]
    for _ in range(TIMINGS + 1):
        seconds = slowest(SearchBot(bot, search, budget))
        best = max(best, budget * (seconds <= MOST_SECONDS))
        budget = min(int(budget * SECONDS_A_MOVE / seconds), LARGEST_BUDGET)
        if not best or budget < 1.15 * best:
            break
    return best
