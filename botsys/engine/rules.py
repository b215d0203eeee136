"""What the engine needs to play a game: many of them advancing in lockstep."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from botsys.decisions.kinds import Chosen
from botsys.decisions.picks import Picks, Topic
from botsys.decisions.subsets import WholeSubset
from botsys.engine.bot import Bot
from botsys.engine.spec import GameSpec
from botsys.engine.teams import Teams, teams_in
from botsys.support.arrays import Bools, Floats, Ints, Keys, States
from botsys.support.errors import BotsysError

NOT_ASKED = -1
MAX_MOVES = 20_000

Goal = Literal["win", "score"]

Picker = Callable[[States, int], int]
"""From a batch of one game, and a seat that it asks, to that seat's choice."""


@dataclass(frozen=True)
class Setup:
    """What is settled before a game starts. `Game.setup` makes a checked one."""

    players: int
    rounds: int | None = None
    rules: Mapping[str, Any] = field(default_factory=dict)


class Rules(GameSpec, ABC):
    """A game's rules over a batch of states. It holds no state of play and draws no dice."""

    is_played_here = True
    topics: Sequence[Topic]
    players: range = range(2, 3)
    usual_players = 2
    batch_size = 2048
    """Games to advance at once: enough to hide Python's overhead, few enough to stay in cache."""
    goal: str = "win"
    """Each seat wants the top score ("win"), or its own score high ("score")."""
    teams: Sequence[Collection[int]] = ()
    """Seats that win together, by their mean score, as in ((0, 2), (1, 3))."""
    can_be_copied = True
    """Whether anything may call `copy`."""
    most_picks: int | None = None
    """The picks after which a game is scored as it stands. If None, `pick_limit` estimates it."""

    @cached_property
    def _pick_limits(self) -> dict[str, int]:
        """The cache of `pick_limit`'s estimates, by setup."""
        return {}

    @property
    def plays_for(self) -> Goal:
        """The goal, with a lone player always playing for a score."""
        if self.goal not in ("win", "score"):
            raise BotsysError(
                f'`goal` must be "win" or "score", not {self.goal!r}; '
                "if the game has its own use for that name, rename it"
            )
        return "score" if self.goal == "score" or self.players[-1] == 1 else "win"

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

    def bare_picks(self, states: States, topic: int, rows: Ints, seats: Ints) -> Picks:
        """As `picks`, but the features of the states and of the options may be left out."""
        return self.picks(states, topic, rows, seats)

    @abstractmethod
    def moves(self, states: States) -> Ints:
        """A number for the coming move that its game never uses twice. Luck is keyed by it.

        Playouts are less noisy if diverging lines of play go on to use the same numbers, and so
        meet the same dice (common random numbers).
        """

    @abstractmethod
    def step(self, states: States, choices: Ints, luck: Keys) -> None:
        """Apply the asked seats' choices (games, seats) in place. Leave finished games alone."""

    @abstractmethod
    def over(self, states: States) -> Bools: ...

    @abstractmethod
    def scores(self, states: States) -> Floats:
        """(games, seats). The highest final score wins."""

    def is_mid_decision(self, states: States) -> Bools:
        """Whether a seat has made some of the picks of a decision, and not yet all."""
        return np.zeros(len(states), np.bool_)

    def win_shares(self, states: States) -> Floats:
        """(games, seats): 1 for a win, split in a tie."""
        return teams_of(self).win_shares(final_scores(self, states))

    def payoffs(self, states: States) -> Floats:
        """(games, seats): what playouts measure. For a win, it is from 0 to 1."""
        if self.plays_for == "score":
            return teams_of(self).pooled(final_scores(self, states))
        return self.win_shares(states)

    def copy(self, states: States, rows: Ints) -> States:
        """Copies of these games that share nothing with them or each other."""
        return states[rows]

    def offer_whole_answers(self, states: States, rows: Ints) -> list[tuple[WholeSubset, Chosen]]:
        """Turn these games' pending `Subset`s into `WholeSubset`s. Gives each, and its picks."""
        return []

    def action_for(self, state: Any, pick: Picker, players: int | None = None) -> Any:
        """Answer the decision in a state of the game's own, by `pick`, and leave the state alone.

        By default a state is one row of a batch, and the action is an option's name.
        """
        first = np.zeros(1, np.int64)
        states = self.copy(np.asarray(state)[None], first)
        asked = self.asked(states)[0]
        seats = np.flatnonzero(asked != NOT_ASKED)
        if len(seats) != 1:
            raise BotsysError(f"one seat must have a decision in this state, but {len(seats)} do")
        options = self.picks(states, asked[seats[0]], first, seats).options_of(0)
        return options[pick(states, int(seats[0]))]

    def sprint(self, states: States, keys: Keys, bots: Sequence[Bot], seating: Ints) -> bool:
        """An optional fast path: play the same games as `play` would, in place, or return False."""
        return False


def unsound(scores: object) -> BotsysError:
    return BotsysError(
        f"a final score is missing, NaN or infinite, in {scores}; give every seat a number"
    )


def final_scores(game: Rules, states: States) -> Floats:
    scores = game.scores(states)
    if not (is_sound := np.isfinite(scores)).all():
        raise unsound(scores[is_sound.all(axis=1).argmin()].tolist())
    return scores


def teams_of(game: Rules) -> Teams:
    return teams_in(game.teams)
