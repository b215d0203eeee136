"""What the models that scale their own inputs share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from botsys.decisions.picks import Picks
from botsys.models.encoding import Scaling
from botsys.models.model import Model
from botsys.models.valuation import Valuation
from botsys.support.arrays import Floats, Ints


class Options(NamedTuple):
    """The legal options of a batch of picks, concatenated in the order of the picks."""

    bounds: Ints
    """The options of pick i are the rows from `bounds[i]` up to `bounds[i + 1]`."""
    named: Ints
    """For each option, the index of the layout's column with its name, or -1."""
    features: Floats
    """(options, features): each option's own features, which fill the layout's last columns."""


@dataclass(frozen=True, eq=False, kw_only=True)
class EncodedModel(Model, ABC):
    """A model that scales its own inputs. `weights` is one flat array, which subclasses lay out."""

    term_scaling: Scaling
    column_scaling: Scaling
    """Scales the options' features, which fill the layout's last columns."""
    blocks: Ints
    """Each region's block of weights. Regions missing from the first steps share block 0."""
    valuation: Valuation | None = None
    """What a value model's output means. None for a policy."""
    step: float | None = None
    """The quantisation step of a model rounded for publishing: every weight is a multiple of it."""

    def scores(self, regions: Ints, terms: Floats, picks: Picks) -> Floats:
        scores = np.zeros((len(terms), picks.legal.shape[1]))
        if len(picks) != len(terms):  # One pick, scored against several rows of terms.
            picks = picks.take(np.zeros(len(terms), np.int64))
        rows, places, named, features = picks.legal_options(self.layout.columns)
        options = Options(np.searchsorted(rows, np.arange(len(terms) + 1)), named, features)
        scores[rows, places] = self.option_scores(regions, terms, options)
        return scores

    def scaled(self, options: Options) -> Options:
        features = options.features
        if not features.shape[1] and not len(self.column_scaling):
            return options
        # Ignore features of the wrong width, which a request may send.
        if features.shape[1] != len(self.column_scaling):
            features = np.zeros((len(features), len(self.column_scaling)))
        return Options(options.bounds, options.named, self.column_scaling.apply(features))

    @abstractmethod
    def option_scores(self, regions: Ints, terms: Floats, options: Options) -> Floats:
        """A score for each of `options`."""

    @abstractmethod
    def weight_count(self) -> int:
        """The length that `weights` must have, given the model's other fields."""
