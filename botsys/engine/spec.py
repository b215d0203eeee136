"""What a game is called and what its seats see, which is all that serving and fitting need."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from botsys.engine.bot import Bot
from botsys.engine.request import StateSchema


class GameSpec:
    """A game without its rules. Another engine's game is no more than this."""

    name: str
    version = 1
    """Raise it when the rules or the state features change their meaning."""
    features: tuple[str, ...]
    """The names of the columns of `Picks.state`."""
    options: tuple[str, ...] = ()
    """Every option's name, if there is a fixed list. It lets a misspelt one be caught."""
    trainers: Sequence[type] = ()
    """Trainer classes, in addition to those found through entry points."""
    strategies: Mapping[str, Callable[..., Bot]] = MappingProxyType({})
    """Rule-based bots by name. One that has a setting takes it as its argument."""
    bots_file: Path | None = None
    """A TOML file with the game's named bots."""
    state_schema: StateSchema | None = None
    """How the decide routes take a position. Without it they take features and a decision."""
    is_played_here = False
    """Whether botsys has the rules. If not, it learns only from the episodes that are posted."""

    @property
    def slug(self) -> str:
        """The name as it appears in file names."""
        return re.sub(r"[^\w.=]+", "-", self.name).strip("-.")
