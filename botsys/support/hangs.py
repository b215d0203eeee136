"""End a call of a game's rules that never returns, at the author's own line."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from botsys.support.authors import is_authors
from botsys.support.errors import BotsysError

PATIENCE, LOOKS = 20.0, 10
"""Seconds for one call, and how often the stack is looked at in that time."""
_CALLERS = ("botsys.engine.", "botsys.games.", "botsys.adapters.")


class HangError(BotsysError):
    """A call of the rules did not return in time."""


@contextmanager
def ending_hangs() -> Iterator[bool]:
    """Raise HangError if a call of the rules runs too long. Yields True in the outermost block.

    It needs an interval timer, so on Windows or off the main thread it only yields False.
    """
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
    ):
        yield False
        return
    call, looks = None, 0

    def look(number: int, frame: FrameType | None) -> None:
        nonlocal call, looks
        found = call_of_the_rules(frame)
        call, looks = found, looks + 1 if found is call else 0
        if call and looks >= LOOKS:
            raise HangError(
                f"`{call.f_code.co_name}` hangs: one call has run for {PATIENCE:g} seconds"
            )

    handler = signal.signal(signal.SIGALRM, look)
    timer = signal.setitimer(signal.ITIMER_REAL, PATIENCE / LOOKS, PATIENCE / LOOKS)
    try:
        yield not any(timer)
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, signal.SIG_DFL if handler is None else handler)


def call_of_the_rules(frame: FrameType | None) -> FrameType | None:
    """The frame, in this stack, of the author's function that botsys called."""
    while frame and frame.f_back:
        caller = str(frame.f_back.f_globals.get("__name__"))
        if caller.startswith(_CALLERS) and is_authors(frame.f_globals):
            return frame
        frame = frame.f_back
    return None
