"""What a game is called and what its seats see, which is all that serving and fitting need."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import numpy as np

from botsys.decisions.described import ViewState
from botsys.decisions.kinds import Decision
from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot
from botsys.engine.request import OwnState, StateSchema
from botsys.support.arrays import Bools, Ints
from botsys.support.errors import BotsysError


class Board(NamedTuple):
    """A run of features that is a grid of squares, in one plane or several."""

    first: int
    planes: int
    rows: int
    columns: int

    @property
    def size(self) -> int:
        return self.planes * self.rows * self.columns


class GameSpec:
    """A game without its rules. Another engine's game is no more than this."""

    version = 1
    """Raise it when the rules or the state features change their meaning."""
    features: tuple[str, ...]
    """The names of the columns of `Picks.state`."""
    board_layouts: Sequence[Board] = ()
    """Where boards lie among the features, so that a model can look for patterns on them."""
    record_layouts: Sequence[Ints] = ()
    """For each list of like things, such as cards, its feature indexes as (records, fields).
    A model can then share weights between the records."""
    options: tuple[str, ...] = ()
    """Every option's name, if there is a fixed list. It lets a misspelt one be caught."""
    trainers: Sequence[type] = ()
    """Trainer classes, in addition to those found through entry points."""
    default_trainers: Sequence[Callable[["GameSpec"], Any]] = ()
    """Factories of trainers, for the decisions to which no declared trainer applies."""
    constructor_rules: Mapping[str, Any] = MappingProxyType({})
    """The house rules in force, for a game whose constructor takes them as keywords."""
    strategies: Mapping[str, Bot | Callable[..., Bot]] = MappingProxyType({})
    """Rule-based bots, or their classes, by name. A class takes a setting as its argument."""
    bots_file: Path | None = None
    """A TOML file with the game's named bots."""
    added_features: tuple[float, ...] = ()
    """Defaults for the last features, to pad steps that were logged before those were added."""
    state_schema: StateSchema | None = None
    """How the decide routes take a position. Without it they take features and a decision."""
    own_state: OwnState | None = None
    """A further form of request, which carries the game's whole state."""
    rules_library: str | None = None
    """The library that has the rules, with its version, if their author is not the user."""
    is_played_here = False
    """Whether botsys has the rules. If not, it learns only from the episodes that are posted."""

    @cached_property
    def name(self) -> str:
        """Unless it is set: the name of the game's file or, in a notebook, `my_game` for MyGame."""
        cls = type(self)
        stem = Path(getattr(sys.modules.get(cls.__module__), "__file__", None) or "").stem
        is_named = stem and not stem.startswith(("__", "<"))
        return stem if is_named else re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()

    def with_rules(self, rules: Mapping[str, Any] | None) -> Self:
        """The game under these house rules. A game that takes them in `setup` returns itself."""
        return self

    def encode_request(self, state: ViewState) -> tuple[list[float], Decision]:
        """The features and the decision that a request's view and moves stand for."""
        raise BotsysError(f"{self.name} takes no `view`; send its `features`")

    def blunders(self, picks: Picks) -> Bools:
        """(picks, options): true where the features alone show that an option throws the game.

        Every pick must keep a legal option that is not a blunder.
        """
        return np.zeros((len(picks), picks.legal.shape[1]), np.bool_)

    @property
    def slug(self) -> str:
        """The name as it appears in file names or, if it has no letter or digit, its bytes."""
        words = re.sub(r"[^\w.=]+", "-", self.name).strip("-.")
        return words or f"game-{self.name.encode().hex()[:64]}"
