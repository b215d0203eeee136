"""A game written for one state at a time, wrapped to advance in lockstep."""

import pickle
import random
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from math import isfinite, nan
from typing import Any, Generic, TypeVar

import numpy as np

from botsys.bots.catalog import trainers_of
from botsys.bots.trained import route
from botsys.decisions.kinds import Chosen, Decision, Subset
from botsys.decisions.picks import Menu, Picks, Topic
from botsys.decisions.subsets import WholeSubset, in_form_of
from botsys.decisions.wording import answer_in_words
from botsys.engine.game import Game
from botsys.engine.play import endless
from botsys.engine.request import OwnState
from botsys.engine.rules import MAX_MOVES, NOT_ASKED, Picker, Setup, teams_of, unsound
from botsys.games.plain.lookahead import PlainLookahead
from botsys.games.plain.position import LazyRandom, Position, check_in_place, seats_in
from botsys.games.plain.presenter import PlainPresenter
from botsys.games.plain.request import own_state
from botsys.games.plain.view import View, in_words
from botsys.support.arrays import Bools, Floats, Ints, Keys, States
from botsys.support.copying import deep_copy
from botsys.support.errors import BotsysError

State = TypeVar("State")

PICKS_A_TURN = 2**20
MOST_ROUTES = 1000
_RESERVED = {*Game.__abstractmethods__, "copy", "features", "setup", "topics"}
_UNTRAINED = Topic("untrained", "candidate")


