"""Routes that start, stop and show training runs."""

import shutil
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel, ConfigDict, Field, model_validator

from botsys.api.runs import Run, State
from botsys.api.service import Service
from botsys.bots.definitions import plain_name
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.evaluation.metrics import Metrics, read_metrics
from botsys.models.registry import ModelRegistry
from botsys.support.client_model import ClientModel
from botsys.support.errors import BotsysError
from botsys.training.checkpoint import Checkpoint
from botsys.training.folders import RunFolders
from botsys.training.learners import settle
from botsys.training.pool import check_pool, pool_of
from botsys.training.verdict import Verdict

MOST_MINUTES = 600

# They go on a command line, so none may look like a flag or a path.
Opponent = Annotated[str, Field(pattern=r"^~?[A-Za-z0-9][A-Za-z0-9_:.@-]{0,79}$")]


class TrainingRequest(ClientModel):
    """What is left out takes the default of `botsys train`."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"learner": "self-play", "generations": 10}]},
    )

    game: str | None = None
    learner: Literal["self-play", "qlearning", "opponent-modeling"] = "self-play"
    minutes: float | None = Field(None, gt=0, le=MOST_MINUTES, description="Self-play's wall time")
    generations: int | None = Field(None, ge=0, le=1000, description="Self-play's length")
    games: int | None = Field(None, ge=1, le=100_000, description="In each generation")
    episodes: int | None = Field(None, ge=1, le=1_000_000, description="A Q-table's length")
    epsilon: float | None = Field(None, ge=0, le=1, description="A Q-table's exploration")
    learning_rate: float | None = Field(None, gt=0, le=1000, description="A Q-table's is up to 1")
    opponents: list[Opponent] = Field([], max_length=20, description="Bots, `self` and `past`")
    seed: int | None = Field(None, ge=0, lt=2**63)

    @model_validator(mode="after")
    def _check_learner(self) -> Self:
        is_table = self.learner != "self-play"
        for name in ("minutes", "generations", "games") if is_table else ("episodes", "epsilon"):
            if getattr(self, name) is not None:
                raise ValueError(f"`{name}` does not apply to the learner {self.learner}")
        if is_table and (self.learning_rate or 0) > 1:
            raise ValueError("a Q-table's `learning_rate` is at most 1")
        return self

    def settings(self) -> dict[str, Any]:
        return self.model_dump(exclude={"game"}, exclude_defaults=True)

    def flags(self) -> list[str]:
        given = self.model_dump(exclude={"game", "opponents"}, exclude_none=True)
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
        return [*flags, "--opponents", *self.opponents] if self.opponents else flags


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
        # Its advice is for the command line, and its figures have a field of their own.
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
        game = roster.game
        pool = pool_of(game, "bot", settle(game, request.settings()))
        try:
            check_pool(pool, roster)
        except BotsysError as error:
            raise BotsysError(f"opponents: {error}") from error
        flags = [*_game_flags(service, game.name), *request.flags()]
        rivals = partial(_copy_rivals, roster, request.opponents)
        if not runs.start(game.name, request.model_dump(exclude_none=True), flags, rivals=rivals):
            raise HTTPException(409, "a run is going on; stop it first")
        return show_training()

    @router.delete("/v1/training", tags=["training"], dependencies=admin)
    def stop_training() -> Training:
        """Stop the run, if one is going on. Its snapshots stay."""
        runs.stop()
        return show_training()

    @asynccontextmanager
    async def lifespan() -> AsyncIterator[None]:
        if service.settings.mode == "training":  # Every worker tries, and one gets to.
            name = service.default_game
            folders = service.folders(service.games[name])
            flags = [*_game_flags(service, name), f"--data={folders.data}", "--resume"]
            runs.start(name, {"learner": "self-play"}, flags, folders.models)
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
    """Once for each time that the checkpoint was `written`, since it is large and pages poll."""
    try:
        saved = Checkpoint.of(folders)
    except BotsysError:  # The run fails on that too, and says why.
        return None
    return saved.conclusion if saved else None


def _copy_rivals(roster: Roster, opponents: Sequence[str], folder: Path) -> None:
    """The sets in service and the snapshots that were named. They may change while a run lasts."""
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


def _game_flags(service: Service, game: str) -> list[str]:
    bots = service.settings.bots
    rules = service.settings.rule if game == service.default_game else {}
    flags = [f"--rule={name}={value}" for name, value in rules.items()]
    return [f"--game={service.sources[game]}", *([f"--bots={bots}"] if bots else []), *flags]
