"""Named bots: defined in TOML, built from strategies or from the registry's models."""

import inspect
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, RootModel, model_validator

from botsys.bots.catalog import trainers_of
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot, RandomBot
from botsys.engine.game import Game
from botsys.models.registry import ModelRegistry, ModelSet
from botsys.support.errors import BotsysError, NotFoundError
from botsys.support.files import read_document

Name = Annotated[str, Field(pattern=r"^~?\w[\w-]{0,39}$")]


class Definition(BaseModel):
    """One `[game.name]` table of a bots file."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    about: str = ""
    strategy: str | None = None
    setting: float | None = None
    models: Name | None = None
    lean: dict[str, float] = {}
    temperature: float = Field(1.0, ge=0)
    loadout: dict[str, Any] = {}

    @model_validator(mode="after")
    def _check_one_way_to_play(self) -> Self:
        if (self.strategy is None) == (self.models is None):
            raise ValueError("give either `models` or `strategy`")
        unused = {"setting"} if self.models else {"lean", "temperature"}
        for key in sorted(unused & self.model_fields_set):
            raise ValueError(
                f"`{key}` does not go with `{'models' if self.models else 'strategy'}`"
            )
        return self


class _BotsFile(RootModel[dict[str, dict[Name, Definition]]]):
    @model_validator(mode="before")
    @classmethod
    def _drop_format(cls, document: dict[str, Any]) -> dict[str, Any]:
        return {game: bots for game, bots in document.items() if game != "format"}


def plain_name(name: str) -> str:
    return name.strip().removeprefix("~").lower()


class Roster:
    """A game's bots. Each set of models is read once, so a roster never mixes two versions."""

    def __init__(
        self, game: Game, registry: ModelRegistry | None = None, bots_file: Path | None = None
    ) -> None:
        self.game = game
        self.registry = registry or ModelRegistry()
        self.trainers = trainers_of(game)
        self.definitions: dict[str, Definition] = {}
        self.sets: dict[str, ModelSet] = {}
        """The sets in use. Put one here beforehand to use it in place of the published one."""
        self._bots: dict[str, Bot] = {}
        for path in filter(
            None, (Path(__file__).with_name("bots.toml"), game.bots_file, bots_file)
        ):
            games = read_document(path, _BotsFile).root
            for name, definition in (games.get("*", {}) | games.get(game.name, {})).items():
                self.definitions[plain_name(name)] = definition

    def names(self) -> list[str]:
        """The bots that can play, without their `~`. One whose models are absent cannot."""
        return [
            name
            for name, definition in self.definitions.items()
            if definition.models is None
            or definition.models in self.sets
            or self.registry.published(self.game.slug, definition.models)
        ]

    def get(self, spec: str) -> Bot:
        """The bot called `name`, `name:setting` or `name@snapshot`. No spec is ever a path."""
        spec = plain_name(spec)
        if spec in self._bots:
            return self._bots[spec]
        rest, at, snapshot = spec.partition("@")
        name, colon, setting = rest.partition(":")
        if name not in self.definitions:
            known = ", ".join(f"~{name}" for name in self.names())
            raise NotFoundError(f"unknown bot {name!r}; {self.game.name} has {known}")
        definition = self.definitions[name]
        if colon if definition.models else at:
            raise NotFoundError(
                f"~{name} takes no {'setting' if definition.models else 'snapshot'}"
            )
        if definition.models:
            bot = self.trained(name, self._models(definition.models, snapshot if at else None))
        else:
            bot = self._rule_based(name, _number(name, setting) if colon else definition.setting)
        if spec == name:  # Settings are endless, and must not pile up in a server.
            self._bots[name] = bot
        return bot

    def trained(self, name: str, models: ModelSet) -> Bot:
        """The named bot, playing from these models."""
        definition = self.definitions[name]
        bot = TrainedBot(self.trainers, models, definition.lean, definition.temperature)
        return _equipped(bot, definition.loadout)

    def _models(self, name: str, snapshot: str | None) -> ModelSet:
        if snapshot is not None:
            return self.registry.load(self.game.slug, name, snapshot)
        if name not in self.sets:
            self.sets[name] = self.registry.load(self.game.slug, name)
        return self.sets[name]

    def _rule_based(self, name: str, setting: float | None) -> Bot:
        definition = self.definitions[name]
        strategies = {"random": RandomBot, **self.game.strategies}
        strategy = strategies.get(str(definition.strategy))
        if strategy is None:
            known = ", ".join(strategies)
            raise BotsysError(
                f"~{name} has the unknown strategy {definition.strategy!r}; use {known}"
            )
        if setting is not None and not inspect.signature(strategy).parameters:
            raise NotFoundError(f"~{name} takes no setting")
        return _equipped(strategy() if setting is None else strategy(setting), definition.loadout)


def _equipped(bot: Bot, loadout: Mapping[str, Any]) -> Bot:
    if loadout:
        bot.loadout = loadout
    return bot


def _number(name: str, text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise NotFoundError(f"~{name}'s setting must be a number, not {text!r}")
    return number
