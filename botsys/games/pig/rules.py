"""The rules of Pig.

A batch of games is an integer array with a row for each. A turn's first throw is not a choice and
reaching the goal wins at once, so no way of playing can stall a game.
"""

import numpy as np

from botsys.support.arrays import Floats, Ints, Keys
from botsys.support.compiled import kernel

GOAL, SIDES = 100, 6
TURN, TURN_TOTAL = 2, 3
"""Columns 0 and 1 are the scores. Turns count from 0, and the first seat has the even ones."""
THROWS = 4
ROLL, HOLD = range(2)

FEATURES = ("score", "rival's score", "turn total")


@kernel
def die(luck: np.uint64) -> int:
    return int(luck % np.uint64(SIDES)) + 1


@kernel
def total_after(turn_total: int, face: int) -> int:
    """The turn total after a throw, or 0 if the throw ends the turn."""
    return 0 if face == 1 else turn_total + face


@kernel
def asked(states: Ints) -> Ints:
    topics = np.full((len(states), 2), -1)
    for game in range(len(states)):
        topics[game, states[game, TURN] & 1] += states[game, TURN_TOTAL] > 0
    return topics


@kernel
def step(states: Ints, choices: Ints, luck: Keys) -> None:
    for game in range(len(states)):
        if max(states[game, 0], states[game, 1]) >= GOAL:
            continue
        seat, total = states[game, TURN] & 1, states[game, TURN_TOTAL]
        holds = (total > 0) & (choices[game, seat] == HOLD)
        thrown = total_after(total, die(luck[game]))
        total = total if holds else thrown
        holds |= states[game, seat] + total >= GOAL
        goes_on = (total > 0) & (not holds)
        states[game, seat] += holds * total
        states[game, TURN] += not goes_on
        states[game, TURN_TOTAL] = goes_on * total
        states[game, THROWS] = goes_on * (states[game, THROWS] + 1)


@kernel
def observe(states: Ints, rows: Ints, seats: Ints) -> Floats:
    view = np.empty((len(rows), len(FEATURES)))
    for pick in range(len(rows)):
        game, seat = rows[pick], seats[pick]
        view[pick, 0], view[pick, 1] = states[game, seat], states[game, 1 - seat]
        view[pick, 2] = states[game, TURN_TOTAL]
    return view
