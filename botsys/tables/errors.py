"""Why a table says no."""

from botsys.support.errors import BotsysError


class NotSeatedError(BotsysError):
    """The token belongs to no seat of this table."""


class NotAllowedError(BotsysError):
    """The token's seat may not do this."""


class ConflictError(BotsysError):
    """The request does not fit where the game has got to."""


class TooManyTablesError(BotsysError):
    """Every table that the server keeps is in use."""


class StoreError(BotsysError):
    """The database cannot be used."""
