"""Routes that list, keep, name, serve, download and remove the snapshots of ~bot."""

import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal
from zipfile import ZIP_DEFLATED, ZipFile

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi import Path as InPath
from filelock import FileLock
from pydantic import BaseModel, ConfigDict, Field

from botsys.api.service import Service
from botsys.bots.roster import Roster
from botsys.evaluation.metrics import read_metrics
from botsys.models.registry import VERSION, ModelRegistry, ModelSet, generation_of
from botsys.support.errors import BotsysError, NotFoundError
from botsys.support.files import read_document, write_atomically
from botsys.training.calibration import copy_snapshot
from botsys.training.folders import SERVERS_NOTES

SET = "bot"

Version = Annotated[str, InPath(pattern=VERSION)]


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
    earlier: list[str] = []
    """What was served before that, oldest first."""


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
            # A roll back forgets what it rejects, or the next would bring that back.
            line += [served] if served and version != notes.previous else []
            line = [each for each in line if each != version]
            notes.earlier, notes.previous = line[:-1], line[-1] if line else None

    def remove(self, version: str) -> None:
        with self._changing_notes() as notes:
            if reason := self._why_it_stays(version, notes):
                raise HTTPException(409, f"{version} cannot be removed: {reason}")
            self._store.remove(*self._place, version)
            notes.names.pop(version, None)
            notes.earlier = [each for each in notes.earlier if each != version]

    def zipped(self, version: str) -> bytes:
        """The snapshot's folder, which `--model` takes."""
        content = io.BytesIO()
        with ZipFile(content, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            for path in sorted(self._load(version).folder.glob("[!.]*")):
                archive.write(path, f"{version}/{path.name}")
        return content.getvalue()

    def _why_it_stays(self, version: str, notes: _Notes) -> str | None:
        training = self._training
        is_trained_here = training.models == self._store.root and training.checkpoint.exists()
        history = read_metrics(training.snapshots) if is_trained_here else []
        reasons: dict[str, Sequence[str | None]] = {
            "it is in service": [self._store.published(*self._place)],
            "it is what a roll back would serve": [notes.previous],
            "it is shipped with botsys": self._store.shipped_versions(*self._place),
            "the run in the models folder needs it to resume": [each.version for each in history],
        }
        return next((reason for reason, kept in reasons.items() if version in kept), None)

    def _load(self, version: str) -> ModelSet:
        for source in filter(None, (self._store, self._run)):
            if version in source.versions(*self._place):
                return source.load(*self._place, version)
        raise NotFoundError(f"{self._roster.spec.name} has no snapshot {version!r}")

    @contextmanager
    def _keeping(self, version: str) -> Iterator[_Notes]:
        """See that the store has this snapshot, fit to play, and let the notes be changed."""
        models = self._load(version)
        self._roster.trained(SET, models)
        with self._changing_notes() as notes:
            if version not in self._store.versions(*self._place):
                copy_snapshot(self._roster.spec, models, self._store, SET)
            yield notes

    @contextmanager
    def _changing_notes(self) -> Iterator[_Notes]:
        self._notes_file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._notes_file.with_name(".notes.lock")):
            notes = self._notes()
            yield notes
            write_atomically(self._notes_file, notes.model_dump_json().encode())

    def _notes(self) -> _Notes:
        return read_document(self._notes_file, _Notes) if self._notes_file.exists() else _Notes()


def install(router: APIRouter, service: Service) -> None:
    admin = [Depends(service.admin)]

    @router.get("/v1/admin", tags=["snapshots"], dependencies=admin, status_code=204)
    async def check_admin_token() -> None:
        """Answers 204 to the admin token, and changes nothing."""

    @router.get("/v1/snapshots", tags=["snapshots"])
    def list_snapshots(game: str | None = None) -> Snapshots:
        return Shelf(service, game).listing()

    @router.put("/v1/snapshots/{version}", tags=["snapshots"], dependencies=admin)
    def save_snapshot(version: Version, body: Saving) -> Snapshots:
        """Keep a snapshot of the latest run, or name any snapshot."""
        shelf = Shelf(service, body.game)
        shelf.save(version, body.name)
        return shelf.listing()

    @router.get(
        "/v1/snapshots/{version}", tags=["snapshots"], dependencies=admin, response_class=Response
    )
    def download_snapshot(version: Version, game: str | None = None) -> Response:
        """A zip file of its folder."""
        headers = {"Content-Disposition": f'attachment; filename="{version}.zip"'}
        return Response(Shelf(service, game).zipped(version), 200, headers, "application/zip")

    @router.delete("/v1/snapshots/{version}", tags=["snapshots"], dependencies=admin)
    def remove_snapshot(version: Version, game: str | None = None) -> Snapshots:
        """Delete a saved snapshot. Games in progress keep their own copy."""
        shelf = Shelf(service, game)
        shelf.remove(version)
        return shelf.listing()

    @router.put("/v1/served", tags=["snapshots"], dependencies=admin)
    def serve_snapshot(body: Serving) -> Snapshots:
        """Make a snapshot the one that ~bot plays from. Other workers follow within a second."""
        shelf = Shelf(service, body.game)
        shelf.serve(body.version)
        service.refresh()
        return shelf.listing()
