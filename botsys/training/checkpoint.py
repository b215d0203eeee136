"""All that a run needs to go on, beside its logs. Writing it is what completes a generation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, model_validator

from botsys.evaluation.metrics import Metrics
from botsys.learning.trainer import Trainer
from botsys.migrations.checkpoints import migrated
from botsys.models.file import ModelFile
from botsys.models.model import Model
from botsys.support.files import read_document, write_atomically
from botsys.training.ending.verdict import Verdict
from botsys.training.folders import RunFolders
from botsys.training.plan import Plan


class Checkpoint(BaseModel):
    format: Literal[3] = 3
    settings: dict[str, Any]
    history: list[Metrics] = []
    """One entry for each complete generation. Their snapshots are the `past` opponents."""
    log_sizes: dict[str, int] = {}
    """Each trainer's log in bytes. Whatever lies beyond is from an unfinished generation."""
    learner: dict[str, ModelFile] = {}
    """The set that plays the next generation."""
    plan: Plan | None = None
    """How the run learns. This field and the next three are for `OnlineLearner` only."""
    averages: dict[str, ModelFile] = {}
    """The running average of each model's weights."""
    memory: dict[str, tuple[int, str]] = {}
    """Each model's optimiser state, as its length and its packed numbers."""
    numbers: dict[str, float] = {}
    """The algorithm's counters and running statistics."""
    clock_start: float = 0
    """How many seconds the run had already trained when its current `minutes` began."""
    teacher: dict[str, ModelFile] = {}
    """Until generation 0 is complete: the set that the run starts from, if any."""
    starts: dict[str, ModelFile] = {}
    """The models that the published set's fits started from, which hold unlogged learning."""
    losses: list[float] = []
    """The curriculum's recent losing rate against each entry of the pool."""
    conclusion: Verdict | None = None
    """The verdict on the published set, once the run is over."""

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, document: Any) -> Any:
        return migrated(document) if isinstance(document, dict) else document

    @property
    def published(self) -> Metrics | None:
        return next((metrics for metrics in reversed(self.history) if metrics.published), None)

    @property
    def feature_versions(self) -> dict[str, str]:
        return {name: file.feature_version for name, file in self.learner.items()}

    def as_they_were(self, trainers: Sequence[Trainer]) -> list[Trainer]:
        """The trainers at the run's feature versions, so that upgrading botsys changes no run.

        Only installed trainers are held back. A game's author changes its own trainers on purpose.
        """
        files = self.learner
        return [
            t.at_version(files[t.name].feature_version) if t.game and t.name in files else t
            for t in trainers
        ]

    def starts_for(self, trainers: Sequence[Trainer]) -> dict[str, Model]:
        """The models in `starts` whose features still match these trainers."""
        starts = {name: file.model() for name, file in self.starts.items()}
        usable = (t for t in trainers if t.name in starts and not t.mismatch(starts[t.name]))
        return {trainer.name: starts[trainer.name] for trainer in usable}

    @classmethod
    def of(cls, folders: RunFolders) -> "Checkpoint | None":
        """Read the checkpoint of the run in these folders, if there is one."""
        path = folders.checkpoint
        return read_document(path, cls, newest_format=3) if path.exists() else None

    def write(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json().encode())


def under_rules(
    folders: RunFolders, rules: Mapping[str, Any] | None, *, is_continued: bool
) -> RunFolders:
    """The folders with their game under `rules` or, if none are given, a continued run's rules."""
    if not rules and is_continued and folders.game.constructor_rules:
        saved = Checkpoint.of(folders)
        rules = saved.settings.get("rules") if saved else None
    return replace(folders, game=folders.game.with_rules(rules))
