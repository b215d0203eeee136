"""Find the usual mistakes in a game."""

from collections.abc import Iterator

from botsys.bots.catalog import DEFAULT_GAME, load_game
from botsys.engine.spec import GameSpec
from botsys.evaluation import conformance
from botsys.evaluation.table import Table
from botsys.library.keywords import AnyGame, public
from botsys.library.progress import progress_bar
from botsys.library.results import Result
from botsys.support.workers import open_workers


@public
def check_game(game: AnyGame = DEFAULT_GAME) -> Result:
    """Play the game at random. The first fault raises BotsysError, which names the fix."""
    spec = load_game(game)
    with progress_bar("Checking"):
        passed = [*checks(spec)]
    table = Table(f"{spec.name} passes every check.", ["check"], [[each] for each in passed])
    return Result({"game": spec.name, "passed": passed}, [table])


def checks(game: GameSpec) -> Iterator[str]:
    """The name of each check, as it passes."""
    with open_workers(2) as workers:  # With fewer, the work would stay in this process.
        yield from conformance.check_game(game, workers)
