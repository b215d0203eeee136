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
    """The legal options of some picks, one pick's after another's."""

    bounds: Ints
    """Where each pick's options start, and then how many there are in all."""
    named: Ints
    """The column that has the option's name, or -1."""
    features: Floats
    """Its numbers in the last columns."""


@dataclass(frozen=True, eq=False, kw_only=True)
class EncodedModel(Model, ABC):
    """Its `weights` are one flat array, which each subclass lays out."""

    term_scaling: Scaling
    column_scaling: Scaling
    """For the last columns, which options fill with numbers."""
    blocks: Ints
    """For each region, which of the blocks of weights it uses. Those never met share the first."""
    valuation: Valuation | None = None
    """For a value model."""
    step: float | None = None
    """What every weight is a whole multiple of, once it has been rounded for publishing."""

    def scores(self, regions: Ints, terms: Floats, picks: Picks) -> Floats:
        scores = np.zeros((len(terms), picks.legal.shape[1]))
        if len(picks) != len(terms):  # One pick, in several forms.
            picks = picks.take(np.zeros(len(terms), np.int64))
        rows, places, named, features = picks.legal_options(self.layout.columns)
        options = Options(np.searchsorted(rows, np.arange(len(terms) + 1)), named, features)
        scores[rows, places] = self.option_scores(regions, terms, options)
        return scores

    def scaled(self, options: Options) -> Options:
        features = options.features
        if not features.shape[1] and not len(self.column_scaling):
            return options
        if features.shape[1] != len(self.column_scaling):  # A request's options may have any form.
            features = np.zeros((len(features), len(self.column_scaling)))
        return Options(options.bounds, options.named, self.column_scaling.apply(features))

    @abstractmethod
    def option_scores(self, regions: Ints, terms: Floats, options: Options) -> Floats:
        """A score for each of `options`."""

    @abstractmethod
    def weight_count(self) -> int:
        """How many weights its other fields call for."""
