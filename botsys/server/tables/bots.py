"""A table's bots, which stay as they sat down whatever is published, changed or deleted later."""

import copy
import logging
from collections.abc import Callable
from functools import cache

from botsys.bots.definitions import Definition, plain_name
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot
from botsys.engine.presenter import Company
from botsys.models.registry import ModelSet
from botsys.server.tables.errors import RulesError, StoreError
from botsys.server.tables.saved import Change
from botsys.support.errors import BotsysError

logger = logging.getLogger(__name__)


class TableBots:
    def __init__(self, change: Change, roster: Roster, stored: Callable[[str], ModelSet]) -> None:
        """`stored` gives the database's copy of a snapshot."""
        self.roster, self._change, self._stored = roster, change, stored
        self.at = cache(self._build)

    def seat(self, seat: int, spec: str) -> None:
        saved, spec = self._change.saved, plain_name(spec)
        bot, place = self.roster.get(spec), saved.table.seats[seat]
        definition = self.roster.definitions[spec.partition("@")[0].partition(":")[0]]
        place.bot, place.model_version = spec, None
        saved.definitions.pop(seat, None)
        if definition.models and isinstance(bot, TrainedBot):
            place.model_version = bot.models.version
            saved.definitions[seat] = definition.model_dump(mode="json", exclude_unset=True)
            self._change.sets += [bot.models] if bot.models.version else []
        self.at.cache_clear()

    def company(self) -> Company:
        """The table's bots by seat. Seats with the same bot share an instance, to batch picks."""
        kinds = [(seat.bot, seat.model_version) for seat in self._change.table.seats]
        bots = [self.at(kinds.index(kind)) if kind[0] else None for kind in kinds]
        return Company(self.roster.get("bot"), bots)

    def _build(self, seat: int) -> Bot:
        saved = self._change.saved
        place = saved.table.seats[seat]
        assert place.bot
        try:
            if seat not in saved.definitions:
                return self.roster.get(place.bot)
            as_it_was = copy.copy(self.roster)
            as_it_was.definitions = {place.bot: Definition.model_validate(saved.definitions[seat])}
            return as_it_was.trained(place.bot, self._models(place.model_version))
        except StoreError:
            raise
        except BotsysError as error:
            logger.error("~%s can no longer play at table %s: %s", place.bot, saved.table.id, error)
            raise RulesError(
                f"~{place.bot} can no longer play, since it or its game has changed; "
                "the server's log has the details"
            ) from error

    def _models(self, version: str | None) -> ModelSet:
        if version is None:
            return ModelSet(None, {})
        fresh = (models for models in self._change.sets if models.version == version)
        return next(fresh, None) or self._stored(version)
