"""What the author of a PlainGame writes: the rules for one state at a time."""

import random
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from botsys.decisions.kinds import Chosen, Decision
from botsys.encoder.text import view_in_words
from botsys.support.copying import deep_copy
from botsys.support.errors import BotsysError

State = TypeVar("State")


class AuthoredRules(ABC, Generic[State]):
    perfect_information = False
    """Set it if the state hides nothing, not even the order of a deck. Bots may then look ahead."""
    _left_out: Collection[str] = ()
    """Optional methods that an adapter class defines, but that the game it wraps lacks."""

    @abstractmethod
    def deal(self, loadouts: Sequence[Mapping[str, Any]], rng: random.Random) -> State:
        """A new game, with a seat for each loadout."""

    @abstractmethod
    def decision(self, state: State) -> tuple[int, Decision] | None:
        """Which seat must decide what, or None if the game is over. It must change nothing."""

    @abstractmethod
    def apply(self, state: State, action: Any, rng: random.Random) -> State | None:
        """Change the state in place by the answer to its decision, or return the next state."""

    @abstractmethod
    def score(self, state: State, seat: int) -> float:
        """The highest final score wins, unless the `goal` is a high score of one's own."""

    def observe(self, state: State, seat: int) -> Any:
        """What this seat may know, as any plain data. With `perfect_information`, the state."""
        if not self.perfect_information:
            raise BotsysError(
                f"{type(self).__name__} must define `observe`, to say what a seat may know; "
                "if the state hides nothing, set `perfect_information = True` in its place"
            )
        return state

    def winners(self, state: State) -> Iterable[int] | None:
        """The seats that won a finished game, where scores alone do not say. Each wins in full."""
        return None

    def show(self, state: State, seat: int) -> Any:
        """What this seat may know, for a person who plays: text, or plain data to be drawn."""
        return view_in_words(self.observe(state, seat))

    def announce(self, state: State, seat: int, action: Any) -> str | None:
        """What the whole table may know of an action that is about to be applied, in words."""
        return None

    def resample(self, state: State, seat: int, rng: random.Random) -> State | None:
        """Deal again all that this seat cannot know, as `apply` changes a state.

        With it, bots may look ahead.
        """
        raise NotImplementedError

    def from_json(self, data: Any) -> State:
        """The state that a request's `position` stands for. Raise ValueError if it is none."""
        raise BotsysError(
            f"{type(self).__name__} defines no `from_json`; send a view and a decision"
        )

    def clone(self, state: State) -> State:
        """A copy that shares nothing changeable with the state. Only looking ahead needs one."""
        try:
            return deep_copy(state)
        except TypeError as error:
            raise BotsysError(
                f"cannot copy the state ({error}), which looking ahead needs; define `clone`, "
                "or do without `perfect_information` and `resample`"
            ) from error


def defines(rules: AuthoredRules[Any], method: str) -> bool:
    """Whether the author has written this optional method."""
    is_own = getattr(type(rules), method) is not getattr(AuthoredRules, method)
    return is_own and method not in rules._left_out


def may_look_ahead(rules: AuthoredRules[Any]) -> bool:
    return bool(rules.perfect_information) or defines(rules, "resample")


def state_after(method: str, returned: Any, state: Any) -> Any:
    """The state that `apply` or `resample` returned, or else the one that it changed."""
    if returned is None:
        return state
    if isinstance(returned, int | float | str) and type(returned) is not type(state):
        raise BotsysError(
            f"`{method}` returned {returned!r}; it must return the next state, "
            "or change the state in place and return nothing"
        )
    return returned


def asked_in(rules: AuthoredRules[Any], state: Any, players: int) -> tuple[int, Decision] | None:
    match rules.decision(state):
        case None:
            return None
        case (seat, Decision() as decision) if seat in range(players):
            return seat, decision
        case asked:
            raise BotsysError(
                f"`decision` must return a seat from 0 to {players - 1} and a "
                f"decision, or None at the end; it returned {asked!r}"
            )


def random_moves(
    rules: AuthoredRules[Any], players: int, rng: random.Random
) -> Iterator[tuple[Any, tuple[int, Decision] | None, Chosen]]:
    """Each state of one random game, the last included, with what is asked and then picked."""
    state = rules.deal([{}] * players, rng)
    while asked := asked_in(rules, state, players):
        chosen, menu = asked[1].next_pick(())
        while menu:
            chosen, menu = asked[1].next_pick((*chosen, rng.randrange(len(menu.options))))
        yield state, asked, chosen
        state = state_after("apply", rules.apply(state, asked[1].action(chosen), rng), state)
    yield state, None, ()
