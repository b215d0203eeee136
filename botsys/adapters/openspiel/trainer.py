"""The one trainer that an OpenSpiel game needs, in its form for wide games too."""

import numpy as np

from botsys.adapters.openspiel.rules import SpielRules
from botsys.learning.kinds import ChoiceTrainer, MultipleChoiceTrainer
from botsys.learning.trainer import Trainer
from botsys.support.arrays import Floats, Ints

MOST_PAIRWISE_WEIGHTS = 8000


class _BySeat(Trainer):
    """Each seat has weights of its own, since most tensors do not say whose pieces are whose."""

    def __init__(self, game: SpielRules) -> None:
        self.regions = tuple(f"seat {seat}" for seat in range(game.usual_players))
        super().__init__(game)

    def expand(self, state: Floats) -> tuple[Ints, Floats]:
        seats = np.clip(state[:, -1], 0, len(self.regions) - 1).astype(np.int64)
        return seats, super().expand(state)[1]


class MoveTrainer(_BySeat, MultipleChoiceTrainer):
    def __init__(self, game: SpielRules) -> None:
        self.options = game.actions
        self.pairwise = len(game.features) ** 2 / 2 * len(game.actions) <= MOST_PAIRWISE_WEIGHTS
        super().__init__(game)


class WideMoveTrainer(_BySeat, ChoiceTrainer):
    def __init__(self, game: SpielRules) -> None:
        assert game.wide
        self.options, self.move_features = game.wide.named, game.wide.features
        super().__init__(game)
