"""A Pig position as clients describe it, and the way back to the rules' own state."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from botsys.engine.request import Restored, StateSchema
from botsys.games.pig.rules import GOAL, THROWS, TURN_TOTAL
from botsys.support.arrays import Ints

Score = Annotated[int, Field(ge=0, lt=GOAL)]


class PigState(TypedDict):
    score: Annotated[Score, Field(description="The asking player's, without the turn total")]
    rival_score: Score
    turn_total: Annotated[Score, Field(ge=1, description="A turn's first throw is not a choice")]


def _checked(state: PigState) -> PigState:
    if state["score"] + state["turn_total"] >= GOAL:
        raise ValueError(f"`score` plus `turn_total` reaches {GOAL}, so the game is already won")
    return state


def states_at(positions: Ints) -> Ints:
    """Games with the first seat to decide, from rows of score, rival's score and turn total."""
    states = np.zeros((len(positions), THROWS + 1), np.int64)
    states[:, [0, 1, TURN_TOTAL]] = positions
    return states


def restore(described: Sequence[PigState], house_rules: None) -> Iterator[Restored]:
    rows = [(state["score"], state["rival_score"], state["turn_total"]) for state in described]
    if rows:
        yield Restored(range(len(rows)), states_at(np.array(rows)), np.zeros(len(rows), np.int64))


SCHEMA = StateSchema(
    state=Annotated[PigState, AfterValidator(_checked)],
    restore=restore,
    example={"score": 42, "rival_score": 57, "turn_total": 18},
)
