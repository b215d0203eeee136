"""Routes that list, keep, name, serve, download and remove the snapshots of ~bot."""

import re
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, Path, Response
from pydantic import BaseModel, ConfigDict, Field

from botsys.models.registry import VERSION
from botsys.models.zipped import zipped
from botsys.server.service import Service
from botsys.server.shelf import LONGEST_NAME, Shelf, Snapshots

Version = Annotated[str, Path(pattern=VERSION)]


class Saving(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    game: str | None = None
    name: str | None = Field(
        None, max_length=LONGEST_NAME, description="Left out, it stays; empty, it goes"
    )


class Serving(BaseModel):
    model_config = ConfigDict(extra="forbid")

    game: str | None = None
    version: str = Field(pattern=VERSION)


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
        """Save a snapshot of the latest run, or rename any. A name that is taken gets a number."""
        shelf = Shelf(service, body.game)
        shelf.save(version, body.name)
        return shelf.listing()

    @router.get(
        "/v1/snapshots/{version}", tags=["snapshots"], dependencies=admin, response_class=Response
    )
    def download_snapshot(version: Version, game: str | None = None) -> Response:
        """A zip file of its folder, named after the game and its title."""
        shelf = Shelf(service, game)
        content = zipped(shelf.load(version).folder)
        words = re.findall(r"[^\W_]+", f"{game or service.default_game} {shelf.title(version)}")
        name = f"filename*=UTF-8''{quote('-'.join(words).lower())}.zip"
        headers = {"Content-Disposition": f'attachment; filename="{version}.zip"; {name}'}
        return Response(content, 200, headers, "application/zip")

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
