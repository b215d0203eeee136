"""Python values as plain data: what JSON could hold, with notes of what they were."""

import dataclasses
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, MappingView, Set
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from math import isfinite, isnan
from numbers import Integral, Real
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np

from botsys.support.errors import TooLargeError

MOST_VALUES, DEEPEST = 100_000, 32
"""The most values, and the deepest nesting, that one view or move may have."""
TYPE = "type"
"""The key under which a record's class is named, unless it has such a field."""
NUMBERS = frozenset({int, float, bool})
_BARE = NUMBERS | {str, type(None)}

Form = Literal["scalar", "record", "list", "other"]


class Member(str):
    """An enum's member, by its name."""

    enum: type[Enum]


class Numbered(int):
    """An IntEnum's member, by its value."""

    label: str


class ClassName(str):
    """What stands under TYPE for a record that has no such field."""


class Unreadable(str):
    """A placeholder for a value that is not data, such as a function or a random generator."""


class Unordered(list[Any]):
    """A set's members, sorted."""


class Record(dict[str, Any]):
    """An object's fields."""

    label: str | None = None
    """The object's `str`, if its class defines `__str__`."""
    class_name = ""
    is_tuple = False


def _form_of(kind: type) -> Form:
    if issubclass(kind, Unreadable):
        return "other"
    if issubclass(kind, str | Real | Decimal | Enum | np.generic | bytes | PurePath | None):
        return "scalar"
    if issubclass(kind, Mapping) or hasattr(kind, "_fields") or dataclasses.is_dataclass(kind):
        return "record"
    if issubclass(kind, list | tuple | Set | range | deque | bytearray | np.ndarray | MappingView):
        return "list"
    is_library = kind.__module__.partition(".")[0] in _NO_DATA and kind is not SimpleNamespace
    if is_library or "__call__" in dir(kind):
        return "other"
    return "list" if issubclass(kind, Collection) and not kind.__dictoffset__ else "record"


form_of: Callable[[type], Form] = lru_cache(maxsize=4096)(_form_of)
_NO_DATA = {
    *("builtins", "random", "numpy", "logging", "threading", "_thread", "_io", "types"),
    *("itertools", "functools", "weakref", "datetime", "uuid", "greenlet", "botsys"),
}
"""The modules whose other classes hold nothing that a bot could use."""


def field_names(value: Any) -> list[str]:
    """The field names of a named tuple, a dataclass or another object that is not a mapping."""
    if hasattr(value, "_fields"):
        return [*value._fields]
    if dataclasses.is_dataclass(value):
        return [field.name for field in dataclasses.fields(value)]
    slots = (name for kind in type(value).__mro__ for name in getattr(kind, "__slots__", ()))
    names = [*slots, *getattr(value, "__dict__", ())]
    return [name for name in names if not name.startswith("__") and hasattr(value, name)]


def plain(value: object, *, typed: bool = False) -> Any:
    """A copy as None, numbers, strings, lists and dicts. With `typed`, records name their class."""
    return _Copier(typed).copy(value)


class _Copier:
    def __init__(self, typed: bool) -> None:
        self._typed, self._left = typed, MOST_VALUES
        self._open: list[int] = []

    def copy(self, value: Any) -> Any:
        kind = type(value)
        if kind in _BARE:
            return value
        if isinstance(value, np.ndarray):
            self._count(value.size)
            return self.copy(value.tolist()) if value.dtype.kind not in "biuf" else value.tolist()
        if (form := form_of(kind)) == "scalar":
            return _scalar(value)
        if form == "other":
            return Unreadable(f"a {kind.__name__}")
        if id(value) in self._open:
            return Unreadable("a reference to what holds it")
        if len(self._open) == DEEPEST:
            raise TooLargeError(f"a view or a move may be nested at most {DEEPEST} deep")
        self._open.append(id(value))
        copy = self._record(value) if form == "record" else self._list(value)
        self._open.pop()
        return copy

    def _list(self, items: Any) -> list[Any]:
        self._count(len(items))
        copies = [*items] if _BARE.issuperset(map(type, items)) else [*map(self.copy, items)]
        return Unordered(sorted(copies, key=words)) if isinstance(items, Set) else copies

    def _record(self, value: Any) -> dict[str, Any]:
        if isinstance(value, Mapping):
            self._count(len(value))
            return {key_words(key): self.copy(each) for key, each in value.items()}
        names, kind = field_names(value), type(value)
        self._count(len(names))
        record = Record({name: self.copy(getattr(value, name, None)) for name in names})
        record.class_name, record.is_tuple = kind.__name__, isinstance(value, tuple)
        if any("__str__" in vars(base) for base in kind.__mro__[:-1]):
            record.label = str(value)
        if self._typed:
            record.setdefault(TYPE, ClassName(kind.__name__))
        return record

    def _count(self, values: int) -> None:
        self._left -= values
        if self._left < 0:
            raise too_many_values()


