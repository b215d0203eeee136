"""A model and its trainer's feature computations, as data for the JavaScript and ONNX exports."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from botsys.engine.spec import GameSpec
from botsys.export.formula import Formula, unknowns
from botsys.export.samples import state_vectors
from botsys.export.symbolic import search_sorted, take
from botsys.export.tracing import trace
from botsys.learning.trainer import Trainer
from botsys.models.encoded import EncodedModel
from botsys.models.encoding import Patterns
from botsys.models.lookup import LookupModel
from botsys.models.model import Model
from botsys.models.network import Network
from botsys.support.errors import BotsysError


@dataclass(frozen=True)
class Portable:
    trainer: Trainer
    model: Model
    state: Formula
    """Maps the features to: the index of the weight block, the inputs, each pattern's entry."""
    inputs: int
    option: Formula
    """Scales the last columns of an option, as the model's `column_scaling` does."""

    @classmethod
    def of(cls, game: GameSpec, trainer: Trainer, model: Model) -> "Portable":
        features = unknowns(len(trainer.features))
        region, terms = _expanded(game, trainer, features)
        if not isinstance(model, EncodedModel):
            state = Formula.of(features[0], [region, *terms])
            return cls(trainer, model, state, len(terms), Formula.of([], []))
        (inputs,) = trace(model.term_scaling.apply, terms[None])
        entries = _entries(model.patterns, terms) if isinstance(model, LookupModel) else []
        if isinstance(model, Network):
            pairs = zip(model.thresholds.terms, model.thresholds.edges, strict=True)
            inputs = [*inputs, *(search_sorted([edge], terms[term]) for term, edge in pairs)]
        state = Formula.of(features[0], [take(model.blocks, region), *inputs, *entries])
        columns = unknowns(len(model.column_scaling))
        option = Formula.of(columns[0], trace(model.column_scaling.apply, columns)[0])
        return cls(trainer, model, state, len(inputs), option)

    @property
    def table_shape(self) -> tuple[int, int, int]:
        """The shape of a logistic model's weights: (blocks, columns, inputs + pattern entries)."""
        return self.model.shape if isinstance(self.model, LookupModel) else self.model.layout.shape


def routes_of(trainer: Trainer) -> list[dict[str, str]]:
    """`applies_to` as data: a decision must match every field of at least one route."""
    wanted = {"name": trainer.decision, "phase": trainer.phase, "phrase": trainer.phrase}
    route = {"kind": trainer.kind} | {key: said for key, said in wanted.items() if said is not None}
    if name := getattr(trainer, "declared_name", None):
        return [{"kind": trainer.kind, "name": name}, *[route] * (len(route) > 1)]
    if type(trainer).applies_to is not Trainer.applies_to:
        raise BotsysError(
            f"{trainer.name} cannot be exported: it has an `applies_to` of its own. "
            "Route its decisions by `decision`, `phase` and `phrase`"
        )
    return [route]


def _expanded(game: GameSpec, trainer: Trainer, features: Any) -> tuple[Any, Any]:
    """Trace `expand` to a symbolic region and terms, and check those on sample states."""
    try:
        if type(trainer).scores is not Trainer.scores:
            raise BotsysError("it has `scores` of its own")
        (region,), (terms,) = trace(trainer.expand, features)
        states = state_vectors(game, trainer.features)
        traced = Formula.of(features[0], [region, *terms])(states)
        if not np.allclose(traced, np.column_stack(trainer.expand(states)), 1e-9, 1e-9, True):
            raise BotsysError("as a formula of one state, its `expand` gives other numbers")
    except BotsysError as error:
        raise BotsysError(
            f"{trainer.name} cannot be exported: {error}. "
            "Keep `expand` to arithmetic, or work those terms out in `observe`"
        ) from error
    return region, np.asarray(terms, object)


def _entries(patterns: Patterns, terms: Any) -> list[Any]:
    bins = [
        search_sorted(sorted(cell.edges), _total([*terms[list(cell.terms)] * cell.weights]))
        for cell in patterns.cells
    ]
    entries = []
    for cells, offset in zip(patterns.tuples, patterns.offsets.tolist(), strict=False):
        filling = 0
        for cell in cells:
            filling = filling * patterns.cells[cell].bins + bins[cell]
        entries.append(filling + offset)
    return entries


def _total(numbers: list[Any]) -> Any:
    """Sum as a balanced tree, since a graph is as deep as its longest chain of steps."""
    half = len(numbers) // 2
    return _total(numbers[:half]) + _total(numbers[half:]) if half else sum(numbers)
