"""The errors that botsys raises on purpose."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

_MISMATCH = "String should match pattern "
_WORDED: dict[str, str] = {}


class BotsysError(Exception):
    """A failure whose message names its cause, fit to show without a traceback."""


class NotFoundError(BotsysError):
    """No game, bot or snapshot goes by this name."""


class TooLargeError(BotsysError):
    """A request is past a stated limit."""


class CannotWriteError(BotsysError):
    """The disk refused, through no fault of the input."""

    def __init__(self, path: Path, strerror: str | None) -> None:
        super().__init__(path, strerror)
        self.path, self.strerror = path, strerror

    def __str__(self) -> str:
        return f"cannot write {self.path}: {self.strerror}"


def worded(pattern: str, form: str) -> str:
    """Return `pattern`, and register `form` as the words that validation errors show for it."""
    _WORDED[f"{_MISMATCH}'{pattern}'"] = f"it must be {form}"
    return pattern


def explain(error: ValidationError, *within: str) -> str:
    """The first validation error, in words. `within` is the path to the validated value."""
    fault = error.errors(include_url=False)[0]
    return fault_in_words((*within, *fault["loc"]), fault["msg"])


def fault_in_words(place: Sequence[str | int], message: str) -> str:
    """One of pydantic's faults, as `field: what is wrong`."""
    field, message = ".".join(map(str, place)), message.removeprefix("Value error, ")
    if message.startswith(_MISMATCH):
        message = _WORDED.get(message, "it is empty, too long, or has a character that it may not")
    return f"{field}: {message}" if field else message
