"""Short names for array types."""

from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Keys = NDArray[np.uint64]
States = NDArray[Any]
"""A batch of games. The first axis is the game; the rest is the game's own business."""

Columns = TypeVar("Columns", bound=tuple[Any, ...])


def concatenated(parts: Iterable[Columns]) -> Columns:
    """Concatenate named tuples of arrays, field by field."""
    first, *rest = parts
    return type(first)(*map(np.concatenate, zip(first, *rest, strict=True)))
