"""How bots try moves out in an OpenSpiel game, and how a seat sees its states."""

import random
import threading
from collections.abc import Iterator, Sequence
from itertools import islice
from math import prod
from typing import Any

import numpy as np

from botsys.adapters.openspiel.history import LONGEST_UNFOLDED, FoldedHistory
from botsys.adapters.openspiel.loading import in_full_view, tensor_of
from botsys.engine.lookahead import CHANCE, OVER, Lookahead
from botsys.support.arrays import Floats, States

ROW = np.dtype([("state", object), ("seat", np.int64), ("move", np.int64)])
"""`seat` is OpenSpiel's current player, which is negative once the game is over."""

SAMPLED_VIEWS = 3000

SOUND_RESAMPLERS: dict[str, dict[str, Any]] = {
    "bargaining": {"prob_end": 0.0},
    "hearts": {"pass_cards": False},
    "kuhn_poker": {},
    "leduc_poker": {},
}
"""The games whose `resample_from_infostate` leaks nothing, with the parameters needed for that.

Tests check each. Of the other games, some keep real hidden cards, as euchre does its kitty,
and some abort the process, so they cannot be probed at run time.
"""


class SpielLookahead(Lookahead[Any]):
    def __init__(self, spiel: Any) -> None:
        self._spiel, self.is_open = spiel, in_full_view(spiel)
        self._tensor, self._own = tensor_of(spiel)[0], threading.local()
        self.history: FoldedHistory | None = None
        is_long = prod(tensor_of(spiel)[1]) > LONGEST_UNFOLDED
        if is_long and self._tensor == "information_state_tensor":
            sampled = islice(random_positions(spiel), SAMPLED_VIEWS)
            history = FoldedHistory(
                np.vstack([self._tensors([each], [each.current_player()]) for each in sampled])
            )
            self.history = history if history.is_periodic else None

    def positions(self, states: States) -> list[Any]:
        return [*states["state"]]

    def batch(self, positions: Sequence[Any]) -> States:
        states = np.zeros(len(positions), ROW)
        states["state"] = np.fromiter(positions, object, len(positions))
        states["seat"] = [position.current_player() for position in positions]
        states["move"] = [position.move_number() for position in positions]
        return states

    def determinize(self, position: Any, seat: int, rng: random.Random) -> Any:
        return (
            position.clone() if self.is_open else position.resample_from_infostate(seat, rng.random)
        )

    def mover(self, position: Any) -> int:
        seat: int = position.current_player()
        return seat

    def topic(self, position: Any) -> int:
        return 0

    def options(self, position: Any) -> Sequence[int]:
        options: list[int] = position.legal_actions()
        return options

    def action(self, position: Any, option: int) -> int:
        """OpenSpiel's number for this choice."""
        return option

    def child(self, position: Any, option: int, key: int) -> Any:
        return position.child(option)

    def advance(self, position: Any, option: int, key: int) -> bool:
        position.apply_action(option)
        is_lucky: bool = position.is_chance_node()
        if is_lucky:
            next_seat(position, key)
        return is_lucky

    def rollout(self, position: Any, rng: random.Random) -> None:
        mover, legal, apply = position.current_player, position.legal_actions, position.apply_action
        while (seat := mover()) != OVER:
            if seat == CHANCE:
                _let_chance_move(position, rng)
            else:
                options = legal()
                apply(options[int(rng.random() * len(options))])

    def scores(self, position: Any) -> Sequence[float]:
        returns: list[float] = position.returns()
        return returns

    def views(self, positions: Sequence[Any], seats: Sequence[int]) -> Floats:
        """Each seat's tensor, with the seat's number as a last column."""
        tensors = self._tensors(positions, seats)
        tensors = self.history.summarise(tensors) if self.history else tensors
        views = np.empty((len(seats), tensors.shape[1] + 1))
        views[:, :-1], views[:, -1] = tensors, seats
        return views

    def _tensors(self, positions: Sequence[Any], seats: Sequence[int]) -> np.ndarray:
        pairs = zip(positions, seats, strict=True)
        if self.is_open or self._tensor == "information_state_tensor":
            # Ten times faster than the state's own method, which builds a list.
            fill, tensor = self._observer()
            parts = [fill(position, seat) or tensor.tobytes() for position, seat in pairs]
            return np.frombuffer(b"".join(parts), np.float32).reshape(len(seats), -1)
        return np.array([getattr(position, self._tensor)(seat) for position, seat in pairs])

    def _observer(self) -> tuple[Any, Any]:
        """This thread's observer, as (fill function, buffer). Threads cannot share the buffer."""
        if not hasattr(self._own, "observer"):
            from open_spiel.python.observation import INFO_STATE_OBS_TYPE, make_observation

            kind = None if self._tensor == "observation_tensor" else INFO_STATE_OBS_TYPE
            self._own.observer = make_observation(self._spiel, kind)
        return self._own.observer.set_from, self._own.observer.tensor


def has_sound_resampler(spiel: Any) -> bool:
    own = spiel.get_parameters()
    needed = SOUND_RESAMPLERS.get(spiel.get_type().short_name)
    return needed is not None and all(own[name] == value for name, value in needed.items())


def random_positions(spiel: Any) -> Iterator[Any]:
    """Each decision state of endless seeded random games. A yielded state is then mutated."""
    rng = random.Random(0)
    while True:
        state = spiel.new_initial_state()
        while next_seat(state, rng.getrandbits(60)) >= 0:
            yield state
            state.apply_action(rng.choice(state.legal_actions()))


def next_seat(state: Any, key: int) -> int:
    """Let chance move until a player must, or the game is over."""
    seat: int = state.current_player()
    if seat == CHANCE:
        rng = random.Random(key)
        while (seat := state.current_player()) == CHANCE:
            _let_chance_move(state, rng)
    return seat


def _let_chance_move(state: Any, rng: random.Random) -> None:
    outcomes, chances = zip(*state.chance_outcomes(), strict=True)
    state.apply_action(rng.choices(outcomes, chances)[0])
