"""Read what an engine says of its game, and of a decision."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self

import orjson
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, model_validator
from pydantic.alias_generators import to_camel

from botsys.decisions import described
from botsys.decisions.choice import Choice
from botsys.decisions.kinds import Chosen, Decision
from botsys.decisions.picks import Menu
from botsys.encoder.move import Move, remember

Size = Annotated[int, Field(ge=1, le=100)]
Scalar = bool | int | float | str | None


class Description(BaseModel):
    """The answer to `hello`."""

    model_config = ConfigDict(extra="forbid", alias_generator=to_camel, frozen=True)

    protocol: Literal[1]
    name: str | None = Field(None, min_length=1, max_length=60)
    version: int = 1
    players: tuple[Size, Size] = 2, 2
    usual_players: Size | None = None
    perfect_information: bool = False
    goal: Literal["win", "score"] = "win"
    teams: tuple[tuple[int, ...], ...] = ()
    house_rules: dict[str, Scalar | list[Scalar]] = {}
    strategies: tuple[str, ...] = ()
    calls: frozenset[Literal["copy", "resample", "load", "show", "announce"]] = frozenset()
    """The optional ones that it answers."""
    view_is_state: bool = False
    rules_text: str = Field("", max_length=20_000)
    library: str | None = None
    """That the game was written for, such as boardgame.io."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.players[0] > self.players[1]:
            raise ValueError("players: give the fewest, and then the most")
        if "resample" in self.calls and "copy" not in self.calls:
            raise ValueError("calls: `resample` is only used on copies, so it needs `copy`")
        return self


@dataclass(frozen=True)
class JsonChoice(Choice):
    """Its moves are JSON values, which their bytes identify more quickly than `Move.of` can."""

    @cached_property
    def as_data(self) -> list[Move]:
        keys = [*map(orjson.dumps, self.moves)]
        return [_moves.get(key) or _new_move(key) for key in keys]


class Opening(NamedTuple):
    """A decision, its forced picks, and its first real menu, if it has one."""

    decision: Decision
    chosen: Chosen
    menu: Menu | None


_moves: dict[Hashable, Move] = {}
_openings: dict[Hashable, Opening] = {}
_DESCRIBED: TypeAdapter[described.DescribedDecision] = TypeAdapter(
    Annotated[described.Featured | described.Choice, Field(discriminator="kind")]
)


def opening_of(data: Any) -> Opening:
    """From the JSON that the HTTP API takes. Most decisions come up again and again."""
    if (opening := _openings.get(key := orjson.dumps(data))) is None:
        own = _DESCRIBED.validate_python(data)
        if isinstance(own, described.Choice):
            decision: Decision = JsonChoice(own.name, own.moves, phase=own.phase, text=own.text)
        else:
            decision = own.decision()
        remember(_openings, key, opening := Opening(decision, *decision.next_pick(())))
    return opening


def _new_move(key: bytes) -> Move:
    remember(_moves, key, move := Move(orjson.loads(key)))
    return move
