"""Find the usual mistakes in a game's rules, features and trainers."""

from argparse import ArgumentParser, Namespace

from botsys.cli.options import add_shared


def add_arguments(parser: ArgumentParser) -> None:
    add_shared(parser, "game")


def run(args: Namespace) -> None:
    from botsys.bots.catalog import load_game
    from botsys.library.checking import checks
    from botsys.support.hangs import ending_hangs

    with ending_hangs():
        game = load_game(args.game)
        for passed in checks(game):
            print(f"ok: {passed}", flush=True)
    print(f"{game.name} passes every check.")
