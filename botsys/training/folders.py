"""Where a run keeps its models and logs, and the guards that keep other runs out of them."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from botsys.bots.catalog import trainers_of
from botsys.engine.spec import GameSpec
from botsys.evaluation.metrics import read_metrics
from botsys.learning.buckets import BucketTrainer
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.models.registry import ModelRegistry
from botsys.steps.episodes import ledger_of
from botsys.steps.log import StepLog
from botsys.support.errors import BotsysError

CHECKPOINT = "checkpoint.json"
SERVERS_NOTES = "notes.json"
"""It lies among the snapshots once a server has saved or served one."""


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
        return cls(game, models or Path("models"), data or usual_data, model_set)

    @property
    def registry(self) -> ModelRegistry:
        return ModelRegistry(self.models)

    @property
    def place(self) -> tuple[str, str]:
        """What the registry knows the run's snapshots by."""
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
    def ledger(self) -> Path:
        return ledger_of(self.logs, self.game.slug)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second trainer out. The system frees the locks if this process dies."""
        with ExitStack() as stack:
            for lock in (self.logs / f".{self.game.slug}.lock", self.snapshots / ".lock"):
                try:
                    lock.parent.mkdir(parents=True, exist_ok=True)
                    stack.enter_context(FileLock(lock, timeout=0))
                except Timeout as error:
                    raise BotsysError(f"another run is training in {lock.parent}") from error
            yield

    def _logs_here(self, trainer: Trainer) -> bool:
        is_table = isinstance(trainer, BucketTrainer)  # It always plays as ~bot.
        return trainer.model_set in (self.model_set, "*", COMPANIONS) or (
            is_table and self.model_set == "bot"
        )

    def check_nothing_posted(self) -> None:
        """A run deletes and cuts its logs, and posted episodes cannot be played again."""
        if self.ledger.exists():
            raise BotsysError(
                f"{self.logs} holds episodes that were posted or recorded for a game called "
                f"{self.game.name}. "
                "Learn from them (botsys retrain), or train with another --data folder"
            )

    def check_no_run(self) -> None:
        """Before episodes are stored here."""
        if self.checkpoint.exists():
            raise BotsysError(
                f"the data folder holds a training run of a game called {self.game.name}, "
                "whose logs have the same names; give another folder"
            )

    def _check_all_is_a_runs(self, logs: Sequence[StepLog]) -> None:
        self.check_nothing_posted()
        for log in logs:
            if log.size() and not self.checkpoint.exists():
                raise BotsysError(
                    f"{log.path} has no checkpoint beside it, so no run could make it again. "
                    "Learn from it (botsys retrain), move it, or train with another --data folder"
                )
        if (self.snapshots / SERVERS_NOTES).exists():
            trained = {metrics.version for metrics in read_metrics(self.snapshots)}
            for version in sorted({*self.registry.versions(*self.place)} - trained):
                raise BotsysError(
                    f"a server saved {self.snapshots / version}, so no run could make it again. "
                    "Move it, or train with another --models folder"
                )

    def clear(self, overwrite: bool) -> None:
        """Make way for a new run. An earlier one is deleted only with `overwrite`."""
        logs = [t.log(self.logs) for t in trainers_of(self.game) if self._logs_here(t)]
        self._check_all_is_a_runs(logs)
        # The checkpoint goes last, so that an interrupted clearing can be done again.
        files = [*(log.path for log in logs), self.checkpoint]
        earlier = [*self.snapshots.glob("[!.]*"), *filter(Path.exists, files)]
        if earlier and not overwrite:
            resume = "go on with it (--resume), " if self.checkpoint.exists() else ""
            raise BotsysError(
                f"{earlier[0].parent} holds an earlier run: {resume}"
                "replace it (--overwrite), or name other folders (--models, --data)"
            )
        for path in earlier:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
