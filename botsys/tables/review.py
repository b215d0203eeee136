"""What each call of a finished heads-up game cost against perfect play."""

from itertools import pairwise

import numpy as np
from pydantic import BaseModel, Field

from botsys.games.bank import rules
from botsys.games.bank.game import OPTIONS
from botsys.games.bank.solver.review import call_values
from botsys.support.arrays import Floats
from botsys.tables.dealer import BANK, picks_of
from botsys.tables.errors import ConflictError
from botsys.tables.schemas import Call, Position, Record, Table


class ReviewedCall(BaseModel):
    seat: int
    state: Position
    call: Call
    win_chances: dict[str, float] = Field(description="After each call, if all else is perfect")
    cost: float = Field(description="The win chance that the call gave up")


class Review(BaseModel):
    calls: list[ReviewedCall] = Field(description="The costliest first")


def review(record: Record) -> Review:
    table = record.table
    if table.status != "finished" or len(table.seats) != 2 or table.rules.calls != "sealed":
        raise ConflictError("a review needs a finished game of two seats with sealed calls")
    made = calls_made(record)
    if not made:
        return Review(calls=[])
    values = call_values(np.array([_state_vector(table, state, seat) for seat, state, _ in made]))
    calls = []
    for (seat, state, call), row in zip(made, values.tolist(), strict=True):
        chances = dict(zip(OPTIONS, row, strict=True))
        cost = max(row) - chances[call]
        calls.append(
            ReviewedCall(seat=seat, state=state, call=call, win_chances=chances, cost=cost)
        )
    return Review(calls=sorted(calls, key=lambda call: -call.cost))


def calls_made(record: Record) -> list[tuple[int, Position, Call]]:
    """After each roll, whoever was in either banked or rolled on."""
    told = [event for event in record.events if event.type in ("rolled", "banked", "finished")]
    return [
        (seat, roll.state, "bank" if then.type == "banked" and seat in then.seats else "roll")
        for roll, then in pairwise(told)
        if roll.type == "rolled"
        for seat, player in enumerate(roll.state.players)
        if not player.banked
    ]


def _state_vector(table: Table, state: Position, seat: int) -> Floats:
    setup = BANK.setup(len(table.seats), state.rounds, table.rules.model_dump())
    states = BANK.start(setup, np.zeros(1, np.uint64), np.empty((1, setup.players)))
    states[0, rules.TABLE, [rules.ROUND, rules.ROLL, rules.POT]] = (
        state.round,
        state.roll,
        state.pot,
    )
    states[0, : rules.TABLE, [rules.SCORE]] = [player.score for player in state.players]
    states[0, : rules.TABLE, [rules.BANKED]] = [player.banked for player in state.players]
    vector: Floats = picks_of(states, seat).state[0]
    return vector
