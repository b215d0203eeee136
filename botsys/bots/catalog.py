"""Find games and their trainers through entry points."""

import importlib
import inspect
import os
import pkgutil
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from botsys.bots.game_file import read_game_file
from botsys.engine.practice import Practice
from botsys.engine.rules import Rules
from botsys.engine.spec import GameSpec
from botsys.learning.actor import ActorTrainer
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.learning.value import PositionValueTrainer
from botsys.migrations.result_policy import ResultTrainer
from botsys.support.authors import placing_errors
from botsys.support.errors import BotsysError, NotFoundError

DEFAULT_GAME = "bank"
JAVASCRIPT = ".js", ".mjs", ".cjs", ".ts", ".mts"

GameLike = str | os.PathLike[str] | type[GameSpec] | GameSpec


def load_game(game: GameLike, rules: Mapping[str, Any] | None = None) -> GameSpec:
    """The game that a name, a file, a class or an instance stands for, made with these rules."""
    loaded = _found(game)
    if rules and not loaded.constructor_rules:
        raise BotsysError(f"{loaded.name} has no house rules that can be set here")
    return loaded.with_rules(rules)


def _found(game: GameLike) -> GameSpec:
    if isinstance(game, str | os.PathLike):
        name = os.fspath(game)
        if not name.lower().endswith(".py"):
            return _installed_game(name)
        game = read_game_file(Path(name).expanduser())
    if isinstance(game, GameSpec):
        return game
    installed = entry_points(group="botsys.games")
    # An object from a library such as PettingZoo goes to the entry point named after the library.
    for base in type(game).__mro__:
        if (library := base.__module__.partition(".")[0]) in installed.names:
            adapted: GameSpec = installed[library].load()(game)
            return adapted
    if not (isinstance(game, type) and issubclass(game, GameSpec)):
        raise BotsysError(f"game: give a name, a path, or a game's class or instance, not {game!r}")
    if missing := ", ".join(sorted(getattr(game, "__abstractmethods__", ()))):
        raise BotsysError(f"{game.__name__} must define {missing}")
    try:
        inspect.signature(game).bind()
    except TypeError as error:
        raise BotsysError(f"cannot make {game.__name__} with no arguments: {error}") from error
    return placing_errors(game)()


def _installed_game(name: str) -> GameSpec:
    """Load a game through its entry point. `family:argument` passes the argument to the class."""
    if name.lower().endswith(".toml"):
        name = f"external:{name.removeprefix('external:')}"
    elif name.lower().endswith(JAVASCRIPT):
        name = f"javascript:{name.removeprefix('javascript:')}"
    family, _, argument = name.partition(":")
    installed = entry_points(group="botsys.games")
    if family.lower() not in installed.names:
        known = ", ".join(sorted(installed.names))
        raise NotFoundError(
            f"unknown game {name!r}; give a .py, .js, .ts or .toml file, or one of: {known}"
        )
    factory = installed[family.lower()].load()
    try:
        game: GameSpec = factory(argument) if argument else factory()
    except TypeError as error:
        raise BotsysError(f"cannot make the game {name!r}: {error}") from error
    return game


def declared_trainers(game: GameSpec) -> list[Trainer]:
    """The trainers that the game lists, and then those installed for it by entry points."""
    installed = [cls for cls in _installed_trainers() if cls.game in (game.name, "*")]
    return [cls(game) for cls in (*game.trainers, *installed)]


@placing_errors
def trainers_of(game: GameSpec, model_set: str | None = None) -> list[Trainer]:
    """The game's trainers, or those of one set. The first that applies to a decision takes it."""
    trainers, listed = declared_trainers(game), len(game.trainers)
    trainers[listed:listed] = [make(game) for make in game.default_trainers]
    if model_set is None:
        return [*trainers, *companions_of(game, trainers)]
    return [trainer for trainer in trainers if trainer.model_set in (model_set, "*")]


def companions_of(game: GameSpec, trainers: Sequence[Trainer]) -> list[Trainer]:
    """The trainers of the look-ahead models: the value model, and each decision's companions."""
    if not isinstance(game, Rules):
        return []
    own = [trainer for trainer in trainers if trainer.model_set != "*"]
    companions = (kind(game, trainer) for kind in (ActorTrainer, ResultTrainer) for trainer in own)
    return [PositionValueTrainer(game), *companions]


def model_sets(game: GameSpec) -> list[str]:
    """The names of the sets of models that the game's bots can play from."""
    pools = game.pools if isinstance(game, Practice) else ()
    return sorted(
        {"bot", *pools, *(trainer.model_set for trainer in trainers_of(game))} - {"*", COMPANIONS}
    )


@cache
def _installed_trainers() -> list[type[Trainer]]:
    found = []
    for entry in sorted(entry_points(group="botsys.trainers"), key=lambda entry: entry.name):
        for info in pkgutil.iter_modules(entry.load().__path__, f"{entry.module}."):
            for value in vars(importlib.import_module(info.name)).values():
                if isinstance(value, type) and issubclass(value, Trainer):
                    found += [value] if value.__module__ == info.name else []
    return found
