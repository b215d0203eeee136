"""The part of a model's file that says how it encodes its inputs, and holds its packed weights."""

import base64
import zlib
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, model_validator

from botsys.models.encoded import EncodedModel
from botsys.models.encoding import Cell, Patterns, Scaling, Thresholds
from botsys.models.lookup import LookupModel
from botsys.models.model import Model
from botsys.models.network import Network, Records
from botsys.models.valuation import Valuation
from botsys.support.arrays import Floats

MOST_WEIGHTS = 20_000_000
_OF_NETWORKS = "units", "thresholds", "records", "afterstate_scale"


class _Strict(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class _ScalingFile(_Strict):
    centres: list[float]
    units: list[PositiveFloat]
    limit: PositiveFloat

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.centres) != len(self.units):
            raise ValueError("there must be a unit for each centre")
        return self

    @classmethod
    def of(cls, scaling: Scaling) -> Self:
        centres, units = scaling.centres.tolist(), scaling.units.tolist()
        return cls(centres=centres, units=units, limit=scaling.limit)

    def scaling(self) -> Scaling:
        return Scaling(np.array(self.centres, float), np.array(self.units, float), self.limit)


class EncodingFile(_Strict):
    terms: _ScalingFile
    columns: _ScalingFile
    blocks: dict[str, NonNegativeInt] = Field(min_length=1)
    """The index of each region's block of weights, by the region's name."""
    cells: tuple[Cell, ...] = ()
    patterns: tuple[Annotated[tuple[NonNegativeInt, ...], Field(max_length=24)], ...] = ()
    units: tuple[Annotated[int, Field(ge=1)], Annotated[int, Field(ge=1)]] = (1, 1)
    thresholds: Thresholds = Thresholds()
    records: tuple[Records, ...] = ()
    afterstate_scale: PositiveFloat = 1.0
    valuation: Valuation | None = None
    step: Annotated[float, Field(gt=0, le=1e6)] | None = None
    weights: str

    @classmethod
    def of(cls, model: EncodedModel) -> Self:
        own: dict[str, Any] = {}
        if isinstance(model, Network):
            own = {name: getattr(model, name) for name in _OF_NETWORKS}
        if isinstance(model, LookupModel):
            own = {"cells": model.patterns.cells, "patterns": model.patterns.tuples}
        return cls(
            terms=_ScalingFile.of(model.term_scaling),
            columns=_ScalingFile.of(model.column_scaling),
            blocks=dict(zip(model.layout.regions, model.blocks.tolist(), strict=True)),
            valuation=model.valuation,
            step=model.step,
            weights=pack(model.weights, model.step),
            **own,
        )

    def model(self, plain: Model) -> EncodedModel:
        """Add this encoding to `plain`, which holds the model's names and layout.

        The kernels check no bounds, so every index is checked here.
        """
        terms, columns = self.terms.scaling(), self.columns.scaling()
        read = [*self.thresholds.terms, *(term for cell in self.cells for term in cell.terms)]
        if (
            len(terms) > len(plain.layout.terms)
            or len(columns) > len(plain.layout.columns)
            or any(not 0 <= term < len(plain.layout.terms) for term in read)
            or len(self.thresholds.terms) != len(self.thresholds.edges)
            or not all(_are_sound(records, len(terms)) for records in self.records)
            or any(len(cell.terms) != len(cell.weights) for cell in self.cells)
            or any(cell >= len(self.cells) for pattern in self.patterns for cell in pattern)
        ):
            raise ValueError("its encoding does not match its terms and columns")
        shared: dict[str, Any] = dict(vars(plain))
        shared |= {
            "term_scaling": terms,
            "column_scaling": columns,
            "blocks": np.array([*self.blocks.values()]).clip(max=MOST_WEIGHTS).astype(np.int64),
            "valuation": self.valuation,
            "step": self.step,
        }
        model: EncodedModel
        if plain.family == "mlp":
            model = Network(**shared, **{name: getattr(self, name) for name in _OF_NETWORKS})
        else:
            model = LookupModel(**shared, patterns=Patterns(self.cells, self.patterns))
        return replace(model, weights=unpack(self.weights, self.step, model.weight_count()))


def _are_sound(records: Records, terms: int) -> bool:
    is_grid = len({*map(len, records.inputs)}) == 1 and records.places.size > 0
    return (
        is_grid and records.units > 0 and 0 <= records.places.min() <= records.places.max() < terms
    )


def pack(numbers: Floats, step: float | None) -> str:
    """Base64 of zlib of little-endian numbers: 16-bit multiples of `step`, or else doubles."""
    plain = numbers.astype("<f8") if step is None else np.round(numbers / step).astype("<i2")
    return base64.b64encode(zlib.compress(plain.tobytes(), 1 if step is None else 6)).decode()


def unpack(text: str, step: float | None, count: int) -> Floats:
    kind = np.dtype("<f8" if step is None else "<i2")
    if not 0 < count <= MOST_WEIGHTS:
        raise ValueError(f"it calls for {count:,} weights; a model may have {MOST_WEIGHTS:,}")
    try:
        packed = zlib.decompressobj()
        plain = packed.decompress(base64.b64decode(text), count * kind.itemsize + 1)
    except zlib.error as error:
        raise ValueError(f"its weights are damaged: {error}") from error
    if len(plain) != count * kind.itemsize or not packed.eof:
        raise ValueError("its weights do not match its encoding")
    numbers: Floats = np.frombuffer(plain, kind) * (step or 1.0)
    if not np.isfinite(numbers).all():
        raise ValueError("a weight is NaN or infinite")
    return numbers


def quantised(model: EncodedModel, most_bytes: int) -> EncodedModel:
    """The model with weights rounded until they pack into `most_bytes`, or the step reaches 1."""
    weights, step = model.weights.astype(np.float64), 2.0**-10
    while np.abs(weights).max() > step * (2**15 - 1):
        step *= 2
    while len(pack(weights, step)) > most_bytes and step < 1:
        step *= 2
    return replace(model, weights=np.round(weights / step) * step, step=step)
