"""A trainer owns one kind of decision: when it applies, its features, its log and its fit."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any

import numpy as np

from botsys.decisions.picks import Kind, Picks, Topic
from botsys.engine.spec import Board, GameSpec
from botsys.learning import imitation, tabular
from botsys.learning.advantages import with_rewards
from botsys.learning.new_models import new_network
from botsys.learning.options import FitOptions
from botsys.models.encoded import EncodedModel
from botsys.models.encoding_file import quantised
from botsys.models.model import Layout, Model
from botsys.steps.log import StepLog
from botsys.steps.names import Names
from botsys.steps.step import LearningStep
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel
from botsys.support.errors import BotsysError

SIGNIFICANT_DIGITS = 6
MOST_PAIRWISE = 128
"""Features, which make 8,385 terms."""
MOST_COEFFICIENTS = 1_000_000
"""Of one region, in a model that weighs every term for every column."""
MOST_BOARD_WEIGHTS = 500_000
"""A policy for a board needs a weight for every line of squares and every option."""
TERMS_AT_ONCE = 4_000_000
COMPANIONS = "look-ahead"
"""The `model_set` of the trainers that botsys itself adds to whichever set it trains."""

logger = logging.getLogger(__name__)


class Trainer:
    game: str | None = None
    """The game that it serves, if it is found through an entry point; "*" for all of them."""
    model_set = "bot"
    kind: Kind
    decision: str | None = None
    phase: str | None = None
    phrase: str | None = None
    """It applies to decisions of its kind that match each of these three that is set."""

    feature_version = 1
    """Raise it when `expand` changes what a region or term means."""
    earlier: Sequence[type["Trainer"]] = ()
    """Trainers with the features of earlier versions, which go on playing those models."""
    game_version: int | None = None
    """For one of those, the version of the game that its models were trained on, if not this."""
    regions: tuple[str, ...] = ("all",)
    terms: tuple[str, ...] = ()
    """The names of what `expand` returns. Left empty: a bias, then the game's features."""
    pairwise = False
    """Add the product of every two features to those terms, and the square of each."""
    columns: tuple[str, ...]
    """The names of an option's features."""
    fewest_steps = 0
    """How many of each region's latest steps it fits on, however old, if a run keeps fewer."""
    damping: tuple[float, ...] = ()
    """For each region, how much of mirror descent's damping it needs, from 0 to 1. Mixed play
    between equals circles without it, and other play is sharper without it. Left empty: all."""
    most_weights = 100_000
    """For a logistic model that makes its own inputs. It bounds the patterns."""

    def __init__(self, game: GameSpec) -> None:
        self.name = type(self).__name__
        self.game_slug = game.slug
        self.features, self._added_features = game.features, game.added_features
        self.full_version = f"{self.game_version or game.version}.{self.feature_version}"
        pairs = combinations_with_replacement(self.features if self.pairwise else (), 2)
        terms = self.terms or ("bias", *self.features, *(f"{a} × {b}" for a, b in pairs))
        self.layout = Layout(self.regions, terms, self.columns)
        self.plain_terms = len(self.terms) or 1 + len(self.features)
        """How many terms precede the `pairwise` products, which patterns and networks replace."""
        self.has_own_terms = bool(self.terms) or type(self).expand is not Trainer.expand
        shifted = [board._replace(first=board.first + 1) for board in game.board_layouts]
        self.boards: Sequence[Board] = [] if self.terms else shifted
        """Where they lie among the terms, as `records` says of lists of like things."""
        self.most_weights = max(self.most_weights, MOST_BOARD_WEIGHTS * bool(self.boards))
        self.records: Sequence[Ints] = [] if self.terms else [1 + r for r in game.record_layouts]
        self._earlier = [cls(game) for cls in self.earlier if cls is not type(self)]
        for trainer in self._earlier:
            trainer.name, trainer.model_set = self.name, self.model_set
            trainer.decision = trainer.decision or self.decision

    def fit(self, steps: StepTable, options: FitOptions) -> Model | None:
        """The model to publish, from logged steps. None if they teach nothing."""
        # Imported here, so that a server which only plays starts without scikit-learn.
        from botsys.learning import logistic, outcomes

        if options.method == "winners":
            return logistic.copy_winners(self, steps)
        if options.method == "imitation" and isinstance(start := options.start, EncodedModel):
            if tabular.is_table(start):
                return quantised(tabular.imitate(self, start, steps), options.most_bytes)
            return quantised(imitation.imitate(self, start, steps, options), options.most_bytes)
        has_playouts = not np.isnan(steps.playouts).all()
        if options.method == "imitation" or has_playouts:
            policy: Model
            if options.family == "mlp":
                policy = imitation.imitate(self, new_network(self, steps), steps, options)
            else:
                policy = logistic.imitate(self, steps)
            if options.method == "advantages":
                earned = with_rewards(steps, options.playouts)
                policy = self.partial_fit(earned, replace(options, start=policy))
            if isinstance(policy, EncodedModel):
                return quantised(policy, options.most_bytes)
            return policy
        if outcomes.are_all_wins(steps):
            return logistic.imitate(self, steps)
        if same := outcomes.one_class(steps):
            cause = f"one class only, every step has one {same}; --method imitation would copy them"
            logger.warning("%s is skipped: %s", self.name, cause)
            return None
        return outcomes.improve(self, logistic.imitate(self, steps), steps)

    def partial_fit(self, steps: StepTable, options: FitOptions) -> Model:
        """`options.start`, moved one step toward the options whose playouts paid."""
        from botsys.learning import logistic

        assert options.start
        if isinstance(options.start, EncodedModel):
            return imitation.mirror_step(self, options.start, steps, options)
        return logistic.improve(self, options.start, steps, options)

    def at_version(self, version: str) -> "Trainer":
        """The trainer of this name that has this version of the features, or else this one."""
        return next((each for each in self._earlier if each.full_version == version), self)

    def applies_to(self, topic: Topic) -> bool:
        return (
            topic.kind == self.kind
            and self.decision in (None, topic.name)
            and self.phase in (None, topic.phase)
            and (self.phrase or "").casefold() in topic.text.casefold()
        )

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

    def scores(self, model: Model, picks: Picks) -> Floats:
        if picks.candidates is not None:
            self.check_columns(picks.topic, picks.candidates.shape[2])
        return model.scores(*self.expand(picks.state), picks)

    def widths(self) -> tuple[int, ...]:
        """How many numbers an option may come with."""
        return (len(self.layout.columns),)

    def check_columns(self, topic: Topic, count: int) -> None:
        if count not in self.widths():
            raise BotsysError(
                f"the candidates of {topic.name!r} do not have the features that {self.name} "
                f"names: they make {count} columns, and it has {len(self.layout.columns)} "
                f"({', '.join(self.layout.columns)})"
            )

    def model(
        self, weights: Floats, *, greedy: bool = False, digits: int = SIGNIFICANT_DIGITS
    ) -> Model:
        """A model with these weights, rounded so that its file is small and holds them exactly."""
        rounded = [float(f"{weight:.{digits}g}") + 0.0 for weight in weights.flat]
        weights = np.array(rounded).reshape(weights.shape)
        identity = self.game_slug, self.name, self.full_version
        return Model(*identity, self.layout, weights, greedy)

    def mismatch(self, model: Model) -> str | None:
        """Why this trainer cannot use the model, if it cannot."""
        if (model.game, model.trainer) != (self.game_slug, self.name):
            return f"it is {model.trainer}'s model for {model.game}"
        if model.feature_version != self.full_version:
            return f"its feature version is {model.feature_version}, not {self.full_version}"
        if model.layout != self.layout:
            return f"its features are not those that {self.name} has now"
        return None

    @property
    def names(self) -> Names:
        """Of the numbers in the steps that it logs."""
        return Names(tuple(self.features), tuple(self.layout.columns))

    def log(self, folder: Path) -> StepLog:
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", self.name).lower()
        return StepLog(folder / f"{self.game_slug}-{words}.jsonl")

    def parse(self, fields: Any) -> LearningStep:
        """A line of this trainer's log as a step, or ValueError."""
        step = LearningStep.parse(fields)
        if 0 < (missing := len(self.features) - len(step.state)) <= len(self._added_features):
            step.state += self._added_features[-missing:]
        if len(step.state) != len(self.features):
            raise ValueError(f"stateVector has {len(step.state)} numbers, not {len(self.features)}")
        if any(len(row) not in self.widths() for row in step.decision.candidates or ()):
            raise ValueError(f"each candidate must have {len(self.layout.columns)} numbers")
        return step

    def outdated(self, version: str) -> bool:
        """Whether the numbers of a step that was logged at this feature version mean other things.

        A log holds the game's own features, so a new `expand` can still read it.
        """
        if self.kind not in (
            "yes-no",
            "multiple-choice",
            "choice",
        ):  # Its candidates may have changed.
            return version != self.full_version
        return version.partition(".")[0] != self.full_version.partition(".")[0]


@kernel
def _products(terms: Floats) -> Floats:
    """Each term times itself and each later one. The first is the bias, so the terms lead."""
    width = terms.shape[1]
    products = np.empty((len(terms), width * (width + 1) // 2))
    for row in range(len(terms)):
        place = 0
        for first in range(width):
            for second in range(first, width):
                products[row, place] = terms[row, first] * terms[row, second]
                place += 1
    return products
