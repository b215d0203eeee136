"""Serve the page: its own files, the games' boards, and Plotly's script from Plotly's package."""

import re
from enum import Enum
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from botsys.bots.catalog import trainers_of
from botsys.engine.game import Game
from botsys.engine.rules import Goal, teams_of
from botsys.learning.buckets import BucketTrainer
from botsys.server.service import Service
from botsys.support.errors import BotsysError

FILES = Path(__file__).parents[1] / "page"
FEWEST_CARDS = 12
_CARD = re.compile(r"\b(?:(?:10|[2-9TJQKA])[CDHS]|[CDHS](?:10|[2-9TJQKA]))\b")
_HEADERS = {
    # Plotly writes its own styles, and draws heatmaps as data URLs.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:"
    ),
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
_TYPES = {
    ".js": "text/javascript; charset=utf-8",
    ".mjs": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
    ".html": "text/html; charset=utf-8",
}
"""Fixed MIME types, since Windows' registry may give wrong ones, which browsers refuse."""


class PlayableGame(BaseModel):
    name: str
    players: list[int] = Field(description="The table sizes that it takes")
    usual_players: int
    rounds: int | None = Field(description="Its usual length, if that can be set")
    goal: Goal
    teams: dict[int, list[list[int]]] = Field(description="By table size, if it has teams")
    is_quick: bool = Field(description="Whether thousands of games take only seconds")
    learners: list[str]
    rules_text: str = Field(description="How it is played, in its author's words")
    house_rules: dict[str, Any] = Field(description="Those of a Python game that the page offers")
    has_playing_cards: bool = Field(description="Whether TH and S7 in its texts are cards")
    board: str | None = Field(description="The path of its own board's module")


class PlayableGames(BaseModel):
    games: list[PlayableGame]


class _PageFiles(StaticFiles):
    def file_response(self, full_path: Any, *arguments: Any, **keywords: Any) -> Response:
        """Have browsers revalidate each file, or an upgrade would mix old modules with new."""
        response = super().file_response(full_path, *arguments, **keywords)
        response.headers.update(_HEADERS)
        if kind := _TYPES.get(Path(full_path).suffix.lower()):
            response.headers["Content-Type"] = kind
        return response


def install(app: FastAPI, service: Service) -> None:
    games = [game for game in service.games.values() if isinstance(game, Game)]
    listing = PlayableGames(games=[_listed(game, _mount_board(app, game)) for game in games])

    @app.get("/v1/games", tags=["tables"])
    async def list_games() -> PlayableGames:
        """The games that can be played at this server's tables."""
        return listing

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(FILES / "index.html", headers=_HEADERS, media_type=_TYPES[".html"])

    @app.get("/page/plotly.js", include_in_schema=False)
    def plotly_script() -> FileResponse:
        script = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
        return FileResponse(str(script), media_type=_TYPES[".js"])

    app.mount("/page", _PageFiles(directory=FILES))


def _mount_board(app: FastAPI, game: Game) -> str | None:
    if game.board_folder is None:
        return None
    if not (Path(game.board_folder) / "board.js").is_file():
        raise BotsysError(f"{game.name}'s board_folder, {game.board_folder}, holds no board.js")
    app.mount(f"/page/boards/{game.slug}", _PageFiles(directory=game.board_folder))
    return f"page/boards/{game.slug}/board.js"


def _listed(game: Game, board: str | None) -> PlayableGame:
    tables = [each.model_set for each in trainers_of(game) if isinstance(each, BucketTrainer)]
    return PlayableGame(
        name=game.name,
        players=[*game.players],
        usual_players=game.usual_players,
        rounds=game.setup().rounds,
        goal=game.plays_for,
        teams={size: teams_of(game).at(size) for size in game.players if game.teams},
        is_quick=game.is_quick_to_play_out,
        learners=["self-play", *tables],
        rules_text=game.rules_text,
        house_rules=_house_rules(game),
        has_playing_cards=_has_playing_cards(game),
        board=board,
    )


def _house_rules(game: Game) -> dict[str, Any]:
    """The house rules that the page offers, with their defaults.

    Rules whose values are text are left out, since they may be paths on the server.
    """
    return {
        name: usual.name if isinstance(usual, Enum) else usual
        for name, usual in game.constructor_rules.items()
        if isinstance(usual, int | float | Enum)
    }


def _has_playing_cards(game: Game) -> bool:
    """Whether the game names many cards, with a jack or ace of spades: C3 may be a square."""
    options = (name for each in trainers_of(game) for name in getattr(each, "options", ()))
    cards = {*_CARD.findall(" ".join([*game.features, *options]))}
    return len(cards) >= FEWEST_CARDS and bool(cards & {"JS", "SJ", "AS", "SA"})
