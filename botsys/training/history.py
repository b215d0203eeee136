"""Stream a folder of logs that has no checkpoint: posted episodes, GEMP's logs, or a bare run's."""

import glob
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from botsys.bots.trained import route
from botsys.learning.trainer import Trainer
from botsys.steps.buffer import ReplayBuffer
from botsys.steps.gemp import GempLine, UnusableError
from botsys.steps.log import StepLog
from botsys.steps.step import LearningStep
from botsys.steps.table import StepTable

CHUNK = 10_000
FEWEST_RECENT = 2000

logger = logging.getLogger(__name__)


@dataclass
class History:
    """The latest steps of one trainer."""

    trainer: Trainer
    count: int = 0
    generation: int = 0
    """That of the last step."""
    _in_generation: int = 0
    _waiting: list[LearningStep] = field(default_factory=list)
    _buffer: ReplayBuffer = field(default_factory=ReplayBuffer)

    def add(self, step: LearningStep) -> None:
        if step.probabilities is None:  # The actions themselves then show how the policy played.
            step.probabilities = [float(each == step.action) for each in step.decision.options]
        if (step.generation or 0) != self.generation:
            self.generation, self._in_generation = step.generation or 0, 0
        self.count, self._in_generation = self.count + 1, self._in_generation + 1
        self._waiting.append(step)
        if len(self._waiting) == CHUNK:
            self._flush()

    def steps(self) -> StepTable | None:
        self._flush()
        return self._buffer.steps()

    def recent(self, steps: StepTable) -> StepTable:
        """The last generation's steps, and earlier ones too if those are few."""
        wanted = max(self._in_generation, FEWEST_RECENT)
        return steps.take(np.arange(len(steps))[-wanted:])

    def _flush(self) -> None:
        if self._waiting:
            self._buffer.add(0, StepTable.of(self._waiting, self.trainer.layout.columns))
        self._waiting = []


def log_files(folder: Path, game: str) -> list[Path]:
    return sorted(folder.glob(f"{glob.escape(game)}-*.jsonl"))


def read_histories(paths: Sequence[Path], trainers: Sequence[Trainer]) -> list[History]:
    """Read these logs, and report what could not be used. A bad line is an error."""
    histories = {trainer: History(trainer) for trainer in trainers}
    owners = {path: t for path in paths for t in trainers if t.log(path.parent).path == path}
    # Others' logs first: what botsys itself stored is the later, and must not be pushed out.
    for path in sorted(paths, key=owners.__contains__):
        unused = Counter[str]()
        for found in StepLog(path).read(partial(_parse, trainers, owners.get(path))):
            if isinstance(found, str):
                unused[found] += 1
            else:
                for step in found[1]:
                    histories[found[0]].add(step)
        for reason, count in unused.most_common():
            logger.warning("%s: %s of its lines not used: %s", path, f"{count:,}", reason)
    return list(histories.values())


def _parse(
    trainers: Sequence[Trainer], owner: Trainer | None, fields: Any
) -> tuple[Trainer, list[LearningStep]] | str:
    """A line's trainer and steps, or why it is of no use."""
    if not GempLine.is_one(fields):
        if owner is None:
            LearningStep.parse(fields)
            return "no trainer has a log of this name"
        return owner, [owner.parse(fields)]
    line = GempLine.model_validate(fields)
    try:
        topic = line.topic
        trainer = route(trainers, topic) or (owner if owner and owner.kind == topic.kind else None)
        if trainer is None:
            return f"no {topic.kind} decision is declared with a `phrase` from their text"
        if len(line.state) != len(trainer.features):
            raise ValueError(f"state has {len(line.state)} numbers, not {len(trainer.features)}")
        return trainer, line.steps(getattr(trainer, "low", 0), getattr(trainer, "high", None))
    except UnusableError as error:
        return str(error)
