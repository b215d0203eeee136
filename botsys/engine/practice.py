"""The optional part of a game that says how best to train on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np

from botsys.engine.bot import Bot
from botsys.support.arrays import Bools, Floats, Ints, Keys, States


@dataclass(frozen=True)
class Sparring:
    """One entry of the opponent pool."""

    opponents: tuple[str, ...]
    """Bot names, `self`, `past`, or a range of settings such as `threshold:60..1200`."""
    players: tuple[int, ...] = ()
    """The table sizes to draw from. Empty means the game's usual one."""
    weight: float = 1.0
    rounds: tuple[int, ...] = ()
    horizon: int = 1
    """How many pauses ahead a playout stops. More gives noisier but less biased estimates."""
    since: int = 0
    """The generation from which it is in the pool."""
    scattered: bool = True
    """Whether some of its games start from the unusual positions that `scatter` makes."""

    @property
    def label(self) -> str:
        sizes = "/".join(map(str, sorted(set(self.players))))
        return f"{' '.join(self.opponents)} at {sizes}"


@dataclass(frozen=True)
class Pauses:
    """Moments, such as between rounds, from which a few numbers predict how a game will end."""

    reached: Callable[[States], Bools]
    """Which games are at a pause. No seat is asked there, and a finished game is not at one."""
    outlook: Callable[[States, Ints, Ints], Floats]
    """For these rows and seats, features in which the payoff's log-odds are about linear."""
    sprint: Callable[[States, Keys, Sequence[Bot], Ints, Ints | None], bool] | None = None
    """As `Game.sprint`, but only to the next pause, and with `engine.play.play`'s `opening`."""


class Practice:
    baselines: tuple[str, ...] = ("random",)
    """The bots that training reports its win rates against."""
    pools: Mapping[str, Sequence[Sparring]] = MappingProxyType(
        {"bot": (Sparring(("self",), weight=3), Sparring(("past",)), Sparring(("random",)))}
    )
    """The opponent pool of each set of models."""
    training: Mapping[str, Any] = MappingProxyType({})
    """Training settings that suit this game better than the general defaults."""
    is_quick_to_play_out = True
    """If true, training learns from playouts by default; otherwise through a value model."""
    pauses: Pauses | None = None
    """Where playouts may stop short of the end."""
    bad_habit: str | None = None
    """An option that loses if overused, such as "roll" in BANK. The lowest levels may fall back on
    it, where merely careless play still wins too often."""

    def scatter(self, states: States, rng: np.random.Generator) -> None:
        """Move new games to unusual positions, so that training sees those too. Optional."""
