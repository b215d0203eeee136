"""Rebuild a run's models from its logs alone."""

from botsys.bots.catalog import trainers_of
from botsys.support.errors import BotsysError
from botsys.training.checkpoint import Checkpoint
from botsys.training.folders import RunFolders
from botsys.training.recipe import Recipe


def retrain(folders: RunFolders) -> str:
    """Fit, save and publish a set, and return its version. No snapshot is ever deleted."""
    place = folders.game.slug, folders.model_set
    trainers = trainers_of(folders.game, folders.model_set)
    if not folders.checkpoint.exists():
        raise BotsysError(
            f"{folders.logs} holds no run of {folders.game.name}; name one with --data"
        )
    with folders.locked():
        checkpoint = Checkpoint.read(folders.checkpoint)
        if checkpoint.published is None:
            raise BotsysError(f"the run in {folders.logs} has not finished a generation")
        generation = checkpoint.published.generation
        recipe = Recipe(trainers, checkpoint.settings)
        recipe.recall(folders.logs, generation)
        version = folders.registry.save(*place, recipe.fit(generation), generation)
        folders.registry.publish(*place, version)
    return version
