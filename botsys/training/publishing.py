"""Copy a snapshot into another folder of models."""

from botsys.engine.game import Game
from botsys.engine.spec import GameSpec
from botsys.evaluation.compare import Allowance
from botsys.models.levels_file import LEVELS_FILE, read_levels
from botsys.models.registry import ModelRegistry, ModelSet
from botsys.models.search_file import SearchPlan
from botsys.support.files import write_atomically
from botsys.training.ending import calibration


def copy_snapshot(
    game: GameSpec,
    models: ModelSet,
    registry: ModelRegistry,
    name: str,
    allowance: Allowance | None = None,
    *,
    measure_again: bool = False,
) -> str:
    """Keep a snapshot in another registry, with its levels, and return its version."""
    generation = max(model.training.get("generation", 0) for model in models.models.values())
    version = registry.save(
        game.slug, name, models.contents(), generation, "copy", models.fingerprint
    )
    copy = registry.load(game.slug, name, version)
    if search := SearchPlan.read(models.folder):
        search.write(copy.folder)
    if not measure_again and read_levels(models.folder):
        write_atomically(copy.folder / LEVELS_FILE, (models.folder / LEVELS_FILE).read_bytes())
    elif (
        isinstance(game, Game) and name == "bot" and (measure_again or not read_levels(copy.folder))
    ):
        calibration.level_snapshot(game, copy, allowance or calibration.QUICK)
    return version
