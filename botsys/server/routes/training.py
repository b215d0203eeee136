"""Routes that start, stop and show training runs."""

import shutil
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel, ConfigDict, Field, create_model

from botsys.bots.definitions import plain_name
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.evaluation.metrics import Metrics, read_metrics
from botsys.models.registry import ModelRegistry
from botsys.server.runs import Run, State
from botsys.server.service import Service
from botsys.support.client_model import ClientModel
from botsys.support.errors import BotsysError
from botsys.training.checkpoint import Checkpoint
from botsys.training.ending.verdict import Verdict
from botsys.training.folders import RunFolders
from botsys.training.learners import settle
from botsys.training.options import as_settings, each_option
from botsys.training.pool import check_pool, pool_of

OFFERED = "learner", "seed", "opponents", "learning_rate", "epsilon"
LIMITS = {"minutes": 600, "generations": 1000, "games": 100_000, "episodes": 1_000_000}
"""The training options that a request may give: OFFERED freely, and LIMITS up to a maximum."""

# Unlike the library, a request may not name a path.
Opponent = Annotated[str, Field(pattern=r"^~?[A-Za-z0-9][A-Za-z0-9_:.@-]{0,79}$")]


def _request_fields() -> Iterator[tuple[str, Any]]:
    for name, kind, about in each_option():
        if name == "opponents":
            yield name, (list[Opponent], Field([], max_length=20, description=about))
        elif name == "learner":
            yield name, (kind, Field("self-play", description=about))
        elif name in (*OFFERED, *LIMITS):
            yield name, (kind | None, Field(None, le=LIMITS.get(name), description=about))


_Options: Any = create_model("_Options", __base__=ClientModel, **dict(_request_fields()))


class TrainingRequest(_Options):  # type: ignore[misc]
    """What is left out takes the default of `botsys train`."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"learner": "self-play", "generations": 10}]},
    )

    game: str | None = None


class Training(BaseModel):
    state: Literal["idle"] | State
    run: str | None = None
    game: str | None = None
    asked: dict[str, Any] = Field(default={}, description="The request that started it")
    metrics: list[Metrics] = Field(default=[], description="One for each snapshot so far")
    log: list[str] = Field(default=[], description="The last lines that it printed")
    verdict: Verdict | None = Field(default=None, description="How good its bot is, at the end")
    error: str | None = Field(default=None, description="Why it failed")


def install(router: APIRouter, service: Service) -> None:
    runs, admin = service.runs, [Depends(service.admin)]

    @router.get("/v1/training", tags=["training"])
    def show_training() -> Training:
        """The latest run."""
        if (run := runs.latest()) is None:
            return Training(state="idle")
        folders, has_failed = _folders_of(service, run), run.state == "failed"
        log = runs.log(run)  # Read first: a verdict is saved before it is printed.
        verdict = _verdict_in(folders) if folders else None
        # Leave the verdict out of the log: its advice is for the command line, and its figures
        # are in the `verdict` field.
        printed = verdict.text.splitlines() if verdict else []
        return Training(
            state=run.state,
            run=run.id,
            game=run.game,
            asked=run.asked,
            metrics=read_metrics(folders.snapshots) if folders else [],
            log=[service.hide_folders(line) for line in log if line not in printed],
            verdict=verdict,
            error=service.hide_folders(runs.cause_of_failure(run)) if has_failed else None,
        )

    @router.post("/v1/training", tags=["training"], dependencies=admin, status_code=202)
    def start_training(request: TrainingRequest) -> Training:
        """Start a run in a folder of its own. The served models do not change."""
        roster = service.roster(request.game)
        game, options = roster.game, request.model_dump(exclude={"game"}, exclude_defaults=True)
        pool = pool_of(game, "bot", settle(game, as_settings(options)))
        try:
            check_pool(pool, roster)
        except BotsysError as error:
            raise BotsysError(f"opponents: {error}") from error
        asked, keywords = request.model_dump(exclude_none=True), _game_keywords(service, game.name)
        rivals = partial(_copy_rivals, roster, asked["opponents"])
        if not runs.start(game.name, asked, keywords | options, rivals=rivals):
            raise HTTPException(409, "a run is going on; stop it first")
        return show_training()

    @router.delete("/v1/training", tags=["training"], dependencies=admin)
    def stop_training() -> Training:
        """Stop the run, if one is going on. Its snapshots stay."""
        runs.stop()
        return show_training()

    @asynccontextmanager
    async def lifespan() -> AsyncIterator[None]:
        if service.settings.mode == "training":  # Every worker tries; the first to lock starts it.
            name = service.default_game
            folders = service.folders(service.games[name])
            keywords = _game_keywords(service, name) | {"data": folders.data, "resume": True}
            runs.start(name, {"learner": "self-play"}, keywords, folders.models)
        yield
        runs.close()

    service.lifespans.append(lifespan)


def _folders_of(service: Service, run: Run) -> RunFolders | None:
    if (game := service.games.get(run.game)) is None:
        return None
    if run.models:
        return replace(service.folders(game), models=run.models)
    return RunFolders.of(game, service.runs.models(run), None)


def _verdict_in(folders: RunFolders) -> Verdict | None:
    path = folders.checkpoint
    return _read_verdict(folders, path.stat().st_mtime_ns) if path.exists() else None


@lru_cache(maxsize=1)
def _read_verdict(folders: RunFolders, written: int) -> Verdict | None:
    """Cached by `written`, the checkpoint's mtime, since the file is large and pages poll."""
    try:
        saved = Checkpoint.of(folders)
    except BotsysError:  # The run fails on that too, and says why.
        return None
    return saved.conclusion if saved else None


def _copy_rivals(roster: Roster, opponents: Sequence[str], folder: Path) -> None:
    """Copy the served sets, and any snapshots that `opponents` names, into a run's `folder`.

    The originals may be replaced or deleted while the run lasts.
    """
    registry, slug = ModelRegistry(folder), roster.spec.slug
    sets = [*roster.sets.items()]
    for spec in opponents:
        name, at, _ = plain_name(spec).partition("@")
        if at and isinstance(bot := roster.get(spec), TrainedBot):
            sets.append((str(roster.definitions[name].models), bot.models))
    for name, models in sets:
        if models.version:
            place = registry.folder(slug, name) / models.version
            shutil.copytree(models.folder, place, dirs_exist_ok=True, copy_function=shutil.copyfile)
            place.chmod(0o755)  # The shipped folder may be read-only, and this one gets pruned.
            if models is roster.sets.get(name):
                registry.publish(slug, name, models.version)


def _game_keywords(service: Service, game: str) -> dict[str, Any]:
    rule = service.settings.rule if game == service.default_game else None
    return {"game": service.sources[game], "bots": service.settings.bots, "rule": rule or None}
