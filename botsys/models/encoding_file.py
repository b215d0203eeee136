"""The part of a model's file that says how it encodes its inputs, and holds its packed weights."""

import base64
import zlib
from dataclasses import fields, replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveFloat, model_validator

from botsys.models.encoded import EncodedModel
from botsys.models.encoding import Cell, Patterns, Scaling
from botsys.models.lookup import LookupModel
from botsys.models.model import Model
from botsys.models.network import Network, layers
from botsys.models.valuation import Valuation
from botsys.support.arrays import Floats

MOST_WEIGHTS = 20_000_000
NO_LIMIT = 1e300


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
    """By region."""
    cells: tuple[Cell, ...] = ()
    patterns: tuple[Annotated[tuple[NonNegativeInt, ...], Field(max_length=24)], ...] = ()
    units: tuple[Annotated[int, Field(ge=1)], Annotated[int, Field(ge=1)]] = (1, 1)
    valuation: Valuation | None = None
    step: Annotated[float, Field(gt=0, le=1e6)] | None = None
    weights: str
    squares: str | None = None

    @classmethod
    def of(cls, model: EncodedModel) -> Self:
        own: dict[str, Any] = {"units": model.units} if isinstance(model, Network) else {}
        if isinstance(model, LookupModel):
            own = {"cells": model.patterns.cells, "patterns": model.patterns.tuples}
        return cls(
            terms=_ScalingFile.of(model.term_scaling),
            columns=_ScalingFile.of(model.column_scaling),
            blocks=dict(zip(model.layout.regions, model.blocks.tolist(), strict=True)),
            valuation=model.valuation,
            step=model.step,
            weights=pack(model.weights, model.step),
            squares=None if model.squares is None else pack(model.squares, None),
            **own,
        )

    def model(self, plain: Model) -> EncodedModel:
        """`plain` gives the names. The kernels check no bounds, so every index is checked here."""
        terms, columns = self.terms.scaling(), self.columns.scaling()
        if (
            len(terms) > len(plain.layout.terms)
            or len(columns) > len(plain.layout.columns)
            or any(
                not 0 <= term < len(plain.layout.terms)
                for cell in self.cells
                for term in cell.terms
            )
            or any(len(cell.terms) != len(cell.weights) for cell in self.cells)
            or any(cell >= len(self.cells) for pattern in self.patterns for cell in pattern)
        ):
            raise ValueError("its encoding does not match its terms and columns")
        shared: dict[str, Any] = _fields_of(plain)
        shared |= {
            "term_scaling": terms,
            "column_scaling": columns,
            "blocks": np.array([*self.blocks.values()]).clip(max=MOST_WEIGHTS).astype(np.int64),
            "valuation": self.valuation,
            "step": self.step,
        }
        model: EncodedModel
        if plain.family == "mlp":
            model = Network(**shared, units=self.units)
        else:
            model = LookupModel(**shared, patterns=Patterns(self.cells, self.patterns))
        weights = _unpack(self.weights, self.step, model.weight_count())
        squares = _unpack(self.squares, None, model.square_count()) if self.squares else None
        return replace(model, weights=weights, squares=squares)


def pack(numbers: Floats, step: float | None) -> str:
    """Base64 of zlib of little-endian numbers: 16-bit multiples of `step`, or else doubles."""
    plain = numbers.astype("<f8") if step is None else np.round(numbers / step).astype("<i2")
    return base64.b64encode(zlib.compress(plain.tobytes(), 1 if step is None else 6)).decode()


def _unpack(text: str, step: float | None, count: int) -> Floats:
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


def from_one_hidden_layer(old: Model) -> Network:
    """Format 1's mlp, which had for each region units that read terms and columns together.

    Its terms pass through the first layer as their positive and negative parts. The regions'
    units stand side by side, and a large bias shuts off those of the other regions.
    """
    (regions, units, _), (_, columns, terms) = old.weights.shape, old.layout.shape
    model = Network(
        **_fields_of(old),
        term_scaling=Scaling(np.zeros(terms), np.ones(terms), NO_LIMIT),
        column_scaling=Scaling(np.zeros(columns), np.ones(columns), NO_LIMIT),
        blocks=np.arange(regions),
        units=(2 * terms + regions, regions * units),
    )
    model = replace(model, weights=np.zeros(model.weight_count()))
    first, second, inward, outward = layers(model.weights, model.shape)
    first[:terms, : 2 * terms] = np.hstack([np.eye(terms), -np.eye(terms)])
    first[terms:, 2 * terms :] = np.eye(regions)
    rows = old.weights.reshape(regions * units, -1).T
    second[: 2 * terms] = np.vstack([rows[:terms], -rows[:terms]])
    second[2 * terms : -1] = -1e30 * (1 - np.eye(regions)).repeat(units, axis=1)
    inward[:], second[-1], outward[-1] = rows[terms:-2], rows[-2], rows[-1]
    return model


def _fields_of(model: Model) -> dict[str, Any]:
    return {field.name: getattr(model, field.name) for field in fields(Model)}
