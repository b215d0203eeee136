"""One match of a generation: the learner against one pick from the pool."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.luck import game_keys
from botsys.engine.play import Batch
from botsys.engine.rules import Setup
from botsys.learning.trainer import Trainer
from botsys.support.arrays import States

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
    """Each other seat of each game draws one of these. The learner may be among them."""
    generation: int
    games: range
    seed: int
    scattered: float = 0

    def start(self, rng: np.random.Generator) -> Batch:
        """The match's games. The learner is sure of one seat in each, and takes them in turn."""
        bots = [self.learner, *(bot for bot in self.opponents if bot is not self.learner)]
        indexes = [[id(other) for other in bots].index(id(bot)) for bot in self.opponents]
        numbers = np.array(self.games)
        seating = rng.choice(indexes, (len(numbers), self.setup.players))
        seating[np.arange(len(numbers)), numbers % self.setup.players] = LEARNER
        batch = Batch.start(self.game, self.setup, game_keys(self.seed, numbers), bots, seating)
        self.game.scatter(batch.states[: int(self.scattered * len(numbers))], rng)
        return batch

    def losing_rate(self, final: States) -> float:
        """How the learner did in the seats that it was sure of."""
        seats = np.array(self.games) % self.setup.players
        shares = self.game.win_shares(final)[np.arange(len(final)), seats]
        return losing_rate(float(shares.mean()), self.setup.players)


def losing_rate(win_rate: float, players: int) -> float:
    """A result on the scale of a heads-up game: 0.5 for a fair share at any table."""
    if players == 1:
        return 0.5
    return round((1 - win_rate) / (1 - win_rate + win_rate * (players - 1)), 4)
