"""The kernels that fill a table of win chances, from the largest pot down.

`ahead` is the table one throw later. Once the safe rolls are over, that is the table being filled:
pass None. Where the grid is coarser than a throw, a throw may then lead back to the same point.
"""

import numpy as np

from botsys.games.bank.solver.grid import Places, Throws
from botsys.support.arrays import Floats
from botsys.support.compiled import kernel

ROLL, BANK, VALUE, CHANCE = range(4)
"""A sweep's tables: the win chance after each call and before it, and the chance of banking."""

_SAME = 1e-12
_SETTLED, _MOST_PASSES = 1e-7, 50


@kernel
def _mix(first: float, second: float, share: float) -> float:
    return first + share * (float(second) - float(first))  # uint16 values would wrap round.


@kernel
def _between(table: Floats, pot: float, margin: float) -> float:
    row, column = int(pot), int(margin)
    up, right = pot - row, margin - column
    above, beside = row + (up > 0), column + (right > 0)
    low = _mix(table[row, column], table[row, beside], right)
    return _mix(low, _mix(table[above, column], table[above, beside], right), up)


@kernel
def look_up(table: Floats, pots: Places, margins: Places) -> Floats:
    found = np.empty(len(pots))
    for index in range(len(pots)):
        found[index] = _between(table, pots[index], margins[index])
    return found


@kernel
def alone(
    throws: Throws, ahead: Floats | None, banked: Floats, busted: Floats, habit: Floats | None
) -> Floats:
    """The tables of a player who is in alone and banks with chance `habit`, or else at their best.

    `banked` is their win chance after banking, by margin, and `busted` after a bust, as a table.
    """
    tables = np.zeros((4, *busted.shape))
    later = tables[VALUE] if ahead is None else ahead
    for pot in range(len(busted) - 1, -1, -1):
        for margin in range(len(banked) - 1, -1, -1):
            onward, stay = throws.bust * busted[pot, margin], 0.0
            for outcome, chance in enumerate(throws.chances):
                to_pot, to_margin = throws.pots[pot, outcome], throws.margins[pot, margin, outcome]
                onward += chance * _between(later, to_pot, to_margin)
                if ahead is None:
                    stay += chance * max(pot + 1 - to_pot, 0) * max(margin + 1 - to_margin, 0)
            if habit is None:
                banks = 1.0 * (banked[margin] * (1 + _SAME) >= onward / (1 - stay))
            else:
                banks = habit[pot, margin]
            value = (banks * banked[margin] + (1 - banks) * onward) / (1 - (1 - banks) * stay)
            roll = onward + stay * value
            tables[ROLL, pot, margin], tables[BANK, pot, margin] = roll, banked[margin]
            tables[VALUE, pot, margin], tables[CHANCE, pot, margin] = value, banks
    return tables


@kernel
def _equilibrium(
    both: float, only_i: float, only_rival: float, neither: float
) -> tuple[float, float]:
    """Each side's chance of banking in the zero-sum game with these win chances, by who banks."""
    floor_bank, floor_roll = min(both, only_i), min(only_rival, neither)
    ceiling_bank, ceiling_roll = max(both, only_rival), max(only_i, neither)
    if max(floor_bank, floor_roll) >= min(ceiling_bank, ceiling_roll) * (1 - _SAME):
        return 1.0 * (floor_bank > floor_roll), 1.0 * (ceiling_bank < ceiling_roll)
    spread = both - only_i - only_rival + neither
    return (neither - only_rival) / spread, (neither - only_i) / spread


@kernel
def together(
    throws: Throws,
    ahead: Floats | None,
    ended: Floats,
    only_i: Floats,
    only_rival: Floats,
    habit: Floats | None,
) -> Floats:
    """The tables of best play with both in. The rival banks with chance `habit`, or plays best.

    `ended` is their win chance by margin if the round ends for both at once; `only_i` and
    `only_rival` are tables of it when one of them banks.
    """
    tables = np.zeros((4, *only_i.shape))
    later = tables[VALUE] if ahead is None else ahead
    for pot in range(len(only_i) - 1, -1, -1):
        onward, stay = throws.bust * ended, 0.0
        for outcome, chance in enumerate(throws.chances):
            to_pot = throws.pots[pot, outcome]
            for margin in range(len(ended)):
                onward[margin] += chance * _between(later, to_pot, margin)
            if ahead is None:
                stay += chance * max(pot + 1 - to_pot, 0)
        for margin in range(len(ended)):
            both, mine, theirs = ended[margin], only_i[pot, margin], only_rival[pot, margin]
            value = onward[margin] / (1 - stay)
            for _ in range(_MOST_PASSES):
                neither = onward[margin] + stay * value
                if habit is None:
                    banks, rival = _equilibrium(both, mine, theirs, neither)
                else:
                    rival = habit[pot, margin]
                roll = rival * theirs + (1 - rival) * neither
                bank = rival * both + (1 - rival) * mine
                value, guess = max(roll, bank), value
                if stay * abs(value - guess) <= _SETTLED * value:
                    break
            tables[ROLL, pot, margin], tables[BANK, pot, margin] = roll, bank
            tables[VALUE, pot, margin] = value
            tables[CHANCE, pot, margin] = banks if habit is None else 1.0 * (bank > roll)
    return tables
