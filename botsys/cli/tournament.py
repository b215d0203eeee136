"""Rate bots and snapshots against each other."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from botsys.cli import options

if TYPE_CHECKING:
    from botsys.bots.roster import Roster


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = options.NAME_HELP
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="the entrants")
    options.add_shared(parser, *options.ROSTER, *options.SETUP, "seed", "workers", "json")
    add(
        "--games", type=options.positive, default=4000, metavar="N", help="a table (default: 4,000)"
    )
    generations = "also enter N of ~bot's snapshots, first to last, and play heads-up"
    add("--generations", type=options.positive, metavar="N", help=generations)


def run(args: Namespace) -> None:
    import orjson

    from botsys.cli.lineup import match_fields, named_bots
    from botsys.cli.output import progress_bar
    from botsys.evaluation.tournament import draw_tables, play_tournament
    from botsys.evaluation.wording import setup_in_words
    from botsys.support.errors import BotsysError
    from botsys.support.workers import open_workers

    roster = options.roster_from(args)
    game, seed = roster.game, args.seed or 0
    snapshots = _snapshots(roster, args.generations) if args.generations else []
    specs = [*snapshots, *args.names]
    if len(specs) < 2:
        raise BotsysError(
            "a tournament needs two entrants or more: name bots, "
            "or give --generations and a run's --models"
        )
    players = 2 if snapshots else min(len(specs), game.usual_players)
    setup = options.setup_from(args, game, max(players, game.players[0]))
    entrants = named_bots(roster, specs, setup.players)
    tables = draw_tables(len(entrants), setup.players, seed)
    with open_workers(args.workers) as workers, progress_bar("Playing", len(tables)) as advance:
        results = play_tournament(
            game, setup, [*entrants.values()], tables, args.games, seed, workers, advance
        )

    names = [*entrants]
    summary = match_fields(game, setup, seed) | {"tables": len(tables), "games": args.games}
    summary["standings"] = [
        {
            "bot": names[standing.entrant],
            "games": standing.games,
            "win_rate": standing.win_rate,
            "win_rate_ci95": standing.interval,
            "rating": standing.rating,
            "rating_sigma": standing.rating_sigma,
        }
        for standing in results.standings
    ]
    if results.cross_play is not None:
        summary["cross_play"] = {"bots": names, "win_rates": results.cross_play.tolist()}
    if args.json:
        print(orjson.dumps(summary).decode())
    else:
        _print_tables(setup_in_words(game, setup), summary)


def _snapshots(roster: Roster, count: int) -> list[str]:
    """Names for snapshots that are spread evenly over the run, and end with its last."""
    import numpy as np

    from botsys.models.registry import generation_of
    from botsys.support.errors import NotFoundError

    versions = roster.registry.versions(roster.game.slug, "bot")
    if not versions:
        raise NotFoundError(f"{roster.registry.root} has no snapshots for {roster.game.name}")
    places = np.linspace(len(versions) - 1, 0, min(count, len(versions))).round().astype(int)
    generations = [generation_of(version) for version in versions]
    return [
        f"bot@{generations[at] if generations.count(generations[at]) == 1 else versions[at]}"
        for at in reversed(places)
    ]


def _print_tables(title: str, summary: Mapping[str, Any]) -> None:
    import math

    from botsys.cli.output import print_table, share
    from botsys.evaluation.wording import counted

    rows = [
        (
            standing["bot"],
            share(standing["win_rate"], standing["win_rate_ci95"]),
            f"{standing['rating']:.1f} ± {standing['rating_sigma']:.1f}",
            f"{standing['games']:,}",
        )
        for standing in summary["standings"]
    ]
    tables, games = counted(summary["tables"], "table"), counted(summary["games"], "game")
    headers = "bot", "win share (95% interval)", "rating", "games"
    print_table(f"{title}: {tables} of {games}", headers, rows)
    if "cross_play" in summary:
        names, matrix = summary["cross_play"]["bots"], summary["cross_play"]["win_rates"]
        cells = [
            (f"{row + 1:>2} {name}", *("·" if math.isnan(x) else f"{100 * x:.1f}" for x in rates))
            for row, (name, rates) in enumerate(zip(names, matrix, strict=True))
        ]
        columns = ["", *(str(column + 1) for column in range(len(names)))]
        print_table("\nThe row's win share against the column, in %", columns, cells)
