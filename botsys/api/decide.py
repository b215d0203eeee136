"""The decide routes.

They are the hot path, and a request's schema depends on its game. So FastAPI only documents their
bodies, and they parse and check them themselves.
"""

import operator
import re
import time
from collections.abc import Callable, Coroutine
from functools import partial, reduce
from math import inf
from typing import Annotated, Any

import orjson
from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Body, Path, Request, Response
from fastapi.openapi.models import Example
from fastapi.routing import APIRoute
from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, ValidationError, create_model

from botsys.api.bodies import MAX_BULK_BODY, parse_json
from botsys.api.queues import WorkQueue
from botsys.api.service import Service
from botsys.bots.decider import MOST_STATES, Decided, Decider
from botsys.bots.definitions import plain_name
from botsys.decisions.described import GenericState
from botsys.engine.spec import GameSpec
from botsys.support.errors import BotsysError, explain

SMALL_BODY = 16 * 1024
"""A quick bot answers a body up to this size on the event loop, sparing it a thread."""
SLOW_AT_ONCE = 32
"""Of searches, and of solves. All but one of each wait for their turn, and cost only a thread."""

BotName = Annotated[str, Path(examples=["bot"], description="With or without its `~`")]


class _Envelope(BaseModel):
    model_config = ConfigDict(extra="forbid")

    game: str | None = None
    seed: int | None = Field(None, ge=-(2**63), lt=2**64, description="Makes the draw repeatable")
    deadline_ms: float | None = Field(None, ge=0, description="When a bot that searches must stop")

    def time_left(self, arrived: float) -> float | None:
        """Waiting for a thread counts too."""
        waited = 1000 * (time.monotonic() - arrived)
        return None if self.deadline_ms is None else max(self.deadline_ms - waited, 0)


class _One(_Envelope):
    state: Any
    rules: Any = None

    @property
    def states(self) -> list[Any]:
        return [self.state]

    def decide(self, decider: Decider, arrived: float) -> list[Decided]:
        left = self.time_left(arrived)
        return [decider.decide(self.state, self.rules, self.seed, deadline_ms=left)]


class _Many(_Envelope):
    states: list[Any]
    rules: Any = None

    def decide(self, decider: Decider, arrived: float) -> list[Decided]:
        left = self.time_left(arrived)
        return decider.decide_batch(self.states, self.rules, self.seed, deadline_ms=left)


class Decisions(BaseModel):
    decisions: list[Decided]


class _DirectRoute(APIRoute):
    """Hands its endpoint the raw body. It solves no dependencies, so nothing can guard it."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        async def handle(request: Request) -> Response:
            answer = await self.endpoint(request, request.path_params["name"], await request.body())
            return Response(answer, media_type="application/json")

        return handle


def install(router: APIRouter, service: Service) -> None:
    # Apart, so that no kind of slow answer holds up another, and none holds up a quick one.
    bulk_threads = CapacityLimiter(1)
    searches = WorkQueue("searching", SLOW_AT_ONCE, most_waiting=inf)
    solves = WorkQueue("solving games", SLOW_AT_ONCE, most_waiting=inf)

    async def answer(schema: type[_One | _Many], request: Request, name: str, body: bytes) -> bytes:
        arrived, is_small = time.monotonic(), len(body) <= SMALL_BODY
        if is_small:
            asked = _parse(schema, body)
        else:
            asked = await to_thread.run_sync(_parse, schema, body, limiter=bulk_threads)
        roster = service.roster(asked.game)
        decider = Decider(roster, name)

        def work() -> bytes:
            decisions, bot = asked.decide(decider, arrived), re.split("[:@]", plain_name(name))[0]
            service.metrics.count(roster.spec.name, bot, decisions)
            return orjson.dumps(decisions[0] if schema is _One else {"decisions": decisions})

        if is_small and decider.is_quick:
            return work()
        if decider.is_slow and not decider.searches:
            return await solves.serve(request, work)
        if decider.searches and _has_whole_state(roster.spec, asked.states):
            return await searches.serve(request, partial(service.turns.take, work))
        threads = None if is_small else bulk_threads
        return await to_thread.run_sync(work, limiter=threads, abandon_on_cancel=True)

    games = list(service.games.values())

    async def decide(
        request: Request, name: BotName, body: Annotated[bytes, *_documented(games, False)]
    ) -> bytes:
        """One decision."""
        return await answer(_One, request, name, body)

    async def decide_batch(
        request: Request, name: BotName, body: Annotated[bytes, *_documented(games, True)]
    ) -> bytes:
        """Many decisions, in the order of their states and from one version of the models."""
        return await answer(_Many, request, name, body)

    add = partial(
        router.add_api_route,
        methods=["POST"],
        tags=["decisions"],
        route_class_override=_DirectRoute,
    )
    add("/v1/bots/{name}/decide", decide, response_model=Decided)
    add(
        "/v1/bots/{name}/decide-batch",
        decide_batch,
        response_model=Decisions,
        max_body_size=MAX_BULK_BODY,
    )


def _has_whole_state(game: GameSpec, states: list[Any]) -> bool:
    """From features alone, even a bot that searches answers at once."""
    own = game.own_state
    is_whole = (isinstance(state, dict) and own and own.key in state for state in states)
    return bool(game.state_schema) or any(is_whole)


def _parse(schema: type[_One | _Many], body: bytes) -> _One | _Many:
    if not isinstance(fields := parse_json(body), dict):
        raise BotsysError("the body must be a JSON object")
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        raise BotsysError(explain(error)) from error


def _documented(games: list[GameSpec], batch: bool) -> tuple[object, object]:
    """Annotations that show a body in OpenAPI as one of these games' requests."""
    requests, examples = {}, {}
    for game in games:
        schema = game.state_schema
        state = schema.state if schema else GenericState
        if game.own_state and not schema:
            state |= game.own_state.schema
        generic = {"features": [0] * len(game.features), "decision": {"kind": "yes-no"}}
        example = schema.example if schema else generic
        states = Annotated[list[state], Field(max_length=MOST_STATES)]  # type: ignore[valid-type]
        fields: dict[str, Any] = {"states": states} if batch else {"state": state}
        if schema and schema.rules:
            fields["rules"] = (schema.rules | None, None)
        form = game.slug if schema else f"generic {game.own_state.key if game.own_state else ''}"
        title = f"{form.title().replace(' ', '')}{'Batch' if batch else 'Request'}"
        requests[title] = create_model(title, __base__=_Envelope, **fields)
        shown = {"states": [example]} if batch else {"state": example}
        examples[game.name] = Example(value={"game": game.name, "seed": 7, **shown})
    any_request = reduce(operator.or_, requests.values())
    as_documented = GetPydanticSchema(lambda _, handler: handler.generate_schema(any_request))
    return as_documented, Body(openapi_examples=examples)
