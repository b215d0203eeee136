"""How runs use their time: strength against minutes, a second Dask worker, and the rules' share.

python benchmarks/learning.py [curves|cluster|share]...

The curves are also plotted, in strength.html.
"""

import signal
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType
from typing import Any

from distributed import LocalCluster
from measure import print_table
from other_games import EXAMPLES, GAME_FILES, Run, rule_of, share
from plotly.graph_objects import Figure, Scatter

import botsys

GEMS, DECKS = GAME_FILES / "gems.py", GAME_FILES / "deck_builder.py"
MINUTES, GAMES = (0.5, 1, 3, 10), 1000


def trained(game: Path, **keywords: Any) -> tuple[int, float]:
    """The steps that a run learned from, and its ~instant's win share against the game's rule."""
    with TemporaryDirectory() as folder:
        run = Run(str(game), 1, Path(folder))
        result = botsys.train(game, models=run.folder / "models", seed=1, **keywords)
        outcome = run.play(["instant", rule_of(run.roster)], GAMES)
    return result["history"][-1]["steps"], float(outcome.win_rates[0])


def curves() -> Iterator[tuple[str, ...]]:
    axes = {"xaxis_title": "minutes", "xaxis_type": "log", "yaxis_title": "win share"}
    figure = Figure(layout=axes | {"yaxis_tickformat": ".0%"})
    for game in GEMS, DECKS:
        rates = []
        for minutes in MINUTES:
            rates.append(trained(game, minutes=minutes)[1])
            yield game.stem, f"{minutes:g}", share(rates[-1], GAMES)
        figure.add_trace(Scatter(x=MINUTES, y=rates, name=game.stem))
    figure.write_html("strength.html")


def cluster() -> Iterator[tuple[str, ...]]:
    for workers in 1, 2:
        with LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None) as own:
            steps, rate = trained(GEMS, minutes=1.5, scheduler=own.scheduler_address)
        yield str(workers), f"{steps:,}", share(rate, GAMES)


def rules_share(game: Path) -> float:
    """Of the CPU time of a run in one process, how much has the game's file on the stack."""
    samples = Counter[bool]()

    def sample(number: int, frame: FrameType | None) -> None:
        while frame and frame.f_code.co_filename != str(game):
            frame = frame.f_back
        samples[frame is not None] += 1

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, 0.01, 0.01)
    with TemporaryDirectory() as folder:
        botsys.train(game, models=folder, workers=1, minutes=1.5)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return samples[True] / samples.total()


def shares() -> Iterator[tuple[str, ...]]:
    for game in GEMS, EXAMPLES / "knaves.py":
        yield game.stem, f"{rules_share(game):.0%}"


TABLES = {
    "curves": (["game", "minutes", "`~instant` against its rule bot"], curves),
    "cluster": (["Dask workers", "steps learned from", "`~instant` against its rule bot"], cluster),
    "share": (["game", "CPU time in its own code"], shares),
}

if __name__ == "__main__":
    for headers, rows in (TABLES[name] for name in sys.argv[1:] or TABLES):
        print_table(headers, rows())
