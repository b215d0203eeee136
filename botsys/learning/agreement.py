"""Held-out accuracy of imitation: how often a fitted model picks the move that was logged."""

from typing import NamedTuple

import numpy as np

from botsys.learning.optimisers import options_of
from botsys.learning.options import FitOptions
from botsys.learning.trainer import Trainer
from botsys.models.encoded import EncodedModel
from botsys.steps.step import MOST_SEATS
from botsys.steps.table import StepTable

FOLDS, MOST_HELD_OUT = 5, 5000


class Agreement(NamedTuple):
    share: float
    by_chance: float
    steps: int
    games: int


def agreement(trainer: Trainer, steps: StepTable, options: FitOptions) -> Agreement | None:
    """Fit on four games in five, and test on the rest. If all are one game, split by step."""
    _, games = np.unique(steps.episodes // MOST_SEATS, return_inverse=True)
    games = games if games.any() else np.arange(len(steps))
    is_held = games % FOLDS == FOLDS - 1
    if not is_held.any() or not (
        model := trainer.fit(steps.take(np.flatnonzero(~is_held)), options)
    ):
        return None
    which = np.flatnonzero(is_held)[:MOST_HELD_OUT]
    held = steps.take(which)
    regions, terms = trainer.expand(held.state)
    if isinstance(model, EncodedModel):
        scores = model.option_scores(regions, terms, options_of(held))
    else:
        worths = np.array([model.weights[at] @ own for at, own in zip(regions, terms, strict=True)])
        columns = held.columns(np.arange(len(held.named)), worths.shape[1])
        scores = np.sum(columns * worths[held.owners], axis=1)
    is_best = scores == np.maximum.reduceat(scores, held.first_options)[held.owners]
    hits = is_best[held.actions] / np.bincount(held.owners, is_best)
    return Agreement(
        float(hits.mean()), float(np.mean(1 / held.sizes)), len(held), len({*games[which]})
    )
