"""When long work must stop: by a deadline, or because nobody waits for it any more.

Without a deadline, a seed repeats the moves of bots that search.
"""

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
    """Nobody waits for this work any more. As a BaseException, it escapes `except Exception`."""


_deadline: ContextVar[Deadline | None] = ContextVar("deadline", default=None)
_scheduler: ContextVar[Callable[[float], None] | None] = ContextVar("scheduler", default=None)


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
def scheduled(scheduler: Callable[[float], None]) -> Iterator[None]:
    """Within this, `give_way` calls the scheduler, with the time of the work's deadline."""
    token = _scheduler.set(scheduler)
    try:
        yield
    finally:
        _scheduler.reset(token)


def give_way() -> None:
    """Long work calls this between its steps. Outside a server it does nothing.

    In a server it lets other jobs run, and raises `Abandoned` if nobody waits for this one.
    """
    if scheduler := _scheduler.get():
        deadline = _deadline.get()
        scheduler(deadline.at if deadline else inf)


def is_late() -> bool:
    """Whether the deadline has passed. Searches call it between steps; it calls `give_way`."""
    give_way()
    deadline = _deadline.get()
    if deadline is None or time.monotonic() < deadline.at:
        return False
    deadline.was_met = False
    return True
