"""From what an author's `observe` returns to rows of features."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import prod
from typing import Any, SupportsFloat

import numpy as np

from botsys.engine.spec import Board
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError


class View:
    """The names and shapes of one observation, which every other must have too."""

    def __init__(self, seen: object) -> None:
        if not isinstance(seen, Mapping) or not all(isinstance(name, str) for name in seen):
            raise BotsysError("`observe` must return a dict of numbers, or lists of them, by name")
        self._shapes = {name: _shape(name, value) for name, value in seen.items()}
        self._names, self._is_flat = tuple(seen), not any(self._shapes.values())
        features: list[str] = []
        self.boards: list[Board] = []
        for name, shape in self._shapes.items():
            if len(shape) > 1 and 0 not in shape:
                self.boards.append(Board(len(features), prod(shape[:-2]), *shape[-2:]))
            features += [f"{name}{list(at)}" for at in np.ndindex(*shape)] if shape else [name]
        self.features = tuple(features)

    def rows(self, observations: Sequence[Mapping[str, Any]]) -> Floats:
        names = self._names
        values = [
            tuple(seen.values()) if tuple(seen) == names else self._reordered(seen)
            for seen in observations
        ]
        try:
            rows = np.array(values, np.float64) if self._is_flat else self._flattened(values)
            rows = rows.reshape(len(values), len(self.features))
        except (TypeError, ValueError):
            self._name_the_fault(values)
            raise
        if not np.isfinite(rows).all():
            name = self.features[np.isfinite(rows).all(axis=0).argmin()]
            raise BotsysError(f"the feature {name!r} is NaN, None or infinite; give it a number")
        return rows

    def _flattened(self, values: Sequence[Sequence[Any]]) -> Floats:
        by_name = zip(zip(*values, strict=True), self._shapes.values(), strict=True)
        parts = [_stacked(own, shape) for own, shape in by_name]
        return np.concatenate(parts, axis=1, dtype=np.float64)

    def _reordered(self, seen: Mapping[str, Any]) -> tuple[Any, ...]:
        if odd := set(seen) ^ set(self._names):
            raise BotsysError(
                f"`observe` gives the feature {min(odd)!r} only in some states; "
                "always give it, as 0 where it does not apply"
            )
        return tuple(seen[name] for name in self._names)

    def _name_the_fault(self, values: Sequence[Sequence[Any]]) -> None:
        for own in values:
            for (name, usual), value in zip(self._shapes.items(), own, strict=True):
                if (shape := _shape(name, value)) != usual:
                    raise BotsysError(
                        f"the feature {name!r} has the shape {usual} in one state and {shape} in "
                        "another; pad it to one size, or give a flag for each thing it may hold"
                    )


def _stacked(values: Sequence[Any], shape: tuple[int, ...]) -> np.ndarray:
    if len(shape) == 1 and {*map(type, values)} == {list} and {*map(len, values)} == {*shape}:
        with suppress(TypeError, ValueError):  # Flags and counts convert six times faster so.
            small = np.frombuffer(b"".join(map(bytearray, values)), np.uint8)
            return small.reshape(len(values), -1)
    return np.array(values, np.float64).reshape(len(values), prod(shape))


def _shape(name: str, value: object) -> tuple[int, ...]:
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise BotsysError(f"the rows of the feature {name!r} differ in length") from error
    for item in array.ravel().tolist():
        if not isinstance(item, SupportsFloat):
            raise BotsysError(f"the feature {name!r} is not a number, but {item!r}")
    return array.shape


def in_words(seen: Mapping[str, Any]) -> str:
    """Numbers and lists on one line, and then each board."""
    arrays = {name: np.asarray(value, np.float64) for name, value in seen.items()}

    def text(array: Floats) -> str:
        return np.array2string(array, formatter={"float": "{:g}".format}, threshold=10_000)

    plain = ", ".join(f"{name}: {text(each)}" for name, each in arrays.items() if each.ndim < 2)
    boards = (f"{name}:\n{text(each)}" for name, each in arrays.items() if each.ndim > 1)
    return "\n".join(filter(None, [plain, *boards]))
