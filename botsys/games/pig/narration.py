"""A game of Pig in words, for the terminal."""

from collections.abc import Iterator, Sequence

from botsys.games.pig import rules
from botsys.games.pig.rules import HOLD, TURN, TURN_TOTAL
from botsys.support.arrays import Ints, Keys


def narrate(states: Ints, choices: Ints, luck: Keys, names: Sequence[str]) -> Iterator[str]:
    after = states.copy()
    rules.step(after, choices, luck)
    seat, total = states[0, TURN] & 1, states[0, TURN_TOTAL]
    held = after[0, seat] - states[0, seat]
    if not total:
        yield f"{names[seat]} to throw, at {states[0, seat]} to {states[0, 1 - seat]}"
    if not total or choices[0, seat] != HOLD:
        face = rules.die(luck[0])
        thrown = rules.total_after(total, face)
        yield f"  [{face}]  {f'turn total {thrown}' if thrown else 'bust!'}"
    if held:
        yield f"  {names[seat]} held {held}"
