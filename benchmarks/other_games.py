"""Train bots for several games with no setting but a seed, and measure them.

python benchmarks/other_games.py [NAME...] [--seeds N...] [--minutes X] [--runs DIR]

Runs are kept in DIR (default: runs), by their minutes, so a second call only measures.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import experts
import knaves_rivals
import numpy as np
import outside_rivals
import rivals
from footprint import footprint
from joblib import Parallel, delayed
from measure import print_table

import botsys
from botsys.bots.roster import Roster
from botsys.engine.bot import Bot
from botsys.evaluation.estimates import wilson
from botsys.evaluation.match import play_match
from botsys.evaluation.outcome import Outcome
from botsys.library.lineup import roster_of
from botsys.support.workers import open_workers
from botsys.training.clock import USUAL_MINUTES

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
GAME_FILES = Path(__file__).resolve().with_name("games")
BOTS = Path(__file__).with_name("bots.toml")


class Run(NamedTuple):
    game: str
    seed: int
    folder: Path

    @classmethod
    def kept(cls, name: str, seed: int, minutes: float, runs: Path) -> "Run":
        return cls(GAMES[name][0], seed, runs / f"{minutes:g}" / f"{name}-{seed}")

    @property
    def roster(self) -> Roster:
        return roster_of(self.game, self.folder / "models", None, None)

    @property
    def spiel(self) -> Any:
        return vars(self.roster.game)["spiel"]

    def play(self, lineup: Sequence[str | Bot], games: int) -> Outcome:
        """A match at a table that the lineup fills."""
        roster, seed = self.roster, ("benchmark", self.seed)
        bots = [roster.get(each) if isinstance(each, str) else each for each in lineup]
        with open_workers() as workers:
            setup = roster.game.setup(len(bots))
            return play_match(roster.game, setup, bots, games, seed, workers)


Measure = Callable[[Sequence[Run]], tuple[str, str, str]]
"""From a game's runs to what was measured, the result of them all, and that of the worst."""


def share(rate: float, games: int) -> str:
    low, high = wilson(rate, games)
    return f"{rate:.1%} ({low:.1%} to {high:.1%}; {games:,} games)"


def shares(rates: Sequence[float], games: int) -> tuple[str, str]:
    return share(float(np.mean(rates)), games * len(rates)), f"{min(rates):.1%}"


def _by_rival(measure: Callable[..., Any], run: Run, bot: str, numbers: range) -> Any:
    decider = botsys.load_bot(bot, run.game, run.folder / "models", bots=BOTS)
    return measure(decider, run.spiel, numbers=numbers)


