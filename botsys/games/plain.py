"""A game written for one state at a time, wrapped to advance in lockstep."""

import pickle
import random
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Generic, NoReturn, SupportsFloat, TypeVar

import numpy as np

from botsys.bots.catalog import trainers_of
from botsys.bots.trained import route
from botsys.decisions.kinds import Chosen, Decision
from botsys.decisions.picks import Menu, Picks, Topic
from botsys.engine.game import Game
from botsys.engine.play import MAX_MOVES
from botsys.engine.rules import NOT_ASKED, Picker, Setup
from botsys.support.arrays import Bools, Floats, Ints, Keys, States
from botsys.support.copying import deep_copy
from botsys.support.errors import BotsysError

State = TypeVar("State")

PICKS_A_TURN = 2**20
_RESERVED = {*Game.__abstractmethods__, "copy", "features", "setup", "topics"}
_UNTRAINED = Topic("untrained", "candidate")


@dataclass(slots=True)
class Position:
    """The author's state, and how far its current decision has come."""

    state: Any
    players: int
    turn: int = 0
    seat: int = 0
    topic: int = NOT_ASKED
    decision: Any = None
    chosen: Chosen = ()
    menu: Menu | None = None
    """None once the game is over."""
    planner: object = None
    plan: Chosen = ()
    """All the picks of the current decision, if a bot has settled them at once, and which bot."""


class LazyRandom(random.Random):
    """Seeded only if it is drawn from: seeding costs more than most moves do."""

    key: int | None = None

    def random(self) -> float:
        self._wake()
        return super().random()

    def getrandbits(self, k: int, /) -> int:
        self._wake()
        return super().getrandbits(k)

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return self.normalvariate(mu, sigma)  # The inherited one keeps a draw for the next game.

    def __reduce__(self) -> NoReturn:
        raise BotsysError("the state keeps an `rng`; use the one that each call is given instead")

    def _wake(self) -> None:
        if self.key is not None:
            self.seed(self.key)
            self.key = None


