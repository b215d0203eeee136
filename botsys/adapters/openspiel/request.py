"""A request that carries an OpenSpiel state, as the actions that led to it."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import ConfigDict, Field, StrictInt, with_config
from typing_extensions import TypedDict

from botsys.engine.request import OwnState
from botsys.engine.rules import MAX_MOVES
from botsys.support.errors import BotsysError


@with_config(ConfigDict(extra="forbid"))
class HistoryState(TypedDict):
    history: Annotated[
        list[StrictInt],
        Field(max_length=MAX_MOVES, description="Action numbers from the start, chance's too"),
    ]


def own_state(spiel: Any) -> OwnState:
    return OwnState("history", HistoryState, partial(_replay, spiel), lambda state, action: action)


def _replay(spiel: Any, history: Sequence[int]) -> Any:
    state = spiel.new_initial_state()
    for place, action in enumerate(history):
        if action not in state.legal_actions():  # OpenSpiel may end the process if it is not.
            cause = "the game is already over" if state.is_terminal() else f"{action} is not legal"
            raise BotsysError(f"at its place {place}, {cause}")
        state.apply_action(action)
    return state
