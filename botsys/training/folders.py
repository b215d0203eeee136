"""Where a run keeps its models and logs, and the guards that keep other runs out of them."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from botsys.bots.catalog import trainers_of
from botsys.engine.spec import GameSpec
from botsys.evaluation.metrics import METRICS_FILE, read_metrics
from botsys.learning.buckets import BucketTrainer
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.models.manifest import read_manifest
from botsys.models.registry import DRAFT, PUBLISHED_FILE, REMOVED, ModelRegistry
from botsys.steps.episodes import ledger_of
from botsys.steps.log import StepLog
from botsys.steps.names import NamesFile
from botsys.support.errors import BotsysError
from botsys.support.files import remove_drafts

USUAL_MODELS = Path("models")
CHECKPOINT = "checkpoint.json"
SERVERS_NOTES = "notes.json"
"""A file that a server writes beside the snapshots, once it has saved or served one."""

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunFolders:
    game: GameSpec
    models: Path
    data: Path
    model_set: str = "bot"

    @classmethod
    def of(
        cls, game: GameSpec, models: Path | None, data: Path | None, model_set: str = "bot"
    ) -> "RunFolders":
        """By default `models` and `data`. If only `models` is given, the logs go inside it."""
        usual_data = models / "data" if models else Path("data")
        return cls(game, models or USUAL_MODELS, data or usual_data, model_set)

    @property
    def registry(self) -> ModelRegistry:
        return ModelRegistry(self.models)

    @property
    def place(self) -> tuple[str, str]:
        """The registry's key for the run's snapshots: the game's slug and the set's name."""
        return self.game.slug, self.model_set

    @property
    def snapshots(self) -> Path:
        return self.registry.folder(*self.place)

    @property
    def logs(self) -> Path:
        return self.data if self.model_set == "bot" else self.data / self.model_set

    @property
    def checkpoint(self) -> Path:
        return self.logs / f"{self.game.slug}-{CHECKPOINT}"

    @property
    def fingerprint(self) -> Path:
        """The file with the fingerprint of the game that the logs and the checkpoint come from."""
        return self.logs / f"{self.game.slug}-fingerprint.json"

    @property
    def ledger(self) -> Path:
        return ledger_of(self.logs, self.game.slug)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out. The system frees the locks if this process dies."""
        with _locked(self.logs / f".{self.game.slug}.lock"), self.snapshots_locked():
            self._remove_drafts()
            yield

    def snapshots_locked(self) -> AbstractContextManager[None]:
        """The lock to hold while changing which snapshot is in service."""
        return _locked(self.snapshots / ".lock")

    def _remove_drafts(self) -> None:
        """Delete the hidden temporary files and folders that a killed process left behind."""
        for prefix in DRAFT, REMOVED:
            for folder in self.snapshots.glob(f"{prefix}*"):
                shutil.rmtree(folder, ignore_errors=True)
        for draft in self.snapshots.glob(f"g*/.*.{'[0-9a-f]' * 8}"):
            draft.unlink(missing_ok=True)
        for path in self._files():
            remove_drafts(path)

    def _files(self) -> list[Path]:
        """All that a run writes, but for its snapshots. The checkpoint is the last."""
        logs = self._step_logs()
        return [
            *(self.snapshots / name for name in (PUBLISHED_FILE, METRICS_FILE)),
            *(path for log in logs for path in (log.path, NamesFile.beside(log))),
            self.fingerprint,
            self.checkpoint,
        ]

    def _step_logs(self) -> list[StepLog]:
        return [t.log(self.logs) for t in trainers_of(self.game) if self._logs_here(t)]

    def _logs_here(self, trainer: Trainer) -> bool:
        is_table = isinstance(trainer, BucketTrainer)  # A Q-table always plays as ~bot.
        return trainer.model_set in (self.model_set, "*", COMPANIONS) or (
            is_table and self.model_set == "bot"
        )

    def check_nothing_posted(self) -> None:
        """Refuse to train where episodes were posted, since a run cuts and deletes its logs."""
        if self.ledger.exists():
            raise BotsysError(
                f"{self.logs} holds episodes that were posted or recorded for a game called "
                f"{self.game.name}. "
                "Learn from them (botsys retrain), or train with another --data folder"
            )

    def check_no_run(self) -> None:
        """Refuse to store episodes in a folder that holds a training run's logs."""
        if self.checkpoint.exists():
            raise BotsysError(
                f"the data folder holds a training run of a game called {self.game.name}, "
                "whose logs have the same names; give another folder"
            )

    def _check_logs_are_a_runs(self) -> None:
        self.check_nothing_posted()
        for log in self._step_logs():
            if log.size() and not self.checkpoint.exists():
                raise BotsysError(
                    f"{log.path} has no checkpoint beside it, so no run could make it again. "
                    "Learn from it (botsys retrain), move it, or train with another --data folder"
                )

    def _trained_here(self) -> list[str]:
        """The snapshots that a run made in this folder, as against those that were put there."""
        versions = self.registry.versions(*self.place)
        recorded = {metrics.version for metrics in read_metrics(self.snapshots)}
        # `publish` copies a run's metrics too, but only one of the snapshots that they list.
        is_a_run = recorded <= {*versions} and (len(recorded) > 1 or self.checkpoint.exists())

        def is_own(version: str) -> bool:
            manifest = read_manifest(self.snapshots / version)
            return manifest.origin == "train" if manifest else is_a_run and version in recorded

        return [*filter(is_own, versions)]

    def clear(self, overwrite: bool) -> None:
        """Make way for a new run. Only an earlier run's own files go, and only with `overwrite`."""
        self._check_logs_are_a_runs()
        versions, files = self.registry.versions(*self.place), [*filter(Path.exists, self._files())]
        if (versions or files) and not overwrite:
            resume = "go on with it (--resume), " if self.checkpoint.exists() else ""
            raise BotsysError(
                f"{self.snapshots if versions else files[0].parent} holds an earlier run: {resume}"
                "replace it (--overwrite), or name other folders (--models, --data)"
            )
        own = self._trained_here()
        if kept := [version for version in versions if version not in own]:
            logger.info(
                "No run made these in %s, so they stay: %s", self.snapshots, ", ".join(kept)
            )
        else:
            (self.snapshots / SERVERS_NOTES).unlink(missing_ok=True)
        if kept and self.registry.published(*self.place) in kept:
            files.remove(self.snapshots / PUBLISHED_FILE)
        for version in own:
            shutil.rmtree((self.snapshots / version).rename(self.snapshots / f"{REMOVED}{version}"))
        # The checkpoint goes last, so that an interrupted clearing can be done again.
        for path in files:
            path.unlink()


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path, timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise BotsysError(
            f"another run is training in {path.parent}, or publishing there; "
            "wait until it ends, or stop it"
        ) from error
    try:
        yield
    finally:
        lock.release()
