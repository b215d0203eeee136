"""House rules as the keywords of a game's constructor, each read as the type of its default."""

import inspect
from collections.abc import Mapping
from enum import Enum
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from botsys.support.errors import BotsysError, explain

SETTABLE = bool, int, float, str, Enum, tuple, list, type(None)
_FINITE = ConfigDict(allow_inf_nan=False)


def keywords_of(cls: type, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """The house rules of a game that was made with these arguments."""
    signature = inspect.signature(cls.__init__)  # type: ignore[misc]
    given = signature.bind(None, *args, **kwargs).arguments
    return {
        name: given.get(name, each.default)
        for name, each in signature.parameters.items()
        if isinstance(each.default, SETTABLE) and each.kind is not each.POSITIONAL_ONLY
    }


def unusual(cls: type, rules: Mapping[str, Any]) -> dict[str, Any]:
    """As JSON, the rules that are not the constructor's defaults."""
    usual = inspect.signature(cls.__init__).parameters  # type: ignore[misc]
    return {name: as_json(value) for name, value in rules.items() if value != usual[name].default}


def checked(game: str, own: Mapping[str, Any], asked: Mapping[str, Any]) -> dict[str, Any]:
    """The rules that were asked for, as text or as values, in the types of the game's own."""
    rules = {}
    for name, value in asked.items():
        if name not in own:
            known = f"it has {', '.join(own)}" if own else "its constructor has no keywords"
            raise BotsysError(f"{game} has no house rule {name!r}; {known}")
        try:
            rules[name] = _like(own[name], value)
        except ValidationError as error:
            raise BotsysError(f"house rule {explain(error, name)}") from error
    return rules


def as_json(value: Any) -> Any:
    """What `checked` reads back as this value."""
    if isinstance(value, tuple | list):
        return [*map(as_json, value)]
    return value.name if isinstance(value, Enum) else value


def _like(usual: Any, value: Any) -> Any:
    if isinstance(usual, tuple | list):
        parts = value.strip("()[] ").split(",") if isinstance(value, str) else value
        items = TypeAdapter(list[Any]).validate_python(parts if parts != [""] else [])
        first = usual[0] if usual else None
        return type(usual)(_like(first, i.strip() if isinstance(i, str) else i) for i in items)
    if isinstance(usual, Enum):
        by_name = {name.lower(): each for name, each in type(usual).__members__.items()}
        value = by_name.get(str(value).lower(), value)
    if usual is None:  # It shows no type, so text is a number or a flag if it looks like one.
        return value if not isinstance(value, str) else _guessed(value)
    return TypeAdapter(type(usual), config=_FINITE).validate_python(value)


def _guessed(text: str) -> Any:
    try:
        return TypeAdapter(int | float | bool | None, config=_FINITE).validate_json(text.lower())
    except ValidationError:
        return None if text == "None" else text
