"""The server's one way to do slow work: jobs in threads, which take turns at the interpreter.

Python threads share one core, and every busy one delays the event loop. So one job runs at a time,
and lets the next have a turn wherever long work calls `engine.deadline.give_way`. Jobs that have
run the least go first, so a short job never waits for a long one to end.
"""

import asyncio
import ctypes
import logging
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf
from queue import Empty, SimpleQueue
from types import FrameType
from typing import Any, TypeVar

from botsys.engine.deadline import Abandoned, scheduled
from botsys.support import hangs
from botsys.support.authors import placing_errors
from botsys.support.errors import BotsysError

MOST_JOBS = 500
TURN_SECONDS = 0.005
LONGEST_TURN = 0.025
"""In seconds. A job that has not given way by then goes on, but the next one starts beside it."""
LONG_JOB = 1.0
"""Jobs that have run for this many seconds rank alike, so none is passed over for longer."""
IDLE_SECONDS = 10
"""A thread that has had no job for this long ends."""
LONGEST_SILENCE = 120
"""A job that has not given way for this many seconds is hung, whatever code it is in.

One call of an author's rules gets only `hangs.PATIENCE`.
"""

Result = TypeVar("Result")

logger = logging.getLogger(__name__)


class BusyError(BotsysError):
    def __init__(self) -> None:
        super().__init__("the server has too much slow work; try again shortly")


class HungError(BotsysError):
    def __init__(self) -> None:
        super().__init__("the game's rules did not answer; the server's log has the details")


@dataclass(eq=False)
class _Job:
    work: Callable[[], Any]
    on_hang: Callable[[HungError], object] | None
    used: float
    """Seconds of turns so far."""
    future: Future[Any] = field(default_factory=Future)
    is_wanted: bool = True
    has_begun: bool = False
    thread: int = 0
    """The id of the thread that runs it."""
    has_turn: threading.Event = field(default_factory=threading.Event)
    turn_began: float = 0
    rank: float = 0
    """Among waiting jobs, the lowest rank goes next."""
    deadline: float = inf
    """Once this time has passed, the waiting job goes first, to answer with what it has."""
    call: FrameType | None = None
    """The call of an author's code that the watchdog last saw it in."""
    call_began: float = 0


