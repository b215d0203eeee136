"""What a server is asked to do, from flags or BOTSYS_* variables."""

import secrets
import shlex
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from botsys.bots.catalog import DEFAULT_GAME, load_game
from botsys.engine.spec import GameSpec
from botsys.support.errors import BotsysError, explain, worded

_TOKEN = worded("^[!-~]+$", "ASCII letters, digits and punctuation, with no space")


class ServerSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="BOTSYS_", env_ignore_empty=True, frozen=True)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65_535)
    mode: Literal["production", "training", "retrain"] = "production"
    game: Annotated[tuple[str, ...], NoDecode] = Field((DEFAULT_GAME,), min_length=1)
    """The games to serve. The first is the default for a request that names none."""
    rule: dict[str, Any] = {}
    """House rules for the first game's constructor."""
    models: Path | None = None
    data: Path | None = None
    bots: Path | None = None
    cors_origins: Annotated[tuple[str, ...], NoDecode] = ()
    admin_token: str = Field(default_factory=secrets.token_urlsafe, pattern=_TOKEN, repr=False)
    access_log: bool = False
    workers: int = Field(1, ge=1, le=256)

    @field_validator("game", mode="before")
    @classmethod
    def _split_games(cls, games: object) -> object:
        if not isinstance(games, str):
            return games
        # A backslash is part of a Windows path, unless it escapes a space. No variable holds NUL.
        words = shlex.shlex(games.replace("\\ ", "\0"), posix=True)
        words.whitespace_split, words.escape, words.commenters = True, "", ""
        return [word.replace("\0", " ") for word in words]

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _split_origins(cls, given: str | list[str]) -> list[str]:
        text = given if isinstance(given, str) else " ".join(given)
        return [origin.rstrip("/") for origin in text.replace(",", " ").split()]

    @property
    def token_is_generated(self) -> bool:
        return "admin_token" not in self.model_fields_set

    def load_games(self) -> dict[str, GameSpec]:
        """The games, keyed by their `--game` arguments."""
        return {
            own: load_game(own, self.rule if own == self.game[0] else None) for own in self.game
        }

    def is_admin(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self.admin_token.encode())


def server_settings(**flags: Any) -> ServerSettings:
    """The flags that were given, over the environment, over the defaults."""
    try:
        return ServerSettings(**{name: flag for name, flag in flags.items() if flag is not None})
    except ValidationError as error:
        raise BotsysError(f"setting {explain(error)}") from error
