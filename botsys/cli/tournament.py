"""Rate bots and snapshots against each other."""

from argparse import ArgumentParser, Namespace

from botsys.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = options.NAME_HELP
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="the entrants")
    options.add_shared(parser, *options.ROSTER, *options.SETUP, "seed", "workers", "json")
    add("--games", type=options.positive, metavar="N", help="at each table (default: 4,000)")
    generations = "also enter N of ~bot's snapshots, first to last, and play heads-up"
    add("--generations", type=options.positive, metavar="N", help=generations)


def run(args: Namespace) -> None:
    from botsys.cli.output import print_result
    from botsys.library.tournaments import tournament

    print_result(lambda: tournament(**options.keywords(args)), args.json)
