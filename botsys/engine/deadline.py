"""When long work must stop: by a deadline, or because nobody waits for it any more.

Without a deadline, a seed repeats the moves of bots that search.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from numbers import Real

from botsys.support.errors import BotsysError


@dataclass
class Deadline:
    at: float
    was_met: bool = True
    """False once it has cut a search short."""


class Abandoned(BaseException):
    """Like a cancellation, it is no error, and no handler of errors should catch it."""


_deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)
_pause: ContextVar[Callable[[float], None] | None] = ContextVar("pause", default=None)


@contextmanager
def until(abandoned: threading.Event) -> Iterator[None]:
    """Once the event is set, the work within raises `Abandoned` at its next check."""
    token = _abandoned.set(abandoned)
    try:
        yield
    finally:
        _abandoned.reset(token)


def stop_if_abandoned() -> None:
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise Abandoned


@contextmanager
def within(milliseconds: float | None) -> Iterator[Deadline]:
    """A deadline this far from now, or an enclosing one's if that is sooner."""
    if milliseconds is not None and not (isinstance(milliseconds, Real) and milliseconds >= 0):
        raise BotsysError(f"deadline_ms: give a number from 0 up, not {milliseconds!r}")
    outer = _deadline.get()
    own = inf if milliseconds is None else time.monotonic() + milliseconds / 1000
    deadline = Deadline(min(own, outer.at if outer else inf))
    token = _deadline.set(deadline)
    try:
        yield deadline
    finally:
        _deadline.reset(token)


@contextmanager
def pausing(pause: Callable[[float], None]) -> Iterator[None]:
    """Searches call `pause` between their steps, with the seconds that they have left."""
    token = _pause.set(pause)
    try:
        yield
    finally:
        _pause.reset(token)


def is_late() -> bool:
    stop_if_abandoned()
    deadline = _deadline.get()
    if pause := _pause.get():
        pause(deadline.at - time.monotonic() if deadline else inf)
    if deadline is None or time.monotonic() < deadline.at:
        return False
    deadline.was_met = False
    return True
