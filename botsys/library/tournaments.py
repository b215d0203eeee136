"""Rate bots and snapshots against each other."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from botsys.bots.catalog import DEFAULT_GAME, load_game
from botsys.bots.roster import Roster
from botsys.engine.rules import teams_of
from botsys.evaluation.seating import for_comparing, places_at
from botsys.evaluation.table import Table
from botsys.evaluation.tournament import Results, draw_tables, play_tournament
from botsys.evaluation.wording import MEASURES, counted, figure, setup_in_words, with_interval
from botsys.library.fields import match_fields, result_in
from botsys.library.keywords import AnyGame, Count, Location, Names, public
from botsys.library.lineup import named_bots, roster_of, warn_of_stalls
from botsys.library.progress import progress_bar
from botsys.library.results import Result
from botsys.models.registry import generation_of
from botsys.support.errors import BotsysError, NotFoundError
from botsys.support.workers import open_workers

_CROSS = {"win": "win_rates", "score": "mean_scores"}


@public
def tournament(
    game: AnyGame = DEFAULT_GAME,
    names: Names = (),
    *,
    games: Count = 4000,
    generations: Count | None = None,
    models: Location | None = None,
    model: Location | None = None,
    bots: Location | None = None,
    num_players: Count | None = None,
    num_rounds: Count | None = None,
    rule: Mapping[str, Any] | None = None,
    seed: int = 0,
    workers: Count | None = None,
) -> Result:
    """Seat the named bots at every table that they can make, for `games` games each.

    `generations` also enters that many of ~bot's snapshots, and makes the tables heads-up.
    """
    roster = roster_of(load_game(game).with_rules(rule), models, model, bots, names)
    game = roster.game
    specs = [*(_snapshots(roster, generations) if generations else ()), *names]
    if len(specs) < 2:
        raise BotsysError(
            "a tournament needs two entrants or more: name bots, "
            "or give --generations and a run's --models"
        )
    players = 2 if generations else min(len(specs), game.usual_players)
    players = game.usual_players if teams_of(game).members else players
    players = min(max(players, game.players[0]), game.players[-1])
    setup = for_comparing(game, game.setup(num_players or players, num_rounds, rule))
    entrants = named_bots(roster, specs, setup.players)
    places = places_at(game, setup)  # With one place, all play the same deals, each alone.
    tables = draw_tables(len(entrants), places if places > 1 else len(entrants), seed)
    with open_workers(workers) as pool, progress_bar("Playing", len(tables)) as advance:
        results = play_tournament(
            game, setup, [*entrants.values()], tables, games, seed, pool, advance
        )
    fields = match_fields(game, setup, seed) | {"tables": len(tables), "games": games}
    warn_of_stalls(results.stalled, games * len(tables))
    fields |= {"opened_tables": results.opened} | _summary([*entrants], results)
    parts: list[Table | str] = [*_tables(setup_in_words(game, setup), fields)]
    if results.opened:
        parts.append(
            f"At {counted(results.opened, 'table')}, games began with random moves, "
            "since those bots would repeat a few games."
        )
    return Result(fields, parts, partial(_plots, fields))


def _snapshots(roster: Roster, count: int) -> list[str]:
    """Names for snapshots that are spread evenly over the run, and end with its last."""
    versions = roster.registry.versions(roster.game.slug, "bot")
    if not versions:
        raise NotFoundError(f"{roster.registry.root} has no snapshots for {roster.game.name}")
    places = np.linspace(len(versions) - 1, 0, min(count, len(versions))).round().astype(int)
    generations = [generation_of(version) for version in versions]
    return [
        f"bot@{generations[at] if generations.count(generations[at]) == 1 else versions[at]}"
        for at in reversed(places)
    ]


def _summary(names: list[str], results: Results) -> dict[str, Any]:
    standings = [
        {
            "bot": names[standing.entrant],
            "games": standing.games,
            "win_rate": standing.win_share.mean,
            "win_rate_ci95": standing.win_share.interval,
            "mean_score": standing.score.mean,
            "mean_score_ci95": standing.score.interval,
            "rating": standing.rating,
            "rating_sigma": standing.rating_sigma,
        }
        for standing in results.standings
    ]
    if results.cross_shares is None or results.cross_scores is None:
        return {"standings": standings}
    cross = {
        "win_rates": results.cross_shares.tolist(),
        "mean_scores": results.cross_scores.tolist(),
    }
    return {"standings": standings, "cross_play": {"bots": names, **cross}}


def _tables(title: str, fields: Mapping[str, Any]) -> Iterator[Table]:
    goal = fields["goal"]
    rows = [
        (
            standing["bot"],
            with_interval(goal, result_in(standing, goal)),
            f"{standing['rating']:.1f} ± {standing['rating_sigma']:.1f}",
            f"{standing['games']:,}",
        )
        for standing in fields["standings"]
    ]
    tables, games = counted(fields["tables"], "table"), counted(fields["games"], "game")
    headers = "bot", f"{MEASURES[goal]} (95% interval)", "rating", "games"
    yield Table(f"{title}: {tables} of {games}", headers, rows)
    if "cross_play" in fields:
        names, matrix = fields["cross_play"]["bots"], fields["cross_play"][_CROSS[goal]]
        cells = [
            (f"{row + 1:>2} {name}", *("·" if math.isnan(x) else figure(goal, x) for x in rates))
            for row, (name, rates) in enumerate(zip(names, matrix, strict=True))
        ]
        columns = ["", *(str(column + 1) for column in range(len(names)))]
        yield Table(f"The row's {MEASURES[goal]} against the column", columns, cells)


def _plots(fields: Mapping[str, Any]) -> dict[str, Any]:
    from botsys.evaluation.report import charts

    goal = fields["goal"]
    results = {each["bot"]: result_in(each, goal) for each in fields["standings"]}
    plots = {"win_rates": charts.results(goal, results)}
    if matrix := fields.get("cross_play"):
        plots["cross_play"] = charts.cross_play(goal, matrix["bots"], matrix[_CROSS[goal]])
    return plots
