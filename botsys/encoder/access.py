"""Reach into a view, whether it is made of Python values or of their JSON."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

import numpy as np

from botsys.encoder.data import TYPE, form_of, key_words, plain


class Missing:
    def __float__(self) -> float:
        return 0.0


MISSING = Missing()
"""Stands for a field that a view lacks. Every reader turns it into zeros."""


def listed(value: Any) -> Sequence[Any]:
    """A collection's items; empty for other values. Sets are sorted, to be alike in any process."""
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, np.ndarray):
        return [*np.atleast_1d(value)]
    if form_of(type(value)) != "list":
        return ()
    items: Sequence[Any] = plain(value, typed=True) if isinstance(value, Set) else [*value]
    return items


def fitted(items: Sequence[Any], length: int) -> Sequence[Any]:
    """Cut or padded to a length."""
    lacking = length - len(items)
    return [*items[:length], *[MISSING] * lacking] if lacking else items


def by_words(mapping: Mapping[Any, Any]) -> Mapping[str, Any]:
    if {*map(type, mapping)} == {str}:
        return mapping
    return dict(zip(map(key_words, mapping), mapping.values(), strict=True))


def turned(entries: Any, seat: int, players: int) -> Sequence[Any]:
    """A list or mapping with an entry for each seat, as a list that starts at `seat`'s entry."""
    if isinstance(entries, Mapping):
        by_seat = by_words(entries)
        entries = [by_seat.get(str(each), MISSING) for each in range(players)]
    entries = listed(entries)
    return [*entries[seat:], *entries[:seat]]


def child(value: Any, key: str | int) -> Any:
    """A list's item or a record's field, or else MISSING."""
    if isinstance(key, int):
        items = listed(value)
        return items[key] if 0 <= key < len(items) else MISSING
    if isinstance(value, Mapping):
        return by_words(value).get(key, MISSING)
    if form_of(type(value)) != "record":
        return MISSING
    return getattr(value, key, type(value).__name__ if key == TYPE else MISSING)