class Scheduler:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs: set[_Job] = set()
        self._waiting: set[_Job] = set()
        self._current: _Job | None = None
        self._ready = SimpleQueue[_Job]()
        """Jobs whose first turn has come, on their way to an idle thread."""
        self._idle_threads = 0
        self._has_watchdog = False

    async def run(self, work: Callable[[], Result]) -> Result:
        """Await `work` as a job. On cancellation, the job stops when it next gives way."""
        return await asyncio.wrap_future(self.submit(work))

    def submit(
        self,
        work: Callable[[], Result],
        *,
        in_background: bool = False,
        on_hang: Callable[[HungError], object] | None = None,
    ) -> Future[Result]:
        """Cancelling the future stops the work. Background work ranks as a long job from the start.

        `on_hang` is called even if the future has been cancelled.
        """
        job = _Job(placing_errors(work), on_hang, used=LONG_JOB if in_background else 0)
        # A strong reference would make a cycle, and keep the request's body until a collection.
        weak = weakref.ref(job)
        job.future.add_done_callback(lambda _: self._dismiss(weak()))
        self._make_room()
        with self._lock:
            self._jobs.add(job)
            self._queue(job, inf)
            if not self._has_watchdog:
                threading.Thread(target=self._watch, name="watchdog", daemon=True).start()
                self._has_watchdog = True
        return job.future

    def _make_room(self) -> None:
        """At MOST_JOBS, fail the waiting job that has run longest, or refuse the new one.

        The new one is refused if no waiting job has used a whole turn.
        """
        with self._lock:
            if len(self._jobs) < MOST_JOBS:
                return
            wanted = (job for job in self._waiting if job.is_wanted)
            longest = max(wanted, key=lambda job: job.used, default=None)
        if longest is None or longest.used < TURN_SECONDS:
            raise BusyError
        _fail(longest, BusyError())

    def _serve(self) -> None:
        """A worker thread. Starting one for each job would cost more than a quick job does."""
        while True:
            try:
                job: _Job | None = self._ready.get(timeout=IDLE_SECONDS)
            except Empty:
                with self._lock:
                    if self._idle_threads:  # Else a job is on its way to this thread.
                        self._idle_threads -= 1
                        return
            else:
                while job:
                    job = self._work(job)

    def _work(self, job: _Job) -> _Job | None:
        """Run a job. Returns the next if it needs a thread, since reusing this one is quickest."""
        job.thread = threading.get_ident()
        try:
            with scheduled(partial(self._give_way, job)):
                result = job.work()
            with suppress(InvalidStateError):
                job.future.set_result(result)
        except Abandoned:
            pass
        except Exception as error:
            _fail(job, error)
        except BaseException as error:  # Such as a game's `sys.exit`, which must not end the loop.
            _fail(job, RuntimeError(f"a job raised {error!r}"))
        with self._lock:
            self._jobs.discard(job)
            following = self._pass_turn(job)
            self._idle_threads += following is None
        return following

    def _give_way(self, job: _Job, deadline: float) -> None:
        if (now := time.monotonic()) > job.turn_began + TURN_SECONDS:
            with self._lock:
                if job.is_wanted:
                    job.used, job.call = job.used + now - job.turn_began, None
                    self._queue(job, deadline if deadline > now else inf)
            job.has_turn.wait()
        if not job.is_wanted:
            raise Abandoned

    def _dismiss(self, job: _Job | None) -> None:
        """Nobody waits for the job any more. If it has begun, it is woken so that it can unwind."""
        if job is None:
            return
        with self._lock:
            job.is_wanted = False
            if job in self._waiting:
                self._waiting.remove(job)
                job.turn_began = time.monotonic()
                job.has_turn.set()
            if not job.has_begun:
                self._jobs.discard(job)

    def _queue(self, job: _Job, deadline: float) -> None:
        """Put the job among the waiting, and end its turn if it has one. Needs the lock held."""
        job.rank, job.deadline = time.monotonic() + min(job.used, LONG_JOB), deadline
        job.has_turn.clear()
        self._waiting.add(job)
        self._end_turn(job)

    def _end_turn(self, job: _Job) -> None:
        """Pass the turn on, and find a thread for the next job if it is new. Needs the lock held.

        The threads are daemons, since a hung one never ends.
        """
        if following := self._pass_turn(job):
            self._ready.put(following)
            if self._idle_threads:
                self._idle_threads -= 1
            else:
                threading.Thread(target=self._serve, name="job", daemon=True).start()

    def _pass_turn(self, job: _Job) -> _Job | None:
        """Start the next turn, unless another job has one. Returns a job that needs a thread."""
        if self._current not in (job, None):
            return None
        now = time.monotonic()
        first = min(self._waiting, key=lambda each: (each.deadline > now, each.rank), default=None)
        self._current = first
        if first is None:
            return None
        self._waiting.remove(first)
        first.turn_began = now
        first.has_turn.set()
        is_new, first.has_begun = not first.has_begun, True
        return first if is_new else None

    def _watch(self) -> None:
        """The watchdog's thread, which lasts while there are jobs. It ends long turns and hangs."""
        while True:
            time.sleep(LONGEST_TURN)
            with self._lock:
                if not self._jobs:
                    self._has_watchdog = False
                    return
                begun_by = time.monotonic() - LONGEST_TURN
                overdue = [job for job in self._jobs - self._waiting if job.turn_began < begun_by]
                if self._current and self._current in overdue:
                    self._end_turn(self._current)
            for job in overdue:
                if frame := _hung_at(job):
                    self._end_hang(job, frame)

    def _end_hang(self, job: _Job, frame: FrameType) -> None:
        stack = "".join(traceback.format_stack(frame)[-3:]).rstrip()
        logger.error("A call hangs, and is given up:\n%s", stack)
        with self._lock:
            # The exception ends a loop in Python. A thread blocked in C stays so, and is forgotten.
            if job in self._jobs:
                thread, error = ctypes.c_ulong(job.thread), ctypes.py_object(Abandoned)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
            self._jobs.discard(job)
        try:
            if job.on_hang:
                job.on_hang(HungError())
        except Exception:
            logger.exception("The hang could not be recorded")
        _fail(job, HungError())


def _hung_at(job: _Job) -> FrameType | None:
    """Where the job's thread is, if it has been stuck for too long."""
    frame = sys._current_frames().get(job.thread)
    now, call = time.monotonic(), hangs.call_of_the_rules(frame)
    if call is None or call is not job.call:
        job.call, job.call_began = call, now
    is_hung = now > min(job.call_began + hangs.PATIENCE, job.turn_began + LONGEST_SILENCE)
    return frame if is_hung else None


def _fail(job: _Job, error: Exception) -> None:
    with suppress(InvalidStateError):  # It has been cancelled, or refused already.
        job.future.set_exception(error)


scheduler = Scheduler()
"""The process's only scheduler, since all of its threads share one interpreter lock."""
