"""The errors that botsys raises on purpose."""

from pydantic import ValidationError


class BotsysError(Exception):
    """A failure whose message names its cause, fit to show without a traceback."""


class NotFoundError(BotsysError):
    """No game, bot or snapshot goes by this name."""


class TooLargeError(BotsysError):
    """A request is past a stated limit."""


def explain(error: ValidationError) -> str:
    """The first fault in validated input, as `field: what is wrong`."""
    fault = error.errors(include_url=False)[0]
    field = ".".join(map(str, fault["loc"]))
    message = fault["msg"].removeprefix("Value error, ")
    return f"{field}: {message}" if field else message
