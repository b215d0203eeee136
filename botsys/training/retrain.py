"""Fit a set of models from logs alone."""

import logging
from dataclasses import replace

import numpy as np

from botsys.bots.catalog import trainers_of
from botsys.learning.curriculum import CurriculumTrainer
from botsys.learning.logistic import one_thread
from botsys.learning.outcomes import learn_from_outcomes
from botsys.models.model import Model
from botsys.support.errors import BotsysError
from botsys.training.checkpoint import Checkpoint
from botsys.training.folders import RunFolders
from botsys.training.history import History, log_files, read_histories
from botsys.training.recipe import Recipe

logger = logging.getLogger(__name__)


def retrain(folders: RunFolders) -> str:
    """Fit, save and publish a set, and return its version. No snapshot is ever deleted."""
    place = folders.game.slug, folders.model_set
    if not folders.checkpoint.exists() and not log_files(folders.logs, folders.game.slug):
        raise BotsysError(
            f"{folders.logs} holds no logs called {folders.game.slug}-*.jsonl; "
            "name their folder with --data"
        )
    with folders.locked():
        fit = _as_the_run_did if folders.checkpoint.exists() else _from_outcomes
        version = folders.registry.save(*place, *fit(folders))
        folders.registry.publish(*place, version)
    return version


def _as_the_run_did(folders: RunFolders) -> tuple[dict[str, Model], int]:
    checkpoint = Checkpoint.read(folders.checkpoint)
    if checkpoint.published is None:
        raise BotsysError(f"the run in {folders.logs} has not finished a generation")
    generation = checkpoint.published.generation
    recipe = Recipe(trainers_of(folders.game, folders.model_set), checkpoint.settings)
    recipe.recall(folders.logs, generation)
    return recipe.fit(generation), generation


def _from_outcomes(folders: RunFolders) -> tuple[dict[str, Model], int]:
    trainers = trainers_of(folders.game, folders.model_set)
    players = [trainer for trainer in trainers if not isinstance(trainer, CurriculumTrainer)]
    others = {trainer.log(folders.logs).path for trainer in trainers if trainer not in players}
    paths = [path for path in log_files(folders.logs, folders.game.slug) if path not in others]
    histories = read_histories(paths, players)
    generation = max((history.generation for history in histories), default=0)
    training = {"generation": generation, "preset": "outcomes"}
    with one_thread():
        fitted = filter(None, map(_fit, histories))
        models = {model.trainer: replace(model, training=training) for model in fitted}
    if not models:
        raise BotsysError(f"no trainer could be fitted from the logs in {folders.logs}")
    return models, generation


def _fit(history: History) -> Model | None:
    trainer, steps = history.trainer, history.steps()
    if steps is None:
        logger.warning("%s is skipped: it has no steps", trainer.name)
        return None
    taken = steps.candidates[steps.first_options + steps.chosen]
    if not np.ptp(steps.rewards) or not np.ptp(taken, axis=0).any():
        same = "action" if np.ptp(steps.rewards) else "reward"
        logger.warning("%s is skipped: one class only, every step has one %s", trainer.name, same)
        return None
    recent = history.recent(steps)
    logger.info(
        "%s learns from %s of %s steps", trainer.name, f"{len(recent):,}", f"{history.count:,}"
    )
    return learn_from_outcomes(trainer, recent)
