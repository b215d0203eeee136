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
    averages: dict[str, ModelFile] = {}
    memory: dict[str, tuple[int, str]] = {}
    numbers: dict[str, float] = {}
    """These four are for a run that learns from every step: how it does, the running averages of
    its weights, the size and the packed numbers of each optimiser's state, and its counters."""
    clock_start: float = 0
    """The `seconds` of the history at which the settings' `minutes` began."""
    teacher: dict[str, ModelFile] = {}
    """Until generation 0 is complete: the set that the run starts from, if any."""
    starts: dict[str, ModelFile] = {}
    """What the published set's fits started from: the lessons of steps that were not logged."""
    losses: list[float] = []
    """The curriculum's recent losing rate against each entry of the pool."""
    conclusion: Verdict | None = None
    """On the published set, once the run is over."""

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
        """An installed trainer keeps the run's features, so that no upgrade changes the run.

        A game's own trainer does not: its author changed those on purpose.
        """
        files = self.learner
        return [
            t.at_version(files[t.name].feature_version) if t.game and t.name in files else t
            for t in trainers
        ]

    def starts_for(self, trainers: Sequence[Trainer]) -> dict[str, Model]:
        """Those of `starts` that still have these trainers' features."""
        starts = {name: file.model() for name, file in self.starts.items()}
        usable = (t for t in trainers if t.name in starts and not t.mismatch(starts[t.name]))
        return {trainer.name: starts[trainer.name] for trainer in usable}

    @classmethod
    def of(cls, folders: RunFolders) -> "Checkpoint | None":
        """That of the run in these folders, if there is one."""
        path = folders.checkpoint
        return read_document(path, cls, newest_format=3) if path.exists() else None

    def write(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json().encode())


def under_rules(
    folders: RunFolders, rules: Mapping[str, Any] | None, *, is_continued: bool
) -> RunFolders:
    """With the game under these house rules or, if none are given, those of the run to go on."""
    if not rules and is_continued and folders.game.constructor_rules:
        saved = Checkpoint.of(folders)
        rules = saved.settings.get("rules") if saved else None
    return replace(folders, game=folders.game.with_rules(rules))
