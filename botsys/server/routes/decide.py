"""The decide routes.

They are the hot path, and a request's schema depends on its game. So FastAPI only documents their
bodies, and they parse and check them themselves.
"""

import operator
import re
import time
from functools import lru_cache, partial, reduce
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Body, Path, Request, Response
from fastapi.openapi.models import Example
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field, GetPydanticSchema, ValidationError, create_model
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import Receive, Scope, Send

from botsys.bots.decider import MOST_STATES, Decided, Decider
from botsys.bots.definitions import plain_name
from botsys.decisions.described import GenericState, ViewState
from botsys.engine.spec import GameSpec
from botsys.server.http.bodies import MAX_BULK_BODY, parse_json
from botsys.server.http.clients import while_connected
from botsys.server.scheduler import scheduler
from botsys.server.service import Service
from botsys.support.client_model import ClientModel
from botsys.support.errors import BotsysError, explain

SMALL_BODY = 16 * 1024
"""A quick bot answers a request of up to this many bytes on the event loop, with no thread."""

BotName = Annotated[str, Path(examples=["bot"], description="With or without its `~`")]


class _Envelope(ClientModel):
    game: str | None = None
    seed: int | None = Field(None, ge=-(2**63), lt=2**64, description="Makes the draw repeatable")
    deadline_ms: float | None = Field(None, ge=0, description="When a bot that searches must stop")

    def time_left(self, arrived: float) -> float | None:
        """Milliseconds left of `deadline_ms`. Time spent waiting for the scheduler counts."""
        waited = 1000 * (time.monotonic() - arrived)
        return None if self.deadline_ms is None else max(self.deadline_ms - waited, 0)


class _One(_Envelope):
    state: Any
    rules: Any = None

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
    """Hands its endpoint the raw body. FastAPI's dependencies, such as auth, do not run."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self.app = self._answer
        if self.max_body_size:
            self.app = RequestBodyLimitMiddleware(self.app, max_body_size=self.max_body_size)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        answer = await self.endpoint(request, scope["path_params"]["name"], await request.body())
        await Response(answer, media_type="application/json")(scope, receive, send)


def install(router: APIRouter, service: Service) -> None:
    async def answer(schema: type[_One | _Many], request: Request, name: str, body: bytes) -> bytes:
        arrived = time.monotonic()

        def read() -> tuple[_One | _Many, Decider]:
            asked = _parse(schema, body)
            return asked, Decider(service.roster(asked.game), name)

        def work(asked: _One | _Many, decider: Decider) -> bytes:
            decisions, bot = asked.decide(decider, arrived), _bare_name(name)
            service.metrics.count(asked.game or service.default_game, bot, decisions)
            return orjson.dumps(decisions[0] if schema is _One else {"decisions": decisions})

        if len(body) > SMALL_BODY:
            return await while_connected(request, scheduler.run(lambda: work(*read())))
        asked, decider = read()
        if decider.is_quick:
            return work(asked, decider)
        return await while_connected(request, scheduler.run(partial(work, asked, decider)))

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
    # Routes are tried in order, so the busiest goes first.
    router.routes.insert(0, router.routes.pop())
    add(
        "/v1/bots/{name}/decide-batch",
        decide_batch,
        response_model=Decisions,
        max_body_size=MAX_BULK_BODY,
    )


@lru_cache(maxsize=256)
def _bare_name(spec: str) -> str:
    return re.split("[:@]", plain_name(spec))[0]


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
            state |= game.own_state.schema | ViewState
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
