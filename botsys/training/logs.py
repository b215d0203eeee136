"""The one reader of step logs: a run's own, posted episodes, and GEMP's."""

import glob
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from botsys.bots.trained import route
from botsys.learning.trainer import Trainer
from botsys.models.file import SUFFIX, ModelFile, read_model
from botsys.steps.episodes import LEDGER, acknowledged_size, ledger_of
from botsys.steps.gemp import GempLine, UnusableError
from botsys.steps.log import StepLog
from botsys.steps.names import Names, NamesFile, Translation, record_names
from botsys.steps.step import LearningStep
from botsys.steps.table import StepTable
from botsys.support.errors import BotsysError
from botsys.training.folders import CHECKPOINT, RunFolders

CHUNK = 10_000

logger = logging.getLogger(__name__)


def log_files(folder: Path, game: str) -> list[Path]:
    """The files that may be this game's logs."""
    return [path for path in _files(folder, game).values() if path.suffix.lower() == ".jsonl"]


def _files(folder: Path, game: str) -> dict[str, Path]:
    """The files named `{game}-*`, keyed by the rest of the name."""
    paths = sorted(folder.glob(f"{glob.escape(game)}-*"))
    return {path.name[len(game) + 1 :]: path for path in paths}


def _longer_game(path: Path, game: str) -> str | None:
    """The game whose name starts with this one's, and whose log this is, if the folder shows one.

    `duel-starters-bid.jsonl` could be `duel`'s, since GEMP names its files freely. It is not if
    `duel-starters` has a checkpoint, a ledger, or a log that `duel` has too.
    """
    names, words = _files(path.parent, game).keys(), path.name[len(game) + 1 :].split("-")
    for count in range(1, len(words)):
        rest = "-".join(words[:count])
        if any(f"{rest}-{name}" in names for name in (CHECKPOINT, LEDGER, *names)):
            return f"{game}-{rest}"
    return None


def check_logs_present(
    folders: RunFolders, trainers: Sequence[Trainer], sizes: Mapping[str, int]
) -> None:
    """Refuse a missing log, and warn of one shorter than `sizes`, the checkpoint's record."""
    for trainer in trainers:
        log, size = trainer.log(folders.logs), sizes.get(trainer.name, 0)
        if size and not log.size():
            raise BotsysError(
                f"{log.path} is missing or empty, but the run logged {size:,} bytes there. Restore "
                f"it, or move {folders.checkpoint} away to fit on the other logs alone"
            )
        if log.size() < size:
            logger.warning("%s has only %d of the run's %d bytes", log.path, log.size(), size)


def infer_names(
    folders: RunFolders, trainers: Sequence[Trainer], run: Mapping[str, ModelFile]
) -> None:
    """Write feature names for logs that have none, taken from the models fitted on those logs."""
    if not (run or folders.ledger.exists()):
        return
    served = folders.registry.published(*folders.place)
    for trainer in trainers:
        log, file = trainer.log(folders.logs), run.get(trainer.name)
        if not log.size() or NamesFile.beside(log).exists():
            continue
        if served and not file:
            with suppress(BotsysError):  # A model that is lost or damaged tells nothing.
                path = folders.snapshots / served / f"{trainer.name}{SUFFIX}"
                file = ModelFile.of(read_model(path))
        own, terms = trainer.names, _plain(trainer.layout.terms)
        if file and terms == own.features:
            own = Names(_plain(file.terms), file.columns)
        if file and own != trainer.names:
            record_names(log, own)


def _plain(terms: Sequence[str]) -> tuple[str, ...]:
    """The terms that are raw features: all but the bias and the `pairwise` products."""
    return tuple(term for term in terms if term != "bias" and " × " not in term)


