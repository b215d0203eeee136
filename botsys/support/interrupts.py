"""Make sure that Ctrl-C is heard, and leaves no traceback."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

AGAIN_AFTER = 0.05
"""In seconds."""


@contextmanager
def insisting_on_interrupts() -> Iterator[None]:
    """Resend any Ctrl-C that Python drops in a finaliser or a C callback; numba has many."""
    usual = sys.unraisablehook

    def hook(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is KeyboardInterrupt:
            threading.Timer(AGAIN_AFTER, signal.raise_signal, [signal.SIGINT]).start()
        else:
            usual(dropped)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual


@contextmanager
def stopping_workers_quietly() -> Iterator[None]:
    """Hide the KeyError that joblib's manager thread may raise when queued jobs are cancelled."""
    usual = threading.excepthook

    def hook(failure: threading.ExceptHookArgs) -> None:
        in_joblib = failure.thread and failure.thread.name == "ExecutorManagerThread"
        if not (in_joblib and failure.exc_type is KeyError):
            usual(failure)

    threading.excepthook = hook
    try:
        yield
    finally:
        threading.excepthook = usual
