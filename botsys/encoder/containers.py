"""The readers of fields that hold other values: records, grids, lists and sets."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, repeat
from math import prod
from operator import attrgetter, itemgetter
from typing import Any, Literal

import numpy as np

from botsys.encoder.access import MISSING, by_words, child, fitted, listed, turned
from botsys.encoder.data import MOST_VALUES, Form, form_of, too_many_values
from botsys.encoder.readers import Part, Reader, Values, Viewers, finite, row_keys, seat_name
from botsys.support.arrays import Floats, Ints


@dataclass(frozen=True)
class Fields(Part):
    """A reader for each field of a record, each place of a tuple, or each seat's entry."""

    fields: Mapping[str, Reader]
    by: Literal["name", "place", "seat"] = "name"
    """How entries are keyed. With "seat" they are rotated, so that the viewer's comes first."""
    order: tuple[str, ...] = ()
    """A named tuple's field names in order, since JSON may hold the tuple as a list."""
    kind: str = "fields"

    def takes(self, form: Form) -> bool:
        if self.by == "seat" or self.order:
            return form in ("record", "list")
        return form == ("record" if self.by == "name" else "list")

    def children(self) -> Iterator[Reader]:
        return iter(self.fields.values())

    def path_of(self, path: str, key: str) -> str:
        if self.by == "name":
            return f"{path}.{key}" if path else key
        return f"{path}[{seat_name(int(key)) if self.by == 'seat' else key}]"

    def names(self, path: str) -> list[str]:
        own = self.fields.items()
        return [name for key, each in own for name in each.names(self.path_of(path, key))]

    @cached_property
    def is_relative(self) -> bool:
        return self.by == "seat" or any(each.is_relative for each in self.children())

    @cached_property
    def starts(self) -> list[int]:
        """Each field's first column."""
        return [0, *accumulate(each.width for each in self.children())][:-1]

    def read(self, values: Values, viewers: Viewers) -> Floats:
        rows = np.empty((len(values), self.width))
        entries = [*zip(*self._entries(values, viewers), strict=True)]
        for reader, places, columns in self._alike:
            own = [*chain.from_iterable(map(entries.__getitem__, places))]
            blocks = reader.read(own, np.concatenate([viewers] * len(places)))
            by_value = blocks.reshape(len(places), len(values), -1).swapaxes(0, 1)
            rows[:, columns] = by_value.reshape(len(values), -1)
        return rows

    @cached_property
    def _alike(self) -> list[tuple[Reader, list[int], Ints | slice]]:
        """Each distinct reader, with its fields' places and columns, so that it is called once."""
        readers, groups = [*self.children()], defaultdict[str, list[int]](list)
        for place, reader in enumerate(readers):
            if reader.width:
                groups[repr(reader)].append(place)

        def columns(places: list[int]) -> Ints | slice:
            width = readers[places[0]].width
            own = (np.take(self.starts, places)[:, None] + np.arange(width)).ravel()
            return slice(own[0], own[-1] + 1) if np.ptp(own) < len(own) else own

        return [(readers[places[0]], places, columns(places)) for places in groups.values()]

    def _entries(self, values: Values, viewers: Viewers) -> list[Sequence[Any]]:
        """For each value, its entry for each field."""
        keys, count = [*self.fields], len(self.fields)
        if self.by == "seat":
            pairs = zip(values, viewers.tolist(), strict=True)
            return [fitted(turned(value, *viewer), count) for value, viewer in pairs]
        if self.by == "place":
            return [fitted(listed(value), count) for value in values]
        kind, *others = set(map(type, values))
        if not others and count > 1:
            with suppress(KeyError, AttributeError):
                if kind is dict:
                    return [*map(itemgetter(*keys), values)]
                if form_of(kind) == "record" and not issubclass(kind, Mapping):
                    return [*map(attrgetter(*keys), values)]
        return [self._entries_of(value, keys) for value in values]

    def _entries_of(self, value: Any, keys: list[str]) -> list[Any]:
        if isinstance(value, Mapping):
            by_name = by_words(value)
        elif form_of(type(value)) == "list":
            by_name = dict(zip(self.order, listed(value), strict=False))
        else:
            return [child(value, key) for key in keys]
        return [by_name.get(key, MISSING) for key in keys]


