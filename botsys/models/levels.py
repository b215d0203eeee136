"""The file, beside a snapshot's models, that says how far to weaken them for each ~level:N."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat, PositiveInt, RootModel

from botsys.support.files import read_document, write_atomically

LEVELS_FILE = "levels.json"
TOP_LEVEL = 100
"""This level is ~bot itself."""
NAMED_LEVELS = {"easy": 40, "medium": 70}


class Handicap(NamedTuple):
    slack: float
    """How much worse than the best an option may look, and still be played."""
    lapse: float = 0.0
    """The chance that it instead takes `habit` or, with none, the option that looks worst."""
    habit: str | None = None


class Level(NamedTuple):
    """Handicaps are by table size, and the first size stands in where the table is not known."""

    in_play: Mapping[int, Handicap]
    from_features: Mapping[int, Handicap]
    """For a request that has no state."""
    lean: Mapping[str, float]
    """As a bots file's. Only format 1 has any."""


def _not_zero(slack: float) -> float:
    if not slack:
        raise ValueError("a slack cannot be 0")
    return slack


_Slack = Annotated[FiniteFloat, AfterValidator(_not_zero)]


class TableLevels(BaseModel):
    players: PositiveInt
    games: int
    """How many they were measured with."""
    slacks: list[_Slack] = Field(min_length=TOP_LEVEL, max_length=TOP_LEVEL)
    """For levels 0 to 99."""
    lapses: list[Annotated[float, Field(ge=0, le=1)]] = []
    """For the lowest levels, from 0 up."""
    habit: str | None = None

    def at(self, level: int) -> Handicap:
        own = (self.lapses[level], self.habit) if level < len(self.lapses) else ()
        return Handicap(self.slacks[level], *own)


class Dial(BaseModel):
    format: Literal[2] = 2
    tables: list[TableLevels] = Field(min_length=1)
    policy_tables: list[TableLevels] = []
    """For requests with features alone, if the bot plays otherwise when it has the state."""

    def by_number(self) -> dict[int, Level]:
        def at(tables: list[TableLevels], level: int) -> dict[int, Handicap]:
            return {table.players: table.at(level) for table in tables}

        alone = self.policy_tables or self.tables
        return {n: Level(at(self.tables, n), at(alone, n), {}) for n in range(TOP_LEVEL)}


class _NamedLevel(BaseModel):
    slack: _Slack
    policy_slack: _Slack
    lean: dict[str, FiniteFloat] = {}


class _Format1(BaseModel):
    """It had only ~easy and ~medium, the same at every table."""

    format: Literal[1] = 1
    levels: dict[Literal["easy", "medium"], _NamedLevel]

    def by_number(self) -> dict[int, Level]:
        return {
            NAMED_LEVELS[name]: Level(
                {0: Handicap(own.slack)}, {0: Handicap(own.policy_slack)}, own.lean
            )
            for name, own in self.levels.items()
        }


def read_levels_file(snapshot: Path) -> Dial | _Format1 | None:
    path = snapshot / LEVELS_FILE
    if not path.exists():
        return None
    fields = read_document(path, RootModel[dict[str, Any]], newest_format=2).root
    if fields.get("format", 1) == 1:
        return read_document(path, _Format1)
    return read_document(path, Dial, newest_format=2)


def read_levels(snapshot: Path) -> dict[int, Level]:
    """Those below the top that have been measured."""
    file = read_levels_file(snapshot)
    return file.by_number() if file else {}


def write_levels(snapshot: Path, dial: Dial) -> None:
    write_atomically(snapshot / LEVELS_FILE, f"{dial.model_dump_json()}\n".encode())
