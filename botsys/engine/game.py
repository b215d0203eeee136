"""What the framework needs from a game: many of them advancing in lockstep."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np

from botsys.decisions.picks import Picks, Topic
from botsys.engine.bot import Bot
from botsys.engine.grid import Grid
from botsys.engine.request import StateSchema
from botsys.support.arrays import Bools, Floats, Ints, Keys, States
from botsys.support.errors import BotsysError

NOT_ASKED = -1


@dataclass(frozen=True)
class Setup:
    """What is settled before a game starts. `Game.setup` makes a checked one."""

    players: int
    rounds: int | None = None
    rules: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Sparring:
    """One entry of the opponent pool."""

    opponents: tuple[str, ...]
    """Bot names, `self`, `past`, or a range of settings such as `threshold:60..1200`."""
    players: tuple[int, ...] = ()
    """The table sizes to draw from. Empty means the game's usual one."""
    weight: float = 1.0
    rounds: tuple[int, ...] = ()

    @property
    def label(self) -> str:
        sizes = "/".join(map(str, sorted(set(self.players))))
        return f"{' '.join(self.opponents)} at {sizes}"


@dataclass(frozen=True)
class Pauses:
    """Moments, such as between rounds, from which a few numbers predict how a game will end."""

    reached: Callable[[States], Bools]
    """Nobody is asked at a pause, and a finished game is not at one."""
    outlook: Callable[[States, Ints, Ints], Floats]
    """For these rows and seats, features in which the payoff's log-odds are about linear."""


class Game(ABC):
    """A game's rules over a batch of states. It holds no state of play and draws no dice."""

    name: str
    version = 1
    """Raise it when the rules or the state features change their meaning."""
    features: tuple[str, ...]
    """The names of the columns of `Picks.state`."""
    topics: Sequence[Topic]
    options: tuple[str, ...] = ()
    """Every option's name, if there is a fixed list. It lets a misspelt one be caught."""
    players: range = range(2, 3)
    usual_players = 2
    batch_size = 2048
    """Games to advance at once: enough to hide Python's overhead, few enough to stay in cache."""

    strategies: Mapping[str, Callable[..., Bot]] = MappingProxyType({})
    """Rule-based bots by name. One that has a setting takes it as its argument."""
    bots_file: Path | None = None
    """A TOML file with the game's named bots."""
    baselines: tuple[str, ...] = ("random",)
    """The bots that training reports its win rates against."""
    pools: Mapping[str, Sequence[Sparring]] = MappingProxyType(
        {"bot": (Sparring(("self",), weight=3), Sparring(("past",)), Sparring(("random",)))}
    )
    """The opponent pool of each set of models."""
    training: Mapping[str, Any] = MappingProxyType({})
    """Training settings that suit this game better than the general defaults."""
    pauses: Pauses | None = None
    """Where playouts may stop short of the end."""
    trainers: Sequence[type] = ()
    """Trainer classes, in addition to those found through entry points."""
    is_played_here = True
    """False for another engine's game, which learns only from the episodes that it posts."""
    state_schema: StateSchema | None = None
    """How the decide routes take a position. Without it they take features and a decision."""

    @property
    def slug(self) -> str:
        """The name as it appears in file names."""
        return re.sub(r"[^\w.=]+", "-", self.name).strip("-.")

    def setup(
        self,
        players: int | None = None,
        rounds: int | None = None,
        rules: Mapping[str, Any] | None = None,
    ) -> Setup:
        """Check a setup and fill in what is left out."""
        if rounds is not None or rules:
            raise BotsysError(f"{self.name} has no number of rounds or house rules to set")
        players = self.usual_players if players is None else players
        if players not in self.players:
            fewest, most = self.players[0], self.players[-1]
            allowed = f"{fewest}" if fewest == most else f"{fewest} to {most}"
            raise BotsysError(f"{self.name} takes {allowed} players, not {players}")
        return Setup(players)

    @abstractmethod
    def start(self, setup: Setup, keys: Keys, loadouts: States) -> States:
        """A new game for each key. `loadouts` is (games, seats) of each seat's `Bot.loadout`."""

    @abstractmethod
    def asked(self, states: States) -> Ints:
        """(games, seats): the index in `topics` of what each seat must decide, or NOT_ASKED.

        Several seats may be asked at once, or none while chance moves.
        """

    @abstractmethod
    def picks(self, states: States, topic: int, rows: Ints, seats: Ints) -> Picks:
        """What these seats of these games see."""

    @abstractmethod
    def moves(self, states: States) -> Ints:
        """A number for the coming move that its game never uses twice. Luck is keyed by it.

        Playouts are less noisy if lines of play that part share their numbers again later.
        """

    @abstractmethod
    def step(self, states: States, choices: Ints, luck: Keys) -> None:
        """Apply the asked seats' choices (games, seats) in place. Leave finished games alone."""

    @abstractmethod
    def over(self, states: States) -> Bools: ...

    @abstractmethod
    def scores(self, states: States) -> Floats:
        """(games, seats). The highest final score wins."""

    def win_shares(self, states: States) -> Floats:
        """(games, seats): 1 for a win, split in a tie."""
        scores = self.scores(states)
        winners = scores == scores.max(axis=1, keepdims=True)
        shares: Floats = winners / winners.sum(axis=1, keepdims=True)
        return shares

    def payoffs(self, states: States) -> Floats:
        """(games, seats): what training maximises, from 0 to 1."""
        return self.win_shares(states)

    def copy(self, states: States, rows: Ints) -> States:
        """Copies of these games that share nothing with them or each other."""
        return states[rows]

    def sprint(self, states: States, keys: Keys, bots: Sequence[Bot], seating: Ints) -> bool:
        """Play to the end by a faster way to the very same games, or return False. Optional."""
        return False

    def scatter(self, states: States, rng: np.random.Generator) -> None:  # noqa: B027
        """Move new games to unusual positions, so that training sees those too. Optional."""

    def describe(self, states: States, seat: int, names: Sequence[str]) -> str:
        """What an asked seat of the batch's only game may know, for a person to read."""
        seen = zip(self.features, self._pick(states, seat).state[0], strict=True)
        return ", ".join(f"{feature}: {value:g}" for feature, value in seen)

    def narrate(
        self, states: States, choices: Ints, luck: Keys, names: Sequence[str]
    ) -> Iterable[str]:
        """What all may know of the step that the batch's only game is about to take, in lines.

        By default, every choice. A game with secret ones must leave those out.
        """
        for seat in np.flatnonzero(self.asked(states)[0] != NOT_ASKED).tolist():
            pick = self._pick(states, seat)
            yield f"  {names[seat]} ({pick.topic.name}): {pick.options_of(0)[choices[0, seat]]}"

    def _pick(self, states: States, seat: int) -> Picks:
        topic = int(self.asked(states)[0, seat])
        return self.picks(states, topic, np.array([0]), np.array([seat]))

    def rounds(self, states: States) -> Ints:
        """Each game's round, from 1. Only a game whose setup has rounds is asked."""
        raise BotsysError(f"{self.name} does not say which round a game is in")

    def grids(self, setup: Setup, in_round: int) -> Sequence[Grid]:
        """Planes of positions in this round, from which heatmaps are drawn. Optional."""
        return ()

    def best_response(self, bot: Bot, setup: Setup) -> float:
        """The win share of the best possible opponent of `bot`, heads-up. Optional."""
        raise BotsysError(f"{self.name} has no exact best response")
