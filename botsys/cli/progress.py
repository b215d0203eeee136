"""Show a training run: a line for each snapshot and, on a terminal, a bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.progress import Progress

from botsys.cli.output import messages
from botsys.evaluation.metrics import Metrics


@contextmanager
def training_progress() -> Iterator[Callable[[Metrics, int], None]]:
    """Yields a function to call with each snapshot's metrics and the last one's number."""
    messages.print("Training. The first run also compiles the game, which takes a few seconds.")
    seen: list[Metrics] = []
    with Progress(console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task = bar.add_task("Training", total=None)

        def report(metrics: Metrics, last: int) -> None:
            seen.append(metrics)
            bar.update(task, total=last, completed=metrics.generation)
            messages.print(_line(seen[-6:], last))

        yield report


def _line(recent: list[Metrics], last: int) -> str:
    first, now = recent[0], recent[-1]
    parts = [f"generation {now.generation:>{len(str(last))}}/{last}"]
    parts += [f"{rate:6.1%} vs ~{name}" for name, rate in now.win_rates.items()]
    if seconds := now.seconds - first.seconds:
        left = seconds / (now.generation - first.generation) * (last - now.generation)
        parts.append(f"{(now.games - first.games) / seconds:,.0f} games/s")
        parts.append(f"{timedelta(seconds=round(left))} left")
    if not now.published:
        parts.append(f"held back: {now.against_published:.1%} vs the published set")
    return "  ".join(parts)
