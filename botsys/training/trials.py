"""Choose between two ways of playing, by trying both on the same dice."""

from dataclasses import dataclass, replace

import numpy as np

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.engine.teams import Teams
from botsys.evaluation.match import lineup_of, places_at, play_match
from botsys.models.valuation import Valuation
from botsys.support.workers import Workers

PARTS = 2


@dataclass(frozen=True)
class Gain:
    """A challenger's mean reward less the holder's, in standard deviations of a game's reward."""

    mean: float
    error: float

    @property
    def is_clear(self) -> bool:
        return self.mean > 1.96 * self.error


@dataclass(frozen=True)
class Trial:
    game: Game
    setup: Setup
    valuation: Valuation
    seed: object
    workers: Workers

    @property
    def places(self) -> int:
        return places_at(self.game, self.setup)

    def gain(self, challenger: Bot, holder: Bot, games: int) -> Gain:
        """Each in turn takes one place at a table of holders."""
        lineups = [lineup_of(bot, [holder], self.places) for bot in (challenger, holder)]
        jobs = [
            (self.game, self.setup, lineup, -(-games // PARTS), (self.seed, part))
            for lineup in lineups
            for part in range(PARTS)
        ]
        scores = np.concatenate([outcome.scores for outcome in self.workers(play_match, jobs)])
        rewards = replace(self.valuation, teams=Teams()).rewards(scores)[:, 0]  # They are by place.
        gains = np.subtract(*np.split(rewards, 2))
        gains /= rewards.std() or 1
        return Gain(float(gains.mean()), float(gains.std() / np.sqrt(len(gains))))
