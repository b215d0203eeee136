"""The rules of BANK.

A batch of games is an integer array (games, seats + 1, 8): a row for each seat, then the table's.
A round starts at roll 0, where nobody is asked and the next step throws the dice.
"""

import numpy as np

from botsys.games.bank.house_rules import MAX_ROUNDS
from botsys.support.arrays import Ints, Keys
from botsys.support.compiled import kernel

TABLE = -1
ROUND, ROUNDS, ROLL, POT, SAFE_ROLLS, SEVEN_BONUS, SEALED, CALLER = range(8)
SCORE, BANKED, BANKED_AT, PASSED, LOWEST_BANKED, HIGHEST_PASSED = range(6)
"""BANKED_AT and PASSED are this round's history; the last two sum up earlier rounds. 0 is none."""

SAFE_ROLL, BANK_NOW, CONTINUE = range(3)
ROLL_ON, BANK = range(2)
MAX_POINTS = 10**15
HISTORY_FROM_ROLL = 3


@kernel
def dice(luck: np.uint64) -> tuple[int, int]:
    throw = int(luck % np.uint64(36))
    return throw // 6 + 1, throw % 6 + 1


@kernel
def pot_after(pot: int, first: int, second: int, safe: bool, seven_bonus: int) -> int:
    """The pot after a throw, or -1 if the throw ends the round."""
    if first + second == 7:
        return min(pot + seven_bonus, MAX_POINTS) if safe else -1
    return min(2 * pot if first == second and not safe else pot + first + second, MAX_POINTS)


@kernel
def _callers(states: Ints, game: int) -> tuple[int, int]:
    """The range of seats whose turn it is to say bank or roll, if they are still in."""
    if states[game, TABLE, ROLL] == 0:
        return 0, 0
    caller = states[game, TABLE, CALLER]
    return (0, states.shape[1] - 1) if states[game, TABLE, SEALED] else (caller, caller + 1)


@kernel
def _calls(states: Ints, game: int, seat: int, start: int, stop: int) -> bool:
    return bool((start <= seat) & (seat < stop) & (states[game, seat, BANKED] == 0))


@kernel
def is_over(states: Ints, game: int) -> bool:
    return bool(states[game, TABLE, ROUND] > states[game, TABLE, ROUNDS])


@kernel
def ask(states: Ints, game: int, topics: Ints, row: int) -> None:
    """Fill `topics[row]` with what each seat of one game is asked, or -1."""
    seats = still_in = states.shape[1] - 1
    for seat in range(seats):
        still_in -= states[game, seat, BANKED]
    safe = states[game, TABLE, ROLL] < states[game, TABLE, SAFE_ROLLS]
    topic = SAFE_ROLL if safe else BANK_NOW if still_in > 1 else CONTINUE
    start, stop = _callers(states, game)
    for seat in range(seats):
        topics[row, seat] = topic if _calls(states, game, seat, start, stop) else -1


@kernel
def advance(states: Ints, game: int, choices: Ints, row: int, luck: np.uint64) -> None:
    """Apply one game's calls; once every seat has called, throw the dice or end the round."""
    seats = states.shape[1] - 1
    pot, roll = states[game, TABLE, POT], states[game, TABLE, ROLL]
    start, stop = _callers(states, game)
    first_in = next_in = seats
    for seat in range(seats):
        calls = _calls(states, game, seat, start, stop)
        # Calls are coin flips to the processor, so arithmetic stands in for branches.
        banks = int(calls & (choices[row, seat] == BANK))
        passes = int(calls & (roll >= HISTORY_FROM_ROLL)) & ~banks
        states[game, seat, SCORE] = min(states[game, seat, SCORE] + banks * pot, MAX_POINTS)
        states[game, seat, BANKED] |= banks
        states[game, seat, BANKED_AT] += banks * pot
        states[game, seat, PASSED] = max(states[game, seat, PASSED], passes * pot)
        still_in = states[game, seat, BANKED] == 0
        first_in = min(first_in, seat if still_in else seats)
        next_in = min(next_in, seat if still_in & (seat >= stop) else seats)
    if roll > 0 and next_in < seats:
        states[game, TABLE, CALLER] = next_in
        return

    first, second = dice(luck)
    safe = roll < states[game, TABLE, SAFE_ROLLS]
    pot = pot_after(pot, first, second, safe, states[game, TABLE, SEVEN_BONUS])
    if (first_in < seats) & (pot >= 0):
        states[game, TABLE, POT], states[game, TABLE, ROLL] = pot, roll + 1
        states[game, TABLE, CALLER] = first_in
        return

    states[game, TABLE, ROUND] += 1
    states[game, TABLE, POT] = states[game, TABLE, ROLL] = 0
    for seat in range(seats):
        remember(states, game, seat, states[game, seat, BANKED_AT], states[game, seat, PASSED])
        states[game, seat, BANKED] = states[game, seat, BANKED_AT] = 0
        states[game, seat, PASSED] = 0


@kernel
def remember(states: Ints, game: int, seat: int, banked_at: int, passed: int) -> None:
    """Add a finished round to a seat's history."""
    lowest = states[game, seat, LOWEST_BANKED]
    if banked_at > 0 and (lowest == 0 or banked_at < lowest):
        states[game, seat, LOWEST_BANKED] = banked_at
    states[game, seat, HIGHEST_PASSED] = max(states[game, seat, HIGHEST_PASSED], passed)


@kernel
def move(states: Ints, game: int) -> int:
    """The move's number, which keys its luck: one for each roll of each round.

    Under seat-order calls a roll takes several steps. They may share one move's luck, since
    each seat's draw is its own and the dice are thrown once.
    """
    return int(states[game, TABLE, ROLL] * (MAX_ROUNDS + 1) + states[game, TABLE, ROUND])


@kernel
def moves(states: Ints) -> Ints:
    numbers = np.empty(len(states), np.int64)
    for game in range(len(states)):
        numbers[game] = move(states, game)
    return numbers


@kernel
def asked(states: Ints) -> Ints:
    topics = np.empty((len(states), states.shape[1] - 1), np.int64)
    for game in range(len(states)):
        ask(states, game, topics, game)
    return topics


@kernel
def step(states: Ints, choices: Ints, luck: Keys) -> None:
    for game in range(len(states)):
        if not is_over(states, game):
            advance(states, game, choices, game, luck[game])
