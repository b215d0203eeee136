"""How a model makes its own inputs from plain numbers: by scaling them, and by finding patterns.

The scales, bins and patterns are measured from played games, and kept in the model's file.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from botsys.support.arrays import Bools, Floats, Ints
from botsys.support.compiled import kernel


@dataclass(frozen=True)
class Scaling:
    """Standardises numbers as (x - centre) / unit, and compresses outliers."""

    centres: Floats
    units: Floats
    limit: float = 3
    """Past this many units from its centre, a number grows only as its logarithm does."""

    def __len__(self) -> int:
        return len(self.centres)

    def apply(self, rows: Floats) -> Floats:
        """The first `len(self)` numbers of each row, scaled. Any others are dropped."""
        return _scaled(rows, self.centres, self.units, self.limit)


@dataclass(frozen=True)
class Thresholds:
    """A thermometer code: flag i says whether term `terms[i]` exceeds `edges[i]`."""

    terms: tuple[int, ...] = ()
    edges: tuple[float, ...] = ()

    def __len__(self) -> int:
        return len(self.terms)

    def apply(self, rows: Floats) -> Bools:
        terms, edges = self._arrays
        return rows.take(terms, axis=1) > edges

    @cached_property
    def _arrays(self) -> tuple[Ints, Floats]:
        return np.array(self.terms, np.int64), np.array(self.edges, np.float64)


@dataclass(frozen=True)
class Cell:
    """A weighted sum of terms, cut into bins: a square of a board, or a plain number."""

    terms: tuple[int, ...]
    weights: tuple[float, ...]
    edges: tuple[float, ...]
    """The cell's bin is the number of these edges that the sum exceeds."""

    @property
    def bins(self) -> int:
        return len(self.edges) + 1

    @property
    def cuts(self) -> tuple[float, ...]:
        """The edges less the first, so that cells which differ by an offset compare equal."""
        return tuple(edge - self.edges[0] for edge in self.edges)


class Alike(NamedTuple):
    """Weight sharing between tuples of one shape, such as every horizontal line of four.

    Each shape with several tuples has a shared table of entries, placed after all the tuples' own.
    """

    members: Ints
    """The indices of the tuples that share their shape with another."""
    shifts: Ints
    """For each member, the offset from its own entries to those of its shape's table."""
    entries: int
    """The number of entries in all the shared tables."""


@dataclass(frozen=True)
class Patterns:
    """N-tuples (Lucas, 2008): each is some cells, and has an entry for every way to fill them."""

    cells: tuple[Cell, ...]
    tuples: tuple[tuple[int, ...], ...]

    @cached_property
    def offsets(self) -> Ints:
        """Each tuple's first entry, and then the number of entries."""
        sizes = [prod(self.cells[cell].bins for cell in each) for each in self.tuples]
        return np.cumsum([0, *sizes], dtype=np.int64)

    @cached_property
    def alike(self) -> Alike:
        shapes = defaultdict(list)
        for place, cells in enumerate(self.tuples):
            shapes[tuple((cell - cells[0], self.cells[cell].cuts) for cell in cells)].append(place)
        members, shifts, end = [], [], int(self.offsets[-1])
        for places in (places for places in shapes.values() if len(places) > 1):
            members += places
            shifts += [end - self.offsets[place] for place in places]
            end += int(self.offsets[places[0] + 1] - self.offsets[places[0]])
        return Alike(
            np.array(members, np.int64), np.array(shifts, np.int64), end - int(self.offsets[-1])
        )

    def entries(self, terms: Floats) -> Ints:
        """(rows, tuples): the index of each tuple's active entry, given the bins of its cells."""
        return _entries(terms, *self._arrays, self.offsets)

    @cached_property
    def _arrays(self) -> tuple[Ints, Floats, Floats, Ints, Ints, Ints]:
        """The cells and the tuples as flat arrays with start indices, for the `_entries` kernel."""
        cells, tuples = self.cells, self.tuples
        members = [(cell, cells[cell].bins) for each in tuples for cell in each]
        return (
            np.array([term for cell in cells for term in cell.terms], np.int64),
            np.array([weight for cell in cells for weight in cell.weights], np.float64),
            np.array([edge for cell in cells for edge in cell.edges], np.float64),
            np.cumsum([(0, 0), *((len(c.terms), len(c.edges)) for c in cells)], 0, np.uint64),
            np.array(members, np.int64).reshape(-1, 2),
            np.cumsum([0, *map(len, tuples)], dtype=np.int64),
        )


@kernel
def _scaled(rows: Floats, centres: Floats, units: Floats, limit: float) -> Floats:
    scaled, factors = np.empty((len(rows), len(centres))), 1 / units
    for row in range(len(rows)):
        for place in range(len(centres)):
            number = (rows[row, place] - centres[place]) * factors[place]
            if abs(number) > limit:
                number = np.sign(number) * (limit + np.log1p(abs(number) - limit))
            scaled[row, place] = number
    return scaled


@kernel
def _entries(
    rows: Floats,
    terms: Ints,
    weights: Floats,
    edges: Floats,
    starts: Ints,
    members: Ints,
    bounds: Ints,
    offsets: Ints,
) -> Ints:
    """Works on 32 rows at a time, with the row as the inner loop, so that the loops vectorise."""
    entries = np.empty((len(rows), len(bounds) - 1), np.int64)
    bins, fillings = np.empty((len(starts), 32), np.int32), np.empty(32, np.int32)
    numbers = np.empty(32)
    for first in range(0, len(rows), 32):
        count = min(len(rows) - first, 32)
        for cell in range(len(starts) - 1):
            own_edges = edges[starts[cell, 1] : starts[cell + 1, 1]]
            numbers[:] = 0
            for part in range(starts[cell, 0], starts[cell + 1, 0]):
                weight, term = weights[part], np.uint64(terms[part])
                for row in range(count):
                    numbers[row] += weight * rows[np.uint64(first + row), term]
            if len(own_edges) > 32:
                bins[cell] = np.searchsorted(own_edges, numbers)
                continue
            bins[cell] = 0
            for edge in own_edges:
                for row in range(32):
                    bins[cell, row] += numbers[row] > edge
        for pattern in range(len(bounds) - 1):
            fillings[:] = 0
            for member in range(bounds[pattern], bounds[pattern + 1]):
                source, radix = np.uint64(members[member, 0]), np.int32(members[member, 1])
                for row in range(32):
                    fillings[row] = fillings[row] * radix + bins[source, row]
            for row in range(count):
                entries[np.uint64(first + row), pattern] = offsets[pattern] + fillings[row]
    return entries
