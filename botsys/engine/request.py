"""How a game lets clients describe a position in its own words."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from botsys.support.arrays import Ints, States


class Restored(NamedTuple):
    """Described positions as a batch of games. In each, one seat must be asked to decide."""

    places: Sequence[int]
    """Where each game's description stood in the request."""
    states: States
    seats: Ints


@dataclass(frozen=True)
class OwnState:
    """How a request carries a game's whole state, which bots need in order to look ahead."""

    key: str
    """The one key of such a request's `state`."""
    schema: Any
    """That `state`'s type, as pydantic reads types."""
    restore: Callable[[Any], Any]
    """From the key's value to the game's own state."""
    as_json: Callable[[Any, Any], Any]
    """From the game's state and the chosen action to the JSON of the response's `action`."""


@dataclass(frozen=True, eq=False)
class StateSchema:
    state: Any
    """The type of a request's `state`, as pydantic reads types. It must refuse all bad input."""
    example: Mapping[str, Any]
    restore: Callable[[Sequence[Any], Any], Iterable[Restored]]
    """From checked states, and the checked rules or None, to a batch for each shape of game."""
    rules: Any = None
    """The type of a request's `rules`, if the game has any."""

    @property
    def scripts(self) -> list[Path]:
        """The JavaScript with which an exported bot reads such states, in `js/` beside `restore`.

        `request.js` exports `fault`, `observe` and `topic`, and perhaps `isBlunder`.
        `baselines.js` exports a function for each rule bot, by the name of its dataclass.
        """
        folder = Path(inspect.getfile(self.restore)).with_name("js")
        return [path for name in ("request.js", "baselines.js") if (path := folder / name).exists()]
