"""All that a run needs to go on, beside its logs. Writing it is what completes a generation."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from botsys.evaluation.metrics import Metrics
from botsys.models.file import ModelFile
from botsys.support.files import read_document, write_atomically
from botsys.training.settings import Settings


class Checkpoint(BaseModel):
    format: Literal[1] = 1
    settings: Settings
    history: list[Metrics] = []
    """One entry for each complete generation. Their snapshots are the `past` opponents."""
    log_sizes: dict[str, int] = {}
    """Each trainer's log in bytes. Whatever lies beyond is from an unfinished generation."""
    learner: dict[str, ModelFile] = {}
    """The set that plays the next generation."""
    losses: list[float] = []
    """The curriculum's recent losing rate against each entry of the pool."""

    @property
    def published(self) -> Metrics | None:
        return next((metrics for metrics in reversed(self.history) if metrics.published), None)

    @classmethod
    def read(cls, path: Path) -> "Checkpoint":
        return read_document(path, cls)

    def write(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json().encode())
