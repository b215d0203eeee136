"""Choose a network's extra inputs from sampled states: thresholds, and lists of records."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from botsys.models.encoding import Thresholds
from botsys.support.arrays import Floats, Ints

MOST_EDGES = 8
"""The most thresholds on one term."""
MOST_THRESHOLDS = 512
"""The most thresholds on all terms together."""
FEWEST_RECORDS, MOST_FIELDS = 3, 64
LIKENESS = 0.7
"""A list is read as records if `_likeness` exceeds this for some number of fields."""


def thresholds_of(terms: Floats, skipped: Ints) -> Thresholds:
    """Edges for each term with more than two values, so that a network can tell those apart."""
    pairs = [
        (term, edge)
        for term in np.setdiff1d(np.arange(terms.shape[1]), skipped).tolist()
        for edge in _edges(terms[:, term])
    ]
    kept = pairs[:: len(pairs) // MOST_THRESHOLDS + 1]
    return Thresholds(tuple(term for term, _ in kept), tuple(edge for _, edge in kept))


def _edges(numbers: Floats) -> list[float]:
    levels = np.unique(numbers)
    if len(levels) < 3:
        return []
    if len(levels) > MOST_EDGES + 1:
        marks = np.linspace(0, len(levels) - 1, MOST_EDGES + 2)[1:-1].astype(np.int64)
        return [*((levels[marks] + levels[marks + 1]) / 2).tolist()]
    return [*((levels[1:] + levels[:-1]) / 2).tolist()]


def records_in(names: Sequence[str], terms: Floats) -> Iterator[Ints]:
    """(records, fields) of terms, for each list in which the same few fields repeat.

    A market may be given as [points, cost, points, cost, ...]. Then every second number has about
    the same range and spread, and those differ from its neighbours'.
    """
    lists = defaultdict(list)
    for term, name in enumerate(names):
        if found := re.fullmatch(r"(.*)\[[\d, ]+\]", name):
            lists[found[1]].append(term)
    for members in map(np.array, lists.values()):
        own = terms[:, members]
        profile = np.log1p([np.ptp(own, axis=0), own.std(axis=0), np.abs(own).mean(axis=0)])
        widths = range(2, min(len(members) // FEWEST_RECORDS, MOST_FIELDS) + 1)
        fits = {width: _likeness(profile, width) for width in widths if not len(members) % width}
        if fits and max(fits.values()) > LIKENESS:
            yield members.reshape(-1, max(fits, key=fits.__getitem__))


def _likeness(profile: Floats, width: int) -> float:
    """How well a period of `width` explains the columns' range, spread and size: an adjusted R²."""
    by_field = profile.reshape(len(profile), -1, width)
    within, total = by_field.var(axis=1, ddof=1).mean(), profile.var(axis=1, ddof=1).mean()
    return float(1 - within / total) if total > 1e-3 else 0.0
