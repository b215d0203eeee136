"""A move as plain data, with a name."""

from collections.abc import Hashable
from dataclasses import fields, is_dataclass
from typing import Any

from botsys.encoder.data import plain, words
from botsys.support.copying import is_immutable

MOST_REMEMBERED = 50_000


class Move:
    """A move as plain data. `of` interns equal moves where it can, so each is encoded once."""

    __slots__ = "data", "name"

    def __init__(self, value: object) -> None:
        self.data = plain(value, typed=True)
        self.name = words(self.data)

    @staticmethod
    def of(value: object) -> "Move":
        # Named tuples of different classes are equal, and so are 1 and True.
        key: Hashable = value, type(value), *(map(type, value) if isinstance(value, tuple) else ())
        try:
            move = _moves.get(key)
        except TypeError:
            move = key = None
        if move is None and (move := _moves.get(text := repr(value))) is None:
            move, known_depth = Move(value), int(isinstance(value, tuple))
            # Never cache by address: the object may change, or its address be reused.
            if key and is_immutable(value) and not _has_named_tuple(move.data, known_depth):
                remember(_moves, key, move)
            elif _is_told_by_repr(value):
                remember(_moves, text, move)
        return move


_moves: dict[Hashable, Move] = {}


def _has_named_tuple(data: Any, below: int) -> bool:
    """Whether plain data holds a named tuple more than this many levels down."""
    parts = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    is_one = below < 0 and getattr(data, "is_tuple", False)
    return is_one or any(_has_named_tuple(part, below - 1) for part in parts)


def _is_told_by_repr(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return all(map(_is_told_by_repr, value.values() if isinstance(value, dict) else value))
    if is_dataclass(value) and hasattr(type(value).__repr__, "__wrapped__"):  # It is generated.
        return all(f.repr and _is_told_by_repr(getattr(value, f.name)) for f in fields(value))
    return is_immutable(value) and not is_dataclass(value)


def remember(memory: dict[Any, Any], key: Hashable, value: object) -> None:
    if len(memory) >= MOST_REMEMBERED:
        memory.clear()
    memory[key] = value
