"""Infer from sampled moves which seat owns each mark on a board, and how moves name squares."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

Marks = list[list[str]]
"""A board's rows, with "" for an empty square."""
Square = tuple[int, int]

SAMPLED_MOVES = 240
AGREEMENT = 0.9
"""The share of the samples that must agree, since a capture or a promotion may not."""
_TOKENS = re.compile(r"[^\W\d]|\d+")

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value", bound=Hashable)


class SampledMove(NamedTuple):
    seat: int
    label: str
    before: Marks
    after: Marks


def filled_square(before: Marks, after: Marks) -> Square | None:
    """The one square that was empty and no longer is."""
    filled = np.argwhere((np.array(before) == "") & (np.array(after) != "")).tolist()
    return (filled[0][0], filled[0][1]) if len(filled) == 1 else None


def legend_of(moves: Sequence[SampledMove]) -> dict[str, Any]:
    """Each mark's seat (`sides`), and the moves' names for `rows` and `columns`, or `squares`."""
    legend: dict[str, Any] = {"sides": _owners(moves)}
    placed = [(at, move.label) for move in moves if (at := filled_square(move.before, move.after))]
    if not placed:
        return legend
    height, width = np.shape(moves[0].before)
    rows = _axis([(row, label) for (row, _), label in placed], height)
    columns = _axis([(column, label) for (_, column), label in placed], width)
    if rows or columns:
        return legend | {"rows": rows, "columns": columns}
    if names := _one_to_one(placed):
        legend["squares"] = _filled_in(names, height, width)
    return legend


def named_square(board: dict[str, Any], label: str) -> Square | None:
    """The empty square that the board's legend calls `label`; for a column, its lowest one."""
    empty = [(row, column) for row, column in np.argwhere(np.array(board["marks"]) == "").tolist()]
    if names := board.get("squares"):
        return next(((row, column) for row, column in empty if names[row][column] == label), None)
    columns = None if board.get("rows") else board.get("columns")
    return max((at for at in empty if columns and columns[at[1]] == label), default=None)


def _owners(moves: Iterable[SampledMove]) -> dict[str, int]:
    """The marks that only one seat's moves put on the board, with that seat."""
    put = []
    for seat, _, before, after in moves:
        marks = np.array(after)
        put += [(mark, seat) for mark in marks[marks != np.array(before)].tolist() if mark]
    owners = _usual(put)
    return owners if len({*owners.values()}) > 1 or len({seat for _, seat in put}) == 1 else {}


def _axis(placed: Sequence[tuple[int, str]], length: int) -> list[str] | None:
    """The name of each row (or column), from move labels such as "e2e4".

    Their letters and numbers are tried from the end, since a move's destination comes last.
    """
    tokens = [(line, _TOKENS.findall(label)[::-1]) for line, label in placed]
    for place in range(max(len(own) for _, own in tokens)):
        pairs = [(line, own[place] if place < len(own) else "") for line, own in tokens]
        if len(names := _one_to_one(pairs)) > 1:
            return [names.get(line, "") for line in range(length)]
    return None


def _filled_in(names: dict[Square, str], height: int, width: int) -> Marks:
    """Every square's name. If the sampled names count up row by row, the rest are inferred."""
    for first in 0, 1:
        numbers = (first + np.arange(height * width)).astype(str).reshape(height, width)
        if all(numbers[square] == name for square, name in names.items()):
            marks: Marks = numbers.tolist()
            return marks
    return [[names.get((row, column), "") for column in range(width)] for row in range(height)]


def _one_to_one(pairs: Sequence[tuple[Key, str]]) -> dict[Key, str]:
    names = _usual(pairs)
    is_whole = names.keys() == {key for key, _ in pairs}
    return names if is_whole and len({*names.values()}) == len(names) else {}


def _usual(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, Value]:
    """For each key, the value that it nearly always comes with, if there is one."""
    counts = defaultdict[Key, Counter[Value]](Counter)
    for key, value in pairs:
        counts[key][value] += 1
    tops = {key: (*own.most_common(1)[0], own.total()) for key, own in counts.items()}
    return {key: value for key, (value, times, total) in tops.items() if times >= AGREEMENT * total}
