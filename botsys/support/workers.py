"""Spread jobs over this machine's cores, or over a Dask cluster, through joblib."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, Protocol, TypeVar

import psutil
from joblib import Parallel, delayed, effective_n_jobs, parallel_config

from botsys.support.authors import placing_errors
from botsys.support.errors import BotsysError
from botsys.support.hangs import ending_hangs
from botsys.support.interrupts import stopping_workers_quietly
from botsys.support.parcels import Parcel, pack

Result = TypeVar("Result")


class Workers(Protocol):
    """Runs `function(*job)` for each job, and yields the results in the jobs' order."""

    def __call__(
        self, function: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], /
    ) -> Iterator[Result]: ...


def in_process(
    function: Callable[..., Result], jobs: Iterable[tuple[Any, ...]]
) -> Iterator[Result]:
    return (function(*job) for job in jobs)


def most_at_once(workers: Workers) -> int:
    """How many jobs it takes to keep these workers busy: one for each core, or Dask thread."""
    return 1 if workers is in_process else int(effective_n_jobs(-1))


@contextmanager
def open_workers(count: int | None = None, scheduler: str | None = None) -> Iterator[Workers]:
    """`count` local processes (by default, one a core), or the workers of a Dask scheduler."""
    if not scheduler and effective_n_jobs(count or -1) == 1:
        yield in_process
        return
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_connect(scheduler))
            # Jobs carry their own data: what is scattered ahead would be lost with its worker.
            stack.enter_context(parallel_config(backend="dask", scatter=None))
            parallel = Parallel(n_jobs=-1, batch_size=1)
        else:
            stack.enter_context(stopping_workers_quietly())
            parallel = Parallel(
                n_jobs=count or -1,
                batch_size=1,
                max_nbytes=None,
                return_as="generator",
                initializer=follow,
                initargs=(os.getpid(),),
            )
        try:
            yield lambda function, jobs: iter(
                parallel(delayed(_run)(pack((function, job))) for job in jobs)
            )
        except Exception as error:
            # Dask's is known by its name, since Dask may not be installed.
            if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
                raise BotsysError(
                    "a worker died: the system may have run out of memory, or the game's code "
                    "may have crashed or exited. With --workers 1 it all runs in one process"
                ) from error
            raise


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

    `os.getppid` cannot tell: on Windows it never changes, and may be a venv's launcher.
    """

    def wait_and_exit() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait_and_exit, daemon=True).start()
