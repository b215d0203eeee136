"""Play a game against bots, in the terminal."""

import secrets
import time
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from botsys.cli import options

if TYPE_CHECKING:
    from botsys.engine.play import Answers

_PAUSE = 0.25
"""Seconds to pause after each line on a terminal, so that the bots' moves can be followed."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = options.NAME_HELP
    options.add_shared(parser, *options.ROSTER, *options.SETUP, "seed")
    opponents = "a number of ~bots, or names (default: the game's usual table, which is 3 in BANK)"
    parser.add_argument("--opponents", nargs="+", default=[], metavar="N|NAME", help=opponents)
    record = "add your moves to the logs in this folder, for retrain to imitate"
    parser.add_argument("--record", type=options.folder, metavar="DIR", help=record)


def run(args: Namespace) -> None:
    import numpy as np

    from botsys.bots.catalog import load_game
    from botsys.cli.output import results
    from botsys.cli.person import Person
    from botsys.engine.play import Batch
    from botsys.evaluation.match import match_keys
    from botsys.evaluation.transcript import tell
    from botsys.evaluation.wording import setup_in_words
    from botsys.library.lineup import named_bots, roster_of, seats_around
    from botsys.training.people import PeoplesGames

    loaded = load_game(args.game).with_rules(args.rule)
    roster = roster_of(loaded, args.models, args.model, args.bots, args.opponents)
    game, (opponents, players) = roster.game, _opponents(args)
    setup = game.setup(args.num_players or players, args.num_rounds, args.rule)
    seed = secrets.randbelow(10**6) if args.seed is None else args.seed
    seat, recording = seed % setup.players, args.record and PeoplesGames(game, args.record)
    person = Person(lambda: game.describe(batch.states, seat, names))
    bots = named_bots(roster, seats_around(roster, setup, opponents, seat), setup.players)
    lineup, seating = {"You": person, **bots}, np.roll(np.arange(setup.players), seat)
    names = [[*lineup][place] for place in seating]
    keys = match_keys(seed, np.array([seat]))
    batch = Batch.start(game, setup, keys, [*lineup.values()], seating[None])

    def watch(answers: "Answers") -> None:
        if recording and answers.seats[0] == seat:
            recording.keep(answers.picks, int(answers.choices[0]), seat)

    def say(line: str) -> None:
        results.print(line, style=None if line.startswith(" ") else "bold", soft_wrap=True)
        time.sleep(_PAUSE * results.is_terminal)

    say(f"{setup_in_words(game, setup)}: {', '.join(names)}")
    results.print("Type an option or its first letters, or quit to leave.\n", style="dim")
    try:
        final = tell(batch, names, say, watch)
    except (EOFError, KeyboardInterrupt):
        print("\nYou left the game.")
        return
    if recording:
        print(f"{recording.store(final)} of your moves are recorded in {args.record}.")


def _opponents(args: Namespace) -> tuple[list[str], int | None]:
    """The opponents' names, and the number of players that --opponents implies, if any."""
    from botsys.support.errors import BotsysError

    given = args.opponents
    if len(given) == 1 and given[0].isdecimal():
        players = int(given[0]) + 1
        if args.num_players not in (None, players):
            raise BotsysError(
                f"--opponents {given[0]} contradicts --num-players {args.num_players}"
            )
        return ["bot"], players
    return given or ["bot"], len(given) + 1 if given else None
