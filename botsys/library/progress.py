"""Show progress on standard error, with a bar in a terminal or a notebook, or else in lines."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import Progress

# No markup: names that users chose must print as they are.
messages = Console(
    markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True, force_jupyter=False
)

Advance = Callable[[float], None]

FIRST_WAIT, LONGEST_WAIT = 10.0, 60.0
"""Seconds between plain lines. The wait doubles, so that long work does not flood a log."""


def progress_bar(label: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Yields a function to call with each amount of work done. The bar disappears at the end."""
    has_bar = messages.is_terminal or Console().is_jupyter
    return (bar_alone if has_bar else _plain_lines)(label, total)


def bar_alone(label: str, total: float | None) -> AbstractContextManager[Advance]:
    """As `progress_bar`, but it shows nothing where there can be no bar."""
    return (_notebook_bar if Console().is_jupyter else _terminal_bar)(label, total)


@contextmanager
def _plain_lines(label: str, total: float | None) -> Iterator[Advance]:
    """Print progress from a timer thread, since one piece of the work may take minutes."""
    so_far, started, is_over = 0.0, time.monotonic(), threading.Event()

    def advance(done: float) -> None:
        nonlocal so_far
        so_far += done

    def tell() -> None:
        wait = FIRST_WAIT
        while not is_over.wait(wait):
            spent = timedelta(seconds=round(time.monotonic() - started))
            state = f"{so_far / total:.0%} done" if total else "still going"
            messages.print(f"{label}: {state} after {spent}")
            wait = min(2 * wait, LONGEST_WAIT)

    teller = threading.Thread(target=tell, daemon=True)
    teller.start()
    try:
        yield advance
    finally:
        is_over.set()
        teller.join()


@contextmanager
def _terminal_bar(label: str, total: float | None) -> Iterator[Advance]:
    # Standard output must not be drawn into the bar's stream: it may be a pipe.
    shown = messages.is_terminal
    with Progress(
        console=messages, transient=True, disable=not shown, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.advance(task, done)


@contextmanager
def _notebook_bar(label: str, total: float | None) -> Iterator[Advance]:
    """Plain HTML, since rich's bar would need ipywidgets."""
    from IPython.display import HTML, display

    so_far = 0.0
    shown = display(HTML(f"{label} <progress></progress>"), display_id=True)

    def advance(done: float) -> None:
        nonlocal so_far
        so_far += done
        shown.update(HTML(f'{label} <progress value="{so_far}" max="{total}"></progress>'))

    try:
        yield advance
    finally:
        shown.update(HTML(""))
