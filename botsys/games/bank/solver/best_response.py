"""The exact win share of the best possible opponent of a bot."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from botsys.decisions.picks import Picks
from botsys.engine.analysis import Start
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.games.bank import rules, view
from botsys.games.bank.house_rules import HouseRules
from botsys.games.bank.rules import BANK, BANKED, MAX_POINTS, SCORE, TABLE
from botsys.games.bank.solver.grid import MARGINS, POTS
from botsys.games.bank.solver.induction import FINAL, stages
from botsys.games.bank.solver.solution import solved
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError

START_ROUNDS = 1, 2, 5, 10
START_LEADS = -500, -200, -100, -50, -1, 1, 50, 100, 200, 500
_POTS_AT_ONCE = 8
_PROBES = 2000
_LEFT_OUT = {view.ROLL: 30, view.LOWEST_BANKED: 600, view.HIGHEST_PASSED: 600}
"""The columns that the solver's states leave out, and how far a probe moves each."""


def best_responses(game: Game, bot: Bot, setup: Setup) -> list[Floats]:
    """For each number of rounds left, from 0: the best response's win share, by its lead."""
    house_rules = HouseRules.model_validate(setup.rules)
    if setup.players != 2 or house_rules.calls != "sealed":
        raise BotsysError("bank's best response is exact only for two players with sealed calls")
    assert setup.rounds
    _refuse_memory(game, bot, setup)
    wins = [FINAL]
    for rounds_left in range(1, setup.rounds + 1):
        asked = partial(habits, game, bot, Setup(2, rounds_left, setup.rules))
        wins.append(deque(stages(house_rules, wins[-1], asked), maxlen=1).pop().opening())
    return wins


def uneven_starts(wins: Sequence[Floats], setup: Setup) -> Iterator[Start]:
    """The best response's gain from each of START_ROUNDS × START_LEADS that fits the game.

    From level scores strong players wait for each other, which hides their errors.
    """
    house_rules = HouseRules.model_validate(setup.rules)
    for rounds_left in (left for left in START_ROUNDS if left < len(wins)):
        gains = wins[rounds_left] - solved(house_rules, rounds_left).wins
        for lead in START_LEADS:
            yield Start(lead, rounds_left, round(float(np.interp(-lead, MARGINS, gains)), 6))


def habits(game: Game, bot: Bot, setup: Setup, safe_left: int, pots: int) -> Floats:
    """The bot's chance of banking in the first round of `setup`, as `induction.Habits` gives it."""
    chances = np.zeros((2, pots, len(MARGINS)))
    if safe_left and safe_left == setup.rules["safe_rolls"]:
        return chances  # Nobody is asked before the first throw.
    for together in (False, True):
        for first in range(0, pots, _POTS_AT_ONCE):
            part = chances[int(together), first : first + _POTS_AT_ONCE]
            margin, pot = np.meshgrid(MARGINS, POTS[first : first + len(part)])
            picks = _picks(game, setup, safe_left, together, pot.ravel(), margin.ravel())
            part[:] = bot.probabilities(picks)[:, BANK].reshape(part.shape)
    return chances


def _picks(
    game: Game, setup: Setup, safe_left: int, together: bool, pots: Floats, margins: Floats
) -> Picks:
    """What the first seat sees at these points of the grid, by the game's own view."""
    start = game.start(setup, np.zeros(1, np.uint64), np.empty((1, 2), object))
    start[0, TABLE, rules.ROLL] = max(setup.rules["safe_rolls"] - safe_left, 1)
    start[0, 1, BANKED] = not together
    states, rows = start.repeat(len(pots), axis=0), np.arange(len(pots))
    leads = margins if together else np.maximum(margins - pots, -MAX_POINTS)
    states[:, TABLE, rules.POT] = pots
    states[:, 0, SCORE], states[:, 1, SCORE] = np.maximum(leads, 0), np.maximum(-leads, 0)
    return game.picks(states, int(game.asked(start)[0, 0]), rows, np.zeros_like(rows))


def _refuse_memory(game: Game, bot: Bot, setup: Setup) -> None:
    """Refuse a bot whose answers change with a column that is left out."""
    assert setup.rounds
    rng = np.random.default_rng(0)
    for rounds_left in range(1, setup.rounds + 1):
        for together in (False, True):
            pots = rng.choice(POTS[POTS < 4096], _PROBES)
            margins = rng.choice(MARGINS[abs(MARGINS) < 4096], _PROBES)
            picks = _picks(game, Setup(2, rounds_left, setup.rules), 0, together, pots, margins)
            answers = bot.probabilities(picks)
            for column, most in _LEFT_OUT.items():
                picks.state[:, column] += rng.integers(most, size=_PROBES)
                if not np.allclose(bot.probabilities(picks), answers, rtol=0, atol=1e-9):
                    raise BotsysError(
                        f'this bot\'s calls depend on "{view.FEATURES[column]}"; the best response '
                        "is exact only against a bot that goes by rounds left, lead, pot, "
                        "who is in and safe rolls left"
                    )
