"""What every route works from: the games, their bots in service, and the data folder."""

import asyncio
import logging
import threading
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from typing import Annotated

from fastapi import Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from botsys.bots.decider import Decider
from botsys.bots.roster import Roster
from botsys.engine.spec import GameSpec
from botsys.models.registry import ModelRegistry, ModelSet
from botsys.server.metrics import ServerMetrics
from botsys.server.redaction import folder_hider
from botsys.server.runs import Runs
from botsys.server.settings import ServerSettings
from botsys.server.store import Store
from botsys.support.errors import BotsysError, NotFoundError
from botsys.training.folders import RunFolders

WATCH_SECONDS = 0.25

logger = logging.getLogger(__name__)
_bearer = HTTPBearer(auto_error=False, scheme_name="AdminToken")


class Service:
    """The state that routes share. Each worker process has its own; workers share only the disk."""

    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        loaded = settings.load_games()
        self.games = {game.name: game for game in loaded.values()}
        self.sources = {game.name: source for source, game in loaded.items()}
        """For each game's name, the `--game` argument that loaded it."""
        self.default_game = next(iter(self.games))
        folders = self.folders(self.games[self.default_game])
        self.data = folders.data
        """The data folder. It may be missing or read-only, so create it only to store something."""
        has_shipped = any(game.is_played_here for game in self.games.values())
        if settings.mode == "training":
            self.store = Store(folders.models, in_training=folders.game.slug)
        elif settings.models or settings.mode == "retrain" or not has_shipped:
            self.store = Store(folders.models)
        else:
            self.store = Store(self.data / "saved")
        self.hide_folders = folder_hider(settings)
        """Strips the server's paths from a text. Apply it to messages that go to clients."""
        self.runs = Runs(self.data)
        self.metrics = ServerMetrics()
        self.lifespans: list[Callable[[], AbstractAsyncContextManager[object]]] = []
        """Each is entered at start-up and left at shutdown: the place for background tasks."""
        self.closing = asyncio.Event()
        """Set when the server is told to stop. Streams must then end, since shutdown waits."""
        self._rosters = {name: self._load(game) for name, game in self.games.items()}
        self._faults: dict[str, str] = {}
        self._swapping = threading.Lock()

    def roster(self, game: str | None = None) -> Roster:
        """The game's current bots. Call it once in a request, so as never to mix versions."""
        roster = self._rosters.get(game or self.default_game)
        if roster is None:
            raise NotFoundError(f"unknown game {game!r}; this server has {', '.join(self.games)}")
        return roster

    def folders(self, game: GameSpec) -> RunFolders:
        """Where `train` and `retrain` work when they are given this server's flags."""
        return RunFolders.of(game, self.settings.models, self.settings.data)

    async def admin(
        self, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
    ) -> None:
        """Guard a route with `dependencies=[Depends(service.admin)]`."""
        if not (bearer and self.settings.is_admin(bearer.credentials)):
            cause = "this needs the admin token, sent as `Authorization: Bearer TOKEN`"
            raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})

    def refresh(self) -> None:
        """Swap in whatever has been published. A bad set is reported, and the last good stays."""
        with self._swapping:
            for name in self.games:
                try:
                    self._swap(name)
                    self._faults.pop(name, None)
                except (BotsysError, OSError) as error:
                    if self._faults.get(name) != str(error):
                        logger.error("%s; the last good models stay in service", error)
                    self._faults[name] = str(error)

    def check_models(self) -> None:
        """Log what each ~bot plays from, and refuse a --models folder that has nothing to serve."""
        settings, own = self.settings, ModelRegistry(self.store.root)
        trained = {
            name
            for name, roster in self._rosters.items()
            if any(own.published(roster.spec.slug, each) for each in roster.sets)
        }
        playable = [name for name, game in self.games.items() if game.is_played_here]
        if settings.models and settings.mode != "training" and playable and not trained:
            raise BotsysError(
                f"{settings.models} has no published models for {' or '.join(playable)}; "
                "train some, or serve with --mode training"
            )
        for name, roster in self._rosters.items():
            models = roster.sets["bot"]
            if models.version:
                logger.info("%s's ~bot plays from %s", name, models.folder)
            if players := models.only_players:
                logger.warning("%s's ~bot was trained for tables of %s only", name, players)
            if not models.version and roster.spec.slug != self.store.in_training:
                logger.warning("%s has no models yet, so ~bot moves at random and says so", name)
            elif models.version and settings.models and not own.published(roster.spec.slug, "bot"):
                logger.info("%s has no ~bot for %s, so the shipped one plays", own.root, name)

    def warm_up(self) -> None:
        """Load the kernels now, or the first decision would hold up every other request."""
        for roster in self._rosters.values():
            if schema := roster.spec.state_schema:
                Decider(roster, "bot").decide(schema.example)

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            await asyncio.to_thread(self.refresh)

    def _swap(self, game: str) -> None:
        roster = self._rosters[game]
        serving = {name: models.version for name, models in roster.sets.items()}
        if news := dict(self._published(roster).items() - serving.items()):
            self._rosters[game] = self._load(roster.spec)
            logger.info("%s now plays from %s", game, ", ".join(news.values()))

    def _published(self, roster: Roster) -> dict[str, str]:
        sets = sorted({each.models for each in roster.definitions.values() if each.models})
        return {name: v for name in sets if (v := self.store.published(roster.spec.slug, name))}

    def _load(self, game: GameSpec) -> Roster:
        """A roster with every bot built, so that any fault shows now and not in a request."""
        roster = Roster(game, self.store, self.settings.bots)
        roster.sets["bot"] = ModelSet(None, {})  # With no models, ~bot moves at random.
        for name, version in self._published(roster).items():
            roster.sets[name] = self.store.load(game.slug, name, version)
        for name in roster.names():
            roster.get(name)
        return roster
