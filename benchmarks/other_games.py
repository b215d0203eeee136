"""Train a bot for each of several games with no setting but a seed, and measure it.

python benchmarks/other_games.py [NAME...] [--seeds N...] [--runs DIR]

Runs are kept in DIR (default: runs), so a second call only measures.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import knaves_rivals
import numpy as np
import rivals
from footprint import footprint
from joblib import Parallel, delayed
from measure import print_table

import botsys
from botsys.bots.roster import Roster
from botsys.engine.bot import Bot
from botsys.evaluation.estimates import wilson
from botsys.evaluation.match import play_match
from botsys.library.lineup import roster_of
from botsys.support.workers import open_workers

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
DEEP = Path(__file__).with_name("deep.toml")

Measure = Callable[[str, Path], tuple[str, str]]
"""From a game and a folder of models, to what was measured and the result."""


def share(rate: float, games: int) -> str:
    low, high = wilson(rate, games)
    return f"{rate:.1%} ({low:.1%} to {high:.1%}; {games:,} games)"


def _duel(game: str, models: Path, bot: str, simulations: int, numbers: range) -> rivals.Duel:
    spiel = _spiel(roster_of(game, None, None, None))
    return rivals.against_mcts(
        botsys.load_bot(bot, game, models, bots=DEEP), spiel, simulations, numbers
    )


def against_mcts(
    bot: str, simulations: int, games: int, game: str, models: Path
) -> tuple[str, str]:
    halves = range(games // 2), range(games // 2, games)
    duels = Parallel(2)(delayed(_duel)(game, models, bot, simulations, half) for half in halves)
    own, theirs = 1000 * np.mean([(duel.own_seconds, duel.rival_seconds) for duel in duels], axis=0)
    result = share(sum(duel.wins for duel in duels) / games, games)
    return (
        f"`~{bot}` against MCTS, {simulations:,}",
        f"{result}; {own:.1f} ms a move to {theirs:.1f}",
    )


def lost_lines(game: str, models: Path) -> tuple[str, str]:
    roster = roster_of(game, models, None, None)
    lost, played = rivals.lost_lines(roster, _spiel(roster))
    return "`~bot` against every line of play", f"loses {lost} of {played}"


def exploitability(game: str, models: Path) -> tuple[str, str]:
    roster = roster_of(game, models, None, None)
    return "exploitability of `~bot`", f"{rivals.exploitability(roster, _spiel(roster)):.4f}, exact"


def mean_score(bot: str, games: int, game: str, models: Path) -> tuple[str, str]:
    roster = roster_of(game, models, None, None)
    scores = _play(roster, [roster.get(bot)], games).scores[:, 0]
    error = 1.96 * scores.std(ddof=1) / games**0.5
    return f"mean score of `~{bot}`", f"{scores.mean():,.0f} ±{error:,.0f} ({games} games)"


def against(bot: str, rival: str, games: int, game: str, models: Path) -> tuple[str, str]:
    roster = roster_of(game, models, None, None)
    others = [roster.get(rival)] * (roster.game.usual_players - 1)
    rate = _play(roster, [roster.get(bot), *others], games).win_rates[0]
    return f"`~{bot}` against {len(others)} `~{rival}`", share(rate, games)


def against_strangers(bot: str, games: int, game: str, models: Path) -> tuple[str, str]:
    roster = roster_of(game, models, None, None)
    rate = _play(roster, [roster.get(bot), *knaves_rivals.RIVALS.values()], games).win_rates[0]
    return f"`~{bot}` against three rule bots that it never met", share(rate, games)


def at_equal_time(games: int, game: str, models: Path) -> tuple[str, str]:
    """~mcts gets as many simulations as fit into the time that ~bot takes, one game at a time."""
    roster = roster_of(game, models, None, None)

    def seconds(name: str) -> float:
        lineup, started = [roster.get(name)] * roster.game.usual_players, time.process_time()
        for seed in range(3):
            play_match(roster.game, roster.game.setup(), lineup, 1, seed)
        return time.process_time() - started

    seconds("bot")  # It loads the kernels.
    simulations = int(np.ceil(100 * seconds("bot") / seconds("mcts:100")))
    about, result = against("bot", f"mcts:{simulations}", games, game, models)
    return f"{about}, at equal time", result


def _play(roster: Roster, lineup: list[Bot], games: int) -> Any:
    with open_workers() as workers:
        return play_match(roster.game, roster.game.setup(), lineup, games, "benchmark", workers)


def _spiel(roster: Roster) -> Any:
    return vars(roster.game)["spiel"]


GAMES: dict[str, tuple[str, list[Measure]]] = {
    "connect-four": (
        "openspiel:connect_four",
        [
            partial(against_mcts, "instant", 1000, 400),
            partial(against_mcts, "bot", 1000, 200),
            partial(against_mcts, "deep", 10_000, 40),
        ],
    ),
    "othello": ("openspiel:othello", [partial(against_mcts, "bot", 1000, 20)]),
    "clobber": ("openspiel:clobber", [partial(against_mcts, "bot", 1000, 200)]),
    "tic-tac-toe": ("openspiel:tic_tac_toe", [lost_lines]),
    "2048": ("openspiel:2048", [partial(mean_score, "instant", 100)]),
    "leduc-poker": ("openspiel:leduc_poker", [exploitability]),
    "kuhn-poker": ("openspiel:kuhn_poker", [exploitability]),
    "knaves": (
        str(EXAMPLES / "knaves.py"),
        [
            partial(against_strangers, "instant", 4000),
            partial(against_strangers, "bot", 400),
            partial(at_equal_time, 120),
        ],
    ),
    "forts": (str(EXAMPLES / "forts.py"), [partial(against, "bot", "random", 4000)]),
}


def rows(name: str, seed: int, runs: Path) -> Iterator[tuple[str, ...]]:
    game, measures = GAMES[name]
    folder, cost = runs / f"{name}-{seed}", "kept from before"
    if not folder.exists():
        folder.mkdir(parents=True)
        seconds, memory, logs = footprint(["train", "--game", game, "--seed", str(seed)], folder)
        cost = f"{seconds} s, {memory} MB, {logs} MB of logs"
    models = roster_of(game, folder / "models", None, None)
    files = models.registry.load(models.game.slug, "bot").folder.iterdir()
    cost += f"; {sum(path.stat().st_size for path in files) / 1000:.0f} KB"
    for measure in measures:
        yield name, *measure(game, folder / "models"), cost
        name = cost = ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(GAMES))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    args = parser.parse_args()
    if unknown := set(args.names) - set(GAMES):
        parser.error(f"no benchmark is called {min(unknown)}")
    every = (rows(name, seed, args.runs) for name in args.names or GAMES for seed in args.seeds)
    print_table(
        ["game", "measure", "result", "training; models"], (row for own in every for row in own)
    )


if __name__ == "__main__":
    main()
