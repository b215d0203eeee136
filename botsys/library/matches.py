"""Measure a bot against others."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from botsys.bots.catalog import DEFAULT_GAME, load_game
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import Goal, Setup, teams_of
from botsys.evaluation.match import Match, games_at_once, start_match
from botsys.evaluation.outcome import Outcome
from botsys.evaluation.report.study import Study
from botsys.evaluation.seating import for_comparing, places_at
from botsys.evaluation.table import Table
from botsys.evaluation.transcript import narrator, tell
from botsys.evaluation.wording import (
    MEASURES,
    counted,
    openings_in_words,
    seats_in_words,
    setup_in_words,
    with_interval,
)
from botsys.library.fields import match_fields, places, result_in
from botsys.library.keywords import AnyGame, Count, Location, Names, path_of, public
from botsys.library.lineup import (
    bot_from,
    label,
    named_bots,
    names_by_seat,
    other_places,
    roster_of,
    warn_of_stalls,
)
from botsys.library.progress import messages, progress_bar
from botsys.library.results import Result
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
    opponents: Names | None = None,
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
    roster = roster_of(
        load_game(game).with_rules(rule), models, model, bots, [bot, *(opponents or ())]
    )
    game = roster.game
    setup = game.setup(num_players, num_rounds, rule)
    if opponents is None:
        setup, opponents = for_comparing(game, setup), ["random"]
    lineup = named_bots(roster, [bot, *other_places(game, setup, opponents)], setup.players)
    games = games or (VERBOSE_GAMES if verbose else usual_games([*lineup.values()]))
    with open_workers(1 if games <= games_at_once(game, [*lineup.values()]) else workers) as pool:
        match = Match(game, setup, [*lineup.values()], seed, pool)
        if verbose:
            _tell_games(game, setup, lineup, games, seed, match.opening)
        with progress_bar("Playing", games) as advance:
            match.play(games, progress=advance)
        outcome = match.outcome()
        rows = places([*lineup], outcome)
        fields = match_fields(game, setup, seed) | {"games": games, "stalled": outcome.stalled}
        fields |= {"opening": outcome.opening, **rows[0], "lineup": rows}
        warn_of_stalls(outcome.stalled, games)
        if report:
            rivals = {label(spec): bot_from(roster, spec) for spec in opponents}
            _report(report, Study(roster, setup, lineup, rivals, outcome, seed, pool))
            fields["report"] = str(report.resolve())
    title = f"{setup_in_words(game, setup)}: {counted(games, 'game')}"
    tables: list[Table | str] = [_table(title, outcome.goal, rows)]
    if 1 < places_at(game, setup) < setup.players:
        tables.append(_by_team(teams_of(game).at(setup.players), [*lineup], outcome))
    tables += filter(None, [openings_in_words(outcome.opening, outcome.distinct)])
    return Result(fields, tables, partial(_plots, outcome.goal, rows, outcome.scores))


def usual_games(lineup: Sequence[Bot]) -> int:
    return SEARCHED_GAMES if any(each.searches for each in lineup) else GAMES


def _tell_games(
    game: Game, setup: Setup, lineup: Mapping[str, Bot], games: int, seed: int, opening: int
) -> None:
    """Print each game move by move. Luck is keyed by game number, so the match plays the same."""
    everyone = [lineup] if places_at(game, setup) > 1 else [dict([each]) for each in lineup.items()]
    for number, table in product(range(games), everyone):
        names = names_by_seat(game, setup, [*table], number)
        print(f"Game {number + 1} of {games}: {', '.join(names)}")
        follow = narrator(game, [f"{name}, at random," for name in names], print, with_secrets=True)
        bots, numbers = [*table.values()], np.array([number])
        batch, _ = start_match(game, setup, bots, seed, numbers, opening, follow)
        tell(batch, names, print, with_secrets=True)
        print()


def _report(path: Path, study: Study) -> None:
    from botsys.evaluation.report.page import write_report

    with progress_bar("Writing the report"):
        write_report(path, study)
    messages.print(f"The report is in {path.resolve()}")


def _table(title: str, goal: Goal, lineup: Sequence[Mapping[str, Any]]) -> Table:
    headers = "bot", f"{MEASURES[goal]} (95% interval)", "median score"
    more = {"tied": "{tie_rate:.1%}", "lost": "{loss_rate:.1%}", "mean score": "{mean_score:,.2f}"}
    more = more if goal == "win" else {}
    rows = [
        (
            place["bot"],
            with_interval(goal, result_in(place, goal)),
            f"{place['median_score']:,.15g}",
            *(cell.format_map(place) for cell in more.values()),
        )
        for place in lineup
    ]
    return Table(title, (*headers, *more), rows)


def _by_team(teams: Sequence[Sequence[int]], names: Sequence[str], outcome: Outcome) -> Table:
    def cell(team: int, place: int) -> str:
        result = outcome.result_as(team, place)
        return with_interval(outcome.goal, result) if result else "·"

    rows = [
        (name, *(cell(team, place) for team in range(len(teams))))
        for place, name in enumerate(names)
    ]
    return Table("By team", ("bot", *(f"as {seats_in_words(team)}" for team in teams)), rows)


def _plots(goal: Goal, lineup: Sequence[Mapping[str, Any]], scores: Floats) -> dict[str, Any]:
    from botsys.evaluation.report import charts

    results = {place["bot"]: result_in(place, goal) for place in lineup}
    return {"win_rates": charts.results(goal, results), "scores": charts.scores([*results], scores)}
