"""Spread jobs over this machine's cores, or over a Dask cluster."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import psutil
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from botsys.support.authors import placing_errors
from botsys.support.collector import collect_seldom
from botsys.support.errors import BotsysError
from botsys.support.hangs import ending_hangs
from botsys.support.interrupts import stopping_workers_quietly
from botsys.support.parcels import Parcel, pack

Result = TypeVar("Result")

QUEUED, IDLE_SECONDS = 4, 300
"""Jobs that are handed out ahead for each worker, and how long an idle process is kept."""
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Workers:
    """Runs jobs in this process, each when its result is asked for."""

    count = 1
    """How many jobs run at once."""

    def submit(self, function: Callable[..., Result], *job: Any) -> Callable[[], Result]:
        """Start `function(*job)`, and return what to call for its result."""
        return partial(function, *job)

    def __call__(
        self, function: Callable[..., Result], jobs: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        """The result of each job, in the jobs' order."""
        started = deque[Callable[[], Result]]()
        for job in jobs:
            started.append(self.submit(function, *job))
            if len(started) > QUEUED * self.count:
                yield started.popleft()()
        while started:
            yield started.popleft()()


in_process = Workers()
_idle: dict[int, ProcessPoolExecutor] = {}
"""Idle pools by worker count. Loky's reusable pool is left to the user's `joblib.Parallel`."""


class _Pool(Workers):
    def __init__(self, executor: Executor, count: int) -> None:
        self._executor, self.count = executor, count
        self.unfinished = set[Future[Any]]()

    def submit(self, function: Callable[..., Result], *job: Any) -> Callable[[], Result]:
        future = self._executor.submit(_run, pack((function, job)))
        self.unfinished.add(future)
        future.add_done_callback(self.unfinished.discard)
        return future.result


@contextmanager
def open_workers(count: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """`count` local processes (by default, one a core), or the workers of a Dask scheduler."""
    count = count or cpu_count()
    if not scheduler and count == 1:
        yield in_process
        return
    try:
        with _cluster(scheduler) if scheduler else _processes(count) as workers:
            yield workers
    except Exception as error:
        # Dask's error is matched by name, since Dask may not be installed.
        if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
            raise BotsysError(
                "a worker died: the system may have run out of memory, or the game's code "
                "may have crashed or exited. With --workers 1 it all runs in one process"
            ) from error
        raise


@contextmanager
def _processes(count: int) -> Iterator[Workers]:
    """A pool of local processes, kept for the next caller unless a job failed or is unfinished."""
    executor = _idle.pop(count, None) or ProcessPoolExecutor(
        count, timeout=IDLE_SECONDS, initializer=follow, initargs=(os.getpid(),), env=ONE_THREAD
    )
    pool, is_sound = _Pool(executor, count), False
    try:
        yield pool
        is_sound = not pool.unfinished
    finally:
        if not is_sound or _idle.setdefault(count, executor) is not executor:
            with stopping_workers_quietly():
                executor.shutdown(kill_workers=True)


@contextmanager
def _cluster(scheduler: str) -> Iterator[Workers]:
    """Dask's workers. Jobs carry their data, since `Client.scatter`'s is lost if a worker dies."""
    with _connect(scheduler) as client:
        yield _Pool(client.get_executor(pure=False), max(sum(client.nthreads().values()), 1))


def _run(parcel: Parcel) -> Any:
    @placing_errors  # Here, since the traceback does not travel back.
    def run() -> Any:
        function, job = parcel.unpack()
        return function(*job)

    with ending_hangs():
        return run()


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise BotsysError("--scheduler needs botsys's `dask` extra") from error
    try:
        return Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise BotsysError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error


def follow(parent: int) -> None:
    """Leave Ctrl-C to the process that started this one, and do not outlive it.

    It polls `parent`, since on Windows `os.getppid` never changes, and may be a venv's launcher.
    """

    def wait_and_exit() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    threading.Thread(target=wait_and_exit, daemon=True).start()
