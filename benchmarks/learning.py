"""How runs use their time: strength against minutes, a second Dask worker, and the rules' share.

python benchmarks/learning.py [curve|cluster|share]...

The curve is also plotted, in strength.html. It shares its runs with other_games.py.
"""

import signal
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from types import FrameType

from distributed import LocalCluster
from measure import print_table
from other_games import EXAMPLES, GAME_FILES, Run, rule_of, share, train
from plotly.graph_objects import Figure, Scatter

import botsys

GEMS = GAME_FILES / "gems.py"
MINUTES, GAMES = (0.5, 1, 3, 30), 1000


def strength(run: Run) -> float:
    """The win share of its ~instant against the game's rule."""
    return float(run.play(["instant", rule_of(run.roster)], GAMES).win_rates[0])


def curve() -> Iterator[tuple[str, ...]]:
    rates = []
    for minutes in MINUTES:
        train(run := Run.kept("gems", 1, minutes, Path("runs")), minutes)
        rates.append(strength(run))
        yield f"{minutes:g}", share(rates[-1], GAMES)
    axes = {"xaxis_title": "minutes", "xaxis_type": "log", "yaxis_title": "win share"}
    figure = Figure(Scatter(x=MINUTES, y=rates), layout=axes | {"yaxis_tickformat": ".0%"})
    figure.write_html("strength.html")


def cluster() -> Iterator[tuple[str, ...]]:
    for workers in 1, 2:
        own = LocalCluster(n_workers=workers, threads_per_worker=1, dashboard_address=None)
        with own, TemporaryDirectory() as folder:
            run, address = Run(str(GEMS), 1, Path(folder)), own.scheduler_address
            result = botsys.train(
                GEMS, models=run.folder / "models", seed=1, minutes=1, scheduler=address
            )
            yield str(workers), f"{result['history'][-1]['steps']:,}", share(strength(run), GAMES)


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
        botsys.train(game, models=folder, workers=1, minutes=1)
    signal.setitimer(signal.ITIMER_PROF, 0)
    return samples[True] / samples.total()


def shares() -> Iterator[tuple[str, ...]]:
    for game in GEMS, EXAMPLES / "knaves.py":
        yield game.stem, f"{rules_share(game):.0%}"


TABLES = {
    "curve": (["minutes", "`~instant` against its rule bot"], curve),
    "cluster": (["Dask workers", "steps learned from", "`~instant` against its rule bot"], cluster),
    "share": (["game", "CPU time in its own code"], shares),
}

if __name__ == "__main__":
    for headers, rows in (TABLES[name] for name in sys.argv[1:] or TABLES):
        print_table(headers, rows())
