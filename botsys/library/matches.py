"""Measure a bot's win share against others."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from botsys.bots.catalog import DEFAULT_GAME
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.evaluation.match import games_at_once, play_match, start_match
from botsys.evaluation.report.study import Study
from botsys.evaluation.transcript import tell
from botsys.evaluation.wording import counted, setup_in_words, share
from botsys.library.keywords import AnyGame, Count, Location, Names, path_of, public
from botsys.library.lineup import (
    bot_from,
    label,
    match_fields,
    named_bots,
    other_seats,
    places,
    roster_of,
)
from botsys.library.progress import messages, progress_bar
from botsys.library.results import Result, Table
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError
from botsys.support.workers import open_workers

GAMES, SEARCHED_GAMES, VERBOSE_GAMES = 10_000, 200, 10
REPORT = "report.html"


@public
def evaluate(
    game: AnyGame = DEFAULT_GAME,
    *,
    bot: str = "bot",
    opponents: Names = ("random",),
    games: Count | None = None,
    models: Location | None = None,
    model: Location | None = None,
    bots: Location | None = None,
    num_players: Count | None = None,
    num_rounds: Count | None = None,
    rule: Mapping[str, Any] | None = None,
    seed: int = 0,
    workers: Count | None = None,
    verbose: bool = False,
    analyze: bool | Location = False,
) -> Result:
    """Play `bot` against `opponents`, who fill the other seats in turn. The seats rotate.

    `verbose` prints each game move by move. `analyze` writes an HTML report to the file it names.
    """
    report = path_of(REPORT if analyze is True else analyze or None)
    if report and report.is_dir():
        raise BotsysError(f"{report} is a folder; --analyze takes the name of a file")
    roster = roster_of(game, models, model, bots)
    game = roster.game
    setup = game.setup(num_players, num_rounds, rule)
    lineup = named_bots(roster, [bot, *other_seats(opponents, setup.players)], setup.players)
    is_slow = any(each.searches for each in lineup.values())
    games = games or (VERBOSE_GAMES if verbose else SEARCHED_GAMES if is_slow else GAMES)
    if verbose:
        _tell_games(game, setup, lineup, games, seed)
    with open_workers(1 if games <= games_at_once(game, [*lineup.values()]) else workers) as pool:
        with progress_bar("Playing", games) as advance:
            outcome = play_match(game, setup, [*lineup.values()], games, seed, pool, advance)
        rows = places([*lineup], outcome)
        fields = {**match_fields(game, setup, seed), "games": games, **rows[0], "lineup": rows}
        if report:
            rivals = {label(spec): bot_from(roster, spec) for spec in opponents}
            _report(report, Study(roster, setup, lineup, rivals, outcome, seed, pool))
            fields["report"] = str(report.resolve())
    title = f"{setup_in_words(game, setup)}: {counted(games, 'game')}"
    return Result(fields, [_table(title, rows)], partial(_plots, rows, outcome.scores))


def _tell_games(game: Game, setup: Setup, lineup: Mapping[str, Bot], games: int, seed: int) -> None:
    """Luck is keyed by a game's number, so these are the very games that the match counts."""
    for number in range(games):
        batch, seats = start_match(game, setup, [*lineup.values()], seed, np.array([number]))
        names = [name for _, name in sorted(zip(seats[0], lineup, strict=True))]
        print(f"Game {number + 1} of {games}: {', '.join(names)}")
        tell(batch, names, print)
        print()


def _report(path: Path, study: Study) -> None:
    from botsys.evaluation.report.page import write_report

    with progress_bar("Writing the report"):
        write_report(path, study)
    messages.print(f"The report is in {path.resolve()}")


def _table(title: str, lineup: Sequence[Mapping[str, Any]]) -> Table:
    headers = "bot", "win share (95% interval)", "tied", "lost", "median score", "mean"
    rows = [
        (
            place["bot"],
            share(place["win_rate"], place["win_rate_ci95"]),
            f"{place['tie_rate']:.1%}",
            f"{place['loss_rate']:.1%}",
            f"{place['median_score']:,.15g}",
            f"{place['mean_score']:,.2f}",
        )
        for place in lineup
    ]
    return Table(title, headers, rows)


def _plots(lineup: Sequence[Mapping[str, Any]], scores: Floats) -> dict[str, Any]:
    from botsys.evaluation.report import charts

    names = [place["bot"] for place in lineup]
    return {"win_rates": charts.win_rates(lineup), "scores": charts.scores(names, scores)}
