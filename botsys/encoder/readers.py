"""The readers that an encoder is made of. Each turns one field of many views into columns.

They are data, and read Python values and their JSON alike. None fails on a value that it was not
fitted on: that reads as zeros, or falls into a spare column.
"""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from botsys.encoder.data import (
    Form,
    form_of,
    number,
    token,
)
from botsys.support.arrays import Floats, Ints

Values = Sequence[Any]
Viewers = Ints
"""(values, 2): for each value, the seat that sees it and the number of seats."""
MOST_REMEMBERED = 4096


class Part(ABC):
    """Reads those of a field's values that have one form: scalar, record or list."""

    kind: str

    @abstractmethod
    def takes(self, form: Form) -> bool: ...

    @abstractmethod
    def names(self, path: str) -> list[str]:
        """The names of its columns, by which models match their inputs."""

    @abstractmethod
    def read(self, values: Values, viewers: Viewers) -> Floats:
        """(values, width)."""

    def children(self) -> Iterator["Reader"]:
        return iter(())

    @cached_property
    def width(self) -> int:
        return len(self.names(""))

    @cached_property
    def is_relative(self) -> bool:
        """Whether its columns depend on which seat is viewing."""
        return any(part.is_relative for child in self.children() for part in child.parts)


@dataclass(frozen=True)
class Reader:
    """Reads one field. It has several parts if, say, the field is either a card or None."""

    parts: tuple[Part, ...] = ()
    left_out: str | None = None
    """Why some or all of the field is not read."""

    def names(self, path: str) -> list[str]:
        return [name for part in self.parts for name in part.names(path)]

    @cached_property
    def width(self) -> int:
        return sum(part.width for part in self.parts)

    @cached_property
    def is_number(self) -> bool:
        return self.parts == (Scalar(number=True),)

    @cached_property
    def is_scalar(self) -> bool:
        return all(isinstance(part, Scalar) for part in self.parts)

    @cached_property
    def is_relative(self) -> bool:
        return any(part.is_relative for part in self.parts)

    def read(self, values: Values, viewers: Viewers) -> Floats:
        takers = {kind: self._taker(kind) for kind in set(map(type, values))}
        if len(self.parts) == 1 and {*takers.values()} == {0}:
            return self.parts[0].read(values, viewers)
        rows, start = np.zeros((len(values), self.width)), 0
        owners = np.fromiter(map(takers.__getitem__, map(type, values)), np.int64, len(values))
        for place, part in enumerate(self.parts):
            if len(own := np.flatnonzero(owners == place)):
                taken = [*map(values.__getitem__, own.tolist())]
                rows[own, start : start + part.width] = part.read(taken, viewers[own])
            start += part.width
        return rows

    def _taker(self, kind: type) -> int:
        return next((at for at, part in enumerate(self.parts) if part.takes(form_of(kind))), -1)


@dataclass(frozen=True)
class Scalar(Part):
    """A number, a flag for each category, or both."""

    number: bool = False
    categories: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    """An enum's member names by value, since JSON may hold the values."""
    spares: int = 0
    """How many hash buckets there are for values outside `categories` (the hashing trick)."""
    seats: int = 0
    """For a field that holds a seat: the number of one-hot flags, counted from the viewer."""
    kind: str = "scalar"

    def takes(self, form: Form) -> bool:
        return form == "scalar"

    def names(self, path: str) -> list[str]:
        return [
            *[path] * self.number,
            *(f"{path} = {category}" for category in self.categories),
            *(f"{path} = (other {spare})" for spare in range(self.spares)),
            *(f"{path} = ({seat_name(after)})" for after in range(self.seats)),
        ]

    @property
    def is_relative(self) -> bool:
        return self.seats > 0

    def read(self, values: Values, viewers: Viewers) -> Floats:
        rows = np.zeros((len(values), self.width))
        if self.number:
            rows[:, 0] = numbers(values)
        if self.width > self.number:
            keys = zip(map(type, values), values, strict=True)
            columns = np.fromiter(map(self._columns.__getitem__, keys), np.int64, len(values))
            if self.seats:
                first, (own, players) = self.width - self.seats, viewers.T
                turned = first + (columns - first - own) % players
                columns = np.where(columns >= first, turned.clip(max=self.width - 1), columns)
            flagged = np.flatnonzero(columns >= 0)
            rows[flagged, columns[flagged]] = 1
        return rows

    def column_of(self, value: Any) -> int:
        """The one-hot column for `value`, or -1. `read` then rotates seat columns to the viewer."""
        name = self.aliases.get(name := token(value), name)
        if name in self.categories:
            return self.number + self.categories.index(name)
        if name in map(str, range(self.seats)):
            return self.width - self.seats + int(name)
        if self.spares and value is not None:
            spare = zlib.crc32(name.encode(errors="replace")) % self.spares
            return self.number + len(self.categories) + spare
        return -1

    @cached_property
    def _columns(self) -> "_Columns":
        return _Columns(self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if name != "_columns"}


class _Columns(dict[tuple[type, Any], int]):
    def __init__(self, scalar: Scalar) -> None:
        self._scalar = scalar

    def __missing__(self, key: tuple[type, Any]) -> int:
        column = self._scalar.column_of(key[1])
        if len(self) < MOST_REMEMBERED:
            self[key] = column
        return column


def row_keys(rows: Floats) -> list[bytes]:
    if not rows.size:
        return [b""] * len(rows)
    sound = np.ascontiguousarray(finite(rows) + 0.0)
    keys: list[bytes] = sound.view(f"V{sound.strides[0]}").ravel().tolist()
    return keys


def finite(rows: Floats) -> Floats:
    """With 0 for NaN and infinity."""
    is_finite = np.isfinite(rows)
    return rows if is_finite.all() else np.where(is_finite, rows, 0.0)


def numbers(values: Values) -> Floats:
    with suppress(TypeError, ValueError, OverflowError):
        if (found := np.array(values, np.float64)).ndim == 1:
            return found
    return np.array([number(v) if form_of(type(v)) == "scalar" else 0.0 for v in values])


def seat_name(after: int) -> str:
    return f"me+{after}" if after else "me"
