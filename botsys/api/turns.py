"""Let the searches of many requests run a moment each, in turn.

They are Python, so together they get one core however many threads they have. Taking turns lets a
short one pass a long one, and leaves the event loop a single rival for the interpreter.
"""

import threading
import time
from collections.abc import Callable
from typing import TypeVar

from botsys.engine.deadline import pausing

TURN_SECONDS = 0.005
LONGEST_WAIT = 0.25
"""In seconds. Whoever has the turn may be stuck in a game's own code."""

Result = TypeVar("Result")


class Turns:
    def __init__(self) -> None:
        self._line: list[threading.Event] = []
        """The first has the turn. Each is set when it gets there."""
        self._changing = threading.Lock()

    def take(self, work: Callable[[], Result]) -> Result:
        """Do the work in this thread. Between the steps of its searches, others get their turns."""
        turn, turn_ends = threading.Event(), 0.0

        def pause(time_left: float) -> None:
            nonlocal turn_ends
            if time.monotonic() > turn_ends:
                self._step_aside(turn, comes_back=True)
                turn.wait(min(time_left, LONGEST_WAIT))
                turn_ends = time.monotonic() + TURN_SECONDS

        try:
            with pausing(pause):
                return work()
        finally:
            self._step_aside(turn, comes_back=False)

    def _step_aside(self, turn: threading.Event, comes_back: bool) -> None:
        with self._changing:
            turn.clear()
            self._line = [other for other in self._line if other is not turn] + [turn] * comes_back
            if self._line:
                self._line[0].set()