@dataclass(frozen=True)
class Grid(Part):
    """Nested lists of a fixed shape. Each feature of a cell becomes one plane of that shape."""

    shape: tuple[int, ...]
    cell: Reader
    board: tuple[int, int] | None = None
    """Its rows and columns, if it is a board."""
    kind: str = "grid"

    def takes(self, form: Form) -> bool:
        return form == "list"

    def children(self) -> Iterator[Reader]:
        yield self.cell

    def names(self, path: str) -> list[str]:
        cells = [self.cell.names(f"{path}{[*at]}") for at in np.ndindex(*self.shape)]
        return [name for plane in zip(*cells, strict=True) for name in plane]

    def read(self, values: Values, viewers: Viewers) -> Floats:
        if self.cell.is_number and (rows := self._as_numbers(values)) is not None:
            return rows.reshape(len(values), self.width)
        cells = values
        for length in self.shape:
            cells = [*chain.from_iterable(fitted(listed(each), length) for each in cells)]
        rows = self.cell.read(cells, viewers.repeat(prod(self.shape), axis=0))
        by_cell = rows.reshape(len(values), prod(self.shape), self.cell.width)
        return by_cell.swapaxes(1, 2).reshape(len(values), self.width)

    def _as_numbers(self, values: Values) -> np.ndarray | None:
        """A fast path: the values as one array, or None unless all are numbers in this shape."""
        with suppress(TypeError, ValueError):  # As bytes, small integers convert 6 times faster.
            if {*map(type, values)} <= {list, tuple} and {*map(len, values)} == {self.width}:
                return np.frombuffer(b"".join(map(bytearray, values)), np.uint8)
        with suppress(TypeError, ValueError, OverflowError):
            if (rows := np.array(values, np.float64)).shape[1:] == self.shape:
                return rows
        return None


@dataclass(frozen=True)
class Items(Part):
    """A list or a set of like things. Its columns come in the order of these fields."""

    item: Reader
    length: bool = False
    places: int = 0
    """How many items from the start of the list get columns of their own."""
    last: bool = False
    sums: bool = False
    """Whether to add the sum of the items' columns, which for categories is a count of each."""
    counted: Mapping[str, Any] = field(default_factory=dict)
    """Whole items, such as cards, by name. Each has a column that counts it."""
    is_unordered: bool = False
    of_mapping: bool = False
    """Whether the items are a mapping's values, whose keys say nothing."""
    kind: str = "items"

    def takes(self, form: Form) -> bool:
        return form == ("record" if self.of_mapping else "list")

    def children(self) -> Iterator[Reader]:
        yield self.item

    def names(self, path: str) -> list[str]:
        places = [*range(self.places), *[-1] * self.last, *"*" * self.sums]
        return [
            *[f"{path} (length)"] * self.length,
            *(name for place in places for name in self.item.names(f"{path}[{place}]")),
            *(f"{path} has {name}" for name in self.counted),
        ]

    def read(self, values: Values, viewers: Viewers) -> Floats:
        count, lists = len(values), [*map(self._items_of, values)]
        lengths = np.fromiter(map(len, lists), np.int64, count)
        if lengths.max() > MOST_VALUES:
            raise too_many_values()
        owners, ends = np.arange(count).repeat(lengths), lengths.cumsum()
        rows = finite(self._item_rows([*chain.from_iterable(lists)], viewers[owners]))
        if self.is_unordered and rows.size:
            rows = rows[np.lexsort([*rows.T[::-1], owners])]
        filled, starts = np.flatnonzero(lengths), ends - lengths
        blocks = np.zeros((count, self.places + self.last + self.sums, self.item.width))
        if self.places:
            places = np.arange(len(rows)) - starts[owners]
            kept = places < self.places
            blocks[owners[kept], places[kept]] = rows[kept]
        if self.last:
            blocks[filled, self.places] = rows[ends[filled] - 1]
        if self.sums and len(filled):
            blocks[filled, -1] = np.add.reduceat(rows, starts[filled])
        counts = np.zeros((count, len(self.counted) + 1))
        if self.counted:
            kinds = np.fromiter(map(self._kinds.get, row_keys(rows), repeat(-1)), np.int64)
            np.add.at(counts, (owners, kinds), 1)
        parts = lengths[:, None][:, : self.length], blocks.reshape(count, -1), counts[:, :-1]
        return np.concatenate(parts, axis=1)

    def _items_of(self, value: Any) -> Any:
        if self.of_mapping:
            return value.values() if isinstance(value, Mapping) else ()
        is_ready = type(value) is list or (self.is_unordered and isinstance(value, Set))
        return value if is_ready else listed(value)

    def _item_rows(self, items: list[Any], viewers: Viewers) -> Floats:
        """Each item's row. An object that several states share, such as a card, is read once."""
        if not items:
            return np.zeros((0, self.item.width))
        if self.item.is_relative or self.item.is_scalar:
            return self.item.read(items, viewers)
        ids = np.fromiter(map(id, items), np.uintp, len(items))
        _, firsts, places = np.unique(ids, return_index=True, return_inverse=True)
        return self.item.read([*map(items.__getitem__, firsts.tolist())], viewers[firsts])[places]

    @cached_property
    def _kinds(self) -> dict[bytes, int]:
        """The index of each counted item, keyed by the bytes of its row of features."""
        rows = self.item.read([*self.counted.values()], np.zeros((len(self.counted), 2), np.int64))
        return {key: place for place, key in enumerate(row_keys(rows))}
