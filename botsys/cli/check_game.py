"""Find the usual mistakes in a game's rules, features and trainers."""

from argparse import ArgumentParser, Namespace

from botsys.cli.options import add_shared


def add_arguments(parser: ArgumentParser) -> None:
    add_shared(parser, "game")


def run(args: Namespace) -> None:
    from botsys.bots.catalog import load_game
    from botsys.evaluation.conformance import check_game
    from botsys.support.workers import open_workers

    game = load_game(args.game)
    with open_workers(2) as workers:  # With fewer, joblib would stay in this process.
        for passed in check_game(game, workers):
            print(f"ok: {passed}", flush=True)
    print(f"{game.name} passes every check.")
