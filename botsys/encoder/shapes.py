"""Tell from sampled lists what they are: an array, a board, a roll of dice, or a tuple."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from math import isqrt
from typing import Any

from botsys.encoder.data import form_of

FOLDED_MARKS, MOST_MARKS = 4, 32
"""The most distinct marks that a board may have: as one flat list, and as a list of rows."""
MOST_FACES, MOST_CARDS, LARGEST_HAND = 8, 256, 16
LONGEST_TUPLE, MOST_ROWS = 8, 32


def shape_of(values: list[Any]) -> tuple[tuple[int, ...], list[Any]]:
    """The shape that the values share as nested lists, and all their cells at that depth."""
    shape: list[int] = []
    while {*map(type, values)} == {list} and len(lengths := {*map(len, values)}) == 1:
        shape.append(lengths.pop())
        values = [*chain.from_iterable(values)]
    return tuple(shape), values


def are_numbers(cells: Iterable[Any]) -> bool:
    return all(issubclass(kind, int | float) for kind in set(map(type, cells)))


def board_in(shape: tuple[int, ...], cells: list[Any]) -> tuple[int, int] | None:
    """(rows, columns) if the lists look like a board, with the same few marks in every column.

    A flat list of marks is folded into a near-square: nine cells become 3 × 3.
    """
    if not all(form_of(kind) == "scalar" for kind in set(map(type, cells))):
        is_sparse = cells.count(None) > len(cells) / 3
        return (shape[-2], shape[-1]) if is_sparse and len(shape) > 1 else None
    marks, (rows, columns) = set(cells), (1, *shape)[-2:]
    if len(shape) == 1:
        rows = max(side for side in range(1, isqrt(columns) + 1) if columns % side == 0)
        columns //= rows
        if len(marks) > FOLDED_MARKS or columns > 1.5 * rows or marks <= {0, 1}:
            return None
    are_alike = all(2 * len(set(cells[at::columns])) > len(marks) for at in range(columns))
    is_board = min(rows, columns) > 2 and are_alike and len(marks) <= MOST_MARKS
    return (rows, columns) if is_board else None


def are_pieces(cells: list[Any], length: int) -> bool:
    """Whether the lists seem to hold dice, or the numbers of different cards."""
    if not {*map(type, cells)} <= {int} or not 2 < len(faces := set(cells)) <= MOST_CARDS:
        return False
    are_distinct = all(
        len({*cells[at : at + length]}) == length for at in range(0, len(cells), length)
    )
    are_dice = faces == {*range(1, len(faces) + 1)} and len(faces) <= MOST_FACES
    return 1 < length <= LARGEST_HAND and (are_distinct or are_dice)


def places_differ(lists: Sequence[list[Any]]) -> bool:
    """Whether each place has a meaning of its own, as in ("buy", card) or a hexagonal board."""
    lengths = {*map(len, lists)}
    if not 1 < max(lengths) <= (MOST_ROWS if len(lengths) == 1 else LONGEST_TUPLE):
        return False
    columns = [[own[at] for own in lists if at < len(own)] for at in range(max(lengths))]
    sorts = [{_sort_of(value) for value in column} - {None} for column in columns]
    first, apart = sorts[0], [sorts[0].isdisjoint(others) for others in sorts[1:] if others]
    # The ends of a sorted hand may have no card in common, but its first two places do.
    are_tags = all(isinstance(each, str) and each != "number" for each in first)
    return bool(first and apart) and (all(apart) if are_tags else any(apart))


def _sort_of(value: Any) -> Hashable:
    if isinstance(value, list):
        return "list", len(value)
    if isinstance(value, dict):
        return tuple(sorted(value))
    return "number" if isinstance(value, int | float) else value
