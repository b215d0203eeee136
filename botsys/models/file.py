"""The `.model` file: JSON with named coefficients. Loading it runs no code."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import orjson
from pydantic import BaseModel, Field, model_validator

from botsys.models.model import Family, Layout, Model
from botsys.support.files import read_document

SUFFIX = ".model"

# The bound refuses NaN too, and keeps every score finite.
Weight = Annotated[float, Field(strict=True, ge=-1e12, le=1e12)]


class ModelFile(BaseModel):
    format: Literal[1]
    game: str
    trainer: str
    feature_version: str
    family: Family = "logistic"
    greedy: bool
    training: dict[str, Any]
    terms: tuple[str, ...]
    columns: tuple[str, ...]
    coefficients: dict[str, list[list[Weight]]]
    """For each region, a row for each column with a weight for each term; or see `Model`."""

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        lengths = [len(self.terms)] * len(self.columns)
        if self.family == "mlp":
            units = max(map(len, self.coefficients.values()), default=0) or 1
            lengths = [len(self.terms) + len(self.columns) + 2] * units
        for region, rows in self.coefficients.items():
            if [len(row) for row in rows] != lengths:
                raise ValueError(f"the coefficients of {region!r} do not match terms and columns")
        return self

    @classmethod
    def of(cls, model: Model) -> Self:
        return cls(
            format=1,
            game=model.game,
            trainer=model.trainer,
            feature_version=model.feature_version,
            family=model.family,
            greedy=model.greedy,
            training=dict(model.training),
            terms=model.layout.terms,
            columns=model.layout.columns,
            coefficients=dict(zip(model.layout.regions, model.weights.tolist(), strict=True)),
        )

    def model(self) -> Model:
        layout = Layout(tuple(self.coefficients), self.terms, self.columns)
        weights = np.array([*self.coefficients.values()], np.float64)
        identity = self.game, self.trainer, self.feature_version
        return Model(*identity, layout, weights, self.greedy, self.training, self.family)


def model_bytes(model: Model) -> bytes:
    return orjson.dumps(ModelFile.of(model).model_dump(), option=orjson.OPT_APPEND_NEWLINE)


def read_model(path: Path) -> Model:
    return read_document(path, ModelFile).model()
