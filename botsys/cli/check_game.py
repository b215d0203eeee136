"""Find the usual mistakes in a game's rules, features and trainers."""

from argparse import ArgumentParser, Namespace

from botsys.cli.options import add_shared


def add_arguments(parser: ArgumentParser) -> None:
    add_shared(parser, "game", "rule")


def run(args: Namespace) -> None:
    from botsys.bots.catalog import load_game
    from botsys.library.checking import checks, readings
    from botsys.support.hangs import ending_hangs

    with ending_hangs():
        game = load_game(args.game, args.rule)
        for field, how, _ in readings(game):
            print(f"{field}: {how}")
        for passed in checks(game):
            print(f"ok: {passed}", flush=True)
    print(f"{game.name} passes every check.")
