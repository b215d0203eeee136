"""Show progress on standard error, with a bar in a terminal or a notebook, or else in lines."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from statistics import fmean

from rich.console import Console
from rich.progress import Progress

from botsys.evaluation.estimates import share_of
from botsys.evaluation.metrics import Metrics, Scored
from botsys.evaluation.wording import figure

# No markup: names that users chose must print as they are.
messages = Console(
    markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True, force_jupyter=False
)

Advance = Callable[[float], None]

FIRST_WAIT, LONGEST_WAIT = 10.0, 60.0
"""Seconds between plain lines. The wait doubles, so that long work does not flood a log."""
STEADY_GAMES, POOLED = 400, 5
"""A progress line pools up to POOLED earlier generations, until it rests on STEADY_GAMES games."""


def progress_bar(label: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Yields a function to call with each amount of work done. The bar disappears at the end."""
    has_bar = messages.is_terminal or Console().is_jupyter
    return (_bar if has_bar else _plain_lines)(label, total)


def _bar(label: str, total: float | None) -> AbstractContextManager[Advance]:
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


@contextmanager
def training_progress() -> Iterator[Callable[[Metrics, int | None, float | None], None]]:
    """Yields a `training.run.Report`."""
    messages.print("Training. The very first run also spends about half a minute on compiling.")
    seen, started, shown = list[Metrics](), time.monotonic(), 0.0
    # Not `progress_bar`, whose plain lines would add nothing to the line for each generation.
    with _bar("Training", 1) as advance:

        def report(metrics: Metrics, last: int | None, seconds_left: float | None) -> None:
            nonlocal shown
            seen[:] = [*seen[-POOLED:], metrics]
            spent, done = time.monotonic() - started, metrics.generation / (last or 1)
            done = done if seconds_left is None else spent / (spent + seconds_left)
            advance(done - shown)
            shown = done
            messages.print(_line(seen, last, seconds_left))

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


def _line(recent: list[Metrics], last: int | None, left: float | None) -> str:
    first, now = recent[0], recent[-1]
    number = f"{now.generation}" if last is None else f"{now.generation:>{len(str(last))}}/{last}"
    parts = [f"generation {number}", *_recent_results(recent)]
    if seconds := now.seconds - first.seconds:
        if left is None:
            left = seconds / (now.generation - first.generation) * ((last or 0) - now.generation)
        parts.append(f"{(now.games - first.games) / seconds:,.0f} games/s")
        parts.append(f"{timedelta(seconds=round(left))} left")
    if not now.published:
        parts.append("held back: the published set did clearly better")
    return "  ".join(parts)


def _recent_results(recent: list[Metrics]) -> list[str]:
    """A generation that was judged on few games is pooled with those before it."""
    pooled = [recent[-1]]
    for earlier in reversed(recent[:-1]):
        if earlier.generation and sum(each.judge_games for each in pooled) < STEADY_GAMES:
            pooled.append(earlier)
    weights, now = [each.judge_games for each in pooled], pooled[0]
    if now.scores:
        scores = {
            name: _pooled([own.scores[name] for own in pooled if own.scores and name in own.scores])
            for name in now.scores
        }
        words = results_in_words(now.model_copy(update={"scores": scores}))
        return [f"{text} vs ~{name}" for name, text in words.items()]
    texts = []
    for name in now.win_rates:
        rates = [each.win_rates.get(name, now.win_rates[name]) for each in pooled]
        share = share_of(fmean(rates, weights), sum(weights))
        reach = f" ±{50 * (share.high - share.low):.0f}" * (now.judge_games < STEADY_GAMES)
        texts.append(f"{figure('win', share.mean):>6}{reach} vs ~{name}")
    return texts


def _pooled(scores: list[Scored]) -> Scored:
    means, rivals = fmean(own["mean"] for own in scores), fmean(own["rival"] for own in scores)
    reach = math.hypot(*(own["reach"] for own in scores)) / len(scores)
    return Scored(mean=means, reach=reach, rival=rivals)
