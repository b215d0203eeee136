"""A game of BANK in words, for the terminal. Each function reads a batch of one game."""

from collections.abc import Iterator, Sequence

import numpy as np

from botsys.games.bank import rules
from botsys.games.bank.rules import BANKED, POT, ROLL, ROUND, ROUNDS, SCORE, TABLE
from botsys.support.arrays import Bools, Ints, Keys


def describe(states: Ints, seat: int, names: Sequence[str]) -> str:
    scores, pot = states[0, :TABLE, SCORE], states[0, TABLE, POT]
    rivals = [other for other in range(len(names)) if other != seat]
    best = max(rivals, key=lambda rival: scores[rival])
    lead = scores[seat] - scores[best]
    still_in = [names[rival] for rival in rivals if not states[0, rival, BANKED]]
    company = f"Still in: {', '.join(still_in)}." if still_in else "Everyone else has banked."
    return (
        f"You have {scores[seat]:,}, {_standing(lead, names[best])}. "
        f"Banking {pot:,} makes it {scores[seat] + pot:,}.\n{company}"
    )


def narrate(states: Ints, choices: Ints, luck: Keys, names: Sequence[str]) -> Iterator[str]:
    after = states.copy()
    rules.step(after, choices, luck)
    table, table_after = states[0, TABLE], after[0, TABLE]
    if table[ROLL] == 0:
        yield f"Round {table[ROUND]} of {table[ROUNDS]}"
    banks = (rules.asked(states)[0] >= 0) & (choices[0] == rules.BANK)
    if banks.any():
        yield f"  {_listed(names, banks)} banked {table[POT]:,}"
    still_in = (states[0, :TABLE, BANKED] == 0) & ~banks
    if table_after[ROLL] > table[ROLL]:
        yield _throw(table, luck, f"pot {table_after[POT]:,}")
    elif table_after[ROUND] > table[ROUND]:
        if still_in.any():
            yield _throw(table, luck, f"nothing for {_listed(names, still_in)}")
        if table[ROUND] < table[ROUNDS]:
            scores = after[0, :TABLE, SCORE]
            ranked = np.argsort(-scores, kind="stable")
            yield f"  Standings: {' | '.join(f'{names[s]} {scores[s]:,}' for s in ranked)}"
        yield ""


def _throw(table: Ints, luck: Keys, result: str) -> str:
    first, second = rules.dice(luck[0])
    safe = table[ROLL] < table[rules.SAFE_ROLLS]
    if first + second == 7:
        remark = f"seven, +{table[rules.SEVEN_BONUS]}" if safe else "seven: bust!"
    else:
        remark = "safe" if safe else "doubles, ×2" if first == second else ""
    return f"  roll {table[ROLL] + 1:<2} [{first}][{second}]  {remark:<13} {result}"


def _standing(lead: int, rival: str) -> str:
    if lead == 0:
        return f"level with {rival}"
    return f"{abs(lead):,} {'ahead of' if lead > 0 else 'behind'} {rival}"


def _listed(names: Sequence[str], chosen: Bools) -> str:
    return ", ".join(name for name, is_chosen in zip(names, chosen, strict=True) if is_chosen)
