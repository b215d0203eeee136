"""A trainer owns one kind of decision: when it applies, its features, its log and its model."""

import re
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any

import numpy as np

from botsys.decisions.picks import Kind, Picks, Topic
from botsys.engine.spec import GameSpec
from botsys.models.model import Family, Layout, Model
from botsys.steps.log import StepLog
from botsys.steps.step import LearningStep
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel
from botsys.support.errors import BotsysError

SIGNIFICANT_DIGITS = 6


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
    regions: tuple[str, ...] = ("all",)
    terms: tuple[str, ...] = ()
    """The names of what `expand` returns. Left empty: a bias, then the game's features."""
    pairwise = False
    """Add the product of every two features to those terms, and the square of each."""
    columns: tuple[str, ...]
    """The names of an option's features."""

    def __init__(self, game: GameSpec) -> None:
        self.name = type(self).__name__
        self.game_slug = game.slug
        self.features = game.features
        self.full_version = f"{game.version}.{self.feature_version}"
        pairs = combinations_with_replacement(self.features if self.pairwise else (), 2)
        terms = self.terms or ("bias", *self.features, *(f"{a} × {b}" for a, b in pairs))
        self.layout = Layout(self.regions, terms, self.columns)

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

    def scores(self, model: Model, picks: Picks) -> Floats:
        candidates = picks.candidate_rows(self.layout.columns)
        self.check_columns(picks.topic, candidates.shape[2])  # The kernels check no bounds.
        return model.scores(*self.expand(picks.state), candidates)

    def check_columns(self, topic: Topic, count: int) -> None:
        if count != len(self.layout.columns):
            raise BotsysError(
                f"the candidates of {topic.name!r} do not have the features that {self.name} "
                f"names: they make {count} columns, and it has {len(self.layout.columns)} "
                f"({', '.join(self.layout.columns)})"
            )

    def model(self, weights: Floats, *, greedy: bool = False, family: Family = "logistic") -> Model:
        """A model with these weights, rounded so that its file is small and holds them exactly."""
        rounded = [float(f"{weight:.{SIGNIFICANT_DIGITS}g}") + 0.0 for weight in weights.flat]
        weights = np.array(rounded).reshape(weights.shape)
        identity = self.game_slug, self.name, self.full_version
        return Model(*identity, self.layout, weights, greedy, family=family)

    def mismatch(self, model: Model) -> str | None:
        """Why this trainer cannot use the model, if it cannot."""
        if (model.game, model.trainer) != (self.game_slug, self.name):
            return f"it is {model.trainer}'s model for {model.game}"
        if model.feature_version != self.full_version:
            return f"its feature version is {model.feature_version}, not {self.full_version}"
        if model.layout != self.layout:
            return f"its features are not those of {self.name}"
        return None

    def log(self, folder: Path) -> StepLog:
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", self.name).lower()
        return StepLog(folder / f"{self.game_slug}-{words}.jsonl")

    def parse(self, fields: Any) -> LearningStep:
        """A line of this trainer's log as a step, or ValueError."""
        step = LearningStep.parse(fields)
        if len(step.state) != len(self.features):
            raise ValueError(f"stateVector has {len(step.state)} numbers, not {len(self.features)}")
        if any(len(row) != len(self.layout.columns) for row in step.decision.candidates or ()):
            raise ValueError(f"each candidate must have {len(self.layout.columns)} numbers")
        return step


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
