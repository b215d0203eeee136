"""Measure a bot's win share against others."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from botsys.cli import options

if TYPE_CHECKING:
    from botsys.engine.bot import Bot
    from botsys.engine.game import Game
    from botsys.engine.rules import Setup
    from botsys.evaluation.match import Outcome

_GAMES, _VERBOSE_GAMES = 10_000, 10
_REPORT = Path("report.html")


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = options.NAME_HELP
    options.add_shared(parser, *options.ROSTER, *options.SETUP, "seed", "workers", "json")
    add = parser.add_argument
    add("--bot", default="bot", metavar="NAME", help="the bot to measure (default: ~bot)")
    add("--opponents", nargs="+", default=["random"], metavar="NAME", help="fill the other seats")
    games = f"(default: {_GAMES:,}, or {_VERBOSE_GAMES} with --verbose)"
    add("--games", type=options.positive, metavar="N", help=games)
    add("--verbose", action="store_true", help="tell each game, move by move")
    report = f"also write an HTML report on how the bot plays (default: {_REPORT})"
    add("--analyze", nargs="?", const=_REPORT, type=options.folder, metavar="FILE", help=report)


def run(args: Namespace) -> None:
    import orjson

    from botsys.cli.lineup import label, named_bots, other_seats
    from botsys.cli.output import messages, progress_bar
    from botsys.evaluation.match import play_match
    from botsys.support.errors import BotsysError
    from botsys.support.workers import open_workers

    if args.analyze and args.analyze.is_dir():
        raise BotsysError(f"{args.analyze} is a folder; --analyze takes the name of a file")
    roster = options.roster_from(args)
    game, seed = roster.game, args.seed or 0
    setup = options.setup_from(args, game)
    specs = [args.bot, *other_seats(args.opponents, setup.players)]
    lineup = named_bots(roster, specs, setup.players)
    games = args.games or (_VERBOSE_GAMES if args.verbose else _GAMES)
    if args.verbose:
        _tell_games(game, setup, lineup, games, seed, to_stderr=args.json)
    processes = 1 if games <= game.batch_size else args.workers
    with open_workers(processes) as workers:
        with progress_bar("Playing", games) as advance:
            outcome = play_match(game, setup, [*lineup.values()], games, seed, workers, advance)
        summary = _summary(game, setup, [*lineup], outcome, seed)
        if not args.json:
            _print_table(game, setup, summary)
        if args.analyze:
            from botsys.evaluation.report.page import write_report
            from botsys.evaluation.report.study import Study

            rivals = {label(spec): options.bot_from(roster, spec) for spec in args.opponents}
            study = Study(roster, setup, lineup, rivals, outcome, seed, workers)
            with messages.status("Writing the report"):
                write_report(args.analyze, study)
            summary["report"] = str(args.analyze.resolve())
            messages.print(f"The report is in {summary['report']}")
    if args.json:
        print(orjson.dumps(summary).decode())


def _tell_games(
    game: Game, setup: Setup, lineup: Mapping[str, Bot], games: int, seed: int, *, to_stderr: bool
) -> None:
    """Luck is keyed by a game's number, so these are the very games that the match counts."""
    import sys
    from functools import partial

    import numpy as np

    from botsys.evaluation.match import start_match
    from botsys.evaluation.transcript import tell

    say = partial(print, file=sys.stderr if to_stderr else sys.stdout)
    for number in range(games):
        batch, seats = start_match(game, setup, [*lineup.values()], seed, np.array([number]))
        names = [name for _, name in sorted(zip(seats[0], lineup, strict=True))]
        say(f"Game {number + 1} of {games}: {', '.join(names)}")
        tell(batch, names, say)
        say()


def _summary(
    game: Game, setup: Setup, names: Sequence[str], outcome: Outcome, seed: int
) -> dict[str, Any]:
    from botsys.cli.lineup import match_fields

    places = [
        {
            "bot": name,
            "win_rate": float(outcome.win_rates[place]),
            "win_rate_ci95": outcome.interval(place),
            "tie_rate": float(outcome.tie_rates[place]),
            "loss_rate": float(outcome.loss_rates[place]),
            "median_score": outcome.median_score(place),
            "mean_score": float(outcome.mean_scores[place]),
        }
        for place, name in enumerate(names)
    ]
    return {
        **match_fields(game, setup, seed),
        "games": outcome.games,
        **places[0],
        "lineup": places,
    }


def _print_table(game: Game, setup: Setup, summary: Mapping[str, Any]) -> None:
    from botsys.cli.output import print_table, share
    from botsys.evaluation.wording import counted, setup_in_words

    rows = [
        (
            place["bot"],
            share(place["win_rate"], place["win_rate_ci95"]),
            f"{place['tie_rate']:.1%}",
            f"{place['loss_rate']:.1%}",
            f"{place['median_score']:,.15g}",
            f"{place['mean_score']:,.2f}",
        )
        for place in summary["lineup"]
    ]
    headers = "bot", "win share (95% interval)", "tied", "lost", "median score", "mean"
    print_table(
        f"{setup_in_words(game, setup)}: {counted(summary['games'], 'game')}", headers, rows
    )
