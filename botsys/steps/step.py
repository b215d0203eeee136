"""One logged pick and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import orjson
from pydantic import AliasChoices, ConfigDict, Field, TypeAdapter

from botsys.decisions.picks import Kind

STEP_FORMAT = 1
MOST_SEATS = 1024

Number = Annotated[float, Field(allow_inf_nan=False)]
Chance = Annotated[float, Field(ge=0, le=1)]


@dataclass(slots=True)
class LoggedDecision:
    name: str
    kind: Kind
    options: tuple[str, ...]
    """The legal options only. Every list in a step follows their order."""
    candidates: list[list[Number]] | None = None


@dataclass(slots=True)
class LearningStep:
    state: Annotated[list[Number], Field(validation_alias=AliasChoices("stateVector", "state"))]
    action: str
    """The option that was taken, by its meaning and never by its index."""
    reward: Number
    """What came of it for whoever decided: from -1 to 1, unless another engine posted it."""
    decision: LoggedDecision
    is_current_player: Annotated[
        bool, Field(validation_alias=AliasChoices("isCurrentPlayer", "fpPlayer"))
    ] = True
    generation: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    game: int | str | None = None
    probabilities: list[Chance] | None = None
    playouts: list[Number | None] | None = None
    """Each option's mean payoff when the game was played out from here; None if it was not."""
    value: Number | None = None
    """The value model's estimate for the position, before the choice."""
    seat: Annotated[int, Field(ge=0, lt=MOST_SEATS)] | None = None
    feature_version: Annotated[str | None, Field(validation_alias="featureVersion")] = None
    names: Annotated[str | None, Field(validation_alias="namesKey")] = None
    """The key, in the log's names file, of the names of its features and columns."""

    __pydantic_config__ = ConfigDict(allow_inf_nan=False)

    def to_line(self) -> bytes:
        decision = self.decision
        asked = {"name": decision.name, "kind": decision.kind, "options": decision.options}
        fields = {
            "format": STEP_FORMAT,
            "stateVector": _compact(self.state),
            "action": self.action,
            "reward": self.reward,
            "isCurrentPlayer": self.is_current_player,
            "decision": asked | _present(candidates=decision.candidates),
        }
        extras = _present(
            featureVersion=self.feature_version,
            namesKey=self.names,
            generation=self.generation,
            game=self.game,
            seat=self.seat,
            probabilities=self.probabilities,
            playouts=self.playouts,
            value=self.value,
        )
        return orjson.dumps(fields | extras, option=orjson.OPT_APPEND_NEWLINE)

    @staticmethod
    def parse(fields: object) -> "LearningStep":
        """Check a decoded line, and raise ValueError if it is no step. Extra keys are ignored."""
        step = _SCHEMA.validate_python(fields)
        options = step.decision.options
        if step.action not in options:
            raise ValueError(f"action {step.action!r} is not among decision.options")
        for name, values in (
            ("decision.candidates", step.decision.candidates),
            ("probabilities", step.probabilities),
            ("playouts", step.playouts),
        ):
            if values is not None and len(values) != len(options):
                raise ValueError(f"{name} has {len(values)} entries for {len(options)} options")
        return step


def _compact(numbers: list[float]) -> Sequence[float]:
    """Whole numbers are written without a point. In most games all of them are whole."""
    whole = [*map(int, numbers)]
    if whole == numbers and max(map(abs, whole), default=0) < 2**53:
        return whole
    return [n if n == x and abs(x) < 2**53 else x for n, x in zip(whole, numbers, strict=True)]


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


_SCHEMA = TypeAdapter(LearningStep)