def _in_halves(measure: Callable[..., Any], bot: str, games: int, runs: Sequence[Run]) -> Any:
    """For each run, the sum of what two processes measure."""
    starts = [(run, run.seed * games + half * games // 2) for run in runs for half in (0, 1)]
    jobs = (delayed(_by_rival)(measure, run, bot, range(at, at + games // 2)) for run, at in starts)
    return np.reshape(Parallel(2)(jobs), (len(runs), 2, -1)).sum(axis=1)


def against_mcts(
    bot: str, simulations: int, games: int, runs: Sequence[Run]
) -> tuple[str, str, str]:
    duel = partial(rivals.against_mcts, simulations=simulations)
    wins, *seconds = _in_halves(duel, bot, games, runs).T
    own, theirs = 1000 * np.mean(seconds, axis=1) / 2
    about = f"`~{bot}` against MCTS, {simulations:,}; {own:.1f} ms a move to {theirs:.1f}"
    return about, *shares([*wins / games], games)


def lost_lines(runs: Sequence[Run]) -> tuple[str, str, str]:
    lost, played = zip(*(rivals.lost_lines(run.roster, run.spiel) for run in runs), strict=True)
    result = f"loses {sum(lost)} of {sum(played):,}"
    return "`~bot` against every line of play", result, f"loses {max(lost)}"


def exploitability(runs: Sequence[Run]) -> tuple[str, str, str]:
    found = [rivals.exploitability(run.roster, run.spiel) for run in runs]
    return "exploitability of `~bot`", f"{np.mean(found):.4f}, exact", f"{max(found):.4f}"


def mean_score(bot: str, games: int, runs: Sequence[Run], digits: int = 0) -> tuple[str, str, str]:
    scores = np.array([run.play([bot], games).scores[:, 0] for run in runs])
    error = 1.96 * scores.std(ddof=1) / scores.size**0.5
    result = f"{scores.mean():,.{digits}f} ±{error:,.{digits}f} ({scores.size:,} games)"
    return f"mean score of `~{bot}`", result, f"{scores.mean(axis=1).min():,.{digits}f}"


def against_strangers(bot: str, games: int, runs: Sequence[Run]) -> tuple[str, str, str]:
    rates = [run.play([bot, *knaves_rivals.RIVALS.values()], games).win_rates[0] for run in runs]
    return f"`~{bot}` against three rule bots that it never met", *shares(rates, games)


def rule_of(roster: Roster) -> Bot:
    """The function `rule` of the game's file."""
    return botsys.RuleBot(sys.modules[type(roster.game).__module__].rule)


def against_rule(bot: str, games: int, runs: Sequence[Run]) -> tuple[str, str, str]:
    rivals = runs[0].roster.game.usual_players - 1
    rates = [run.play([bot, *[rule_of(run.roster)] * rivals], games).win_rates[0] for run in runs]
    return f"`~{bot}` against its rule bot", *shares(rates, games)


def against_own(rival: str, rivals: int, games: int, runs: Sequence[Run]) -> tuple[str, str, str]:
    rates = [run.play(["bot", *[rival] * rivals], games).win_rates[0] for run in runs]
    return f"`~bot` against {rivals} of `~{rival}`", *shares(rates, games)


def against_engine(rule: Any, games: int, runs: Sequence[Run]) -> tuple[str, str, str]:
    lineup: list[str | Bot] = [botsys.RuleBot(rule)] * (runs[0].roster.game.usual_players - 1)
    rates = [run.play(["bot", *lineup], games).win_rates[0] for run in runs]
    return f"`~bot` against {len(lineup)} of the engine's best bot", *shares(rates, games)


def against_blocker(games: int, runs: Sequence[Run]) -> tuple[str, str, str]:
    bots = {run.seed: botsys.load_bot("bot", run.game, run.folder / "models") for run in runs}
    rates = [outside_rivals.against_blocker(bot, games, seed) for seed, bot in bots.items()]
    return "`~bot` against a bot that takes a win and blocks a loss", *shares(rates, games)


def lead_on_random(games: int, runs: Sequence[Run]) -> tuple[str, str, str]:
    lineup = ["bot", *["random"] * (runs[0].roster.game.usual_players - 1)]
    scores = np.array([run.play(lineup, games).scores for run in runs])
    leads = scores[..., 0] - scores[..., 1:].mean(axis=2)
    error = 1.96 * leads.std(ddof=1) / leads.size**0.5
    result = f"{leads.mean():+.2f} ±{error:.2f} ({leads.size:,} games)"
    return "`~bot`'s lead in returns over `~random`", result, f"{leads.mean(axis=1).min():+.2f}"


def against_gnubg(bot: str, games: int, runs: Sequence[Run]) -> tuple[str, str, str]:
    wins = _in_halves(experts.against_gnubg, bot, games, runs)[:, 0]
    return f"`~{bot}` against GNU Backgammon's network", *shares([*wins / games], games)


def blunders(bot: str, games: int, runs: Sequence[Run]) -> tuple[str, str, str]:
    errors, chances = _in_halves(experts.blunders, bot, games, runs).T
    result = share(errors.sum() / chances.sum(), chances.sum()).replace("games", "moves")
    return f"`~{bot}`'s blunders, by a solver", result, f"{max(errors / chances):.1%}"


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
    "dice-sheet": (str(GAME_FILES / "dice_sheet.py"), [partial(mean_score, "instant", 2000)]),
    "gems": (
        str(GAME_FILES / "gems.py"),
        [partial(against_rule, "instant", 1000), partial(against_rule, "bot", 120)],
    ),
    "gems-as-written": (
        str(GAME_FILES / "gems_as_written.py"),
        [partial(against_rule, "instant", 1000), partial(against_rule, "bot", 120)],
    ),
    "deck-builder": (str(GAME_FILES / "deck_builder.py"), [partial(against_rule, "instant", 1000)]),
    "no-thanks": (str(GAME_FILES / "no_thanks.py"), [partial(against_rule, "instant", 2000)]),
    "backgammon": ("openspiel:backgammon", [partial(against_gnubg, "instant", 1000)]),
    "connect-four": (
        "openspiel:connect_four",
        [
            partial(against_mcts, "instant", 1000, 200),
            partial(against_mcts, "bot", 1000, 150),
            partial(blunders, "bot", 60),
            partial(against_mcts, "deep", 10_000, 30),
            partial(against_mcts, "policy", 100, 400),
        ],
    ),
    "othello": ("openspiel:othello", [partial(against_mcts, "bot", 1000, 20)]),
    "clobber": ("openspiel:clobber", [partial(against_mcts, "bot", 1000, 100)]),
    "tic-tac-toe": ("openspiel:tic_tac_toe", [lost_lines]),
    "2048": ("openspiel:2048", [partial(mean_score, "instant", 50)]),
    "leduc-poker": ("openspiel:leduc_poker", [exploitability]),
    "kuhn-poker": ("openspiel:kuhn_poker", [exploitability]),
    "hearts": ("openspiel:hearts", [partial(lead_on_random, 1000)]),
    "oh-hell": ("openspiel:oh_hell", [partial(lead_on_random, 1000)]),
    "dou-dizhu": ("openspiel:dou_dizhu", [partial(lead_on_random, 1000)]),
    "pettingzoo-connect-four": ("pettingzoo:connect_four_v3", [partial(against_blocker, 1000)]),
    "blackjack": ("gymnasium:Blackjack-v1", [partial(mean_score, "bot", 100_000, digits=3)]),
    "cart-pole": ("gymnasium:CartPole-v1", [partial(mean_score, "bot", 100)]),
    "dominion": (
        str(GAME_FILES / "dominion.py"),
        [partial(against_engine, outside_rivals.bandit_bot, 600)],
    ),
    "catan": (
        str(GAME_FILES / "catan.py"),
        [partial(against_engine, outside_rivals.victory_point_player, 100)],
    ),
    "caravan": (
        str(EXAMPLES / "boardgame-io" / "caravan.js"),
        [partial(against_own, "steady", rivals, 3000) for rivals in (1, 2, 3)],
    ),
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


def train(run: Run, minutes: float) -> list[int]:
    """Its seconds, its MB of memory and of logs, and its KB of models."""
    record = run.folder / "footprint.json"
    if not record.exists():
        run.folder.mkdir(parents=True, exist_ok=True)
        flags = ["train", "--game", run.game, "--seed", str(run.seed), "--overwrite"]
        flags += ["--minutes", str(minutes)]
        record.write_text(json.dumps([*map(int, footprint(flags, run.folder))]))
    roster = run.roster
    published = roster.registry.load(roster.game.slug, "bot")
    size = sum(path.stat().st_size for path in published.folder.iterdir())
    return [*json.loads(record.read_text()), size // 1000]


def rows(
    name: str, seeds: Sequence[int], minutes: float, folder: Path
) -> Iterator[tuple[str, ...]]:
    runs, measures = [Run.kept(name, seed, minutes, folder) for seed in seeds], GAMES[name][1]
    costs = zip(*(train(run, minutes) for run in runs), strict=True)
    cost = "{} s; {} MB; {} MB; {} KB".format(*map(max, costs))
    for measure in measures:
        yield name, *measure(runs), cost
        name = cost = ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(GAMES))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--minutes", type=float, default=USUAL_MINUTES)
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    args = parser.parse_args()
    if unknown := set(args.names) - set(GAMES):
        parser.error(f"no benchmark is called {min(unknown)}")
    headers = ["game", "measure", "result", "at worst", "time; memory; logs; models"]
    print_table(
        headers,
        (
            row
            for name in args.names or GAMES
            for row in rows(name, args.seeds, args.minutes, args.runs)
        ),
    )


if __name__ == "__main__":
    main()
