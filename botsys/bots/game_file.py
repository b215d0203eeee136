"""A game in its author's own .py file."""

from functools import cached_property
from pathlib import Path

from botsys.engine.game import Game
from botsys.support.authors import placing_errors
from botsys.support.errors import BotsysError, NotFoundError
from botsys.support.sources import Sources


def read_game_file(path: Path) -> type[Game]:
    """Run the file, and find the one game that it defines."""
    try:
        module = placing_errors(Sources(path.resolve()).run)()
    except OSError as error:
        raise NotFoundError(f"cannot read {path}: {error.strerror}") from error
    except (SyntaxError, ValueError) as error:  # The file is not text, so no line is to blame.
        raise BotsysError(f"{path}: {error}") from error
    classes = dict.fromkeys(value for value in vars(module).values() if isinstance(value, type))
    games = [cls for cls in classes if issubclass(cls, Game) and cls.__module__ == module.__name__]
    games = [cls for cls in games if not cls.__subclasses__()]
    if len(games) != 1:
        found = " and ".join(cls.__name__ for cls in games) or "none"
        raise BotsysError(f"{path} must define one subclass of botsys.PlainGame; it has {found}")
    # Name the game after the path given, even if that is a symlink.
    if isinstance(games[0].name, cached_property):
        games[0].name = path.stem
    return games[0]
