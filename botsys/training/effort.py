"""Estimate how long some work takes from the lines of the game's own code that it runs.

A clock would be more exact, but would size a run differently every time, and the seed alone is to
decide its models.
"""

import gc
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

MICROSECONDS_A_LINE = 0.2
_FRAMEWORK = {"botsys", "numba", "numpy", "weakref"}


def microseconds(work: Callable[[], object]) -> float:
    """`work` must do the same each time. It runs twice, so that caches are warm when it counts."""
    lines = 0

    def count(frame: FrameType, event: str, argument: object) -> Any:
        nonlocal lines
        lines += 1
        return count

    def enter(frame: FrameType, event: str, argument: object) -> Any:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        return None if package in _FRAMEWORK else count

    work()
    tracer, collects = sys.gettrace(), gc.isenabled()
    gc.disable()
    sys.settrace(enter)
    try:
        work()
    finally:
        sys.settrace(tracer)
        if collects:
            gc.enable()
    return lines * MICROSECONDS_A_LINE
