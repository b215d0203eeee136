"""The actions of a discrete space, by name."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np
from gymnasium import spaces

from botsys.support.errors import BotsysError

MOST_ACTIONS = 8192


class Actions:
    """Names a space's actions. An action with several parts joins their numbers, as in "2 0 1"."""

    def __init__(self, space: Any) -> None:
        self.space, self._parts = space, [*_parts_of(space)]
        if (count := prod(map(len, self._parts))) > MOST_ACTIONS:
            raise BotsysError(
                f"it has {count:,} actions, and the limit is {MOST_ACTIONS:,}; "
                "let an agent choose an action's parts in several steps"
            )
        self.names = _names(self._parts)

    def legal(self, mask: Any) -> Sequence[str]:
        """The names of the legal actions. `mask` is None, or as the space's `sample` takes it."""
        if mask is None:
            return self.names
        try:
            pairs = zip(self._parts, _masks_of(self.space, mask), strict=True)
            allowed = [[n for n, ok in zip(part, own, strict=True) if ok] for part, own in pairs]
        except (LookupError, TypeError, ValueError) as error:
            raise BotsysError(f"the action mask does not fit the space {self.space}") from error
        if not all(allowed):
            raise BotsysError("the action mask allows nothing, so there is nothing to decide")
        return _names(allowed)

    def action(self, name: str) -> Any:
        """The named action, in the form that the environment's `step` takes."""
        return _built(self.space, map(int, name.split()))


def _names(parts: Sequence[Sequence[int]]) -> tuple[str, ...]:
    return tuple(" ".join(map(str, numbers)) for numbers in product(*parts))


def _parts_of(space: Any) -> Iterator[range]:
    if isinstance(space, spaces.Discrete):
        yield range(space.start, space.start + space.n)
    elif isinstance(space, spaces.MultiDiscrete):
        yield from map(range, space.start.flat, (space.start + space.nvec).flat)
    elif isinstance(space, spaces.MultiBinary):
        yield from [range(2)] * prod(space.shape)
    elif isinstance(space, spaces.Dict | spaces.Tuple):
        for inner in space.values() if isinstance(space, Mapping) else space:
            yield from _parts_of(inner)
    else:
        sort = "continuous" if isinstance(space, spaces.Box) else "not discrete"
        raise BotsysError(
            f"its actions are {sort}, a {space}; wrap it to offer a Discrete choice among some"
        )


def _masks_of(space: Any, mask: Any) -> Iterator[Sequence[float]]:
    """For each part, a flag for each of its values."""
    if isinstance(space, spaces.Discrete):
        yield np.asarray(mask, np.float64).reshape(space.n).tolist()
    elif isinstance(space, spaces.MultiBinary):  # 0 and 1 force that value, and 2 allows both.
        yield from ((each != 1, each != 0) for each in np.ravel(mask))
    elif isinstance(space, spaces.Dict):
        for key, inner in space.items():
            yield from _masks_of(inner, mask[key])
    else:
        for place in range(space.shape[0] if space.shape else len(space)):
            yield from _masks_of(space[place], mask[place])


def _built(space: Any, numbers: Iterator[int]) -> Any:
    if isinstance(space, spaces.Discrete):
        return next(numbers)
    if isinstance(space, spaces.Dict):
        return {key: _built(inner, numbers) for key, inner in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_built(inner, numbers) for inner in space)
    return np.fromiter(numbers, space.dtype, prod(space.shape)).reshape(space.shape)
