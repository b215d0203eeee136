"""The errors with which a table refuses a request."""

from botsys.support.errors import BotsysError


class NotSeatedError(BotsysError):
    """The token belongs to no seat of this table."""


class NotAllowedError(BotsysError):
    """The token's seat may not do this."""


class ConflictError(BotsysError):
    """The request does not fit where the game has got to."""


class RulesError(ConflictError):
    """The game's rules have failed or changed. Its message is fit for every player to read."""


class TooManyTablesError(BotsysError):
    """The database is full of games that people have played."""


class StoreError(BotsysError):
    """The database cannot be used."""
