"""The settings of a run that learns from every step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import Field

from botsys.engine.game import Game
from botsys.engine.practice import Sparring
from botsys.learning.new_models import USUAL_WIDTH
from botsys.learning.options import FitOptions, Method
from botsys.models.model import Family, Model
from botsys.models.network import Network
from botsys.support.errors import BotsysError
from botsys.training.algorithms.base import Hyperparameters
from botsys.training.clock import USUAL_MINUTES
from botsys.training.plan import AlgorithmName
from botsys.training.settings import MOST_GENERATIONS, GenerationSettings

USUAL_RATE = 20
"""The `learning_rate` at which the optimisers take their usual steps."""
COUNTED_GENERATIONS = 20
WIDEST_BY_TIME = 384
"""The cap on the default width of a network's first layer."""
GROWTH = 0.3
"""The default width grows as the minutes do, to this power."""
MANY_FEATURES = 2049
"""With more features than this, a network is narrowed so that its first layer grows no larger."""
NARROWEST = 32
"""The least width that such narrowing leaves."""
MOST_BYTES = 900_000
"""The size limit on the packed weights of a whole set, at the usual width."""
SAMPLES = 250_000
"""The most steps that a policy's fit sees, over all its epochs."""
BLANK_RATE = 3
"""The factor on the usual learning rate for a fit whose weights start at 0."""


class OnlineSettings(GenerationSettings):
    method: Method = "imitation"
    generations: int = Field(COUNTED_GENERATIONS, ge=0, le=MOST_GENERATIONS)
    games: int | None = Field(None, ge=1, le=10_000_000)  # type: ignore[assignment]
    """Games in each generation. Left out, the run goes by the clock."""
    judge_games: int | None = Field(None, ge=1)  # type: ignore[assignment]
    playouts: int = Field(0, ge=0, le=0)
    learning_rate: float = Field(USUAL_RATE, gt=0, le=1000)
    algorithm: AlgorithmName | None = None
    """Left out, the plan chooses."""
    model_family: Family | None = None
    """Left out: logistic wherever that is as strong."""
    model_size: int | None = Field(None, ge=8, le=2048)
    """The units of a network's first layer. Left out, it follows the minutes."""
    discount: float = Field(1, ge=0, le=1)
    trace_decay: float | None = Field(None, ge=0, le=1)
    """λ. Left out, the algorithm's own."""

    @classmethod
    def defaults(cls, game: Game) -> Mapping[str, Any]:
        """The game's `training` settings, unless they are for playouts and so would not suit."""
        return {} if game.training.get("playouts") else game.training

    @classmethod
    def sized(cls, asked: Mapping[str, Any], base: Mapping[str, Any], done: int) -> dict[str, Any]:
        if "minutes" in asked and "games" in asked:
            raise BotsysError("give --minutes or --games, not both: with --games no clock is read")
        given = {**base, **asked}
        if "minutes" not in asked and given.get("games"):
            return {"minutes": None}
        if "minutes" in asked or "generations" not in given:
            minutes, generations = asked.get("minutes"), asked.get("generations", MOST_GENERATIONS)
            minutes = minutes or given.get("minutes") or USUAL_MINUTES
            return {"minutes": minutes, "games": None, "generations": generations}
        if base.get("minutes") and given["generations"] == base.get("generations"):
            return {}
        return {
            "minutes": USUAL_MINUTES * max(given["generations"] - done, 1) / COUNTED_GENERATIONS
        }

    def hyperparameters(self, seconds_before: float, features: int) -> Hyperparameters:
        """`seconds_before` is what the run had trained for when its `minutes` began."""
        minutes = self.minutes + seconds_before / 60 if self.minutes else USUAL_MINUTES
        by_time = USUAL_WIDTH * (minutes / USUAL_MINUTES) ** GROWTH
        width = min(max(32 * round(by_time / 32), 64), WIDEST_BY_TIME)
        narrowed = width * MANY_FEATURES // max(features, MANY_FEATURES) // 8 * 8
        width = self.model_size or max(narrowed, NARROWEST)
        scale = self.learning_rate / USUAL_RATE
        return Hyperparameters(width, scale, self.discount, self.trace_decay, self.seed)

    def snapshot_options(
        self, generation: int, trainer: str, starts: Mapping[str, Model]
    ) -> FitOptions:
        """Each model's share of the set's size limit goes by its number of weights."""
        options = super().snapshot_options(generation, trainer, starts)
        if not (start := options.start):
            return options
        widths = (each.units[0] for each in starts.values() if isinstance(each, Network))
        room = MOST_BYTES * max(max(widths, default=0) / USUAL_WIDTH, 1) ** 2
        share = start.weights.size / sum(each.weights.size for each in starts.values())
        return replace(
            options,
            passes=4,
            most_samples=SAMPLES,
            learning_rate_scale=1 if start.weights.any() else BLANK_RATE,
            most_bytes=int(room * share),
        )

    def usual_pool(self, game: Game, rules: Sequence[str]) -> Sequence[Sparring]:
        """Self-play and, in half the games, the author's rule bots. Half are at the usual table."""
        sizes = (*game.players, *[game.usual_players] * max(len(game.players) - 2, 0))
        pool = [Sparring(("self",), sizes, 2)]
        if rules and game.players[-1] > 1:
            pool += [Sparring(tuple(rules), sizes), Sparring(("self", *rules), sizes)]
        return pool
