"""What a run is asked to do. Nothing else, not even the worker count, shapes its models."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from botsys.engine.game import Game
from botsys.models.model import Family
from botsys.support.errors import BotsysError, explain


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    preset: Literal["default", "gemp"] = "default"
    model_family: Family = "logistic"
    seed: int = Field(0, ge=0, lt=2**63)
    generations: int = Field(30, ge=0, le=10_000)
    """After generation 0, the random bootstrap."""
    games: int = Field(1000, ge=1, le=10_000_000)
    """In each generation."""

    players: int | None = None
    rounds: int | None = None
    rules: dict[str, Any] = {}
    opponents: tuple[str, ...] = ()
    curriculum: Literal["learned", "fixed"] = "learned"
    matches: int = Field(8, ge=1)
    """Curriculum picks in each generation, at least. They share its games equally."""
    scattered: float = Field(0.3, ge=0, le=1)
    """The share of games that start from unusual positions, if the game offers any."""

    steps_per_game: float = Field(2, gt=0)
    """How many steps are logged, on average. A generation logs no more than the buffer holds."""
    playouts: int = Field(4, ge=0, le=1024)
    """For each option of each logged step."""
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
    judge_games: int = Field(400, ge=1)

    def rate_at(self, generation: int) -> float:
        # The schedule ignores `generations`, so that a finished run can be resumed for longer.
        return self.learning_rate / (1 + generation / self.half_life)


GEMP: Mapping[str, Any] = {
    "generations": 5,
    "games": 10_000,
    "curriculum": "fixed",
    "matches": 10,
    "scattered": 0,
    "steps_per_game": 1000,
    "playouts": 0,
}


def settle(game: Game, asked: Mapping[str, Any]) -> Settings:
    """The settings that were asked for, over the preset's, over the game's, over the defaults."""
    preset = GEMP if asked.get("preset") == "gemp" else {}
    try:
        settings = Settings.model_validate({**game.training, **preset, **asked})
    except ValidationError as error:
        raise BotsysError(explain(error)) from error
    if settings.preset == "default" and not settings.playouts:
        raise BotsysError("playouts: the default recipe needs at least 1")
    if settings.preset == "gemp" and settings.model_family != "logistic":
        raise BotsysError("--preset gemp fits logistic models only")
    game.setup(settings.players, settings.rounds, settings.rules)
    return settings


def check_unchanged(
    folder: Path, before: Mapping[str, Any], now: Mapping[str, Any], length: str
) -> None:
    """A resumed run may change only the setting that gives its length."""
    for name, value in now.items():
        if name != length and value != before.get(name):
            raise BotsysError(
                f"the run in {folder} has {name} = {before.get(name)!r}, not {value!r}; "
                f"only --{length} can change when it is resumed"
            )
