"""Train bots for several games with no setting but a seed, and measure them.

python benchmarks/other_games.py [NAME...] [--seeds N...] [--runs DIR]

Runs are kept in DIR (default: runs), so a second call only measures.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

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
from botsys.evaluation.match import Outcome, play_match
from botsys.library.lineup import roster_of
from botsys.support.workers import open_workers

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
DEEP = Path(__file__).with_name("deep.toml")


class Run(NamedTuple):
    game: str
    seed: int
    folder: Path

    @property
    def roster(self) -> Roster:
        return roster_of(self.game, self.folder / "models", None, None)

    @property
    def spiel(self) -> Any:
        return vars(self.roster.game)["spiel"]

    def play(self, lineup: Sequence[str | Bot], games: int) -> Outcome:
        roster, seed = self.roster, ("benchmark", self.seed)
        bots = [roster.get(each) if isinstance(each, str) else each for each in lineup]
        with open_workers() as workers:
            return play_match(roster.game, roster.game.setup(), bots, games, seed, workers)


Measure = Callable[[Sequence[Run]], tuple[str, str, str]]
"""From a game's runs to what was measured, the result of them all, and that of the worst."""


def share(rate: float, games: int) -> str:
    low, high = wilson(rate, games)
    return f"{rate:.1%} ({low:.1%} to {high:.1%}; {games:,} games)"


def shares(rates: Sequence[float], games: int) -> tuple[str, str]:
    return share(float(np.mean(rates)), games * len(rates)), f"{min(rates):.1%}"


def _duel(run: Run, bot: str, simulations: int, numbers: range) -> rivals.Duel:
    decider = botsys.load_bot(bot, run.game, run.folder / "models", bots=DEEP)
    return rivals.against_mcts(decider, run.spiel, simulations, numbers)


def against_mcts(
    bot: str, simulations: int, games: int, runs: Sequence[Run]
) -> tuple[str, str, str]:
    duels = Parallel(2)(
        delayed(_duel)(run, bot, simulations, range(run.seed * games, (run.seed + 1) * games))
        for run in runs
    )
    own, theirs = 1000 * np.mean([(duel.own_seconds, duel.rival_seconds) for duel in duels], axis=0)
    about = f"`~{bot}` against MCTS, {simulations:,}; {own:.1f} ms a move to {theirs:.1f}"
    return about, *shares([duel.wins / games for duel in duels], games)


def lost_lines(runs: Sequence[Run]) -> tuple[str, str, str]:
    lost, played = zip(*(rivals.lost_lines(run.roster, run.spiel) for run in runs), strict=True)
    result = f"loses {sum(lost)} of {sum(played):,}"
    return "`~bot` against every line of play", result, f"loses {max(lost)}"


def exploitability(runs: Sequence[Run]) -> tuple[str, str, str]:
    found = [rivals.exploitability(run.roster, run.spiel) for run in runs]
    return "exploitability of `~bot`", f"{np.mean(found):.4f}, exact", f"{max(found):.4f}"


def mean_score(bot: str, games: int, runs: Sequence[Run]) -> tuple[str, str, str]:
    scores = np.array([run.play([bot], games).scores[:, 0] for run in runs])
    error = 1.96 * scores.std(ddof=1) / scores.size**0.5
    result = f"{scores.mean():,.0f} ±{error:,.0f} ({scores.size} games)"
    return f"mean score of `~{bot}`", result, f"{scores.mean(axis=1).min():,.0f}"


def against_strangers(bot: str, games: int, runs: Sequence[Run]) -> tuple[str, str, str]:
    rates = [run.play([bot, *knaves_rivals.RIVALS.values()], games).win_rates[0] for run in runs]
    return f"`~{bot}` against three rule bots that it never met", *shares(rates, games)


def at_equal_time(bot: str, games: int, runs: Sequence[Run]) -> tuple[str, str, str]:
    """~mcts gets as many simulations as fit into the time that the bot takes, a game at a time."""

    def rival_of(roster: Roster) -> str:
        def seconds(name: str) -> float:
            lineup, started = [roster.get(name)] * roster.game.usual_players, time.process_time()
            for seed in range(3):
                play_match(roster.game, roster.game.setup(), lineup, 1, seed)
            return time.process_time() - started

        seconds(bot)  # It loads the kernels.
        return f"mcts:{np.ceil(100 * seconds(bot) / seconds('mcts:100')):.0f}"

    found = {run: rival_of(run.roster) for run in runs}
    rates = [run.play([bot, *[rival] * 3], games).win_rates[0] for run, rival in found.items()]
    names = " or ".join(f"`~{rival}`" for rival in sorted({*found.values()}))
    return f"`~{bot}` against three {names}, at equal time", *shares(rates, games)


GAMES: dict[str, tuple[str, list[Measure]]] = {
    "connect-four": (
        "openspiel:connect_four",
        [
            partial(against_mcts, "instant", 1000, 200),
            partial(against_mcts, "bot", 1000, 150),
            partial(against_mcts, "deep", 10_000, 30),
        ],
    ),
    "othello": ("openspiel:othello", [partial(against_mcts, "bot", 1000, 20)]),
    "clobber": ("openspiel:clobber", [partial(against_mcts, "bot", 1000, 100)]),
    "tic-tac-toe": ("openspiel:tic_tac_toe", [lost_lines]),
    "2048": ("openspiel:2048", [partial(mean_score, "instant", 50)]),
    "leduc-poker": ("openspiel:leduc_poker", [exploitability]),
    "kuhn-poker": ("openspiel:kuhn_poker", [exploitability]),
    "knaves": (
        str(EXAMPLES / "knaves.py"),
        [
            partial(against_strangers, "instant", 4000),
            partial(against_strangers, "bot", 600),
            partial(at_equal_time, "instant", 1000),
            partial(at_equal_time, "bot", 160),
        ],
    ),
}


def train(run: Run) -> list[int]:
    """Its generations, its seconds, its MB of memory and of logs, and its KB of models."""
    record = run.folder / "footprint.json"
    if not record.exists():
        run.folder.mkdir(parents=True, exist_ok=True)
        flags = ["train", "--game", run.game, "--seed", str(run.seed), "--overwrite"]
        record.write_text(json.dumps([*map(int, footprint(flags, run.folder))]))
    roster = run.roster
    published = roster.registry.load(roster.game.slug, "bot")
    generation = max(model.training["generation"] for model in published.models.values())
    size = sum(path.stat().st_size for path in published.folder.iterdir())
    return [generation, *json.loads(record.read_text()), size // 1000]


def rows(name: str, seeds: Sequence[int], folder: Path) -> Iterator[tuple[str, ...]]:
    game, measures = GAMES[name]
    runs = [Run(game, seed, folder / f"{name}-{seed}") for seed in seeds]
    generations, *costs = zip(*map(train, runs), strict=True)
    cost = "{}; {} s; {} MB; {} MB; {} KB".format(min(generations), *map(max, costs))
    for measure in measures:
        yield name, *measure(runs), cost
        name = cost = ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(GAMES))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    args = parser.parse_args()
    if unknown := set(args.names) - set(GAMES):
        parser.error(f"no benchmark is called {min(unknown)}")
    headers = ["game", "measure", "result", "at worst", "generations; time; memory; logs; models"]
    print_table(
        headers, (row for name in args.names or GAMES for row in rows(name, args.seeds, args.runs))
    )


if __name__ == "__main__":
    main()
