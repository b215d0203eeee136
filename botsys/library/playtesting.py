"""Playtest a game, and variants of it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, Any, cast

from pydantic import BeforeValidator

from botsys.bots.catalog import DEFAULT_GAME, load_game
from botsys.engine.game import Game, playable
from botsys.evaluation.playtest import study
from botsys.evaluation.playtest.budget import Budget
from botsys.evaluation.playtest.report import Report
from botsys.library.fields import match_fields
from botsys.library.keywords import AnyGame, Count, Location, checked_as, public, rule_in
from botsys.library.lineup import named_bots, roster_of
from botsys.library.progress import messages, progress_bar
from botsys.library.results import Result
from botsys.library.runs import train
from botsys.support.errors import BotsysError
from botsys.support.workers import open_workers

GAMES, SECONDS = 100_000, 45
REPORT, MODELS = "playtest.html", Path("playtest-models")

logger = logging.getLogger(__name__)


def _variants(given: object) -> object:
    """Turn one variant or several, each a mapping or NAME=VALUE, into a list of mappings."""
    listed = [given] if isinstance(given, str | Mapping) else given
    if not isinstance(listed, list | tuple):
        return listed
    return [rule_in(each) if isinstance(each, str) else each for each in listed]


Variant = str | Mapping[str, Any]
Variants = Annotated[
    Variant | Sequence[Variant], checked_as(list[dict[str, Any]]), BeforeValidator(_variants)
]


@public
def playtest(
    game: AnyGame = DEFAULT_GAME,
    *,
    models: Location | None = None,
    minutes: float | None = None,
    rule: Mapping[str, Any] | None = None,
    compare: Variants = (),
    games: Count | None = None,
    bots: Location | None = None,
    num_players: Count | None = None,
    num_rounds: Count | None = None,
    seed: int = 0,
    workers: Count | None = None,
    report: Location = REPORT,
) -> Result:
    """Let a bot play the game against itself, say what that shows, and write an HTML report.

    Without `models` it first trains the bot, for `minutes`. Each variant in `compare` changes some
    house rules, and gets a bot of its own.
    """
    path = Path(report).expanduser()
    if path.is_dir():
        raise BotsysError(f"{path} is a folder; --report takes the name of a file")
    if models and minutes and not compare:
        logger.warning("Nothing is trained, since --models is given, so --minutes has no effect.")
    usual = dict(rule or {})
    variants = {
        ", ".join(f"{name}={value}" for name, value in changed.items()): usual | changed
        for changed in cast("list[dict[str, Any]]", compare)
    }
    runs = _Runs(game, minutes, games, bots, num_players, num_rounds, seed, workers)
    for rules in usual, *variants.values():  # Refuse a misspelt rule before minutes are spent.
        runs.game_under(rules).setup(num_players, num_rounds, rules)
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=path.parent).close()  # Likewise, fail early if the report cannot be written.
    base = runs.playtest(usual, models or runs.train(usual))
    # If models were given, each variant's training starts from them: a bot trained from nothing
    # for a few minutes might be far weaker.
    start = base.models if models else None
    others = {
        name: runs.playtest(rules, runs.train(rules, start), base)
        for name, rules in variants.items()
    }
    whole = Report(base, others)
    whole.write(path, seed)
    messages.print(f"The report is in {path.resolve()}")
    fields = match_fields(base.table.game, base.table.setup, seed) | whole.fields
    return Result(fields | {"report": str(path.resolve())}, whole.brief(), partial(_plots, fields))


@dataclass(frozen=True)
class _Runs:
    """What the usual rules and every variant have in common."""

    game: AnyGame
    minutes: float | None
    games: int | None
    bots: Location | None
    players: int | None
    rounds: int | None
    seed: int
    workers: int | None

    def game_under(self, rules: Mapping[str, Any]) -> Game:
        return playable(load_game(self.game).with_rules(rules))

    def train(self, rules: Mapping[str, Any], start: Path | None = None) -> Path:
        """Train a bot into a new folder, so that no earlier run is overwritten."""
        folder = next(each for n in count(1) if not (each := MODELS / str(n)).exists())
        messages.print(f"Training a bot into {folder}. Give that as --models to use it again.")
        flags: dict[str, Any] = {"num_players": self.players, "num_rounds": self.rounds}
        flags |= {"minutes": self.minutes, "seed": self.seed, "workers": self.workers}
        train(self.game, models=folder, bots=self.bots, from_=start, rule=rules, **flags)
        return folder

    def playtest(
        self, rules: Mapping[str, Any], models: Location, usual: study.Playtest | None = None
    ) -> study.Playtest:
        roster = roster_of(self.game_under(rules), models, None, self.bots)
        setup = roster.game.setup(self.players, self.rounds, rules)
        named_bots(roster, ["bot"], setup.players)  # Called to print which snapshot plays.
        sizes = [setup.players] if self.players else roster.game.players
        with open_workers(self.workers) as pool, progress_bar("Playtesting", 1) as advance:
            budget = Budget(self.games or GAMES, None if self.games else SECONDS, pool, advance)
            return study.playtest(roster, setup, sizes, self.seed, budget, usual)


def _plots(fields: Mapping[str, Any]) -> dict[str, Any]:
    from botsys.evaluation.playtest.charts import charts_of

    return charts_of(fields)
