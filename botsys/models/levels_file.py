"""The file, beside a snapshot's models, that says how far to weaken them for each ~level:N."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, PositiveInt, RootModel

from botsys.migrations.levels import NamedLevels
from botsys.models.levels import TOP_LEVEL, Handicap, Level, Slack
from botsys.support.files import read_document, write_atomically

LEVELS_FILE = "levels.json"


class TableLevels(BaseModel):
    players: PositiveInt
    games: int
    """How many games these levels were measured with."""
    slacks: list[Slack] = Field(min_length=TOP_LEVEL, max_length=TOP_LEVEL)
    """For levels 0 to 99."""
    lapses: list[Annotated[float, Field(ge=0, le=1)]] = []
    """`Handicap.lapse` for levels 0, 1, 2 and so on. Levels past the end have no lapses."""
    habit: str | None = None

    def at(self, level: int) -> Handicap:
        own = (self.lapses[level], self.habit) if level < len(self.lapses) else ()
        return Handicap(self.slacks[level], *own)


class Dial(BaseModel):
    format: Literal[2] = 2
    tables: list[TableLevels] = Field(min_length=1)
    policy_tables: list[TableLevels] = []
    """The bare policy's levels, for requests with no state. Empty if the bot never looks ahead."""

    def by_number(self) -> dict[int, Level]:
        def at(tables: list[TableLevels], level: int) -> dict[int, Handicap]:
            return {table.players: table.at(level) for table in tables}

        alone = self.policy_tables or self.tables
        return {n: Level(at(self.tables, n), at(alone, n), {}) for n in range(TOP_LEVEL)}


def read_levels_file(snapshot: Path) -> Dial | NamedLevels | None:
    path = snapshot / LEVELS_FILE
    if not path.exists():
        return None
    fields = read_document(path, RootModel[dict[str, Any]], newest_format=2).root
    if fields.get("format", 1) == 1:
        return read_document(path, NamedLevels)
    return read_document(path, Dial, newest_format=2)


def read_levels(snapshot: Path) -> dict[int, Level]:
    """The snapshot's measured levels, by number. `TOP_LEVEL` is never among them."""
    file = read_levels_file(snapshot)
    return file.by_number() if file else {}


def write_levels(snapshot: Path, dial: Dial) -> None:
    write_atomically(snapshot / LEVELS_FILE, f"{dial.model_dump_json()}\n".encode())
