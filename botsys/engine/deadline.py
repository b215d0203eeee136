"""A time by which bots that search must answer. Without one, a seed repeats their moves."""

import time
from collections.abc import Iterator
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


_deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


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


def is_late() -> bool:
    deadline = _deadline.get()
    if deadline is None or time.monotonic() < deadline.at:
        return False
    deadline.was_met = False
    return True