class _ByName:
    """Maps a trainer's logged lines to its current features, by the names in the log."""

    def __init__(self, trainer: Trainer, log: StepLog) -> None:
        self._path, self._file, self._key = log.path, NamesFile.of(log), trainer.names.key
        self._translations = {
            key: Translation(names, trainer.names, len(trainer.added_features))
            for key, names in self._file.names.items()
        }
        self._told: set[str] = set()

    def translate(self, fields: dict[str, Any]) -> None:
        key = str(fields.get("namesKey") or self._file.unkeyed or self._key)
        if key == self._key:
            return
        if not (translation := self._translations.get(key)):
            file = NamesFile.beside(StepLog(self._path)).name
            raise UnusableError(f"they have other features, and {file} does not name those")
        if missing := translation.missing(fields):
            raise UnusableError(f"they were logged without the feature {missing!r}")
        if key not in self._told:
            self._told.add(key)
            logger.info("%s has steps with other features, which are read by name", self._path)
            for old, new in translation.renamed:
                logger.warning(
                    f"{self._path}: {old!r} is read as {new!r}, which has its place. If that is "
                    "another feature, and not a new name, raise the game's `version`"
                )
        translation.apply(fields)


@dataclass
class LogReader:
    trainers: Sequence[Trainer]
    last_generation: int | None = None
    """Steps of later generations are skipped."""
    versions: Mapping[str, str] = field(default_factory=dict)
    """By trainer, the feature version of lines that record none, if a checkpoint tells it."""

    def read(self, paths: Sequence[Path]) -> Iterator[dict[str, StepTable]]:
        """Stream the steps by trainer name, and report the unusable. A bad line is an error."""
        owners = {p: t for p in paths for t in self.trainers if t.log(p.parent).path.stem == p.stem}
        game = self.trainers[0].game_slug
        # Read foreign logs first, so that they do not push botsys's newer steps out of the buffer.
        for path in sorted(paths, key=owners.__contains__):
            if path not in owners:
                if other := _longer_game(path, game):
                    logger.warning("%s is not used: it is a log of the game %s", path, other)
                    continue
                logger.info("Reading %s as a log of %s", path, game)
            size = acknowledged_size(ledger_of(path.parent, game), StepLog(path))
            yield from self._read(path, size, owners.get(path))

    def _read(self, path: Path, size: int, owner: Trainer | None) -> Iterator[dict[str, StepTable]]:
        waiting, unused = defaultdict[Trainer, list[LearningStep]](list), Counter[str]()

        def flush(trainer: Trainer) -> dict[str, StepTable]:
            return {trainer.name: StepTable.of(waiting.pop(trainer), trainer.layout.columns)}

        by_name = _ByName(owner, StepLog(path)) if owner else None
        for found in StepLog(path).read(partial(self._parse, owner, by_name), size):
            if isinstance(found, str):
                unused[found] += 1
                continue
            trainer, steps = found
            if self.last_generation is None or (steps[0].generation or 0) <= self.last_generation:
                waiting[trainer] += steps
                if len(waiting[trainer]) >= CHUNK:
                    yield flush(trainer)
        yield from map(flush, list(waiting))
        for reason, count in unused.most_common():
            logger.warning("%s: %s of its lines not used: %s", path, f"{count:,}", reason)

    def _parse(
        self, owner: Trainer | None, by_name: _ByName | None, fields: Any
    ) -> tuple[Trainer, list[LearningStep]] | str:
        """A line's trainer and steps, or why it is of no use."""
        try:
            if GempLine.is_one(fields):
                return self._parse_gemp(owner, GempLine.model_validate(fields))
            if owner is None:
                LearningStep.parse(fields)
                raise UnusableError("no trainer has a log of this name")
            recorded = fields.get("featureVersion") if isinstance(fields, dict) else None
            version = str(recorded or self.versions.get(owner.name, owner.full_version))
            if owner.outdated(version):
                raise UnusableError(f"their feature version is {version}, not {owner.full_version}")
            if by_name and isinstance(fields, dict):
                by_name.translate(fields)
            return owner, [owner.parse(fields)]
        except UnusableError as error:
            return str(error)

    def _parse_gemp(
        self, owner: Trainer | None, line: GempLine
    ) -> tuple[Trainer, list[LearningStep]]:
        topic = line.topic
        by_file = owner if owner and owner.kind == topic.kind else None
        if (trainer := route(self.trainers, topic) or by_file) is None:
            raise UnusableError(
                f"no {topic.kind} decision is declared with a `phrase` from their text"
            )
        if len(line.state) != len(trainer.features):
            raise ValueError(
                f"state has {len(line.state)} numbers, but {trainer.name} has "
                f"{len(trainer.features)} features; a decision may declare `features` of its own"
            )
        return trainer, line.steps(getattr(trainer, "low", 0), getattr(trainer, "high", None))
