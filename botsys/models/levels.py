"""The file, beside a snapshot's models, that says how far to weaken them for ~easy and ~medium."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveFloat

from botsys.support.files import read_document, write_atomically

LevelName = Literal["easy", "medium"]

LEVELS_FILE = "levels.json"
AIMS: dict[LevelName, float] = {"easy": 0.4, "medium": 0.7}
"""Of an even share against ~bot, or of the way from ~random's score to ~bot's."""


class Level(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    slack: PositiveFloat
    """How much worse than the best an option may look, and still be played."""
    policy_slack: PositiveFloat
    """The same for a request that has only features."""
    lean: dict[str, float] = {}
    """As a bots file's. It leads a bot astray where no slack would make it weak enough."""
    strength: float
    """As it was measured, on the scale of AIMS."""


class _LevelsFile(BaseModel):
    format: Literal[1] = 1
    levels: dict[LevelName, Level]


def read_levels(snapshot: Path) -> dict[LevelName, Level]:
    """Empty if they have not been measured."""
    path = snapshot / LEVELS_FILE
    return read_document(path, _LevelsFile).levels if path.exists() else {}


def write_levels(snapshot: Path, levels: Mapping[LevelName, Level]) -> None:
    text = _LevelsFile(levels=dict(levels)).model_dump_json()
    write_atomically(snapshot / LEVELS_FILE, f"{text}\n".encode())
