"""A game in its author's own .py file."""

import copyreg
import hashlib
import inspect
import sys
import traceback
from collections.abc import Callable
from functools import cache, partial, wraps
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.learning.trainer import Trainer
from botsys.support.errors import BotsysError, NotFoundError


class AuthorError(BotsysError):
    """A fault in a game's file, already placed by file and line."""


def read_game_file(path: Path) -> Game:
    """Run the file, and make the one game that it defines."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise NotFoundError(f"cannot read {path}: {error.strerror}") from error
    filename = str(path.resolve())
    games = [cls for cls in _classes(_run(filename, source)) if issubclass(cls, Game)]
    games = [cls for cls in games if not cls.__subclasses__()]
    if len(games) != 1:
        found = " and ".join(cls.__name__ for cls in games) or "none"
        raise BotsysError(f"{path} must define one subclass of botsys.PlainGame; it has {found}")
    if inspect.isabstract(games[0]):
        missing = ", ".join(sorted(games[0].__abstractmethods__))
        raise BotsysError(f"{path}: {games[0].__name__} must define {missing}")
    if not hasattr(games[0], "name"):
        games[0].name = path.stem
    game: Game = _placing_errors(games[0], filename)()
    return game


@cache
def _run(filename: str, source: bytes) -> ModuleType:
    digest = hashlib.sha256(filename.encode(errors="replace") + source).hexdigest()
    module = ModuleType(f"botsys_game_{digest[:16]}")
    module.__file__ = filename
    sys.modules[module.__name__] = module  # Where dataclasses and pickle look for its classes.
    _placing_errors(lambda: exec(compile(source, filename, "exec"), vars(module)), filename)()
    for cls in _classes(module):
        if issubclass(cls, Game | Trainer | Bot):
            # A worker may be on another machine, so these objects travel with their source.
            copyreg.pickle(cls, partial(_reduce, filename, source))
            for name, method in inspect.getmembers_static(cls):
                if _is_guarded(cls, name, method):
                    setattr(cls, name, _placing_errors(method, filename))
    return module


def _classes(module: ModuleType) -> list[type]:
    found = dict.fromkeys(value for value in vars(module).values() if isinstance(value, type))
    return [cls for cls in found if cls.__module__ == module.__name__]


def _is_guarded(cls: type, name: str, method: object) -> bool:
    """Whether the framework enters the author's code by this method."""
    interface = any(name in vars(base) for kind in (Game, Trainer, Bot) for base in kind.mro())
    interface &= name == "__init__" or not name.startswith("__")
    authors = name in vars(cls) or name == "__init__" or issubclass(cls, Game)
    return interface and authors and isinstance(method, FunctionType)


def _reduce(filename: str, source: bytes, instance: object) -> tuple[Any, ...]:
    return _blank, (filename, source, type(instance).__name__), vars(instance)


def _blank(filename: str, source: bytes, name: str) -> object:
    return object.__new__(getattr(_run(filename, source), name))


def _placing_errors(function: Callable[..., Any], filename: str) -> Callable[..., Any]:
    """`function`, with whatever it raises reported at the author's line that led to it."""

    @wraps(function, updated=())
    def guarded(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except AuthorError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == filename]
            cause = error if isinstance(error, BotsysError) else f"{type(error).__name__}: {error}"
            if isinstance(error, SyntaxError) and error.filename == filename:
                lines, cause = [error.lineno], error.msg
            place = f"{filename}, line {lines[-1]}" if lines and lines[-1] else filename
            raise AuthorError(f"{place}: {cause}") from error

    return guarded
