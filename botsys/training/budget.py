"""Size a run by what its games cost, so that a default one fits three minutes on two cores."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from botsys.bots.planning import BUDGETS, MctsBot, SearchBot
from botsys.engine.bot import Bot
from botsys.models.valuation import Search
from botsys.training.survey import BOOTSTRAP_PICKS, Survey

PLAYING, JUDGING, SEARCH_TRIAL = 6e6, 0.3e6, 7e6
"""Microseconds of one core: for a generation's games, for each of its matches, and for a trial."""
ENDING = 27e6
"""And for what follows the last generation: the verdict, and measuring the levels."""
LEAST_SHARE = 0.03
"""Of a search's budget. Games that can afford less would say nothing of the whole."""
MINIMAX_COST = 12
"""Microseconds a position, beside the game's own."""
LEARNING = 8
"""Microseconds for each pick that is learned from."""
ROUNDS, FEWEST_IN_A_ROUND = 20, 128
MOST_GAMES = 60_000
"""In a generation. A game that is so short has no need of more."""
LOGGED_PICKS, LOGGED_NUMBERS = 3000, 400_000
"""In a generation, at most."""
FEWEST_JUDGED, MOST_JUDGED = 24, 2000
YARDSTICKS = (10, 30, 100, 300, 1000)


@dataclass
class Budget:
    survey: Survey
    features: int
    length: float
    """Picks in a game. It follows the latest games, which may be far longer than random ones."""
    games: int | None = None
    """In each generation, if that is set."""

    def measure(self, games: int, picks: int) -> None:
        self.length = max(picks / games, 1)

    def rounds(self, generation: int) -> Iterator[tuple[int, bool]]:
        """The games of each round, and whether it is the last."""
        games = self.games
        if not generation:
            wanted = int(BOOTSTRAP_PICKS / self.length)
            if not self.survey.is_tabular:  # A table must meet all its views, whatever that takes.
                wanted = max(min(wanted, int(PLAYING / 4 / self._training_game())), 8)
                wanted = min(wanted, max(games or wanted, FEWEST_IN_A_ROUND))
            yield wanted, True
            return
        left = 1.0
        while left > 0:
            whole = games or min(max(int(PLAYING / self._training_game()), 8), MOST_GAMES)
            size, rest = max(-(-whole // ROUNDS), FEWEST_IN_A_ROUND), round(left * whole)
            size = max(rest, 1) if rest < 1.5 * size else size
            left = left - size / whole if size < rest else 0
            yield size, not left

    def logged_games(self, matches: int) -> int:
        """Of each match in a generation's last round."""
        # An option is logged with a name, a chance and often some features.
        numbers = max(self.features, 4 * self.survey.breadth)
        picks = min(LOGGED_PICKS, LOGGED_NUMBERS / numbers)
        return max(int(picks / self.length / matches), 1)

    def judged_games(self, rival_cost: float = 0) -> int:
        """`rival_cost` is for each of the rival's picks, if it is dearer than the learner."""
        cost = self.length * max(self.survey.pick_cost, rival_cost)
        is_dear = cost * FEWEST_JUDGED > 2 * JUDGING
        fewest = FEWEST_JUDGED // 4 if rival_cost and is_dear else FEWEST_JUDGED
        return int(np.clip(self._judging() / cost, fewest, MOST_JUDGED))

    def simulation_cost(self) -> float:
        """Of one simulation of ~mcts."""
        return 25 + self.survey.rollout_cost * self.survey.length / 2

    def search_cost(self, search: Search) -> float:
        """Of a pick, at the search's usual budget."""
        if search == "mcts":
            return BUDGETS[search] * self.simulation_cost()
        position = self.survey.pick_cost / (self.survey.breadth if search == "minimax" else 1)
        return BUDGETS[search] * (position + MINIMAX_COST)

    def pick_cost(self, bot: Bot) -> float:
        """Of a pick of any bot's that training seats."""
        if isinstance(bot, MctsBot):
            return bot.simulations * self.simulation_cost()
        if isinstance(bot, SearchBot):
            return self.search_cost(bot.search)
        return max([self.survey.pick_cost, *self.survey.rule_costs.values()])

    def ending(self, games: int) -> tuple[float, float]:
        """For the levels and the verdict of a run of this many games. A small run's are quick."""
        time = min(ENDING, games * self._training_game() / 4)
        return 0.8 * time, max(0.15 * time, JUDGING)

    def yardstick(self, players: int, time: float | None = None) -> int:
        """The simulations of the strongest ~mcts that a match, or else a judge, has time for."""
        cost = self.simulation_cost() * max(players - 1, 1) / players
        most = (time or 3 * self._judging()) / (FEWEST_JUDGED * self.survey.length * cost)
        return max(each for each in YARDSTICKS if each <= most or each == YARDSTICKS[0])

    def trial(self, pick_cost: float) -> tuple[int, float]:
        """A search trial's games, and the share of its usual budget that a search has in it."""
        games = SEARCH_TRIAL / JUDGING * self._judging() / (self.length * pick_cost)
        return int(np.clip(games, FEWEST_JUDGED, 2 * MOST_JUDGED)), min(games / FEWEST_JUDGED, 1)

    def _judging(self) -> float:
        """A small run gets a quick judge."""
        return min(JUDGING, self.games * self._training_game() / 4) if self.games else JUDGING

    def _training_game(self) -> float:
        dearest = max([self.survey.pick_cost, *(c / 3 for c in self.survey.rule_costs.values())])
        return self.length * (dearest + LEARNING)
