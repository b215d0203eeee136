"""Show progress on standard error, with a bar in a terminal or a notebook, or else in lines."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import Progress

from botsys.evaluation.metrics import Metrics
from botsys.evaluation.wording import figure

# No markup: names that users chose must print as they are.
messages = Console(
    markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True, force_jupyter=False
)

Advance = Callable[[float], None]

FIRST_WAIT, LONGEST_WAIT = 10.0, 60.0
"""Seconds between plain lines. The wait doubles, so that long work does not flood a log."""


def progress_bar(label: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Call what it yields with each amount done. The bar goes when the work is over."""
    has_bar = messages.is_terminal or Console().is_jupyter
    return (_bar if has_bar else _plain_lines)(label, total)


def _bar(label: str, total: float | None) -> AbstractContextManager[Advance]:
    return (_notebook_bar if Console().is_jupyter else _terminal_bar)(label, total)


@contextmanager
def _plain_lines(label: str, total: float | None) -> Iterator[Advance]:
    """By the clock, since one piece of the work may take minutes."""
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


@contextmanager
def training_progress() -> Iterator[Callable[[Metrics, int], None]]:
    """Yields a function to call with each snapshot's metrics and the last one's number."""
    messages.print("Training. The very first run also spends about half a minute on compiling.")
    seen: list[Metrics] = []
    with _bar("Training", 1) as advance:  # It has lines of its own.

        def report(metrics: Metrics, last: int) -> None:
            advance((metrics.generation - (seen[-1].generation if seen else 0)) / max(last, 1))
            seen.append(metrics)
            messages.print(_line(seen[-6:], last))

        yield report


def results_in_words(metrics: Metrics) -> dict[str, str]:
    """By yardstick: the win share, or the mean score beside the yardstick's own."""
    if not (scores := metrics.scores):
        return {name: figure("win", rate) for name, rate in metrics.win_rates.items()}
    return {
        name: f"scores {figure('score', own.mean, own)} to "
        + figure("score", scores[name]["rival"], own)
        for name, own in metrics.results.items()
    }


def _line(recent: list[Metrics], last: int) -> str:
    first, now = recent[0], recent[-1]
    parts = [f"generation {now.generation:>{len(str(last))}}/{last}"]
    parts += [f"{text:>6} vs ~{name}" for name, text in results_in_words(now).items()]
    if seconds := now.seconds - first.seconds:
        left = seconds / (now.generation - first.generation) * (last - now.generation)
        parts.append(f"{(now.games - first.games) / seconds:,.0f} games/s")
        parts.append(f"{timedelta(seconds=round(left))} left")
    if not now.published:
        parts.append("held back: the published set did clearly better")
    return "  ".join(parts)
