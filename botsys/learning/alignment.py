"""Let a trainer read a model that means what it does, but is laid out otherwise."""

from copy import copy
from typing import NamedTuple

import numpy as np

from botsys.learning.trainer import Trainer
from botsys.models.model import Layout, Model
from botsys.support.arrays import Floats, Ints


class _Aligned(NamedTuple):
    trainer: Trainer
    features: int
    """How many of them the model knows."""
    places: Ints
    """For each of the trainer's regions, where the model has it."""

    def expand(self, state: Floats) -> tuple[Ints, Floats]:
        regions, terms = self.trainer.expand(state[:, : self.features])
        return self.places[regions], terms


def aligned(trainer: Trainer, model: Model) -> Trainer:
    """The trainer at the model's feature version and, if that can be, with its layout.

    A JSON tool may have sorted the model's regions, and the game may have `added_features` since.
    """
    trainer = trainer.at_version(model.feature_version)
    own, stored = trainer.layout, model.layout
    if own == stored or sorted(own.regions) != sorted(stored.regions):
        return trainer
    for added in range(len(trainer._added_features) + 1):
        known = len(trainer.features) - added
        unknown = set(trainer.features[known:])
        terms = tuple(term for term in own.terms if unknown.isdisjoint(term.split(" × ")))
        if stored == Layout(stored.regions, terms, own.columns):
            place_of = {region: place for place, region in enumerate(stored.regions)}
            places = np.array([place_of[region] for region in own.regions])
            reader = copy(trainer)
            reader.layout, reader.plain_terms = stored, trainer.plain_terms - added
            reader.has_own_terms = True
            vars(reader)["expand"] = _Aligned(trainer, known, places).expand
            return reader
    return trainer
