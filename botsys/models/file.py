"""The `.model` file: JSON that holds all of a model. Loading it runs no code."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import orjson
from pydantic import BaseModel, Field, model_validator

from botsys.migrations.one_hidden_layer import from_one_hidden_layer
from botsys.models.encoded import EncodedModel
from botsys.models.encoding_file import EncodingFile
from botsys.models.model import Family, Layout, Model
from botsys.support.files import read_document

SUFFIX = ".model"

# The bound refuses NaN too, and keeps every score finite.
Weight = Annotated[float, Field(strict=True, ge=-1e100, le=1e100)]


class ModelFile(BaseModel):
    """Format 1 has `coefficients`, and later ones an `encoding` in their place."""

    format: Literal[1, 2, 3]
    game: str
    trainer: str
    feature_version: str
    family: Family = "logistic"
    greedy: bool
    training: dict[str, Any]
    terms: tuple[str, ...]
    columns: tuple[str, ...]
    coefficients: dict[str, list[list[Weight]]] = {}
    """By region: a (columns, terms) matrix or, for a format 1 mlp, a row for each hidden unit."""
    encoding: EncodingFile | None = None

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if not (self.encoding if self.format > 1 else self.coefficients):
            raise ValueError(f"it has no {'encoding' if self.format > 1 else 'coefficients'}")
        if self.format == 2 and self.greedy and self.encoding and self.encoding.valuation:
            self.encoding.valuation = replace(self.encoding.valuation, picks_moves=True)
        lengths = [len(self.terms)] * len(self.columns)
        if self.family == "mlp":
            units = max(map(len, self.coefficients.values()), default=0) or 1
            lengths = [len(self.terms) + len(self.columns) + 2] * units
        for region, rows in self.coefficients.items():
            if [len(row) for row in rows] != lengths:
                raise ValueError(f"the coefficients of {region!r} do not match terms and columns")
        if self.encoding:
            self.model()
        return self

    @classmethod
    def of(cls, model: Model) -> Self:
        body: dict[str, Any]
        if isinstance(model, EncodedModel):
            body = {"format": 3, "encoding": EncodingFile.of(model)}
        else:
            by_region = zip(model.layout.regions, model.weights.tolist(), strict=True)
            body = {"format": 1, "coefficients": dict(by_region)}
        return cls.model_construct(
            game=model.game,
            trainer=model.trainer,
            feature_version=model.feature_version,
            family=model.family,
            greedy=model.greedy,
            training=dict(model.training),
            terms=model.layout.terms,
            columns=model.layout.columns,
            **body,
        )

    def model(self) -> Model:
        regions = self.encoding.blocks if self.encoding else self.coefficients
        layout = Layout(tuple(regions), self.terms, self.columns)
        weights = np.array([*self.coefficients.values()], np.float64)
        identity = self.game, self.trainer, self.feature_version
        plain = Model(*identity, layout, weights, self.greedy, self.training, self.family)
        if self.encoding:
            return self.encoding.model(plain)
        return from_one_hidden_layer(plain) if self.family == "mlp" else plain


def model_bytes(model: Model) -> bytes:
    file = ModelFile.of(model)
    fields = file.model_dump(exclude={"coefficients" if file.encoding else "encoding"})
    return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE)


def contents_of(models: Mapping[str, Model]) -> dict[str, bytes]:
    return {name: model_bytes(model) for name, model in models.items()}


def read_model(path: Path) -> Model:
    return read_document(path, ModelFile, newest_format=3).model()
