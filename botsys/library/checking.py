"""Find the usual mistakes in a game."""

from collections.abc import Iterator, Mapping
from typing import Any

from botsys.adapters.plain.game import PlainGame
from botsys.bots.catalog import DEFAULT_GAME, load_game
from botsys.encoder.explanation import Reading
from botsys.engine.spec import GameSpec
from botsys.evaluation.checks import conformance
from botsys.evaluation.table import Table
from botsys.library.keywords import AnyGame, public
from botsys.library.progress import progress_bar
from botsys.library.results import Result
from botsys.support.workers import open_workers


@public
def check_game(game: AnyGame = DEFAULT_GAME, *, rule: Mapping[str, Any] | None = None) -> Result:
    """Play the game at random. The first fault raises BotsysError, which names the fix."""
    spec = load_game(game, rule)
    with progress_bar("Checking"):
        fields, passed = readings(spec), [*checks(spec)]
    tables = [Table("How bots read it", ["field", "read as"], [each[:2] for each in fields])]
    table = Table(f"{spec.name} passes every check.", ["check"], [[each] for each in passed])
    found = {"game": spec.name, "passed": passed, "fields": [each._asdict() for each in fields]}
    return Result(found, [*tables[: len(fields)], table])


def readings(game: GameSpec) -> list[Reading]:
    """How each field of a view and of a move is read, if an encoder reads them."""
    return [*game.bots_reading.explain()] if isinstance(game, PlainGame) else []


def checks(game: GameSpec) -> Iterator[str]:
    """The name of each check, as it passes."""
    with open_workers(2) as workers:  # With one worker, no second process would start.
        yield from conformance.check_game(game, workers)
