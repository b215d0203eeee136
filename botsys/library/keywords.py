"""What the public functions share: checked keywords, and one kind of error."""

import inspect
import os
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar

from pydantic import (
    BeforeValidator,
    Field,
    GetPydanticSchema,
    ValidationError,
    validate_call,
)

from botsys.bots.catalog import GameLike
from botsys.support.authors import placing_errors
from botsys.support.errors import BotsysError, fault_in_words
from botsys.support.hangs import ending_hangs

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


def checked_as(kind: Any) -> GetPydanticSchema:
    """Validate as `kind`, and not as the annotated union, which gives an error for each member."""
    return GetPydanticSchema(lambda _, handler: handler.generate_schema(kind))


def _text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


AnyGame = Annotated[GameLike, checked_as(Any)]
Location = Annotated[str | os.PathLike[str], checked_as(str), BeforeValidator(_text)]
Names = Annotated[Sequence[str], BeforeValidator(_listed)]
Count = Annotated[int, Field(ge=1)]


def path_of(location: Location | None) -> Path | None:
    return None if location is None else Path(location).expanduser()


def public(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Check the arguments by their types, and raise every failure as BotsysError.

    A keyword that is None counts as left out, as a flag that was not given does.
    """
    checked = validate_call(function)

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Returned:
        given: Any = {name: value for name, value in kwargs.items() if value is not None}
        try:
            with ending_hangs():
                return placing_errors(checked)(*args, **given)
        except ValidationError as error:
            raise BotsysError(_in_words(error, function)) from error
        except BrokenPipeError:  # Whoever read the output has left, which is no failure.
            raise
        except OSError as error:
            raise BotsysError(str(error)) from error

    return call


def _in_words(error: ValidationError, function: Callable[..., object]) -> str:
    fault = error.errors()[0]
    argument, *within = fault["loc"] or ("",)
    if fault["type"] == "unexpected_positional_argument":
        return f"{function.__name__} takes {fault['input']!r} only by a keyword"
    if fault["type"] in ("unexpected_keyword_argument", "extra_forbidden"):
        return f"{function.__name__} has no keyword {argument!r}"
    if isinstance(argument, int):
        argument = [*inspect.signature(function).parameters][argument]
    return fault_in_words((argument, *within), fault["msg"])


def rule_in(text: str) -> dict[str, str]:
    """A house rule that is written as NAME=VALUE."""
    name, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"must be NAME=VALUE, such as safe_rolls=2, not {text!r}")
    return {name.strip().replace("-", "_"): value.strip()}
