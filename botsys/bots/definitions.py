"""Bots files: TOML with a `[game.name]` table for each named bot."""

import difflib
from contextlib import suppress
from importlib.metadata import entry_points
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    RootModel,
    model_validator,
)

from botsys.models.levels import NAMED_LEVELS, TOP_LEVEL
from botsys.models.search_file import MOST_POSITIONS
from botsys.support.errors import BotsysError, worded
from botsys.support.files import read_document

EVERY_GAME = "*"


def plain_name(name: str) -> str:
    return name.strip().removeprefix("~").lower()


def level_number(given: object) -> int:
    """A level, from its name or its number, to the nearest whole one."""
    text = str(given).strip().lower()
    with suppress(ValueError):
        number = NAMED_LEVELS.get(text) or float(text)
        if number == 0 or 1 <= number <= TOP_LEVEL:  # 0.4 is more likely meant as 40 than as 0.
            return round(number)
    raise ValueError(
        f"a level is a whole number from 0 to {TOP_LEVEL}, easy (40) or medium (70), not {given!r}"
    )


_NAME = worded(r"^~?\w[\w-]{0,39}$", "1 to 40 letters, digits or _, with - after the first")
Name = Annotated[str, Field(pattern=_NAME), AfterValidator(plain_name)]
_VERSION = worded(r"^[0-9]+\.[0-9]+$", 'a feature version in quotes, as in tuned."1.2"')


class Temperament(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)

    lean: dict[str, float] = {}
    temperature: float = Field(default=1.0, ge=0)


class Definition(Temperament):
    """One `[game.name]` table of a bots file."""

    about: str = ""
    strategy: str | None = None
    setting: float | None = None
    models: Name | None = None
    tuned: dict[Annotated[str, Field(pattern=_VERSION)], Temperament] = {}
    """A `lean` and `temperature` for particular feature versions, whose scores differ in scale."""
    blunders: bool = True
    search: int | None = Field(default=None, ge=0, le=MOST_POSITIONS)
    level: Annotated[int, BeforeValidator(level_number)] | None = None
    loadout: dict[str, Any] = {}

    @model_validator(mode="after")
    def _check_one_way_to_play(self) -> Self:
        if (self.strategy is None) == (self.models is None):
            raise ValueError("give either `models` or `strategy`")
        of_models = {"lean", "temperature", "tuned", "blunders", "search", "level"}
        unused = {"setting"} if self.models else of_models
        for key in sorted(unused & self.model_fields_set):
            raise ValueError(
                f"`{key}` does not go with `{'models' if self.models else 'strategy'}`"
            )
        for key in sorted({"search", "level"} & self.model_fields_set) * self.has_temperament:
            bending = "`lean`, `temperature`, `tuned` or `blunders`"
            raise ValueError(f"`{key}` does not go with {bending}, which bend a policy")
        return self

    @property
    def has_temperament(self) -> bool:
        return bool(self.lean or self.tuned) or self.temperature != 1 or not self.blunders


class _BotsFile(RootModel[dict[str, dict[Name, Definition]]]):
    @model_validator(mode="before")
    @classmethod
    def _check_tables(cls, document: dict[str, Any]) -> dict[str, Any]:
        games = {game: bots for game, bots in document.items() if game != "format"}
        for game, bots in games.items():
            if not isinstance(bots, dict) or not all(isinstance(b, dict) for b in bots.values()):
                raise ValueError(f"{game}: each bot needs a table of its own, headed [GAME.NAME]")
            if len({*map(plain_name, bots)}) < len(bots):
                raise ValueError(f"{game}: two names differ only in letter case or a ~")
        return games


def read_definitions(path: Path, game: str) -> dict[str, Definition]:
    """The file's bots for this game, by plain name."""
    if path.suffix.lower() != ".toml":
        raise BotsysError(f"{path}: the name of a bots file must end in .toml")
    games = read_document(path, _BotsFile).root
    installed = entry_points(group="botsys.games").names
    for other in games.keys() - {game}:
        # An unknown name may be a game in its own file, so only a near miss counts as a typo.
        misspelt = difflib.get_close_matches(other.lower(), [game.lower()], cutoff=0.75)
        if misspelt and other.partition(":")[0] not in installed:
            raise BotsysError(f"{path}: unknown game {other!r}; did you mean {game!r}?")
    return games.get(EVERY_GAME, {}) | games.get(game, {})
