"""The entry points. They need no extra until they are called."""

from typing import Any

from botsys.engine.game import Game
from botsys.support.authors import placing_errors
from botsys.support.errors import BotsysError


def pettingzoo(env: Any = "") -> Game:
    """From a name or an instance."""
    return _load("pettingzoo", env)


def gymnasium(env: Any = "") -> Game:
    """From an id or an instance."""
    return _load("gymnasium", env)


@placing_errors
def _load(family: str, env: Any) -> Game:
    try:
        from botsys.adapters.pettingzoo import sources
        from botsys.adapters.pettingzoo.game import Environment
    except ImportError as error:
        raise BotsysError(f"{family} games need botsys's `pettingzoo` extra") from error

    by_name = sources.in_pettingzoo if family == "pettingzoo" else sources.in_gymnasium
    try:
        return Environment(by_name(env) if isinstance(env, str) else sources.of_instance(env))
    except sources.MISSING_PACKAGE as error:
        raise BotsysError(f"{family}:{env} needs another package: {error}") from error
