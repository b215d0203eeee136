"""Perfect play, a round at a time: solved on first use, then kept in memory and on disk."""

import contextlib
import io
import threading
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from botsys.engine.deadline import give_way
from botsys.games.bank.house_rules import MAX_ROUNDS, HouseRules
from botsys.games.bank.solver.grid import POTS, throws
from botsys.games.bank.solver.induction import FINAL, stages
from botsys.games.bank.solver.sweeps import CHANCE, VALUE
from botsys.support.arrays import Floats
from botsys.support.compiled import cache_dir
from botsys.support.errors import BotsysError
from botsys.support.files import write_atomically

VERSION = 2
"""Raise it when the rules, the grid or the sweeps change their results."""
CERTAIN = 2**16 - 1
"""The stored value of probability 1. One byte is too coarse for a far leader's rare bluffs."""
_MOST_KEPT, _MOST_FILES = MAX_ROUNDS, 5 * MAX_ROUNDS


class Round(NamedTuple):
    wins: Floats
    """The win chance by lead at the round's start."""
    banks: NDArray[np.uint16]
    """(2, pots, margins): the chance of banking before a risky roll, in alone and then together."""


_kept: dict[tuple[HouseRules, int], Round] = {}
_solving = threading.Lock()


def solved(rules: HouseRules, rounds_left: int) -> Round:
    """The solution of a round, where `rounds_left` includes that round."""
    if found := _kept.get((rules, rounds_left)):
        return found
    known = rounds_left
    while known and not (found := _kept.get((rules, known)) or _load(rules, known)):
        known -= 1
    todo = range(known + 1, rounds_left + 1)
    console = Console(stderr=True)
    for left in track(todo, "Solving heads-up BANK", console=console) if todo else ():
        with _solving:  # A round at a time, so that a short solve need not wait for a long one.
            give_way()
            ended = found.wins if found else FINAL
            if not (found := _kept.get((rules, left))):
                found = _solve(rules, ended)
                _keep(rules, left, found)
                _save(_path(rules, left), found)
    assert found
    return found


def _solve(rules: HouseRules, ended: Floats) -> Round:
    risky = next(stages(rules, ended))
    banks = np.stack([risky.alone[CHANCE], risky.together[CHANCE]]).clip(0, 1)
    # Perfect players sit through the safe rolls, so only the pot that those leave matters.
    wins = _pot_chances(rules) @ risky.together[VALUE] if rules.safe_rolls else risky.opening()
    return Round(wins, np.rint(banks * CERTAIN).astype(np.uint16))


def _pot_chances(rules: HouseRules) -> Floats:
    """The chance of each of the grid's pots after the last safe roll."""
    throw, pots = throws(True, rules.seven_bonus), np.arange(len(POTS))
    moves = throw.chances @ np.maximum(1 - abs(throw.pots[:, :, None] - pots), 0)
    return np.asarray(np.linalg.matrix_power(moves, rules.safe_rolls)[0])


def _keep(rules: HouseRules, rounds_left: int, found: Round) -> None:
    _kept[rules, rounds_left] = found
    if len(_kept) > _MOST_KEPT:
        _kept.pop(next(iter(_kept.copy())), None)  # Another thread may be keeping one too.


def _path(rules: HouseRules, rounds_left: int) -> Path:
    name = f"safe{rules.safe_rolls}-bonus{rules.seven_bonus}-left{rounds_left}.npz"
    return cache_dir() / "solved" / f"bank-v{VERSION}" / name


def _load(rules: HouseRules, rounds_left: int) -> Round | None:
    try:
        with _path(rules, rounds_left).open("rb") as file, np.load(file) as arrays:
            found = Round(arrays["wins"], arrays["banks"])
    except Exception:  # Absent or damaged, which zipfile reports in many ways: solve it again.
        return None
    _keep(rules, rounds_left, found)
    return found


def _save(path: Path, found: Round) -> None:
    content = io.BytesIO()
    np.savez_compressed(content, wins=found.wins, banks=found.banks)
    with contextlib.suppress(BotsysError, OSError):  # Nowhere to write: solve on every start.
        write_atomically(path, content.getvalue())
        files = sorted(path.parent.glob("*.npz"), key=lambda file: file.stat().st_mtime)
        for file in files[:-_MOST_FILES]:
            file.unlink()
