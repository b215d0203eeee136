"""An observation as a view: an array of a fixed shape for each leaf of its space."""

from collections.abc import Iterator, Mapping
from math import prod
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError

MASK = "action_mask"
MOST_FEATURES = 8192


class Field(NamedTuple):
    """A leaf of an observation space."""

    name: str
    keys: tuple[str | int, ...]
    """The keys that lead to this leaf in an observation."""
    space: Any

    @property
    def is_discrete(self) -> bool:
        return isinstance(self.space, spaces.Discrete | spaces.MultiDiscrete)

    @property
    def size(self) -> int:
        return prod(self.space.shape) * (self._values if self.is_discrete else 1)

    def value_in(self, observation: Any) -> Floats:
        try:
            for key in self.keys:
                observation = observation[key]
            value = np.array(observation, np.float64)
        except (LookupError, TypeError, ValueError) as error:
            raise self._misfit() from error
        if observation is None or value.shape != self.space.shape:
            raise self._misfit()
        return value

    def features(self, value: Floats) -> Floats:
        """A discrete value is one-hot. A board's planes come first."""
        if not self.is_discrete:
            return _planes_first(value)
        flags = np.equal.outer(np.arange(self._values), value - self.space.start)
        if np.count_nonzero(flags) != value.size:
            raise self._misfit()
        return np.asarray(flags.ravel() if value.ndim == 1 else flags, np.float64)

    def in_words(self, observation: Any) -> str:
        """The value as text. One-hot planes print as one grid of plane numbers, from 1."""
        value = _planes_first(self.value_in(observation))
        if value.ndim == 3 and np.isin([*value, value.sum(axis=0)], (0, 1)).all():
            value = np.tensordot(np.arange(1, len(value) + 1), value, 1)
        rows = value.reshape(-1, value.shape[-1] if value.ndim else 1)
        lines = [" ".join(f"{number:.4g}" for number in row) for row in rows]
        return (
            f"{self.name}: {lines[0]}" if len(lines) == 1 else "\n".join([f"{self.name}:", *lines])
        )

    def blank(self) -> Floats:
        lowest = self.space.start if self.is_discrete else np.zeros(self.space.shape)
        return np.zeros_like(self.features(np.asarray(lowest, np.float64)))

    @property
    def _values(self) -> int:
        is_single = isinstance(self.space, spaces.Discrete)
        return int(self.space.n if is_single else self.space.nvec.max())

    def _misfit(self) -> BotsysError:
        return BotsysError(f"the observation does not fit its space: {self.name} is a {self.space}")


def fields_of(space: Any) -> list[Field]:
    """The leaves of an observation space, without the action mask unless it is the only leaf."""
    every = [*_leaves(space, ())]
    fields = [field for field in every if field.keys[:1] != (MASK,)] or every
    if (size := sum(field.size for field in fields)) > MOST_FEATURES:
        raise BotsysError(
            f"its observations make {size:,} features, and the limit is {MOST_FEATURES:,}; "
            "botsys does not learn from pictures, so wrap it to observe the state"
        )
    return fields


def _leaves(space: Any, keys: tuple[str | int, ...]) -> Iterator[Field]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, inner in space.items() if isinstance(space, Mapping) else enumerate(space):
            yield from _leaves(inner, (*keys, key))
    elif isinstance(
        space, spaces.Box | spaces.MultiBinary | spaces.Discrete | spaces.MultiDiscrete
    ):
        path = keys if keys and isinstance(keys[0], str) else ("observation", *keys)
        yield Field(".".join(map(str, path)), keys, space)
    else:
        raise BotsysError(
            f"its observations hold a {type(space).__name__}, which has no fixed size; "
            "wrap it to give Box, Discrete, MultiDiscrete or MultiBinary spaces"
        )


def _planes_first(value: Floats) -> Floats:
    """Put a 3-D array's planes axis first. If two adjacent axes are equal, they are the board.

    Otherwise the shorter of the first and last axes is taken for the planes.
    """
    if value.ndim != 3:
        return value
    first, middle, last = value.shape
    are_last = first == middle or (middle != last and last < first)
    return value.transpose(2, 0, 1) if are_last else value