class PlainGame(Game, Generic[State]):
    """Define `deal`, `decision`, `apply`, `score` and `observe`, and list the `trainers`."""

    batch_size = 128
    training = MappingProxyType(
        {
            "generations": 20,
            "games": 400,
            "steps_per_game": 2,
            "playouts": 2,
            "learning_rate": 20,
            "shrink": 0.001,
            "smoothing": 10,
        }
    )

    @abstractmethod
    def deal(self, loadouts: Sequence[Mapping[str, Any]], rng: random.Random) -> State:
        """A new game, with a seat for each loadout."""

    @abstractmethod
    def decision(self, state: State) -> tuple[int, Decision] | None:
        """Which seat must decide what, or None if the game is over. It must change nothing."""

    @abstractmethod
    def apply(self, state: State, action: Any, rng: random.Random) -> None:
        """Change the state in place by the answer to its decision."""

    @abstractmethod
    def score(self, state: State, seat: int) -> float:
        """The highest final score wins. A game for one player scores from 0 to 1."""

    @abstractmethod
    def observe(self, state: State, seat: int) -> Mapping[str, float]:
        """The features, by name, of what this seat may know."""

    def show(self, state: State, seat: int) -> str:
        """What this seat may know, for a person who plays in the terminal."""
        return ", ".join(f"{name}: {value:g}" for name, value in self.observe(state, seat).items())

    def clone(self, state: State) -> State:
        """A copy that shares nothing changeable with the state."""
        try:
            return deep_copy(state)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise BotsysError(f"cannot copy the state ({error}); define `clone`") from error

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for name in sorted(_RESERVED & set(vars(cls))):
            raise BotsysError(f"PlainGame uses the name `{name}` itself; call yours something else")

    def __init__(self) -> None:
        if not isinstance(self.players, range) or not self.players:
            raise BotsysError("`players` must be a range, such as range(2, 5) for two to four")
        if self.usual_players not in self.players:
            self.usual_players = self.players[0]
        state = self.deal([{}] * self.usual_players, random.Random(0))
        seen = self.observe(state, 0)
        if not isinstance(seen, Mapping) or not all(isinstance(name, str) for name in seen):
            raise BotsysError("`observe` must return a dict of numbers by name")
        for name, value in seen.items():
            if not isinstance(value, SupportsFloat):
                raise BotsysError(f"the feature {name!r} is not a number, but {value!r}")
        self.features = tuple(seen)
        # A topic for each trainer, since the game's own may be endless: "Pay 3?", "Pay 4?", ...
        self._trainers = trainers_of(self, "bot")
        self.topics = (
            *(
                Topic(t.decision or t.kind, t.kind, t.phase or "", t.phrase or "")
                for t in self._trainers
            ),
            _UNTRAINED,
        )

    def start(self, setup: Setup, keys: Keys, loadouts: States) -> States:
        rng, positions = LazyRandom(0), []
        for key, own in zip(keys.tolist(), loadouts.tolist(), strict=True):
            rng.key = key
            positions.append(Position(self.deal(own, rng), setup.players))
            self._advance(positions[-1], rng)
        return np.fromiter(positions, object)

    def asked(self, states: States) -> Ints:
        asked = np.full((len(states), states[0].players), NOT_ASKED)
        asked[np.arange(len(states)), [p.seat for p in states]] = [p.topic for p in states]
        return asked

    def picks(self, states: States, topic: int, rows: Ints, seats: Ints) -> Picks:
        positions = states[rows].tolist()
        seen = np.array([self._seen(position) for position in positions], np.float64)
        about, menus = self.topics[topic], [position.menu for position in positions]
        if topic == len(self._trainers):  # Unrelated decisions meet here, and no model reads them.
            about, menus = positions[0].decision.topic, [Menu(menu.options) for menu in menus]
        if not np.isfinite(seen).all():
            name = self.features[np.isfinite(seen).all(axis=0).argmin()]
            raise BotsysError(f"the feature {name!r} is NaN, None or infinite; give it a number")
        return Picks.of(about, seen, menus)

    def moves(self, states: States) -> Ints:
        # By turn, so that answers which take more picks or fewer meet the same luck later.
        return np.array([p.turn * PICKS_A_TURN + len(p.chosen) for p in states], np.int64)

    def step(self, states: States, choices: Ints, luck: Keys) -> None:
        rng = LazyRandom(0)
        for position, own, key in zip(states, choices.tolist(), luck.tolist(), strict=True):
            if position.menu:
                chosen = (*position.chosen, own[position.seat])
                position.chosen, position.menu = position.decision.next_pick(chosen)
                if not position.menu:
                    rng.key = key
                    self._apply(position, rng)
                    self._advance(position, rng)

    def over(self, states: States) -> Bools:
        return np.array([position.menu is None for position in states], np.bool_)

    def scores(self, states: States) -> Floats:
        scores = [[self.score(p.state, seat) for seat in range(p.players)] for p in states]
        return np.array(scores, np.float64)

    def payoffs(self, states: States) -> Floats:
        return self.scores(states) if states[0].players == 1 else self.win_shares(states)

    def copy(self, states: States, rows: Ints) -> States:
        return np.fromiter(map(self._copy, states[rows]), object, len(rows))

    def action_for(self, state: State, pick: Picker, players: int | None = None) -> Any:
        if (asked := self.decision(state)) is None:
            raise BotsysError("the game is over in this state, so there is nothing to decide")
        copy = self.clone(state)
        position = Position(copy, players or self._count_seats(copy))
        self._ask(position)
        states = np.fromiter([position], object)
        while position.menu:
            chosen = (*position.chosen, pick(states, position.seat))
            position.chosen, position.menu = position.decision.next_pick(chosen)
        return asked[1].action(position.chosen)  # The caller's own cards, and not the copy's.

    def describe(self, states: States, seat: int, names: Sequence[str]) -> str:
        decision = states[0].decision
        return f"{self.show(states[0].state, seat)}\n{decision.text or decision.name}"

    def narrate(
        self, states: States, choices: Ints, luck: Keys, names: Sequence[str]
    ) -> Iterable[str]:
        return ()  # Any choice may be a secret, such as a sealed bid.

    def _copy(self, p: Position) -> Position:
        state = self.clone(p.state)
        # Asked again, so that an action hands back the copy's own cards, and not the original's.
        asked = self.decision(state)
        if p.menu and not asked:
            raise BotsysError("a copy of a game in progress is over; `clone` must copy all of it")
        progress = p.chosen, p.menu, p.planner, p.plan
        return Position(state, p.players, p.turn, p.seat, p.topic, asked and asked[1], *progress)

    def _apply(self, position: Position, rng: random.Random) -> None:
        action = position.decision.action(position.chosen)
        if self.apply(position.state, action, rng) not in (None, position.state):
            raise BotsysError("`apply` must change the state in place, and return nothing")
        position.turn += 1
        position.planner = None

    def _advance(self, position: Position, rng: random.Random) -> None:
        """Go on to the next decision that offers a choice."""
        while self._ask(position):
            if position.turn > MAX_MOVES:
                raise BotsysError(
                    f"a game of {self.name} is not over after {MAX_MOVES:,} moves; "
                    "let `decision` return None at some limit"
                )
            if position.menu:
                return
            self._apply(position, rng)
        position.topic = NOT_ASKED

    def _ask(self, position: Position) -> bool:
        """Begin the state's decision, or return False if the game is over."""
        match self.decision(position.state):
            case None:
                return False
            case (seat, Decision() as decision) if seat in range(position.players):
                position.seat, position.decision = seat, decision
            case asked:
                raise BotsysError(
                    f"`decision` must return a seat from 0 to {position.players - 1} and a "
                    f"decision, or None at the end; it returned {asked!r}"
                )
        position.chosen, position.menu = decision.next_pick(())
        if position.menu:
            position.topic = self._route(decision, position.menu)
        return True

    def _count_seats(self, state: State) -> int:
        """A state does not say, so go by the first seat that the rules cannot look up in it."""
        for players in self.players if len(self.players) > 1 else ():
            try:
                self.observe(state, players)
                with suppress(TypeError, KeyError):  # Scores may not exist until the end.
                    self.score(state, players)
            except LookupError:
                return players
        asked = self.decision(state)
        return max(self.usual_players, asked[0] + 1 if asked else 0)

    def _route(self, decision: Decision, menu: Menu) -> int:
        topic = decision.topic
        if trainer := route(self._trainers, topic):
            if menu.rows:
                trainer.check_columns(topic, len(menu.rows[0]))
            return self._trainers.index(trainer)
        return len(self._trainers)

    def _seen(self, position: Position) -> list[float]:
        seen = self.observe(position.state, position.seat)
        if tuple(seen) == self.features:
            return list(seen.values())
        if odd := set(seen) ^ set(self.features):
            raise BotsysError(
                f"`observe` gives the feature {min(odd)!r} only in some states; "
                "always give it, as 0 where it does not apply"
            )
        return [seen[name] for name in self.features]
