"""One game's snapshots on a server, with what people call them and which were served before."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Literal

from fastapi import HTTPException
from filelock import FileLock
from pydantic import BaseModel, Field

from botsys.bots.roster import Roster
from botsys.evaluation.metrics import read_metrics
from botsys.models.registry import ModelRegistry, ModelSet, generation_of
from botsys.server.service import Service
from botsys.server.store import GONE
from botsys.support.errors import BotsysError, NotFoundError
from botsys.support.files import read_document, write_atomically
from botsys.training.folders import SERVERS_NOTES
from botsys.training.publishing import copy_snapshot

SET = "bot"
LONGEST_NAME = 80

Origin = Literal["shipped", "saved", "run"]


class Snapshot(BaseModel):
    version: str
    generation: int
    origin: Origin = Field(description="All but `run` can play, as `bot@VERSION`")
    name: str | None
    title: str = Field(description="Its name or its generation, and like no other's")
    stays_because: str | None = Field(description="Why it cannot be removed, if it cannot")


class Snapshots(BaseModel):
    served: str | None
    previous: str | None = Field(description="What it replaced. Serve that to roll back.")
    snapshots: list[Snapshot]


class _Notes(BaseModel):
    """The names that people gave a set's snapshots, and which were served. Stored beside them."""

    format: Literal[1] = 1
    names: dict[str, str] = {}
    previous: str | None = None
    earlier: list[str] = []
    """The versions that were served before `previous`, oldest first."""


class Shelf:
    """One game's snapshots: those in the server's store, and those of the latest run."""

    def __init__(self, service: Service, game: str | None) -> None:
        self._roster: Roster = service.roster(game)
        self._store, self._place = service.store, (self._roster.spec.slug, SET)
        self._notes_file: Path = self._store.folder(*self._place) / SERVERS_NOTES
        self._training = service.folders(self._roster.spec)
        run = service.runs.latest()
        ours = run and run.game == self._roster.spec.name
        self._run = ModelRegistry(service.runs.models(run)) if run and ours else None

    def listing(self) -> Snapshots:
        notes, origins = self._notes(), self._origins()
        titles, reasons = _titles(origins, notes.names), self._reasons_to_stay(notes)
        snapshots = [
            Snapshot(
                version=version,
                generation=generation_of(version),
                origin=origin,
                name=notes.names.get(version),
                title=titles[version],
                stays_because=reasons.get(version),
            )
            for version, origin in origins.items()
        ]
        served = self._store.published(*self._place)
        return Snapshots(served=served, previous=notes.previous, snapshots=snapshots)

    def title(self, version: str) -> str:
        return _titles(self._origins(), self._notes().names).get(version, version)

    def save(self, version: str, name: str | None) -> None:
        """Keep a snapshot, under a title that no other has.

        If `name` is None the snapshot keeps its name, and if it is "" the name is removed.
        """
        models = self.load(version)
        self._roster.trained(SET, models)  # Refuses one that cannot play.
        with self._changing_notes() as notes:
            kept = {each: origin for each, origin in self._origins().items() if origin != "run"}
            titles = _titles(kept, notes.names)
            taken = {_as_read(titles[other]) for other in kept if other != version}
            usual = _usual_title(version, kept.get(version, "run"))
            wanted = notes.names.get(version) if name is None else name
            notes.names[version] = _unused(wanted or usual, taken)
            if not wanted and notes.names[version] == usual:
                del notes.names[version]
            if version not in kept:
                copy_snapshot(self._roster.spec, models, self._store, SET)

    def serve(self, version: str) -> None:
        self.save(version, None)
        with self._changing_notes() as notes:
            if (served := self._store.published(*self._place)) == version:
                return
            with ExitStack() as stack:
                try:  # A run in the same folder would replace it with its next snapshot.
                    stack.enter_context(
                        replace(self._training, models=self._store.root).snapshots_locked()
                    )
                except BotsysError as error:
                    raise HTTPException(
                        409, "a run is training in the models folder; stop it first"
                    ) from error
                self._store.publish(*self._place, version)
            line = [*notes.earlier, *filter(None, [notes.previous])]
            # A roll back drops the rejected version, or a second roll back would serve it again.
            line += [served] if served and version != notes.previous else []
            line = [each for each in line if each != version]
            notes.earlier, notes.previous = line[:-1], line[-1] if line else None

    def remove(self, version: str) -> None:
        with self._changing_notes() as notes:
            if reason := self._reasons_to_stay(notes).get(version):
                raise HTTPException(409, f"that snapshot cannot be removed: {reason}")
            if version not in self._store.versions(*self._place):
                raise NotFoundError(GONE)
            self._store.remove(*self._place, version)
            notes.names.pop(version, None)
            notes.earlier = [each for each in notes.earlier if each != version]

    def load(self, version: str) -> ModelSet:
        for source in filter(None, (self._store, self._run)):
            if version in source.versions(*self._place):
                return source.load(*self._place, version)
        raise NotFoundError(GONE)

    def _origins(self) -> dict[str, Origin]:
        origins: dict[str, Origin] = {}
        for version in self._store.shipped_versions(*self._place):
            origins[version] = "shipped"
        for version in self._store.versions(*self._place):
            origins.setdefault(version, "saved")
        for version in self._run.versions(*self._place) if self._run else ():
            origins.setdefault(version, "run")
        return origins

    def _reasons_to_stay(self, notes: _Notes) -> dict[str | None, str]:
        training = self._training
        is_trained_here = training.models == self._store.root and training.checkpoint.exists()
        history = read_metrics(training.snapshots) if is_trained_here else []
        reasons: dict[str, Sequence[str | None]] = {
            "it is shipped with botsys": self._store.shipped_versions(*self._place),
            "it is in service": [self._store.published(*self._place)],
            "it is what a roll back would serve": [notes.previous],
            "the run in the models folder needs it to resume": [each.version for each in history],
        }
        return {version: reason for reason, kept in reversed(reasons.items()) for version in kept}

    @contextmanager
    def _changing_notes(self) -> Iterator[_Notes]:
        self._notes_file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._notes_file.with_name(".notes.lock")):
            notes = self._notes()
            yield notes
            write_atomically(self._notes_file, notes.model_dump_json().encode())

    def _notes(self) -> _Notes:
        return read_document(self._notes_file, _Notes) if self._notes_file.exists() else _Notes()


def _titles(origins: Mapping[str, Origin], names: Mapping[str, str]) -> dict[str, str]:
    """A unique title for each version. Duplicates get a number, and named ones have priority.

    `Shelf.save` avoids duplicates, but snapshots also arrive without it, as from a run.
    """
    titles, taken = dict[str, str](), set[str]()
    for version in dict.fromkeys(each for each in (*names, *origins) if each in origins):
        title = names.get(version) or _usual_title(version, origins[version])
        titles[version] = _unused(title, taken)
        taken.add(_as_read(titles[version]))
    return titles


def _usual_title(version: str, origin: Origin) -> str:
    return "Shipped" if origin == "shipped" else f"Generation {generation_of(version)}"


def _as_read(title: str) -> str:
    """The title with case and spacing normalised, for finding duplicates."""
    return " ".join(title.casefold().split())


def _unused(title: str, taken: Collection[str]) -> str:
    """The title, with a number if it reads like one that is `taken`."""
    suffixes = (f" ({number})" if number > 1 else "" for number in count(1))
    numbered = (title[: LONGEST_NAME - len(suffix)] + suffix for suffix in suffixes)
    return next(each for each in numbered if _as_read(each) not in taken)
