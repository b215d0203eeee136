"""The line that a run prints for each generation."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from statistics import fmean

from botsys.evaluation.estimates import share_of
from botsys.evaluation.metrics import Metrics, Scored
from botsys.evaluation.wording import figure
from botsys.library.progress import bar_alone, messages

STEADY_GAMES, POOLED = 400, 5
"""A progress line pools up to POOLED earlier generations, until it rests on STEADY_GAMES games."""


@contextmanager
def training_progress() -> Iterator[Callable[[Metrics, int | None, float | None], None]]:
    """Yields a `training.run.Report`."""
    messages.print("Training. The very first run also spends about half a minute on compiling.")
    seen, started, shown = list[Metrics](), time.monotonic(), 0.0
    with bar_alone("Training", 1) as advance:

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
