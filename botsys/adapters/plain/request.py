"""A request that carries a PlainGame's whole state."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from botsys.adapters.plain.authored import AuthoredRules
from botsys.decisions.described import as_json
from botsys.engine.request import OwnState


@with_config(ConfigDict(extra="forbid"))
class PositionState(TypedDict):
    position: Annotated[Any, Field(description="What the game's `from_json` takes")]


def own_state(game: AuthoredRules[Any]) -> OwnState:
    def action(state: Any, action: Any) -> Any:
        asked = game.decision(state)
        assert asked
        return as_json(asked[1], action)

    return OwnState("position", PositionState, game.from_json, action)
