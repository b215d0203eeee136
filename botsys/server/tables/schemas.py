"""What clients send to a table, and all that they may see of one."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    Field,
    StringConstraints,
)

from botsys.decisions.described import Action
from botsys.engine.rules import Setup
from botsys.support.client_model import ClientModel

MOST_SEATS = 100


def _printable(text: str) -> str:
    if any(character < " " or character == "\x7f" for character in text):
        raise ValueError("it must be one line, with no control characters")
    return text


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=40),
    AfterValidator(_printable),
]
BotSpec = Annotated[str, Field(min_length=1, max_length=80, examples=["bot", "threshold:200"])]


class NewSeat(ClientModel):
    """A bot, a named person or, with neither, a seat that is open to whoever has the link."""

    name: Name | None = None
    bot: BotSpec | None = None


class NewTable(ClientModel):
    game: str | None = None
    seats: list[NewSeat] = Field(
        min_length=1, max_length=MOST_SEATS, examples=[[{"name": "Ann"}, {"bot": "bot"}]]
    )
    rounds: int | None = Field(None, description="For a game whose length can be set")
    rules: dict[str, Any] = Field({}, description="The game's house rules")
    turn_seconds: float | None = Field(None, ge=1, le=3600, description="The time for a move")


class Guest(ClientModel):
    name: Name = Field(examples=["Ben"])
    token: str | None = Field(
        None,
        min_length=16,
        max_length=200,
        description="A secret of the guest's own making, with which joining is safe to repeat",
    )
    seat: int | None = Field(None, description="The seat to take, if it is open")
    or_next_game: bool = Field(
        False, description="If the game started without an open seat, take that in the next game"
    )


class StandIn(ClientModel):
    bot: BotSpec = "bot"


class Move(ClientModel):
    turn: int = Field(ge=1, description="The turn that this answers")
    action: Action = Field(
        validation_alias=AliasChoices("action", "call"),
        description="As the decide routes give it. `call` is another name for this key.",
    )


class TableSeat(BaseModel):
    name: str | None = Field(description="Null while the seat is open")
    bot: str | None = None
    model_version: str | None = None
    is_stand_in: bool = Field(default=False, description="The bot plays for a person who left")


class Table(BaseModel):
    id: str
    game: str
    status: Literal["waiting", "playing", "finished", "stopped"] = "waiting"
    fault: str | None = Field(default=None, description="Why it is stopped")
    seats: list[TableSeat]
    host: int | None = Field(default=None, description="The first person to sit down who stayed")
    held: list[int] = Field(default=[], description="Seats kept for players who are yet to come")
    reopened: list[int] = Field(default=[], description="Seats to be taken while the game goes on")
    teams: Sequence[Sequence[int]] | None = Field(default=None, description="If the game has any")
    rounds: int | None
    rules: dict[str, Any]
    turn_seconds: float | None
    state: dict[str, Any] = Field(default={}, description="What everyone may see of the game")
    turn: int = Field(default=0, description="Goes up each time that people are asked to move")
    waiting_for: list[int] = Field(default=[], description="The seats yet to move on this turn")
    thinking: list[int] = Field(default=[], description="The bots that are searching for a move")
    deadline: float | None = Field(default=None, description="When this turn ends, in Unix time")
    winners: list[int] = []
    scores: list[float] | None = Field(default=None, description="Once the game is over")
    team_scores: list[float] | None = Field(default=None, description="In the order of `teams`")
    is_tie: bool | None = Field(default=None, description="The winners split one win")
    rematch: str | None = Field(default=None, description="The table of the group's next game")
    first_table: str | None = Field(default=None, description="For a rematch, the group's first")
    last_event: int = 0
    changed: float = Field(default=0, description="The Unix time of the last event")

    @property
    def setup(self) -> Setup:
        return Setup(len(self.seats), self.rounds, self.rules)

    @property
    def open_seats(self) -> list[int]:
        """The seats that anyone may take."""
        return [n for n, seat in enumerate(self.seats) if seat.name is None or n in self.reopened]


class Own(BaseModel):
    """What only one seat may see."""

    view: dict[str, Any] | None = Field(default=None, description="The game, from this seat")
    decision: dict[str, Any] | None = Field(default=None, description="What it is asked")
    answer: str | None = Field(default=None, description="Its move, in words")


class You(Own):
    seat: int


class SeenTable(Table):
    you: You | None = Field(default=None, description="For a request with a seat's token")
    next_seat: Literal["held", "open"] | None = Field(
        default=None, description="For someone whom the game started without: a seat in the next"
    )
    untrained: list[int] = Field(default=[], description="The bots that have no models yet")


class CreatedTable(Table):
    tokens: list[str | None] = Field(description="Each named person's secret, by seat")


class Ticket(BaseModel):
    table: str
    seat: int | None = Field(description="Null for someone who must wait for the next game")
    token: str


class TableEvent(BaseModel):
    id: int = Field(description="Counts from 1, without gaps")
    type: str
    turn: int
    seats: list[int] = Field(description="Whom it is about")
    state: dict[str, Any]
    text: str | None = None
    dice: list[int] | None = None
    name: str | None = None
    deadline: float | None = None
    scores: list[float] | None = None
    own: Own | None = Field(default=None, description="For a request with a seat's token")


class Record(BaseModel):
    """A game so far, with all that a replay needs."""

    format: Literal[1] = 1
    table: SeenTable
    events: list[TableEvent]


class Hint(BaseModel):
    turn: int
    action: Action
    answer: str = Field(description="The action, in words")
    probabilities: dict[str, float] = Field(description="How often ~bot makes each first pick")
    fallback: bool = Field(description="A random move, for want of a trainer or model")
