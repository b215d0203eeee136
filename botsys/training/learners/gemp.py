"""GEMP's own recipe: copy the moves of winners, over all history, and play the result greedily."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from botsys.engine.game import Game
from botsys.engine.practice import Sparring
from botsys.learning.options import Method
from botsys.learning.trainer import Trainer
from botsys.models.model import Model
from botsys.steps.buffer import Buffer, HistorySample
from botsys.training.learners.sampling import SamplingLearner
from botsys.training.settings import SamplingSettings

RECIPE = {
    "generations": 5,
    "games": 10_000,
    "curriculum": "fixed",
    "matches": 10,
    "scattered": 0,
    "steps_per_game": 1000,
    "playouts": 0,
}
RIVALS = (Sparring(("random",), weight=1), Sparring(("self",), weight=4))


class GempSettings(SamplingSettings):
    model_family: Literal["logistic"] = "logistic"
    method: Method = "winners"

    @classmethod
    def defaults(cls, game: Game) -> Mapping[str, Any]:
        return {**super().defaults(game), **RECIPE}

    def rivals(self, game: Game) -> Sequence[Sparring]:
        return super().rivals(game) or RIVALS

    def buffer(self, trainer: Trainer) -> Buffer:
        return HistorySample(self.seed)


class Gemp(SamplingLearner):
    schema = GempSettings
    about = "GEMP's, a logistic regression on the moves of winners. The bot does not look ahead."

    def fit(self, generation: int) -> dict[str, Model]:
        self.models = super().fit(generation)
        return self.models
