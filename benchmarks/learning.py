"""How fast games learn on one core: steps a second, and strength against CPU seconds.

python benchmarks/learning.py [speed|curves]

The curves are also plotted, in strength.html. They take two cores, one for each game.
"""

import random
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import knaves_rivals
import rivals
from joblib import Parallel, delayed
from measure import print_table
from other_games import EXAMPLES, share
from plotly.graph_objects import Figure, Scatter

import botsys
from botsys.bots.catalog import load_game
from botsys.evaluation.match import play_match
from botsys.evaluation.metrics import Metrics
from botsys.library.lineup import roster_of
from botsys.training.folders import RunFolders
from botsys.training.run import train

KNAVES, FOUR = str(EXAMPLES / "knaves.py"), "openspiel:connect_four"
GENERATIONS = 1, 2, 4, 8, 16


def trained(game: str, folder: Path, generations: int) -> list[tuple[Metrics, float]]:
    """Each generation of a run in this process, and the CPU seconds that it had then taken."""
    started, history = time.process_time(), list[tuple[Metrics, float]]()
    train(
        RunFolders.of(load_game(game), folder, None),
        {"generations": generations, "seed": 1},
        report=lambda metrics, last: history.append((metrics, time.process_time() - started)),
    )
    return history


def any_action(decision: Any, rng: random.Random) -> Any:
    chosen, menu = decision.next_pick(())
    while menu:
        chosen, menu = decision.next_pick((*chosen, rng.randrange(len(menu.options))))
    return decision.action(chosen)


def bare_loop(game: Any, looks_ahead: bool, games: int = 400) -> float:
    """Games a CPU second. Looking ahead adds the calls that give each option's result."""
    rng, seats, started = random.Random(0), range(game.usual_players), time.process_time()
    for _ in range(games):
        state = game.deal([{} for _ in seats], rng)
        while asked := game.decision(state):
            seat, decision = asked
            game.observe(state, seat)
            if looks_ahead and len(decision.options) > 1:
                game.resample(imagined := game.clone(state), seat, rng)
                for option in decision.options:
                    game.apply(tried := game.clone(imagined), option, rng)
                    game.decision(tried), [game.score(tried, each) for each in seats]
            game.apply(state, any_action(decision, rng), rng)
    return games / (time.process_time() - started)


def speeds() -> Iterator[tuple[str, ...]]:
    """Both games have a set number of rounds, so their games a second go as their steps do."""
    for path in KNAVES, str(EXAMPLES / "forts.py"):
        with TemporaryDirectory() as folder:
            _, (first, start), *_, (last, end) = trained(path, Path(folder), 6)
            looks_ahead = any(Path(folder).rglob("*WithResults.model"))
        own, bare = (
            (last.games - first.games) / (end - start),
            bare_loop(load_game(path), looks_ahead),
        )
        yield Path(path).stem, f"{own:,.0f}", f"{bare:,.0f}", f"{own / bare:.2f}×"


def four_against_mcts(models: Path, bot: str, games: int) -> float:
    spiel = vars(load_game(FOUR))["spiel"]
    duel = rivals.against_mcts(botsys.load_bot(bot, FOUR, models), spiel, 300, range(games))
    return duel.wins / games


def knaves_against_strangers(models: Path, bot: str, games: int) -> float:
    roster = roster_of(KNAVES, models, None, None)
    lineup = [roster.get(bot), *knaves_rivals.RIVALS.values()]
    return float(play_match(roster.game, roster.game.setup(), lineup, games).win_rates[0])


Measure = Callable[[Path, str, int], float]
CURVES: dict[str, tuple[str, Measure, int]] = {
    "Connect Four, against MCTS at 300": (FOUR, four_against_mcts, 120),
    "Knaves, against three rule bots": (KNAVES, knaves_against_strangers, 2000),
}


def curve(game: str, measure: Measure, games: int) -> list[tuple[float, float]]:
    """The CPU seconds and ~instant's win share, at each of GENERATIONS."""
    with TemporaryDirectory() as folder:
        history = trained(game, Path(folder), GENERATIONS[-1])
        return [(history[n][1], measure(Path(folder), f"instant@{n}", games)) for n in GENERATIONS]


def curves() -> Iterator[tuple[str, ...]]:
    axes = {"xaxis_title": "CPU seconds", "yaxis_title": "win share", "yaxis_tickformat": ".0%"}
    figure, measured = Figure(layout=axes), Parallel(2)(delayed(curve)(*c) for c in CURVES.values())
    for (name, (*_, games)), points in zip(CURVES.items(), measured, strict=True):
        seconds, rates = zip(*points, strict=True)
        figure.add_trace(Scatter(x=seconds, y=rates, name=name))
        yield from ((name, f"{at:.0f}", share(rate, games)) for at, rate in points)
    figure.write_html("strength.html")


if __name__ == "__main__":
    if sys.argv[1:] != ["curves"]:
        print_table(["game", "training, games a second", "a bare loop", "ratio"], speeds())
    if sys.argv[1:] != ["speed"]:
        print_table(["`~instant` in", "CPU seconds", "win share"], curves())
