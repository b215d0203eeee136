"""One match of a generation: the learner against one pick from the pool."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.luck import game_keys
from botsys.engine.play import Batch, pick_limit
from botsys.engine.rules import Setup, teams_of
from botsys.learning.trainer import Trainer
from botsys.support.arrays import Ints, States

LEARNER = 0
"""The learner's index among a training batch's bots."""


@dataclass(frozen=True)
class Match:
    """Everything that a worker needs, so that it can be on another machine."""

    game: Game
    setup: Setup
    trainers: Sequence[Trainer]
    learner: Bot
    opponents: Sequence[Bot]
    """Each other team of each game draws one of these. The learner may be among them."""
    generation: int
    games: range
    seed: int
    scattered: float = 0
    """The share of the games that start from unusual positions."""
    horizon: int = 1
    """How many pauses ahead a playout stops."""

    def start(self, rng: np.random.Generator) -> Batch:
        """Start the games. The learner gets one team in each, in rotation, and may draw more."""
        bots = [self.learner, *(bot for bot in self.opponents if bot is not self.learner)]
        indexes = [[id(other) for other in bots].index(id(bot)) for bot in self.opponents]
        numbers = np.array(self.games)
        seating = rng.choice(indexes, (len(numbers), len(self._firsts)))
        seating[np.arange(len(numbers)), numbers % len(self._firsts)] = LEARNER
        seating = seating[:, teams_of(self.game).of_seats(self.setup.players)]
        batch = Batch.start(self.game, self.setup, game_keys(self.seed, numbers), bots, seating)
        self.game.scatter(batch.states[: int(self.scattered * len(numbers))], rng)
        return batch

    def at_tables(self, sizes: Sequence[int]) -> list["Match"]:
        """Its games, shared evenly among tables of these sizes."""
        matches = []
        for size, part in zip(sizes, split(len(self.games), len(sizes)), strict=True):
            setup = self.game.setup(size, self.setup.rounds, self.setup.rules)
            pick_limit(self.game, setup)  # Found once, it travels to the workers with the game.
            matches.append(replace(self, setup=setup, games=self.games[part.start : part.stop]))
        return matches

    def losing_rate(self, final: States) -> float:
        """The learner's `losing_rate`, counting only the team that `start` gave it in each game."""
        seats = self._firsts[np.array(self.games) % len(self._firsts)]
        shares = self.game.win_shares(final)
        wins = round(
            float(shares[:, self._firsts].sum(axis=1).mean()), 6
        )  # Several may win at once.
        own = float(shares[np.arange(len(final)), seats].mean()) / max(wins, 1)
        return losing_rate(own, len(self._firsts))

    def stalled(self, final: States) -> int:
        return int(np.count_nonzero(~self.game.over(final)))

    @property
    def _firsts(self) -> Ints:
        return teams_of(self.game).firsts(self.setup.players)


def split(games: int, matches: int) -> Iterator[range]:
    """The numbers of each match's games."""
    bounds = pairwise(games * match // matches for match in range(matches + 1))
    return (range(start, stop) for start, stop in bounds)


def losing_rate(win_rate: float, players: int) -> float:
    """The two-player losing rate that matches this win rate: 0.5 for a fair share at any table."""
    if players == 1:
        return 0.5
    return round((1 - win_rate) / (1 - win_rate + win_rate * (players - 1)), 4)
