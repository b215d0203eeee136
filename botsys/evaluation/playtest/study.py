"""Put a designer's questions to one game, under one set of rules."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.rules import Setup
from botsys.evaluation.playtest.answer import Answer, Finding, Series
from botsys.evaluation.playtest.budget import Budget
from botsys.evaluation.playtest.fairness import fairness
from botsys.evaluation.playtest.loadouts import loadouts
from botsys.evaluation.playtest.offers import Option
from botsys.evaluation.playtest.options import options
from botsys.evaluation.playtest.pacing import leads, length
from botsys.evaluation.playtest.self_play import Endings, SelfPlay
from botsys.evaluation.playtest.skill import skill
from botsys.evaluation.playtest.watching import Watched, watch_games
from botsys.evaluation.playtest.worth import options_to_test
from botsys.evaluation.seating import spread_of_tables
from botsys.evaluation.wording import counted
from botsys.support.arrays import Ints, concatenated

MOST_WATCHED, MOST_DEALS, MOST_TABLES = 4000, 10_000, 20
"""Games that are watched move by move; deals of each experiment or further match; table sizes."""
WEIGHTS = {"watching": 3, "seats": 1.5, "sizes": 3, "loadouts": 2, "skill": 2, "options": 10}
"""How the time is divided, in the order of the work."""


@dataclass(frozen=True)
class Playtest:
    table: SelfPlay
    answers: Mapping[str, Answer]
    """Keyed by the heading of each answer's section in the report."""
    tested: Sequence[Option]
    about: str
    """Who played, and how."""

    @property
    def models(self) -> Path | None:
        """The snapshot that the bot played from. None if a bots file made ~bot a rule bot."""
        bot = self.table.bot
        return bot.models.folder.resolve() if isinstance(bot, TrainedBot) else None

    @property
    def findings(self) -> list[Finding]:
        return [finding for answer in self.answers.values() for finding in answer.findings]

    @property
    def summary(self) -> list[str]:
        return [line for answer in self.answers.values() for line in answer.summary]

    @property
    def fields(self) -> dict[str, Any]:
        return {key: each for own in self.answers.values() for key, each in own.fields.items()}

    @property
    def series(self) -> dict[str, Series]:
        return {key: each for own in self.answers.values() for key, each in own.series.items()}


def playtest(
    roster: Roster,
    setup: Setup,
    sizes: Sequence[int],
    seed: int,
    budget: Budget,
    usual: Playtest | None = None,
) -> Playtest:
    """Run every measurement, within the budget.

    `budget.games` games compare the seats at the usual table; other matches get at most a quarter.
    For a variant, pass the playtest of the `usual` rules, so that its options are tested too.
    """
    began, searches = time.monotonic(), roster.get("bot").searches
    _turn_off_search(roster)
    game, decks = roster.game, _loadouts_of(roster)
    table, *others = (
        SelfPlay.of(game, each, roster.get("bot"), ("playtest", seed))
        for each in spread_of_tables(game, setup, sizes, MOST_TABLES)
    )
    # Workers load and compile on their first job, which would be mistaken for slow games.
    list(budget.workers(table.play, [(np.arange(1),)] * budget.workers.count))
    if seconds := budget.seconds:
        budget = replace(budget, seconds=max(seconds - (time.monotonic() - began), seconds / 2))
    games = 1 if table.is_one_game else budget.games
    deals = len(table.teams) if table.is_one_game else min(math.ceil(games / 4), MOST_DEALS)
    skipped = {"sizes": not others, "loadouts": len(decks) < 2}
    parts = budget.split([weight for name, weight in WEIGHTS.items() if not skipped.get(name)])

    watching, began = next(parts).at_most(min(games, MOST_WATCHED)), time.monotonic()
    watched = Watched.joined(watching.spend(partial(watch_games, table), game.batch_size))
    pace = len(watched.decisions) / (time.monotonic() - began + 1e-6)
    endings = _with_more_games(table, watched.endings, next(parts).at_most(games))
    played = [(table, endings), *(_played(others, next(parts).at_most(deals)) if others else ())]
    answers = {"Fairness": fairness(played)}
    if len(decks) > 1:
        answers["Loadouts"] = loadouts(table, decks, next(parts).at_most(deals))
    strength = skill(table, roster, usual.table.bot if usual else None, next(parts).at_most(deals))
    last = next(parts).at_most(deals)
    tested = options_to_test(
        watched.counts, math.inf if seconds is None else pace * (last.seconds or 0)
    )
    untested = watched.counts.offered.keys() - tested
    tested += [each for each in usual.tested if each in untested] if usual else []
    answers["Options"] = options(table, watched.counts, tested, last)
    answers |= {
        "Length": length(watched, endings),
        "Leads": leads(table, watched),
        "Skill": strength,
    }
    return Playtest(table, answers, tested, _about(table, searches))


def _turn_off_search(roster: Roster) -> None:
    """A search would leave time for too few games to measure anything."""
    for name, definition in roster.definitions.items():
        if definition.models and name != "level":
            roster.definitions[name] = definition.model_copy(update={"search": 0})
    roster.bots = {name: bot for name, bot in roster.bots.items() if not bot.searches}


def _loadouts_of(roster: Roster) -> dict[str, Mapping[str, Any]]:
    """Each distinct loadout, under the name of the first bot that brings it."""
    found = dict[str, Mapping[str, Any]]()
    for name, definition in roster.definitions.items():
        if definition.loadout and definition.loadout not in found.values():
            found[f"~{name}"] = definition.loadout
    return found


def _with_more_games(table: SelfPlay, watched: Endings, budget: Budget) -> Endings:
    """Add unwatched games, which are quicker, since comparing seats needs the most games."""
    first = len(watched.deals)
    rest = budget.at_most(budget.games - first)
    more = rest.spend(partial(_play_from, table, first), table.game.batch_size)
    return concatenated([watched, *more])


def _played(tables: Sequence[SelfPlay], budget: Budget) -> Iterator[tuple[SelfPlay, Endings]]:
    for table, part in zip(tables, budget.split([1] * len(tables)), strict=True):
        own = part.at_most(1) if table.is_one_game else part
        yield table, concatenated(own.spend(table.play, table.game.batch_size))


def _play_from(table: SelfPlay, first: int, deals: Ints) -> Endings:
    return table.play(first + deals)


def _about(table: SelfPlay, searches: bool) -> str:
    bot = "~bot without its search, which is weaker but far quicker," if searches else "~bot"
    about = f"All of this describes {bot} in every seat. People may play otherwise."
    if table.opening:
        moves = counted(table.opening, "random move")
        about += f" The game has no luck, so each game began with {moves}."
    if table.is_one_game:
        about += " The game has no luck and is too short to vary, so the intervals count one game."
    return about
