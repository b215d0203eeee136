"""What a seat sees of a BANK game: the state vector that bots read and steps log."""

import numpy as np

from botsys.decisions.picks import Topic
from botsys.games.bank import rules
from botsys.games.bank.rules import BANKED, SCORE, TABLE
from botsys.support.arrays import Bools, Floats, Ints
from botsys.support.compiled import kernel

TOPICS = (
    Topic("safe-roll", "yes-no", dominant="roll"),
    Topic("bank-now", "yes-no"),
    Topic("continue", "yes-no"),
)
FEATURES = (
    "pot",
    "roll",
    "safe rolls left",
    "rounds left",  # this one included
    "players",
    "rivals in",
    "lead",  # over the best rival
    "lead over those in",  # over the best rival still in the round; the lead if there is none
    "rivals above",  # who could end the round above this seat if it banked now
    "rival's lowest bank",  # in earlier rounds, of the best rival still in; 0 for none
    "rival's highest pass",
    "seven bonus",
    "sealed",
    "safe rolls",
    "rivals tied",  # there are several, and all have one score
)
(
    POT,
    ROLL,
    SAFE_LEFT,
    ROUNDS_LEFT,
    PLAYERS,
    RIVALS_IN,
    LEAD,
    LEAD_IN,
    RIVALS_ABOVE,
    LOWEST_BANKED,
    HIGHEST_PASSED,
    SEVEN_BONUS,
    SEALED,
    SAFE_ROLLS,
    RIVALS_TIED,
) = range(len(FEATURES))


@kernel
def observe(states: Ints, rows: Ints, seats: Ints) -> Floats:
    view = np.empty((len(rows), len(FEATURES)))
    for pick in range(len(rows)):
        look(states, rows[pick], seats[pick], view, pick)
    return view


@kernel
def look(states: Ints, game: int, seat: int, view: Floats, pick: int) -> None:
    """Fill `view[pick]` with what one seat sees."""
    players = states.shape[1] - 1
    pot, roll = states[game, TABLE, rules.POT], states[game, TABLE, rules.ROLL]
    mine = states[game, seat, SCORE]
    best = best_rank = -1
    worst = rules.MAX_POINTS
    main_rival = rivals_in = above = 0
    for other in range(players - 1):
        rival = other + (other >= seat)
        score, still_in = states[game, rival, SCORE], 1 - states[game, rival, BANKED]
        best, worst = max(best, score), min(worst, score)
        rivals_in += still_in
        above += score + still_in * pot > mine + pot
        rank = score + still_in * (rules.MAX_POINTS + 1)
        main_rival = rival if rank > best_rank else main_rival
        best_rank = max(best_rank, rank)
    view[pick, POT] = pot
    view[pick, ROLL] = roll
    view[pick, SAFE_LEFT] = max(states[game, TABLE, rules.SAFE_ROLLS] - roll, 0)
    view[pick, ROUNDS_LEFT] = (
        states[game, TABLE, rules.ROUNDS] - states[game, TABLE, rules.ROUND] + 1
    )
    view[pick, PLAYERS] = players
    view[pick, RIVALS_IN] = rivals_in
    view[pick, LEAD] = mine - best
    view[pick, LEAD_IN] = mine - states[game, main_rival, SCORE]
    view[pick, RIVALS_ABOVE] = above
    view[pick, LOWEST_BANKED] = states[game, main_rival, rules.LOWEST_BANKED]
    view[pick, HIGHEST_PASSED] = states[game, main_rival, rules.HIGHEST_PASSED]
    view[pick, SEVEN_BONUS] = states[game, TABLE, rules.SEVEN_BONUS]
    view[pick, SEALED] = states[game, TABLE, rules.SEALED]
    view[pick, SAFE_ROLLS] = states[game, TABLE, rules.SAFE_ROLLS]
    view[pick, RIVALS_TIED] = (players > 2) & (best == worst)


@kernel
def is_blunder(view: Floats, pick: int, call: int) -> bool:
    """In the last round: banking a losing pot or, as the last one in, risking a winning one."""
    margin = view[pick, LEAD] + view[pick, POT]
    throws_away = margin < 0 if call == rules.BANK else (margin > 0) & (view[pick, RIVALS_IN] == 0)
    return bool((view[pick, ROUNDS_LEFT] == 1) & throws_away)


@kernel
def blunders(view: Floats) -> Bools:
    found = np.empty((len(view), 2), np.bool_)
    for pick in range(len(view)):
        for call in range(2):
            found[pick, call] = is_blunder(view, pick, call)
    return found
