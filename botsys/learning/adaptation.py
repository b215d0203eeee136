"""Lay a model out for a game whose features or options have changed, by matching their names.

The model then plays as it did. A feature that is gone counts as having its usual value, and a new
one gets weights of 0, from which training can go on.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from botsys.learning.companion import Companion
from botsys.learning.trainer import Trainer
from botsys.models.encoded import EncodedModel
from botsys.models.encoding import Cell, Patterns, Scaling, Thresholds
from botsys.models.lookup import LookupModel
from botsys.models.model import Layout, Model
from botsys.models.network import Network, Records
from botsys.steps.names import numbered
from botsys.support.arrays import Floats, Ints

AnyModel = TypeVar("AnyModel", bound=Model)


def adapted(model: AnyModel, trainer: Trainer, fresh: EncodedModel | None = None) -> AnyModel:
    """The model in the trainer's layout. `fresh`, an untrained model, gives new inputs their scale.

    The model is returned unchanged if it shares no feature with the trainer, or if the terms differ
    and the trainer computes its own: only `feature_version` says what those mean.
    """
    old, new = model.layout, trainer.layout
    computes_terms = (trainer.plain if isinstance(trainer, Companion) else trainer).terms
    if old == new or (old.terms != new.terms and (computes_terms or not _overlap(old, new))):
        return model
    regions, terms = _places(old.regions, new.regions), _places(old.terms, new.terms)
    columns = _places(old.columns, new.columns)
    if not isinstance(model, EncodedModel):
        weights = _taken(_taken(_taken(model.weights, regions, 0), columns, 1), terms, 2)
        return replace(model, layout=new, weights=weights)

    scaled = len(model.term_scaling)
    count = trainer.plain_terms if scaled < len(old.terms) else len(new.terms)
    numbered_columns = len(model.column_scaling) and _numbered_columns(model, trainer)
    of_columns = columns[len(columns) - numbered_columns :] - len(old.columns)
    blank = replace(
        model,
        layout=new,
        blocks=_taken(model.blocks, regions, 0),
        term_scaling=_scaling(
            model.term_scaling, terms[: count * bool(scaled)], fresh.term_scaling if fresh else None
        ),
        column_scaling=_scaling(
            model.column_scaling,
            of_columns + len(model.column_scaling),
            fresh.column_scaling if fresh else None,
        ),
    )
    if isinstance(model, Network) and isinstance(blank, Network):
        own = fresh if isinstance(fresh, Network) else None
        return _network(model, blank, terms, columns, own)  # type: ignore[return-value]
    assert isinstance(model, LookupModel) and isinstance(blank, LookupModel)
    return _lookup(model, blank, terms, columns)  # type: ignore[return-value]


def _overlap(old: Layout, new: Layout) -> bool:
    own = {*new.terms} - {"bias"}
    return not own or not own.isdisjoint(old.terms)


def _places(old: Sequence[str], new: Sequence[str]) -> Ints:
    """For each new name, its index among the old ones, or -1."""
    places = {name: place for place, name in enumerate(numbered(old))}
    return np.array([places.get(name, -1) for name in numbered(new)], np.int64)


def _taken(array: np.ndarray, places: Ints, axis: int) -> np.ndarray:
    """`array.take(places, axis)`, with zeros where a place is -1 or out of range."""
    size, widths = array.shape[axis], [(0, int(own == axis)) for own in range(array.ndim)]
    return np.pad(array, widths).take(np.where((places < 0) | (places > size), size, places), axis)


def _moved(places: Ints) -> dict[int, int]:
    """Invert the result of `_places`: map each old index that survives to its new one."""
    return {old: new for new, old in enumerate(places.tolist()) if old >= 0}


def _numbered_columns(model: EncodedModel, trainer: Trainer) -> int:
    """How many of the trainer's last columns hold options' features, rather than their names."""
    has_names = len(model.column_scaling) < len(model.layout.columns)
    return min(trainer.widths()) if has_names else max(trainer.widths())


def _scaling(old: Scaling, places: Ints, fresh: Scaling | None) -> Scaling:
    if fresh is None or len(fresh) != len(places):
        fresh = Scaling(np.zeros(len(places)), np.ones(len(places)))
    is_known = (places >= 0) & (places < len(old))
    centres = np.where(is_known, _taken(old.centres, places, 0), fresh.centres)
    return Scaling(
        centres, np.where(is_known, _taken(old.units, places, 0), fresh.units), old.limit
    )


def _usual(model: EncodedModel, term: int) -> float:
    return model.term_scaling.centres.item(term) if term < len(model.term_scaling) else 0.0


def _lookup(model: LookupModel, blank: LookupModel, terms: Ints, columns: Ints) -> LookupModel:
    moved, cells = _moved(terms), []
    for cell in model.patterns.cells:
        parts = [*zip(cell.terms, cell.weights, strict=True)]
        fixed = sum(weight * _usual(model, term) for term, weight in parts if term not in moved)
        kept = {moved[term]: weight for term, weight in parts if term in moved}
        edges = tuple(edge - fixed for edge in cell.edges)
        cells.append(Cell(tuple(kept), tuple(kept.values()), edges))
    blank = replace(blank, patterns=Patterns(tuple(cells), model.patterns.tuples))
    weights, scaled = model.weights.reshape(model.shape), len(model.term_scaling)
    plain = _taken(weights[:, :, :scaled], terms[: len(blank.term_scaling)], 2)
    weights = np.concatenate([plain, weights[:, :, scaled:]], axis=2)[: blank.shape[0]]
    return replace(blank, weights=_taken(weights, columns, 1).ravel())


def _network(
    model: Network, blank: Network, terms: Ints, columns: Ints, fresh: Network | None
) -> Network:
    moved, scaled = _moved(terms), len(model.term_scaling)
    blocks = scaled + np.arange(blank.blocks.max() + 1)
    flags = [*enumerate(_pairs(model.thresholds), model.input_count - len(model.thresholds))]
    kept = {(moved[term], edge): row for row, (term, edge) in flags if term in moved}
    kept |= {pair: -1 for pair in (_pairs(fresh.thresholds) if fresh else ()) if terms[pair[0]] < 0}
    raised = [row for row, (t, edge) in flags if t not in moved and _usual(model, t) > edge]
    inputs = np.array([*terms[: len(blank.term_scaling)], *blocks, *kept.values()], np.int64)
    lists = [*_records(model, moved, fresh)]
    blank = replace(
        blank,
        thresholds=Thresholds(tuple(term for term, _ in kept), tuple(edge for _, edge in kept)),
        records=tuple(records for records, _, _ in lists),
    )
    blank = replace(blank, weights=np.zeros(blank.weight_count()))

    def of_inputs(weights: Floats) -> Floats:
        """Rows for the new inputs. A lost flag that is usually on is folded into the biases."""
        own: Floats = _taken(weights[: model.input_count], inputs, 0)
        own[len(blank.term_scaling) :][: len(blocks)] += weights[raised].sum(axis=0)
        return own

    old, new = model.layers, blank.layers
    sizes = [2 * each.units for each in model.records]
    pooled = np.split(old.first[model.input_count :], np.cumsum(sizes))
    new.first[:] = np.concatenate([of_inputs(old.first), *(pooled[at] for _, at, _ in lists)])
    new.second[:], new.inward[:] = old.second, _taken(old.inward, columns, 0)
    new.outward[:-1], new.outward[-1] = _taken(old.outward[:-1], columns, 0), old.outward[-1]
    for (own, context), (_, at, fields) in zip(new.records, lists, strict=True):
        own[:], context[:] = _taken(old.records[at][0], fields, 0), of_inputs(old.records[at][1])
    return blank


def _pairs(thresholds: Thresholds) -> list[tuple[int, float]]:
    return [*zip(thresholds.terms, thresholds.edges, strict=True)]


def _records(
    model: Network, moved: dict[int, int], fresh: Network | None
) -> Iterator[tuple[Records, int, Ints]]:
    """Each surviving list of records, its old index, and each field's old index or -1."""
    for at, records in enumerate(model.records):
        places = np.array([[moved.get(term, -1) for term in own] for own in records.inputs])
        places = places[(places >= 0).any(axis=1)]
        if not places.size or not (is_kept := (places >= 0).all(axis=0)).any():
            continue
        alike = (own.places for own in (fresh.records if fresh else ()))
        first = places[0, is_kept]
        now = next((own for own in alike if np.isin(first, own[0]).all()), places[:, is_kept])
        fields = _moved(places[0])
        inputs = tuple(map(tuple, now.tolist()))
        yield Records(inputs, records.units), at, np.array([fields.get(t, -1) for t in inputs[0]])
