"""Tell an author's code from the libraries', and report its faults at the author's own line."""

import site
import sys
import sysconfig
import traceback
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from types import FrameType
from typing import Any, ParamSpec, TypeVar

from botsys.support.errors import BotsysError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_LIBRARIES: tuple[Path | str, ...] = (
    Path(__file__).parents[1],
    sysconfig.get_path("stdlib"),
    site.getusersitepackages(),
    *(folder for folder in site.getsitepackages() if folder != sys.prefix),
)


class AuthorError(BotsysError):
    """A fault in a game author's code, whose message already names the file and line."""


class EngineError(AuthorError):
    """A game's engine has crashed, hung or broken its protocol, so playing on is of no use."""


def is_authors(module: Mapping[str, Any]) -> bool:
    """Whether these are the globals of a notebook, or of a file that is not installed."""
    if file := module.get("__file__"):
        return not any(Path(file).is_relative_to(folder) for folder in _LIBRARIES)
    return module.get("__name__") == "__main__"


def placing_errors(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """`function`, with whatever an author's code makes it raise turned into an AuthorError."""

    @wraps(function, updated=())
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except (AuthorError, BrokenPipeError):
            raise
        except Exception as error:
            if message := _placed(error):
                raise AuthorError(message) from error
            raise

    return guarded


def authors_line(frame: FrameType | None) -> str | None:
    """The file and line of the author's code that runs this frame, or that called it."""
    while frame and not _runs_authors_line(frame):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}, line {frame.f_lineno}" if frame else None


def _placed(error: Exception) -> str | None:
    if isinstance(error, SyntaxError) and is_authors({"__file__": error.filename}):
        return f"{error.filename}, line {error.lineno}: {error.msg}"
    cause = error if isinstance(error, BotsysError) else f"{type(error).__name__}: {error}"
    innermost_first = [*traceback.walk_tb(error.__traceback__)][::-1]
    for frame, line in innermost_first:
        if _runs_authors_line(frame):
            return f"{frame.f_code.co_filename}, line {line}: {cause}"
    # No line is to blame when an inherited method trips on what the author's own returned.
    for frame, _ in innermost_first:
        owner = type(frame.f_locals.get("self"))
        module = getattr(sys.modules.get(owner.__module__), "__dict__", {})
        if is_authors(module):
            return f"{module.get('__file__', owner.__name__)}: {cause}"
    return None


def _runs_authors_line(frame: FrameType) -> bool:
    """Generated code, such as a dataclass's, has the author's globals but none of their lines."""
    file = frame.f_code.co_filename
    return is_authors(frame.f_globals) and frame.f_globals.get("__file__", file) == file
