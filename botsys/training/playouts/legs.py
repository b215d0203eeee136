"""Play games a leg at a time: from one of their pauses to the next.

Luck is keyed by move, so a leg that is played again goes the same way. Games can therefore be
played unwatched, which is quick, and only a sample of their legs be watched, all at once.
"""

from dataclasses import replace

import numpy as np

from botsys.engine.play import Batch, play
from botsys.engine.practice import Pauses
from botsys.engine.rules import MAX_MOVES
from botsys.support.arrays import Ints, States


def play_leg(batch: Batch, pauses: Pauses, opening: Ints | None = None) -> States:
    if pauses.sprint and pauses.sprint(
        batch.states, batch.keys, batch.bots, batch.seating, opening
    ):
        return batch.states
    return play(batch, opening=opening, until=pauses.reached)


def play_in_legs(batch: Batch, pauses: Pauses) -> tuple[States, Ints]:
    """Play the batch to its end, in place. Gives each leg's first state, and its game's index."""
    starts, owners = list[States](), [np.arange(len(batch.states))]
    while len(games := owners[-1]) and len(starts) < (batch.most_picks or MAX_MOVES):
        starts.append(batch.game.copy(batch.states, games))
        states = play_leg(part_of(batch, games, batch.states[games]), pauses)
        batch.states[games] = states
        owners.append(games[pauses.reached(states)])
    return np.concatenate(starts), np.concatenate(owners[:-1])


def part_of(batch: Batch, games: Ints, states: States) -> Batch:
    """These games of the batch, in these states."""
    return replace(batch, states=states, keys=batch.keys[games], seating=batch.seating[games])
