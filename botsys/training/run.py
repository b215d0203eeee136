"""Start or resume a training run."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from botsys.bots.catalog import trainers_of
from botsys.bots.roster import Roster
from botsys.engine.game import playable
from botsys.evaluation.metrics import Metrics
from botsys.support.errors import BotsysError
from botsys.support.workers import Workers, in_process
from botsys.training.checkpoint import Checkpoint
from botsys.training.folders import RunFolders
from botsys.training.loop import GenerationLoop
from botsys.training.pool import check_pool, pool_of
from botsys.training.settings import check_unchanged, settle


def train(
    folders: RunFolders,
    asked: Mapping[str, Any],
    *,
    resume: bool = False,
    overwrite: bool = False,
    bots_file: Path | None = None,
    workers: Workers = in_process,
    report: Callable[[Metrics, int], None] = lambda metrics, last: None,
) -> Checkpoint:
    """Run the generation loop. `report` hears of each generation, and which will be the last."""
    game = playable(folders.game)
    if folders.model_set not in game.pools:
        known = ", ".join(game.pools)
        raise BotsysError(f"{game.name} has no set {folders.model_set!r} to train; it has {known}")
    if len(trainers_of(game, folders.model_set)) < 2:  # The curriculum's is always there.
        raise BotsysError(f"{game.name} has no trainers; `botsys check-game` shows what to add")
    # Rivals come from this run's folder if another set was trained there, else from the shipped.
    beside = folders.model_set != "bot" and folders.registry.published(game.slug, "bot")
    roster = Roster(game, folders.registry if beside else None, bots_file)
    checkpoint = Checkpoint(settings=settle(game, asked))
    check_pool(pool_of(game, folders.model_set, checkpoint.settings), roster)

    with folders.locked():
        if resume and folders.checkpoint.exists():
            checkpoint = _resumed(folders, asked)
        else:
            folders.clear(overwrite)
            checkpoint.write(folders.checkpoint)
        loop = GenerationLoop(folders, checkpoint, roster, workers)
        for metrics in loop.run():
            report(metrics, checkpoint.settings.generations)
        return loop.saved


def _resumed(folders: RunFolders, asked: Mapping[str, Any]) -> Checkpoint:
    checkpoint = Checkpoint.read(folders.checkpoint)
    before = checkpoint.settings.model_dump()
    settings = settle(playable(folders.game), before | dict(asked))
    check_unchanged(folders.logs, before, settings.model_dump(), "generations")
    return checkpoint.model_copy(update={"settings": settings})
