"""Make untrained models, with input scalings and patterns measured from some steps."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from botsys.learning.feature_map import FeatureMap
from botsys.learning.features import each_view, patterns_of, scaling_of
from botsys.learning.network_inputs import records_in, thresholds_of
from botsys.models.encoded import EncodedModel
from botsys.models.encoding import Scaling
from botsys.models.lookup import LookupModel
from botsys.models.network import Network, Records
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats

USUAL_WIDTH = 128
SAMPLED = 2000


def new_lookup(trainer: FeatureMap, steps: StepTable) -> LookupModel:
    fields, terms = _fields(trainer, steps)
    weighed = (fields["blocks"].max() + 1) * len(trainer.layout.columns)
    room = trainer.most_weights // weighed - terms.shape[1]
    model = LookupModel(**fields, patterns=patterns_of(terms, trainer.boards, room))
    return replace(model, weights=np.zeros(model.weight_count()))


def new_network(
    trainer: FeatureMap, steps: StepTable, width: int = USUAL_WIDTH, seed: int = 0
) -> Network:
    """A network with hidden layers of `width` and `width // 2` units. All its scores start at 0."""
    fields, terms = _fields(trainer, steps)
    names = np.array(trainer.layout.terms[: terms.shape[1]], object)
    for places in trainer.records:
        names[places] = ""
    lists = [*trainer.records, *records_in(names.tolist(), terms)]
    fields["family"] = "mlp"
    centres, units = fields["term_scaling"].centres, fields["term_scaling"].units
    for places in lists:  # A field is scaled alike in every record.
        shared = scaling_of(terms[:, places].reshape(-1, places.shape[1]))
        centres[places], units[places] = shared.centres, shared.units
    in_records = np.concatenate([[], *(places.ravel() for places in lists)])
    model = Network(
        **fields,
        units=(width, width // 2),
        thresholds=thresholds_of(terms, in_records),
        records=tuple(Records(tuple(map(tuple, each.tolist())), width // 4) for each in lists),
    )
    model = replace(model, weights=np.zeros(model.weight_count()))
    sample = steps.state[:: len(steps) // SAMPLED + 1]
    _randomise(model, model.inputs(*trainer.leading_terms(sample, terms.shape[1])), steps, seed)
    return model


def resized(model: Network, trainer: FeatureMap, width: int = 0) -> Network:
    """A network that scores as this one does, with the trainer's columns and perhaps more units.

    New units get random input weights and zero output weights, after Net2Net (Chen et al., 2016).
    """
    (wide, narrow), rng = model.units, np.random.default_rng(0)
    units = max(width, wide), max(width // 2, narrow)
    grown = replace(model, trainer=trainer.name, layout=trainer.layout, units=units, step=None)
    grown = replace(grown, weights=np.zeros(grown.weight_count()))
    old, new = model.layers, grown.layers
    new.first[:, :wide], new.second[[*range(wide), -1], :narrow] = old.first, old.second
    for added, like in (new.first[:, wide:], old.first), (new.second[:-1, narrow:], old.second):
        added[:] = rng.normal(0, like.std(), added.shape)
    places = {name: place for place, name in enumerate(model.layout.columns)}
    for row, name in enumerate(trainer.layout.columns):
        if name in places:
            new.inward[row, :narrow] = old.inward[places[name]]
            new.outward[row, :narrow] = old.outward[places[name]]
    new.outward[-1, :narrow] = old.outward[-1]
    for own, earlier in zip(chain(*new.records), chain(*old.records), strict=True):
        own[:] = earlier
    return grown


def recast(model: EncodedModel, trainer: FeatureMap, width: int = 0) -> EncodedModel:
    """As `resized`, for either family. A column that the model lacks scores 0."""
    if isinstance(model, Network):
        return resized(model, trainer, width)
    assert isinstance(model, LookupModel)
    known, own = model.layout.columns, model.weights.reshape(model.shape)
    places = [known.index(name) if name in known else -1 for name in trainer.layout.columns]
    weights = np.pad(own, ((0, 0), (0, 1), (0, 0)))[:, places].ravel()
    return replace(model, trainer=trainer.name, layout=trainer.layout, weights=weights)


def _randomise(model: Network, inputs: Floats, steps: StepTable, seed: int) -> None:
    """He-style initialisation, scaled by the inputs' measured norm. The last layer stays 0."""
    rng, layers = np.random.default_rng(seed), model.layers

    def fill(weights: Floats, rows: Floats) -> None:
        length = np.sqrt(np.mean(np.sum(rows**2, axis=-1)) + 1)
        weights[:] = rng.normal(0, 1 / length, weights.shape)

    seen = model.forward(inputs)
    for fields, (own, context) in zip(seen.fields, layers.records, strict=True):
        fill(own, fields)
        fill(context, seen.pooled)
    fill(layers.first, model.forward(inputs).pooled)
    # An input that is always 0 here may never be trained, so its weights start at 0.
    is_idle = ~inputs.any(axis=0)
    for weights in layers.first[: model.input_count], *(context for _, context in layers.records):
        weights[is_idle] = 0
    layers.second[:-1] = rng.normal(0, np.sqrt(2 / model.units[0]), layers.second[:-1].shape)
    if width := steps.candidates.shape[1]:
        fill(layers.inward[-width:], model.column_scaling.apply(steps.candidates))


def new_table(trainer: FeatureMap, steps: StepTable) -> LookupModel:
    """A logit for each option in each of the steps' views, and nothing else."""
    fields, terms = _fields(trainer, steps)
    fields["term_scaling"] = Scaling(np.zeros(0), np.zeros(0))
    model = LookupModel(**fields, patterns=each_view(terms))
    return replace(model, weights=np.zeros(model.weight_count()))


def _fields(trainer: FeatureMap, steps: StepTable) -> tuple[dict[str, Any], Floats]:
    """The constructor arguments that both families share, and the steps' terms.

    Regions that no step falls in share block 0.
    """
    regions, terms = trainer.leading_terms(steps.state, trainer.plain_terms)
    blocks, met = np.zeros(len(trainer.layout.regions), np.int64), np.unique(regions)
    blocks[met] = np.arange(len(met))
    scalings = {"term_scaling": scaling_of(terms), "column_scaling": scaling_of(steps.candidates)}
    return vars(trainer.model(np.zeros(0))) | scalings | {"blocks": blocks}, terms
