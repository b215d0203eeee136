"""What a run is asked to do. Nothing else, not even the worker count, shapes its models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from botsys.bots.definitions import plain_name
from botsys.engine.game import Game
from botsys.engine.practice import Sparring
from botsys.learning.options import FitOptions, Method
from botsys.learning.trainer import Trainer
from botsys.models.model import Model
from botsys.steps.buffer import Buffer, ReplayBuffer

MOST_GENERATIONS, MOST_MINUTES = 10_000, 6000


class FitSettings(BaseModel):
    """Which logged steps a generation's snapshot is fitted on, and how."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
    length: ClassVar[str] = "generations"
    """The setting that, with `minutes`, may change when a run is resumed."""

    learner: str
    method: Method = "advantages"
    region_steps: int = Field(0, ge=0)
    """How many of each region's latest steps are fitted on, however old they are."""

    def buffer(self, trainer: Trainer) -> Buffer:
        fewest = max(self.region_steps, trainer.fewest_steps)
        return ReplayBuffer(trainer.regions_of, fewest)

    def first_replayed(self, generation: int) -> int:
        return generation

    def fit_options(self, generation: int) -> FitOptions:
        return FitOptions(self.method)

    def snapshot_options(
        self, generation: int, trainer: str, starts: Mapping[str, Model]
    ) -> FitOptions:
        """The options for fitting one trainer's model of the published set."""
        return replace(self.fit_options(generation), start=starts.get(trainer))


class Settings(FitSettings):
    """What every learner that plays games is told. Each adds its own."""

    seed: int = Field(0, ge=0, lt=2**63)
    players: int | None = None
    rounds: int | None = None
    rules: dict[str, Any] = {}
    opponents: tuple[str, ...] = ()
    curriculum: Literal["learned", "fixed"] = "learned"
    """With "fixed", only the pool's weights pick opponents, though the model is still fitted."""
    scattered: float = Field(0.3, ge=0, le=1)
    """The share of games that start from unusual positions, if the game offers any."""
    judge_games: int = Field(400, ge=1)

    @classmethod
    def defaults(cls, game: Game) -> Mapping[str, Any]:
        """What suits this game better than the fields' own defaults."""
        return {}

    @classmethod
    def sized(cls, asked: Mapping[str, Any], base: Mapping[str, Any], done: int) -> dict[str, Any]:
        """The settings that follow from how long the run was asked to be.

        `base` is what would hold otherwise, and `done` the last generation that is complete.
        """
        return {}

    def usual_pool(self, game: Game, rules: Sequence[str]) -> Sequence[Sparring]:
        """The opponent pool of a game that defines none. `rules` names its author's rule bots."""
        return [*game.pools["bot"], *([Sparring(tuple(rules), weight=3)] if rules else [])]

    def rivals(self, game: Game) -> Sequence[Sparring]:
        """The opponents that replace those of the game's pool, at the same tables, if any."""
        return [Sparring((plain_name(name),)) for name in self.opponents]


class GenerationSettings(Settings):
    """A run of generations of self-play."""

    learner: str = "self-play"
    preset: Literal["default", "gemp"] = "default"
    minutes: float | None = Field(None, gt=0, le=MOST_MINUTES)
    """The wall time of the run, or of its latest extension."""
    generations: int = Field(30, ge=0, le=MOST_GENERATIONS)
    """How many generations follow generation 0, the random bootstrap."""
    games: int = Field(1000, ge=1, le=10_000_000)
    """Games in each generation."""
    matches: int = Field(8, ge=1)
    """The fewest matches in a generation. The curriculum picks each, and they are equally long."""

    @classmethod
    def defaults(cls, game: Game) -> Mapping[str, Any]:
        return game.training

    @classmethod
    def sized(cls, asked: Mapping[str, Any], base: Mapping[str, Any], done: int) -> dict[str, Any]:
        """With `minutes`, generations follow each other until the time is up."""
        if "minutes" in asked:
            return {"generations": asked.get("generations", MOST_GENERATIONS)}
        return {"minutes": None} if "generations" in asked else {}

    def first_replayed(self, generation: int) -> int:
        # The last policy alone oscillates, and early ones are weak: average the last quarter.
        return generation - generation // 4


class SamplingSettings(GenerationSettings):
    """A run that learns only from a logged sample of its steps."""

    steps_per_game: float = Field(2, gt=0)
    """Steps logged for each game, on average. A generation logs no more than the buffer holds."""
    playouts: int = Field(4, ge=0, le=1024)
    """Playouts for each option that is tried in a logged step."""
    learning_rate: float = Field(20, gt=0, le=1000)
    """Logits gained for each unit of advantage, at first."""
    half_life: float = Field(20, gt=0)
    """The generation by which the learning rate has halved."""
    shrink: float = Field(0.001, ge=0)
    """How far logits shrink for each unit of learning rate. It keeps mixed play from cycling."""
    optimism: float = Field(0, ge=0, le=20)
    """How much of the change in advantages since the last generation is added again. Like
    `shrink` it damps cycles, at the cost of a second fit but without weakening the policy."""
    smoothing: float = Field(10, gt=0)
    """The ridge penalty on advantages."""

    def rate_at(self, generation: int) -> float:
        # The schedule ignores `generations`, so that a finished run can be resumed for longer.
        return self.learning_rate / (1 + generation / self.half_life)
