"""Routes that list, keep, name and serve the snapshots of ~bot."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends
from fastapi import Path as InPath
from filelock import FileLock
from pydantic import BaseModel, ConfigDict, Field

from botsys.api.service import Service
from botsys.bots.roster import Roster
from botsys.models.registry import VERSION, ModelRegistry, generation_of
from botsys.support.errors import NotFoundError
from botsys.support.files import read_document, write_atomically
from botsys.training.folders import SERVERS_NOTES

SET = "bot"


class Snapshot(BaseModel):
    version: str
    generation: int
    origin: Literal["shipped", "saved", "run"] = Field(
        description="All but `run` can play, as `bot@VERSION`"
    )
    name: str | None


class Snapshots(BaseModel):
    served: str | None
    previous: str | None = Field(description="What it replaced. Serve that to roll back.")
    snapshots: list[Snapshot]


class Saving(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    game: str | None = None
    name: str | None = Field(None, max_length=80, description="Left out, it stays; empty, it goes")


class Serving(BaseModel):
    model_config = ConfigDict(extra="forbid")

    game: str | None = None
    version: str = Field(pattern=VERSION)


class _Notes(BaseModel):
    """What people said and did about a set's snapshots, kept beside them."""

    format: Literal[1] = 1
    names: dict[str, str] = {}
    previous: str | None = None


class Shelf:
    """One game's snapshots: those in the server's store, and those of the latest run."""

    def __init__(self, service: Service, game: str | None) -> None:
        self._roster: Roster = service.roster(game)
        self._store, self._place = service.store, (self._roster.spec.slug, SET)
        self._notes_file: Path = self._store.folder(*self._place) / SERVERS_NOTES
        run = service.runs.latest()
        ours = run and run.game == self._roster.spec.name
        self._run = ModelRegistry(service.runs.models(run)) if run and ours else None

    def listing(self) -> Snapshots:
        notes = self._notes()
        origins: dict[str, Literal["shipped", "saved", "run"]] = {}
        for version in self._store.shipped_versions(*self._place):
            origins[version] = "shipped"
        for version in self._store.versions(*self._place):
            origins.setdefault(version, "saved")
        for version in self._run.versions(*self._place) if self._run else ():
            origins.setdefault(version, "run")
        snapshots = [
            Snapshot(version=v, generation=generation_of(v), origin=origin, name=notes.names.get(v))
            for v, origin in origins.items()
        ]
        served = self._store.published(*self._place)
        return Snapshots(served=served, previous=notes.previous, snapshots=snapshots)

    def save(self, version: str, name: str | None) -> None:
        with self._keeping(version) as notes:
            if name:
                notes.names[version] = name
            elif name is not None:
                notes.names.pop(version, None)

    def serve(self, version: str) -> None:
        with self._keeping(version) as notes:
            if (served := self._store.published(*self._place)) != version:
                self._store.publish(*self._place, version)
                notes.previous = served

    @contextmanager
    def _keeping(self, version: str) -> Iterator[_Notes]:
        """See that the store has this snapshot, fit to play, and let the notes be changed."""
        is_kept = version in self._store.versions(*self._place)
        source = self._store if is_kept else self._run
        if source is None or version not in source.versions(*self._place):
            raise NotFoundError(f"{self._roster.spec.name} has no snapshot {version!r}")
        models = source.load(*self._place, version)
        self._roster.trained(SET, models)
        self._notes_file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._notes_file.with_name(".notes.lock")):
            if not is_kept:
                self._store.save(*self._place, models.models, generation_of(version))
            notes = self._notes()
            yield notes
            write_atomically(self._notes_file, notes.model_dump_json().encode())

    def _notes(self) -> _Notes:
        return read_document(self._notes_file, _Notes) if self._notes_file.exists() else _Notes()


def install(router: APIRouter, service: Service) -> None:
    admin = [Depends(service.admin)]

    @router.get("/v1/snapshots", tags=["snapshots"])
    def list_snapshots(game: str | None = None) -> Snapshots:
        return Shelf(service, game).listing()

    @router.put("/v1/snapshots/{version}", tags=["snapshots"], dependencies=admin)
    def save_snapshot(version: Annotated[str, InPath(pattern=VERSION)], body: Saving) -> Snapshots:
        """Keep a snapshot of the latest run, or name any snapshot."""
        shelf = Shelf(service, body.game)
        shelf.save(version, body.name)
        return shelf.listing()

    @router.put("/v1/served", tags=["snapshots"], dependencies=admin)
    def serve_snapshot(body: Serving) -> Snapshots:
        """Make a snapshot the one that ~bot plays from. Other workers follow within a second."""
        shelf = Shelf(service, body.game)
        shelf.serve(body.version)
        service.refresh()
        return shelf.listing()
