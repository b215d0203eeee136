"""Find out whether a game is fair, how long it is, and which of its options matter."""

from argparse import ArgumentParser, Namespace

from botsys.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = (
        "Without --models it first trains a bot, into a new folder in ./playtest-models. "
        "`--models shipped` names the shipped ones."
    )
    options.add_shared(parser, "game", "models", "bots", *options.SETUP, "seed", "workers", "json")
    add = parser.add_argument
    add("--minutes", type=float, metavar="X", help="of training, for each bot (default: 3)")
    compare = "a variant with one house rule changed, which gets a bot of its own"
    add("--compare", nargs="+", action="extend", metavar="NAME=VALUE", help=compare)
    games = "play this many, however long it takes (default: what fits in a minute)"
    add("--games", type=options.positive, metavar="N", help=games)
    add("--report", metavar="FILE", help="the HTML report (default: playtest.html)")


def run(args: Namespace) -> None:
    from botsys.cli.output import print_result
    from botsys.library.playtesting import playtest

    print_result(lambda: playtest(**options.keywords(args)), args.json)
