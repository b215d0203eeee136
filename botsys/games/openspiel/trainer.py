"""The one trainer that an OpenSpiel game needs."""

from typing import TYPE_CHECKING

import numpy as np

from botsys.learning.kinds import MultipleChoiceTrainer
from botsys.support.arrays import Floats, Ints

if TYPE_CHECKING:
    from botsys.games.openspiel.game import OpenSpiel

MOST_PAIRWISE_WEIGHTS = 8000


class MoveTrainer(MultipleChoiceTrainer):
    """Each seat has weights of its own, since most tensors do not say whose pieces are whose."""

    def __init__(self, game: "OpenSpiel") -> None:
        self.options = game.actions
        self.regions = tuple(f"seat {seat}" for seat in range(game.usual_players))
        self.pairwise = len(game.features) ** 2 / 2 * len(game.actions) <= MOST_PAIRWISE_WEIGHTS
        super().__init__(game)

    def expand(self, state: Floats) -> tuple[Ints, Floats]:
        seats = np.clip(state[:, -1], 0, len(self.regions) - 1).astype(np.int64)
        return seats, super().expand(state)[1]
