"""Measure ~level:N against its aim, at each table size: python benchmarks/levels.py --help"""

from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

from measure import print_table, share

from botsys.bots.catalog import load_game
from botsys.bots.roster import Roster
from botsys.evaluation.match import play_match
from botsys.evaluation.seating import for_comparing, lineup_of, places_at
from botsys.evaluation.wording import figure, with_interval
from botsys.models.registry import ModelRegistry
from botsys.support.workers import Workers, open_workers


def row(
    roster: Roster, players: int, levels: list[int], games: int, pool: Workers
) -> Iterator[str]:
    game = roster.game
    setup = for_comparing(game, game.setup(players))
    names = [f"level:{level}" for level in levels]
    names += ["random", "bot"] * (game.plays_for == "score")
    lineups = (lineup_of(roster.get(n), [roster.get("bot")], places_at(game, setup)) for n in names)
    outcomes = [play_match(game, setup, lineup, games, 0, pool) for lineup in lineups]
    yield f"{game.name}, {players} seats"
    for level, outcome in zip(levels, outcomes, strict=False):
        if game.plays_for == "win":
            yield f"{share(outcome)} for {level / 100 * outcome.even_share:.1%}"
        else:
            worst, best = (each.result().mean for each in outcomes[-2:])
            aim = figure("score", worst + level / 100 * (best - worst), outcome.result())
            yield f"{with_interval('score', outcome.result())} for {aim}"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="bank")
    parser.add_argument("--models", type=Path, help="by default, the shipped ones")
    parser.add_argument("--players", type=int, nargs="+", help="by default, the usual table")
    parser.add_argument("--levels", type=int, nargs="+", default=[0, 20, 40, 55, 70, 90])
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--workers", type=int)
    args = parser.parse_args()
    roster = Roster(load_game(args.game), args.models and ModelRegistry(args.models))
    sizes = args.players or [roster.game.usual_players]
    with open_workers(args.workers) as pool:
        rows = ([*row(roster, size, args.levels, args.games, pool)] for size in sizes)
        print_table(["table", *(f"`level:{level}`" for level in args.levels)], rows)


if __name__ == "__main__":
    main()
