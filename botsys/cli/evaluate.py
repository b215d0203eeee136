"""Measure a bot's win share against others."""

from argparse import ArgumentParser, Namespace

from botsys.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = options.NAME_HELP
    options.add_shared(parser, *options.ROSTER, *options.SETUP, "seed", "workers", "json")
    add = parser.add_argument
    add("--bot", metavar="NAME", help="the bot to measure (default: ~bot)")
    add("--opponents", nargs="+", metavar="NAME", help="fill the other seats")
    games = "(default: 10,000; 200 if a bot searches; 10 with --verbose)"
    add("--games", type=options.positive, metavar="N", help=games)
    add("--verbose", action="store_true", help="tell each game, move by move")
    report = "also write an HTML report on how the bot plays (default: report.html)"
    add("--analyze", nargs="?", const=True, metavar="FILE", help=report)


def run(args: Namespace) -> None:
    from botsys.cli.output import print_result
    from botsys.library.matches import evaluate

    print_result(lambda: evaluate(**options.keywords(args)), args.json)
