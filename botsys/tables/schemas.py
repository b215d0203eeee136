"""What clients send to a table, and all that they may see of one."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from botsys.games.bank.game import Bank
from botsys.games.bank.house_rules import MAX_ROUNDS, USUAL_ROUNDS, HouseRules

Call = Literal["roll", "bank"]
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=40, pattern=r"^[^\x00-\x1f\x7f]+$")
]
EventType = Literal[
    "joined",
    "rolled",
    "busted",
    "asked",
    "called",
    "timed-out",
    "banked",
    "round-ended",
    "finished",
]


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewSeat(_Request):
    """A bot, a named person or, with neither, a seat that is open to whoever has the link."""

    name: Name | None = None
    bot: str | None = Field(None, min_length=1, max_length=80, examples=["bot", "threshold:200"])


class NewTable(_Request):
    seats: list[NewSeat] = Field(
        min_length=Bank.players[0],
        max_length=Bank.players[-1],
        examples=[[{"name": "Ann"}, {"bot": "bot"}]],
    )
    rounds: int = Field(USUAL_ROUNDS, ge=1, le=MAX_ROUNDS)
    rules: HouseRules = HouseRules.model_validate({})
    turn_seconds: float | None = Field(
        None, ge=1, le=3600, description="Whoever has not called by then banks"
    )


class Guest(_Request):
    name: Name = Field(examples=["Ben"])


class Move(_Request):
    turn: int = Field(ge=1, description="The turn that this answers")
    call: Call


class TableSeat(BaseModel):
    name: str | None = Field(description="Null while the seat is open")
    bot: str | None = None
    model_version: str | None = None


class Standing(BaseModel):
    score: int
    banked: bool


class Position(BaseModel):
    """With a `seat` added, this is a state that the decide routes take."""

    round: int
    rounds: int
    roll: int
    pot: int
    players: list[Standing]


class Table(BaseModel):
    id: str
    status: Literal["waiting", "playing", "finished"] = "waiting"
    seats: list[TableSeat]
    rules: HouseRules
    turn_seconds: float | None
    state: Position
    turn: int = Field(default=0, description="Goes up each time that people are asked to call")
    waiting_for: list[int] = Field(default=[], description="The seats yet to call on this turn")
    deadline: float | None = Field(default=None, description="When this turn ends, in Unix time")
    winners: list[int] = []
    last_event: int = 0


class CreatedTable(Table):
    tokens: list[str | None] = Field(description="Each named person's secret, by seat")


class Ticket(BaseModel):
    seat: int
    token: str


class TableEvent(BaseModel):
    id: int = Field(description="Counts from 1, without gaps")
    type: EventType
    turn: int
    seats: list[int] = Field(description="Who joined, is asked, called, banked, bust or won")
    state: Position
    dice: tuple[int, int] | None = None
    name: str | None = None
    deadline: float | None = None


class Record(BaseModel):
    """A game so far, with all that a replay needs."""

    format: Literal[1] = 1
    table: Table
    events: list[TableEvent]
