"""Routes that compare bots: races and heatmaps."""

import time
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from botsys.engine.deadline import give_way
from botsys.engine.rules import Goal
from botsys.evaluation.heatmaps import Heatmap, heatmaps
from botsys.evaluation.match import play_match
from botsys.evaluation.seating import against, for_comparing
from botsys.library.fields import places
from botsys.server.http.clients import while_connected
from botsys.server.scheduler import scheduler
from botsys.server.service import Service
from botsys.support.client_model import ClientModel
from botsys.support.errors import BotsysError

RACE_SECONDS = 120


class RaceRequest(ClientModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"bots": ["bot", "threshold:200"]}]})

    game: str | None = None
    bots: tuple[str, str]
    games: int = Field(10_000, ge=1, le=100_000)
    rounds: int | None = None
    seed: int = Field(0, ge=0, lt=2**63)


class Racer(BaseModel):
    bot: str
    win_rate: float
    win_rate_ci95: tuple[float, float]
    tie_rate: float = Field(description="How often the win was shared. `win_rate` splits those.")
    mean_score: float
    mean_score_ci95: tuple[float, float]


class Race(BaseModel):
    games: int
    goal: Goal
    places: int = Field(description="Seats, or teams. The second bot has all but one.")
    results: list[Racer]
    lead_ci95: tuple[float, float] = Field(description="The first bot's, by the game's goal")
    opening: int = Field(description="Random moves that began each game, if games would repeat")


class Heatmaps(BaseModel):
    heatmaps: list[Heatmap]


def install(router: APIRouter, service: Service) -> None:
    @router.post("/v1/races", tags=["comparing"])
    async def race(client: Request, request: RaceRequest) -> Race:
        """Play two bots heads-up, or else at the usual table. Each takes each seat as often."""
        roster = service.roster(request.game)
        game = roster.game
        setup = game.setup(2 if 2 in game.players else None, request.rounds)
        deadline = time.monotonic() + RACE_SECONDS

        def check_time(games: int) -> None:
            give_way()
            if time.monotonic() > deadline or service.closing.is_set():
                raise BotsysError("the race ran out of time; ask for fewer games")

        def run() -> Race:
            table = for_comparing(game, setup)
            lineup = against(game, table, *map(roster.get, request.bots))
            outcome = play_match(
                game, table, lineup, request.games, request.seed, progress=check_time
            )
            return Race(
                games=outcome.games,
                goal=outcome.goal,
                places=len(lineup),
                results=[Racer.model_validate(place) for place in places(request.bots, outcome)],
                lead_ci95=outcome.lead().interval,
                opening=outcome.opening,
            )

        return await while_connected(client, scheduler.run(run))

    @router.get("/v1/bots/{name}/heatmaps", tags=["comparing"])
    async def draw_heatmaps(
        client: Request,
        name: str,
        game: str | None = None,
        players: int = 2,
        rounds: int | None = None,
        in_round: Annotated[int, Query(alias="round", ge=1, le=10_000)] = 1,
    ) -> Heatmaps:
        """The bot's probability of an option over 2-D grids of positions, if the game has any."""
        roster = service.roster(game)
        setup = roster.game.setup(players, rounds)
        draw = partial(heatmaps, roster.game, roster.get(name), setup, in_round)
        return Heatmaps(heatmaps=await while_connected(client, scheduler.run(draw)))
