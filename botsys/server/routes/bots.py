"""Routes that say what this server has."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from botsys.server.service import Service

UNTRAINED = "Not trained yet, so it moves at random"


class Health(BaseModel):
    status: str = "ok"
    mode: str
    games: list[str]


class NamedBot(BaseModel):
    name: str = Field(examples=["~bot"])
    game: str
    about: str
    models: str | None = Field(description="The set of models that it plays from, if any")
    model_version: str | None


class Bots(BaseModel):
    bots: list[NamedBot]


def install(router: APIRouter, service: Service) -> None:
    @router.get("/healthz", tags=["bots"])
    async def health() -> Health:
        """Answers once the bots can play."""
        return Health(mode=service.settings.mode, games=list(service.games))

    @router.get("/v1/bots", tags=["bots"])
    async def list_bots(game: str | None = None) -> Bots:
        """The bots of one game, or of all."""
        bots = []
        for roster in map(service.roster, [game] if game else service.games):
            for name in roster.names():
                definition = roster.definitions[name]
                models = roster.sets.get(definition.models or "")
                bot = NamedBot(
                    name=f"~{name}",
                    game=roster.spec.name,
                    about=UNTRAINED if models and not models.version else definition.about,
                    models=definition.models,
                    model_version=models.version if models else None,
                )
                bots.append(bot)
        return Bots(bots=bots)
