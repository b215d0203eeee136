"""Train Knaves from its rules in Python, in JavaScript and in Java, for the same number of games.

python benchmarks/engines.py [LANGUAGE...] [--games N] [--generations N]

Build examples/java first. Times are CPU seconds of one worker and its engine together.
"""

import argparse
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from measure import print_table

from botsys.bots.catalog import load_game
from botsys.engine.game import playable
from botsys.engine.play import Answers, play
from botsys.evaluation.estimates import wilson
from botsys.evaluation.match import play_match, sample_games
from botsys.evaluation.metrics import Metrics
from botsys.library.lineup import roster_of
from botsys.training import run
from botsys.training.folders import RunFolders

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
FILES = {"Python": "knaves.py", "JavaScript": "knaves.mjs", "Java": "java/knaves.toml"}
MEASURED_GAMES = 2000


class LearnedError(Exception):
    """Ends a run before its search, levels and verdict, which are not measured."""


def cpu_seconds() -> float:
    engines = (each.cpu_times() for each in psutil.Process().children(recursive=True))
    return time.process_time() + float(sum(each.user + each.system for each in engines))


def row(language: str, games: int, generations: int) -> tuple[str, ...]:
    game, stamps = playable(load_game(EXAMPLES / FILES[language])), list[tuple[int, float]]()

    def note(metrics: Metrics, *_: object) -> None:
        stamps.append((metrics.games, cpu_seconds()))
        if metrics.generation == generations:
            raise LearnedError

    with TemporaryDirectory() as folder:
        asked = {"seed": 1, "games": games, "generations": generations}
        with suppress(LearnedError):
            run.train(RunFolders.of(game, Path(folder), None), asked, report=note)
        roster = roster_of(game, Path(folder), None, None)
        lineup = [roster.get("instant"), *[roster.get("careful")] * 3]
        rate = play_match(game, game.setup(), lineup, MEASURED_GAMES).win_rates[0]
    answers = list[Answers]()
    play(sample_games(game, range(200), lineup[0]), answers.append)
    steps_a_game = sum(len(each.picks) for each in answers) / 200
    # The first generation also loads kernels, and warms an engine's compiler up.
    (first, began), (last, ended) = stamps[1], stamps[-1]
    speed, (low, high) = (last - first) / (ended - began), wilson(rate, MEASURED_GAMES)
    strength = f"{rate:.1%} ({low:.1%} to {high:.1%}; {MEASURED_GAMES:,} games)"
    return language, f"{last:,}", f"{ended - began:.0f}", f"{speed * steps_a_game:,.0f}", strength


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=[*FILES])
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--generations", type=int, default=5)
    args = parser.parse_args()
    print_table(
        [
            "rules",
            "games",
            "seconds after the first generation",
            "steps a second",
            "`~instant` against three `~careful`",
        ],
        (row(language, args.games, args.generations) for language in args.languages),
    )
