"""Routes that compare bots: races and heatmaps. Both run in threads, a few at a time."""

import time
from collections.abc import Callable
from typing import Annotated, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, ConfigDict, Field

from botsys.api.service import Service
from botsys.evaluation.heatmaps import Heatmap, heatmaps
from botsys.evaluation.match import play_match
from botsys.library.lineup import places
from botsys.support.authors import placing_errors
from botsys.support.errors import BotsysError

AT_ONCE, MOST_WAITING = 2, 8
RACE_SECONDS = 120

Result = TypeVar("Result")


class RaceRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"bots": ["bot", "threshold:200"]}]}
    )

    game: str | None = None
    bots: tuple[str, str]
    games: int = Field(10_000, ge=1, le=100_000)
    rounds: int | None = None
    seed: int = Field(0, ge=0, lt=2**63)


class Racer(BaseModel):
    bot: str
    win_rate: float
    win_rate_ci95: tuple[float, float]
    mean_score: float


class Race(BaseModel):
    games: int
    results: list[Racer]


class Heatmaps(BaseModel):
    heatmaps: list[Heatmap]


def install(router: APIRouter, service: Service) -> None:
    threads = CapacityLimiter(AT_ONCE)

    async def in_turn(work: Callable[[], Result]) -> Result:
        if threads.statistics().tasks_waiting >= MOST_WAITING:
            raise HTTPException(429, "the server is busy comparing bots", {"Retry-After": "5"})
        return await to_thread.run_sync(
            placing_errors(work), limiter=threads, abandon_on_cancel=True
        )

    @router.post("/v1/races", tags=["comparing"])
    async def race(request: RaceRequest) -> Race:
        """Play two bots heads-up, each taking each seat as often."""
        roster = service.roster(request.game)
        setup = roster.game.setup(2, request.rounds)
        deadline = time.monotonic() + RACE_SECONDS

        def check_time(games: int) -> None:
            if time.monotonic() > deadline or service.closing.is_set():
                raise BotsysError("the race ran out of time; ask for fewer games")

        def run() -> Race:
            lineup = [roster.get(name) for name in request.bots]
            outcome = play_match(
                roster.game, setup, lineup, request.games, request.seed, progress=check_time
            )
            results = [Racer.model_validate(place) for place in places(request.bots, outcome)]
            return Race(games=outcome.games, results=results)

        return await in_turn(run)

    @router.get("/v1/bots/{name}/heatmaps", tags=["comparing"])
    async def draw_heatmaps(
        name: str,
        game: str | None = None,
        players: int = 2,
        rounds: int | None = None,
        in_round: Annotated[int, Query(alias="round", ge=1, le=10_000)] = 1,
    ) -> Heatmaps:
        """The bot's chance of an option over planes of positions, for games that have them."""
        roster = service.roster(game)
        setup = roster.game.setup(players, rounds)
        drawn = await in_turn(lambda: heatmaps(roster.game, roster.get(name), setup, in_round))
        return Heatmaps(heatmaps=drawn)
