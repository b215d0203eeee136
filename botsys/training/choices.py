"""What a run settles by trial: the family of its models, and how its bot chooses and searches."""

from collections.abc import Callable

from botsys.bots.planning import BUDGETS
from botsys.engine.bot import Bot
from botsys.models.model import Family
from botsys.models.valuation import Search
from botsys.training.budget import LEAST_SHARE, Budget
from botsys.training.trials import Gain, Trial

FAITHFUL = 0.005
"""The most that logistic policies may diverge from the network's, in nats, where play may be mixed.

A match cannot show that a bot has become easier to exploit.
"""
GREED = 0.01
"""The least gain for which a bot with secrets becomes predictable."""
WORTHWHILE, EXPECTED, DOUBT = 0.05, 0.1, 0.1
"""The gain that pays for a search, what a search gains as a rule, and how far that varies."""


def choose_family(network: Gain, divergence: float, current: Family) -> Family:
    """Logistic, unless the network is clearly stronger. That then stays while it is ahead."""
    is_stronger = network.is_clear or (current == "mlp" and network.mean > 0)
    return "mlp" if is_stronger or divergence > FAITHFUL else "logistic"


def choose_greedy(trial: Trial, budget: Budget, greedy: Bot, sampling: Bot) -> bool:
    """Where play is rightly mixed, its options are equally good, and greed gains nothing."""
    games, _ = budget.trial(2 * budget.survey.pick_cost)
    gain = trial.gain(greedy, sampling, games)
    return gain.mean > max(gain.error, GREED)


def choose_search(
    trial: Trial, budget: Budget, is_open: bool, searching: Callable[[Search, int], Bot]
) -> Search:
    """`searching` makes the bot that searches in a given way, with a given budget."""
    survey, seats = budget.survey, trial.places
    best: Search = "minimax" if survey.valuation.search == "minimax" else "rollouts"

    def gain(challenger: Search, holder: Search) -> Gain | None:
        cost = budget.search_cost(challenger) + budget.search_cost(holder) * (2 * seats - 1)
        games, share = budget.trial(cost / seats)
        bots = [searching(each, round(share * BUDGETS[each])) for each in (challenger, holder)]
        return trial.gain(bots[0], bots[1], games) if share >= LEAST_SHARE else None

    # A trial of few games is weighed against what a search gains as a rule.
    if best == "rollouts" and (found := gain("rollouts", "none")):
        trust = DOUBT**2 / (DOUBT**2 + found.error**2)
        best = "rollouts" if EXPECTED + trust * (found.mean - EXPECTED) > WORTHWHILE else "none"
    # A value model can be worse than random rollouts. The games are too few to ask for a margin.
    if is_open and (found := gain("mcts", best)) and found.mean > 0:
        return "mcts"
    return best
