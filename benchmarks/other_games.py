"""Train a bot for each of four games with the default settings, and measure it beside its target.

python benchmarks/other_games.py [NAME...] [--seed N] [--workers N]
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from measure import GAMES, print_table

from botsys.bots.catalog import load_game
from botsys.bots.roster import Roster
from botsys.decisions.picks import Picks
from botsys.evaluation.match import play_match, wilson
from botsys.evaluation.wording import share
from botsys.games.openspiel.game import OpenSpiel
from botsys.models.registry import ModelRegistry

FORTS = Path(__file__).resolve().parents[1] / "examples" / "forts.py"


def share_of_games(roster: Roster, sign: int) -> str:
    """How often ~bot's score is above ~random's (sign 1) or below it (-1). Draws are neither."""
    game, lineup = roster.game, [roster.get("bot"), roster.get("random")]
    own, rival = play_match(game, game.setup(), lineup, GAMES).scores.T
    rate = float(np.mean(np.sign(own - rival) == sign))
    return share(rate, wilson(rate, GAMES))


def wins(roster: Roster) -> str:
    return share_of_games(roster, 1)


def losses(roster: Roster) -> str:
    return share_of_games(roster, -1)


def exploitability(roster: Roster) -> str:
    from open_spiel.python.algorithms.exploitability import exploitability
    from open_spiel.python.policy import TabularPolicy

    game = roster.game
    assert isinstance(game, OpenSpiel)
    policy = TabularPolicy(game.spiel)
    seen = np.array([[*s.information_state_tensor(), s.current_player()] for s in policy.states])
    picks = Picks(game.topics[0], seen, [game.actions], policy.legal_actions_mask.astype(bool))
    policy.action_probability_array = roster.get("bot").probabilities(picks)
    return f"{exploitability(game.spiel, policy):.4f}"


class Benchmark(NamedTuple):
    game: str
    about: str
    measure: Callable[[Roster], str]
    target: str


BENCHMARKS = {
    "tic-tac-toe": Benchmark("openspiel:tic_tac_toe", "losses to `~random`", losses, "≤ 2%"),
    "connect-four": Benchmark("openspiel:connect_four", "wins against `~random`", wins, "≥ 90%"),
    "kuhn-poker": Benchmark("openspiel:kuhn_poker", "exploitability", exploitability, "≤ 0.02"),
    "forts": Benchmark(str(FORTS), "wins against `~random`", wins, "≥ 80%"),
}


def row(name: str, seed: str, workers: str) -> list[str]:
    game, about, measure, target = BENCHMARKS[name]
    with TemporaryDirectory() as models:
        train = [sys.executable, "-m", "botsys", "train", "--game", game, "--models", models]
        train += ["--seed", seed, "--workers", workers]
        started = time.perf_counter()
        subprocess.run(train, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - started
        result = measure(Roster(load_game(game), ModelRegistry(Path(models))))
    return [name, about, target, result, f"{seconds:.0f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--seed", default="0")
    parser.add_argument("--workers", default="2")
    args = parser.parse_args()
    if unknown := set(args.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {min(unknown)}")

    print_table(
        ["game", "measure", "target", f"result ({GAMES:,} games, or exact)", "training (≤ 180 s)"],
        (row(name, args.seed, args.workers) for name in args.names or BENCHMARKS),
    )


if __name__ == "__main__":
    main()