class PlainGame(Game, Generic[State]):
    """Define `deal`, `decision`, `apply`, `score` and `observe`, and list the `trainers`."""

    batch_size = 128
    is_quick_to_play_out = False
    perfect_information = False
    """Set it if the state hides nothing, not even the order of a deck. Bots may then look ahead."""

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
        """The highest final score wins, unless the `goal` is a high score of one's own."""

    @abstractmethod
    def observe(self, state: State, seat: int) -> Mapping[str, Any]:
        """What this seat may know, by name: numbers, lists of them, and boards as lists of rows."""

    def winners(self, state: State) -> Iterable[int] | None:
        """The seats that won a finished game, where scores alone do not say. Each wins in full."""
        return None

    def show(self, state: State, seat: int) -> str:
        """What this seat may know, for a person who plays."""
        return in_words(self.observe(state, seat))

    def announce(self, state: State, seat: int, action: Any) -> str | None:
        """What the whole table may know of an action that is about to be applied, in words."""
        return None

    def resample(self, state: State, seat: int, rng: random.Random) -> None:
        """Deal again, in place, all that this seat cannot know. With it, bots may look ahead."""
        raise NotImplementedError

    def from_json(self, data: Any) -> State:
        """The state that a request's `position` stands for. Raise ValueError if it is none."""
        raise BotsysError(f"{self.name} defines no `from_json`; send features and a decision")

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
        self._view = View(self.observe(state, 0))
        self.features, self.board_layouts = self._view.features, self._view.boards
        # A topic for each trainer, since the game's own may be endless: "Pay 3?", "Pay 4?", ...
        self._routes: dict[tuple[str, ...], int] = {}
        self._trainers = trainers_of(self, "bot")
        self.topics = (
            *(
                Topic(t.decision or t.kind, t.kind, t.phase or "", t.phrase or "")
                for t in self._trainers
            ),
            _UNTRAINED,
        )

    def start(self, setup: Setup, keys: Keys, loadouts: States) -> States:
        rng, positions = LazyRandom(), []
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
        seen = self.features_seen(positions, seats.tolist())
        about, menus = self.topics[topic], [position.menu for position in positions]
        if topic == len(self._trainers):  # Unrelated decisions meet here, and no model reads them.
            about, menus = positions[0].decision.topic, [Menu(menu.options) for menu in menus]
        return Picks.of(about, seen, menus)

    def moves(self, states: States) -> Ints:
        # By turn, so that answers which take more picks or fewer meet the same luck later.
        return np.array([p.turn * PICKS_A_TURN + len(p.chosen) for p in states], np.int64)

    def step(self, states: States, choices: Ints, luck: Keys) -> None:
        rng = LazyRandom()
        for position, own, key in zip(states, choices.tolist(), luck.tolist(), strict=True):
            if position.menu:
                rng.key = key
                self.take_pick(position, own[position.seat], rng)

    def over(self, states: States) -> Bools:
        return np.array([position.menu is None for position in states], np.bool_)

    def is_mid_decision(self, states: States) -> Bools:
        return np.array([bool(p.menu and p.chosen) for p in states], np.bool_)

    def decisions_made(self, states: States) -> Ints:
        return np.array([position.turn for position in states], np.int64)

    def scores(self, states: States) -> Floats:
        return np.array([*map(self.scores_at, states)], np.float64)

    def win_shares(self, states: States) -> Floats:
        shares = super().win_shares(states)
        if type(self).winners is not PlainGame.winners:
            for row, position in enumerate(states):
                if not position.menu and (seats := self.winners(position.state)) is not None:
                    shares[row] = teams_of(self).side_shares(seats_in(seats, position.players))
        return shares

    def copy(self, states: States, rows: Ints) -> States:
        copies = (self.with_state(each, self.clone(each.state)) for each in states[rows])
        return np.fromiter(copies, object, len(rows))

    def offer_whole_answers(self, states: States, rows: Ints) -> list[tuple[WholeSubset, Chosen]]:
        for position in states[rows]:
            if isinstance(position.decision, Subset):
                position.decision = WholeSubset.of(position.decision, position.chosen)
                position.menu = position.decision.menu(position.chosen)
        return [(position.decision, position.chosen) for position in states[rows]]

    def action_for(self, state: State, pick: Picker, players: int | None = None) -> Any:
        if (asked := self.decision(state)) is None:
            raise BotsysError("the game is over in this state, so there is nothing to decide")
        (position,) = states = self.batch_of(state, players)
        while position.menu:
            chosen = (*position.chosen, pick(states, position.seat))
            position.chosen, position.menu = position.decision.next_pick(chosen)
        # The caller's own cards, and not the copy's.
        return in_form_of(position.decision, asked[1]).action(position.chosen)

    def batch_of(self, state: State, players: int | None = None) -> States:
        """A batch of one game, in a copy of this state."""
        copy = self.clone(state)
        position = Position(copy, players or self._count_seats(copy))
        self._ask(position)
        return np.fromiter([position], object)

    def describe(self, states: States, seat: int, names: Sequence[str]) -> str:
        decision = states[0].decision
        return f"{self.show(states[0].state, seat)}\n{decision.text or decision.name}"

    def narrate(
        self, states: States, choices: Ints, luck: Keys, names: Sequence[str]
    ) -> Iterable[str]:
        return ()  # Any choice may be a secret, such as a sealed bid.

    def narrate_secrets(
        self, states: States, choices: Ints, luck: Keys, names: Sequence[str]
    ) -> Iterable[str]:
        """The step is tried in a copy, since the forced moves that follow it are told too."""
        (copy,) = copies = self.copy(states, np.zeros(1, np.int64))
        copy.story = story = list[tuple[int, str]]()
        self.step(copies, choices, luck)
        return [f"  {names[seat]} {text}" for seat, text in story]

    @property
    def own_state(self) -> OwnState:  # type: ignore[override]
        return own_state(self)

    @property
    def presenter(self) -> PlainPresenter:
        return PlainPresenter(self, type(self).show is not PlainGame.show)

    @property
    def look_ahead(self) -> PlainLookahead | None:
        has_resample = type(self).resample is not PlainGame.resample
        return PlainLookahead(self) if self.perfect_information or has_resample else None

    def features_seen(self, positions: Sequence[Position], seats: Sequence[int]) -> Floats:
        observe, pairs = self.observe, zip(positions, seats, strict=True)
        return self._view.rows([observe(position.state, seat) for position, seat in pairs])

    def scores_at(self, position: Position) -> Sequence[float]:
        """Before the end, `score` need not work. Where it does not, the seats are level."""
        try:
            scores = [self.score(position.state, seat) for seat in range(position.players)]
        except Exception as error:
            if not position.menu or isinstance(error, BotsysError):
                raise
            scores = [nan]
        with suppress(TypeError):
            if isfinite(sum(scores)):
                return scores
        if not position.menu:
            raise unsound(scores)
        return [0] * position.players

    def take_pick(self, position: Position, option: int, rng: random.Random) -> None:
        position.chosen, position.menu = position.decision.next_pick((*position.chosen, option))
        if not position.menu:
            self._apply(position, rng)
            self._advance(position, rng)

    def with_state(self, p: Position, copy: State) -> Position:
        """The same point of the same decision, in a copy of the position's state."""
        decision = p.decision
        if p.menu and p.menu.rows is not None:
            # Asked again, so that an action hands back the copy's own cards, not the original's.
            if not (asked := self.decision(copy)):
                raise BotsysError(
                    "a copy of a game in progress is over; `clone` must copy all of it"
                )
            decision = in_form_of(decision, asked[1])
        progress = p.chosen, p.menu, p.planner, p.plan
        return Position(copy, p.players, p.turn, p.seat, p.topic, decision, *progress)

    def _apply(self, position: Position, rng: random.Random) -> None:
        if position.story is not None:
            said = answer_in_words(position.decision, position.chosen)
            position.story.append((position.seat, f"({position.decision.name}): {said}"))
        action = position.decision.action(position.chosen)
        check_in_place("apply", self.apply(position.state, action, rng), position.state)
        position.turn += 1
        position.planner = None

    def _advance(self, position: Position, rng: random.Random) -> None:
        """Go on to the next decision that offers a choice."""
        last = position.turn + MAX_MOVES
        while self._ask(position):
            if position.menu:
                return
            if position.turn > last:
                raise endless(self)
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
        key = decision.name, decision.kind, decision.phase, decision.text
        if (topic := self._routes.get(key)) is None:
            trainer = route(self._trainers, decision.topic)
            topic = self._trainers.index(trainer) if trainer else len(self._trainers)
            if len(self._routes) < MOST_ROUTES:
                self._routes[key] = topic
        if menu.rows and topic < len(self._trainers):
            self._trainers[topic].check_columns(
                self.topics[topic]._replace(name=decision.name), len(menu.rows[0])
            )
        return topic