def is_json(data: Any) -> bool:
    """Whether plain data has no note of a class, an enum or a set."""
    if type(data) in (list, dict):
        return all(map(is_json, data.values() if isinstance(data, dict) else data))
    return type(data) in _BARE


def too_many_values() -> TooLargeError:
    return TooLargeError(
        f"a view or a move may hold at most {MOST_VALUES:,} values; leave out what bots do not need"
    )


def _scalar(value: Any) -> Any:
    if isinstance(value, Enum) and isinstance(value, int):
        numbered = Numbered(value)
        numbered.label = str(value.name)
        return numbered
    if isinstance(value, Enum):
        member = Member(value.name)
        member.enum = type(value)
        return member
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, Integral):
        return int(value)
    return number(value) if isinstance(value, Real | Decimal) else str(value)


def number(value: Any) -> float:
    """`value` as a float, or 0 if it cannot be converted."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return 0.0


def token(value: Any) -> str:
    """What a scalar is called as a category. It is the same after a trip through JSON."""
    value = value if type(value) in _BARE else _scalar(value)
    if isinstance(value, float) and not (isfinite(value) and value.is_integer()):
        return str(value)
    if isinstance(value, int | float):
        return str(int(value)) if abs(value) < 2**64 else "huge"
    return str(value)


def key_words(key: Any) -> str:
    """What a mapping's key is called."""
    if type(key) is str:
        return key
    return token(key) if form_of(type(key)) == "scalar" else words(plain(key))


def words(data: Any, *, is_whole: bool = True) -> str:
    """Plain data for people to read, as in "buy Card(cost=3)"."""
    if label := getattr(data, "label", None):
        return str(label)
    if isinstance(data, list):
        parts = [words(each, is_whole=False) for each in data]
        return " ".join(parts) if is_whole and parts else f"[{', '.join(parts)}]"
    if isinstance(data, dict):
        own = {key: each for key, each in data.items() if not isinstance(each, ClassName)}
        if isinstance(data, Record):
            fields = (f"{key}={words(each, is_whole=False)}" for key, each in own.items())
            return f"{data.class_name}({', '.join(fields)})" if own else data.class_name
        pairs = (f"{key}: {words(own[key], is_whole=False)}" for key in sorted(own))
        return ("{}" if is_whole and own else "{{{}}}").format(", ".join(pairs))
    return str(data) if isinstance(data, bool) else token(data)


def nan_in(data: Any) -> str | None:
    """The path of the first NaN."""
    if isinstance(data, dict | list):
        for key, each in data.items() if isinstance(data, dict) else enumerate(data):
            if type(each) is not int and (path := nan_in(each)) is not None:
                return f".{key}{path}" if isinstance(data, dict) else f"[{key}]{path}"
    return "" if isinstance(data, float) and isnan(data) else None


def told_apart(names: Iterable[str]) -> tuple[str, ...]:
    """The names, with repeats numbered: Wolf, Wolf #2."""
    if len({*(names := tuple(names))}) == len(names):
        return names
    taken: dict[str, int] = {}
    for first in names:
        name = first
        while name in taken:
            taken[first] += 1
            name = f"{first} #{taken[first]}"
        taken[name] = 1
    return tuple(taken)
