"""Training runs in a child process, one at a time.

Their state is on disk, so any worker can show or stop the run that another one started.

DATA/runs/latest.json    the latest run
DATA/runs/{id}/          its log, error, stop signal and models, unless those are the served ones
"""

import json
import logging
import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from joblib import cpu_count
from pydantic import BaseModel

from botsys.support.files import read_document, write_atomically

LOG_LINES = 200
RUNS_KEPT = 3
_RUN_ID = re.compile(r"\d{8}-\d{6}-\d{6}")

logger = logging.getLogger(__name__)

State = Literal["running", "finished", "stopped", "failed"]


class Run(BaseModel):
    format: Literal[1] = 1
    id: str
    game: str
    state: State
    asked: dict[str, Any]
    models: Path | None
    """Where the run writes its models. None means `models` in the run's own folder."""


class Runs:
    def __init__(self, data: Path) -> None:
        self._root = data / "runs"
        self._record = self._root / "latest.json"
        self._closing = False
        self._supervisor: threading.Thread | None = None

    def latest(self) -> Run | None:
        if not self._record.exists():
            return None
        if (run := read_document(self._record, Run)).state != "running":
            return run
        try:
            with self._lock():
                run = read_document(self._record, Run)
        except Timeout:
            return run
        # Nobody holds the lock, so its server was killed.
        return run.model_copy(update={"state": "stopped"}) if run.state == "running" else run

    def models(self, run: Run) -> Path:
        return run.models or self._root / run.id / "models"

    def log(self, run: Run) -> list[str]:
        path = self._root / run.id / "train.log"
        text = path.read_text("utf-8", "replace") if path.exists() else ""
        return text.splitlines()[-LOG_LINES:]

    def cause_of_failure(self, run: Run) -> str:
        if (path := self._root / run.id / "error.txt").exists():
            return path.read_text("utf-8")
        return "its process died without a word, as it does when memory runs out"

    def start(
        self,
        game: str,
        asked: dict[str, Any],
        keywords: dict[str, Any],
        models: Path | None = None,
        rivals: Callable[[Path], object] | None = None,
    ) -> bool:
        """Call `botsys.train` with these keywords. False if another run is going on.

        `rivals` fills a folder with the models that the run's opponents play from.
        """
        self._root.mkdir(parents=True, exist_ok=True)
        lock = self._lock()
        try:
            lock.acquire(timeout=0.2)  # `latest` may hold it for a moment.
        except Timeout:
            return False
        try:
            name = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
            run = Run(id=name, game=game, state="running", asked=asked, models=models)
            self._prune()
            (self._root / run.id).mkdir()
            if rivals:
                rivals(folder := self._root / run.id / "rivals")
                keywords = keywords | {"rival_models": folder}
            self._write(run)
            child = self._spawn(run, keywords)
        except BaseException:
            lock.release()
            raise
        self._supervisor = threading.Thread(
            target=self._supervise, args=(run, child, lock), daemon=True
        )
        self._supervisor.start()
        return True

    def stop(self) -> None:
        """Stop the latest run, and wait until it has."""
        if (run := self.latest()) and run.state == "running":
            (self._root / run.id / "stop").touch()
            with suppress(Timeout), self._lock().acquire(timeout=10):
                pass

    def close(self) -> None:
        """Stop the run that this process started, if any."""
        self._closing = True
        if self._supervisor:
            self._supervisor.join()

    def _prune(self) -> None:
        """Delete the oldest runs' folders, to make room for a new one. Other folders are left."""
        runs = sorted(path for path in self._root.iterdir() if _RUN_ID.fullmatch(path.name))
        for folder in runs[: max(len(runs) + 1 - RUNS_KEPT, 0)]:
            shutil.rmtree(folder, ignore_errors=True)

    def _lock(self) -> FileLock:
        return FileLock(self._root / ".lock", timeout=0, thread_local=False)

    def _write(self, run: Run) -> None:
        write_atomically(self._record, run.model_dump_json().encode())

    def _spawn(self, run: Run, keywords: dict[str, Any]) -> subprocess.Popen[bytes]:
        keywords = keywords | {"models": self.models(run), "workers": max(cpu_count() - 1, 1)}
        command = [sys.executable, "-m", "botsys.server.child", str(os.getpid())]
        command += [str(self._root / run.id / "error.txt"), json.dumps(keywords, default=str)]
        env = os.environ | {"PYTHONIOENCODING": "utf-8"}  # As `log` reads it.
        with (self._root / run.id / "train.log").open("wb") as log:
            return subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=env
            )

    def _supervise(self, run: Run, child: subprocess.Popen[bytes], lock: FileLock) -> None:
        try:
            state = self._outcome(run, child)
            if state == "failed":
                logger.error("Training failed: %s", self.cause_of_failure(run))
            self._write(run.model_copy(update={"state": state}))
        finally:
            lock.release()

    def _outcome(self, run: Run, child: subprocess.Popen[bytes]) -> State:
        while not (self._closing or (self._root / run.id / "stop").exists()):
            try:
                return "failed" if child.wait(0.1) else "finished"
            except subprocess.TimeoutExpired:
                continue
        child.terminate()  # Training survives being cut off at any moment.
        child.wait()
        return "stopped"
