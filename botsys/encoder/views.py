"""The encoder of a game's views: a row of named features for what each seat sees."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np

from botsys.encoder.containers import Fields, Grid, Items
from botsys.encoder.data import TYPE, told_apart
from botsys.encoder.fitting import Context, Sample, fit
from botsys.encoder.readers import Part, Reader, Scalar, Viewers, finite
from botsys.encoder.seats import Path
from botsys.encoder.shapes import are_numbers, shape_of
from botsys.support.arrays import Floats, Ints
from botsys.support.errors import BotsysError, TooLargeError

MOST_FEATURES = 20_000
FEWEST_RECORDS, MOST_LISTS, WIDEST_RECORD = 3, 4, 256
LARGEST_CONSTANT = 64
"""A field that never changes, such as a table of cards, is left out if it has more features."""
_NUMBER = Reader((Scalar(number=True),))


@dataclass(frozen=True)
class ViewEncoder:
    reader: Reader
    seats: int = 0
    """How many one-hot flags follow the reader's columns, to say which seat is viewing."""
    sizes: tuple[int, ...] = ()
    """If the game has several table sizes, a flag for each follows those."""
    is_flat: bool = False
    """Whether the features are just the view's numbers, in order."""
    required: tuple[str, ...] = ()
    """The fields that every sampled view had, with a value that is read."""

    @classmethod
    def fit(
        cls, views: Sequence[Sample], by_seat: Collection[Path], *, is_state: bool, is_made: bool
    ) -> "ViewEncoder":
        """`is_state`: the view is the whole state. `is_made`: its numbers are hand-made features.

        Hand-made features are read as they are, and so is a view that has nothing but numbers.
        """
        given = {} if is_state else _arrays(views)
        if is_flat := not is_state and all(_keys(view.value) == given.keys() for view in views):
            return cls(Reader((Fields(given),)), is_flat=is_flat, required=tuple(given))
        given = given if is_made else {}
        rest = [view.of(_without(view.value, given)) for view in views]
        reader, required = fit(rest, Context(by_seat)), list[str]()
        top = reader.parts[-1] if reader.parts else None
        if isinstance(views[0].value, dict) and isinstance(top, Fields):
            own = {key: _unless_constant(key, each, views) for key, each in top.fields.items()}
            reader = replace(reader, parts=(*reader.parts[:-1], replace(top, fields=given | own)))
            read = [key for key, each in (given | own).items() if each.width and key != TYPE]
            if top.by == "name" and not top.order:
                required = [key for key in read if all(_has(view.value, key) for view in views)]
        fewest, players = min(v.players for v in views), max(v.players for v in views)
        sizes = tuple(range(fewest, players + 1)) if fewest < players else ()
        seats = players * (players > 1 and (is_state or reader.is_relative))
        return cls(reader, seats, sizes, required=tuple(required))._checked()

    @cached_property
    def root(self) -> str:
        """What the whole view is called in paths. A record needs no name."""
        by_name = [isinstance(part, Fields) and part.by == "name" for part in self.reader.parts]
        return "" if by_name == [True] else "view"

    @cached_property
    def features(self) -> tuple[str, ...]:
        seats = (f"(my seat) = {seat}" for seat in range(self.seats))
        return told_apart(
            [*self.reader.names(self.root), *seats, *(f"(seats) = {n}" for n in self.sizes)]
        )

    def rows(self, views: Sequence[Any], viewers: Viewers) -> Floats:
        with np.errstate(all="ignore"):
            rows = finite(np.asarray(self.reader.read(views, viewers), np.float64))
        flags = viewers[:, :1] == np.arange(self.seats), viewers[:, 1:] == np.array(self.sizes)
        return np.hstack([rows, *flags]) if self.seats or self.sizes else rows

    def check(self, view: Any) -> None:
        """Refuse a request's view that lacks a field which all views have. It may be misspelt."""
        fields = view if isinstance(view, dict) else {}
        if lacking := [name for name in self.required if name not in fields]:
            raise BotsysError(
                f"view: it must be an object that has {', '.join(map(repr, lacking))}"
            )

    @cached_property
    def boards(self) -> list[tuple[int, int, int, int]]:
        """For each board: its first feature's index, and how many planes, rows and columns."""
        return [
            (first, part.width // prod(part.board), *part.board)
            for _, first, part in self.parts()
            if isinstance(part, Grid) and part.board and part.width
        ]

    @cached_property
    def records(self) -> list[Ints]:
        """For each of the largest lists of like things, its feature indexes: (records, fields)."""
        found = [first + own for _, first, part in self.parts() for own in _records_in(part)]
        usable = [o for o in found if len(o) >= FEWEST_RECORDS and 1 < o.shape[1] <= WIDEST_RECORD]
        return sorted(usable, key=lambda own: -own.size)[:MOST_LISTS]

    def parts(self) -> Iterator[tuple[str, int, Part]]:
        """The path, the first feature and the reader of each field that no list holds."""
        return _parts(self.reader, self.root, 0)

    def _checked(self) -> "ViewEncoder":
        if self.reader.width > MOST_FEATURES:
            own = ((part.width, path) for path, _, part in self.parts() if path != self.root)
            width, path = max(own, default=(self.reader.width, self.root))
            raise TooLargeError(
                f"the view makes {self.reader.width:,} features, of which {path!r} makes "
                f"{width:,}; let `observe` leave some out, so that at most {MOST_FEATURES:,} remain"
            )
        return self


def _arrays(views: Sequence[Sample]) -> dict[str, Reader]:
    """The fields that every view has as a number, or as numbers in one shape."""
    if {type(view.value) for view in views} != {dict}:
        return {}
    readers = {}
    for key in views[0].value:
        shape, cells = shape_of([view.value.get(key) for view in views])
        if are_numbers(cells):
            board = (shape[-2], shape[-1]) if len(shape) > 1 else None
            readers[key] = Reader((Grid(shape, _NUMBER, board),)) if shape else _NUMBER
    return readers


def _keys(view: Any) -> Collection[str] | None:
    return view.keys() if type(view) is dict else None


def _has(view: Any, key: str) -> bool:
    return isinstance(view, dict) and view.get(key) is not None


def _without(view: Any, keys: Collection[str]) -> Any:
    return {key: each for key, each in view.items() if key not in keys} if keys else view


def _unless_constant(key: str, reader: Reader, views: Sequence[Sample]) -> Reader:
    values = (view.value.get(key) if isinstance(view.value, dict) else None for view in views)
    first = next(values) if reader.width > LARGEST_CONSTANT and not reader.is_relative else None
    if first is not None and all(value == first for value in values):
        return Reader(left_out="it is large, and never changes")
    return reader


def _parts(reader: Reader, path: str, first: int) -> Iterator[tuple[str, int, Part]]:
    for part in reader.parts:
        yield path, first, part
        if isinstance(part, Fields):
            for (key, field), start in zip(part.fields.items(), part.starts, strict=True):
                yield from _parts(field, part.path_of(path, key), first + start)
        first += part.width


def _records_in(part: Part) -> list[Ints]:
    """A list's feature indexes as (records, fields). Nested lists of cards count as one list."""
    if not (isinstance(part, Items) and part.places) or part.item.is_scalar:
        return []
    starts = part.length + part.item.width * np.arange(part.places)
    if len(part.item.parts) == 1 and (rows := _records_in(part.item.parts[0])):
        return [np.concatenate([start + own for start in starts]) for own in rows]
    return [starts[:, None] + np.arange(part.item.width)]
