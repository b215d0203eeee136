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
    """(records, fields) of features, for each list of like things, so that they share weights."""
    options: tuple[str, ...] = ()
    """Every option's name, if there is a fixed list. It lets a misspelt one be caught."""
    trainers: Sequence[type] = ()
    """Trainer classes, in addition to those found through entry points."""
    default_trainers: Sequence[Callable[["GameSpec"], Any]] = ()
    """Makers of trainers for the decisions that no other takes."""
    constructor_rules: Mapping[str, Any] = MappingProxyType({})
    """The house rules that this game was made with, if it takes them so."""
    strategies: Mapping[str, Bot | Callable[..., Bot]] = MappingProxyType({})
    """Rule-based bots, or their classes, by name. A class takes a setting as its argument."""
    bots_file: Path | None = None
    """A TOML file with the game's named bots."""
    added_features: tuple[float, ...] = ()
    """What stands in for the last features in steps that were logged before they were added."""
    state_schema: StateSchema | None = None
    """How the decide routes take a position. Without it they take features and a decision."""
    own_state: OwnState | None = None
    """Another form that they then take."""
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
        """The game under these house rules. One that takes them in its `setup` stays as it is."""
        return self

    def encode_request(self, state: ViewState) -> tuple[list[float], Decision]:
        """The features and the decision that a request's view and moves stand for."""
        raise BotsysError(f"{self.name} takes no `view`; send its `features`")

    def blunders(self, picks: Picks) -> Bools:
        """(picks, options): those that the features alone show to throw the game away.

        Every pick must have a legal option that is none.
        """
        return np.zeros((len(picks), picks.legal.shape[1]), np.bool_)

    @property
    def slug(self) -> str:
        """The name as it appears in file names or, if it has no letter or digit, its bytes."""
        words = re.sub(r"[^\w.=]+", "-", self.name).strip("-.")
        return words or f"game-{self.name.encode().hex()[:64]}"
