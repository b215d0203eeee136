"""The part of a trainer that defines its model's inputs. The fits depend on this part alone."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np

from botsys.decisions.picks import Kind
from botsys.engine.spec import Board, GameSpec
from botsys.models.encoded import EncodedModel
from botsys.models.model import Layout, Model
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel
from botsys.support.errors import BotsysError

SIGNIFICANT_DIGITS = 6
MOST_PAIRWISE = 128
"""The most features that `pairwise` accepts. They make 8,385 terms."""
MOST_COEFFICIENTS = 1_000_000
"""The most weights (terms × columns) in one region of a model with plain coefficients."""
MOST_BOARD_WEIGHTS = 500_000
"""`most_weights` is at least this on a board, where each line needs weights for each option."""
TERMS_AT_ONCE = 4_000_000


class FeatureMap:
    """From a state's features to its region and terms, and the names of an option's columns."""

    kind: Kind
    feature_version = 1
    """Raise it when `expand` changes what a region or term means."""
    game_version: int | None = None
    """For an `earlier` trainer: the version of the game that its models were trained on."""
    regions: tuple[str, ...] = ("all",)
    terms: tuple[str, ...] = ()
    """The names of what `expand` returns. Left empty: a bias, then the game's features."""
    pairwise = False
    """Add the product of every two features to those terms, and the square of each."""
    columns: tuple[str, ...]
    """The names of an option's features."""
    most_weights = 100_000
    """The most weights in a `LookupModel`, which limits how many patterns it gets."""

    def __init__(self, game: GameSpec) -> None:
        self.name = type(self).__name__
        self.game_slug = game.slug
        self.features = game.features
        self.full_version = f"{self.game_version or game.version}.{self.feature_version}"
        pairs = combinations_with_replacement(self.features if self.pairwise else (), 2)
        terms = self.terms or ("bias", *self.features, *(f"{a} × {b}" for a, b in pairs))
        self.layout = Layout(self.regions, terms, self.columns)
        self.plain_terms = len(self.terms) or 1 + len(self.features)
        """How many terms precede the `pairwise` products, which patterns and networks replace."""
        self.has_own_terms = bool(self.terms) or type(self).expand is not FeatureMap.expand
        shifted = [board._replace(first=board.first + 1) for board in game.board_layouts]
        self.boards: Sequence[Board] = [] if self.terms else shifted
        """Where the boards lie among the terms. `records` is the same for lists of records."""
        self.most_weights = max(self.most_weights, MOST_BOARD_WEIGHTS * bool(self.boards))
        self.records: Sequence[Ints] = [] if self.terms else [1 + r for r in game.record_layouts]

    def expand(self, state: Floats) -> tuple[Ints, Floats]:
        """Each state vector's region, and its terms."""
        terms = np.ones((len(state), state.shape[1] + 1))
        terms[:, 1:] = state
        return np.zeros(len(state), np.int64), _products(terms) if self.pairwise else terms

    def leading_terms(self, state: Floats, count: int) -> tuple[Ints, Floats]:
        """`expand`, cut to the first `count` terms, without ever holding all the others."""
        if count >= len(self.layout.terms):
            return self.expand(state)
        regions, terms = np.empty(len(state), np.int64), np.empty((len(state), count))
        size = max(TERMS_AT_ONCE // len(self.layout.terms), 1)
        for part in (slice(at, at + size) for at in range(0, len(state), size)):
            regions[part], every = self.expand(state[part])
            terms[part] = every[:, :count]
        return regions, terms

    def terms_for(self, model: EncodedModel, state: Floats) -> tuple[Ints, Floats]:
        """The regions, and the terms that the model reads. Most read no `pairwise` products."""
        return self.leading_terms(state, max(self.plain_terms, len(model.term_scaling)))

    def regions_of(self, state: Floats) -> Ints:
        return self.leading_terms(state, 0)[0]

    def check_width(self, *, has_coefficients: bool) -> None:
        """Refuse a model that is too wide to fit. One that is already fitted may still play."""
        _, columns, terms = self.layout.shape
        if terms > self.plain_terms and len(self.features) > MOST_PAIRWISE:
            raise BotsysError(
                f"{self.name} is too wide to fit: `pairwise` makes {terms:,} terms of its "
                f"{len(self.features):,} features. Turn it off, or keep to {MOST_PAIRWISE} features"
            )
        if has_coefficients and columns * terms > MOST_COEFFICIENTS:
            raise BotsysError(
                f"{self.name} is too wide to fit: {terms:,} terms for each of {columns:,} columns "
                f"make over {MOST_COEFFICIENTS:,} weights. Give it fewer features or options"
                f"{', or turn `pairwise` off' if terms > self.plain_terms else ''}"
            )

    def model(
        self, weights: Floats, *, greedy: bool = False, digits: int = SIGNIFICANT_DIGITS
    ) -> Model:
        """A model with these weights, rounded so that its file is small and holds them exactly."""
        rounded = [float(f"{weight:.{digits}g}") + 0.0 for weight in weights.flat]
        weights = np.array(rounded).reshape(weights.shape)
        identity = self.game_slug, self.name, self.full_version
        return Model(*identity, self.layout, weights, greedy)


@kernel
def _products(terms: Floats) -> Floats:
    """Each term times itself and each later one. Term 0 is 1, so the plain terms come first."""
    width = terms.shape[1]
    products = np.empty((len(terms), width * (width + 1) // 2))
    for row in range(len(terms)):
        place = 0
        for first in range(width):
            for second in range(first, width):
                products[row, place] = terms[row, first] * terms[row, second]
                place += 1
    return products
