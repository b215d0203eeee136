"""Measure a bot's win share against others."""

from argparse import ArgumentParser, Namespace

from botsys.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_shared(parser, *options.ROSTER, *options.SETUP, "seed", "workers", "json")
    add = parser.add_argument
    add("--bot", default="bot", metavar="NAME", help="the bot to measure (default: ~bot)")
    add("--opponents", nargs="+", default=["random"], metavar="NAME", help="fill the other seats")
    add("--games", type=options.positive, default=10_000, metavar="N", help="(default: 10,000)")


def run(args: Namespace) -> None:
    import numpy as np
    import orjson

    from botsys.cli.output import progress_bar
    from botsys.evaluation.match import lineup_of, play_match
    from botsys.support.workers import open_workers

    roster = options.roster_from(args)
    setup = options.setup_from(args, roster.game)
    bot, *opponents = (options.bot_from(roster, spec) for spec in (args.bot, *args.opponents))
    lineup = lineup_of(bot, opponents, setup.players)
    with open_workers(args.workers) as workers, progress_bar("Playing", args.games) as advance:
        outcome = play_match(
            roster.game, setup, lineup, args.games, args.seed or 0, workers, advance
        )
    summary = {
        "games": outcome.games,
        "win_rate": float(outcome.win_rates[0]),
        "win_rate_ci95": outcome.interval(),
        "median_score": float(np.median(outcome.scores[:, 0])),
    }
    print(orjson.dumps(summary).decode())
