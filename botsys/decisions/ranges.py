"""A range of integers as picks. A wide range is split into parts, and the chosen part again."""

import math
from functools import lru_cache
from itertools import pairwise

from botsys.decisions.picks import Menu

WIDEST_RANGE = 16
"""A range of more integers than this is narrowed down in several picks."""
INTEGER_COLUMNS = ("place", "place²", "size", "size²", "lowest", "highest")


def parts_of(first: int, last: int) -> list[tuple[int, int]]:
    count = last - first + 1
    parts = min(count, WIDEST_RANGE)
    edges = [first + count * part // parts for part in range(parts + 1)]
    return [(start, end - 1) for start, end in pairwise(edges)]


@lru_cache(maxsize=1024)
def range_menu(low: int, high: int, first: int, last: int) -> Menu:
    """An option for each part of first..last, with features of its midpoint within low..high.

    The squared features let a linear model prefer a value in the middle of the range.
    """
    options, rows = [], []
    for start, end in parts_of(first, last):
        # From -2 to 2. Centring decorrelates it from its square, which helps a penalised fit.
        place = 2 * (start + end - low - high) / (high - low or 1)
        size = math.asinh((start + end) / 2)
        options.append(f"{start}" if start == end else f"{start} to {end}")
        row = place, place**2, size, size**2, start == low, end == high
        rows.append(tuple(round(float(value), 6) for value in row))
    return Menu(tuple(options), tuple(rows))
