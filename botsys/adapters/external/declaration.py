"""The TOML file in which an engine's owner declares its decisions."""

import re
from importlib.metadata import entry_points
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from botsys.decisions.described import Whole
from botsys.decisions.picks import FeaturedKind
from botsys.support.errors import worded

_GAME_NAME = worded(
    r"^\w[\w. -]{0,59}$", "1 to 60 letters, digits or _, with spaces, . or - after the first"
)
_DECISION_NAME = worded(
    r"^\w[\w -]{0,59}$", "1 to 60 letters, digits or _, with spaces or - after the first"
)
_NEEDED: dict[FeaturedKind, set[str]] = {
    "multiple-choice": {"options"},
    "candidate": {"candidate_features"},
    "subset": {"candidate_features"},
    "assignment": {"item_features", "slot_features"},
}
_ANY_KINDS = {"kind", "phase", "phrase", "features", "pairwise"}


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"{name!r} stands twice")
    return names


Names = Annotated[tuple[str, ...], AfterValidator(_distinct)]


class DeclaredDecision(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: FeaturedKind
    phase: str | None = Field(None, min_length=1)
    phrase: str | None = Field(None, min_length=1)
    features: Names | None = None
    """This decision's own features, in place of the game's."""
    pairwise: bool = False
    options: Names = Field((), min_length=1)
    candidate_features: Names = ()
    item_features: Names = ()
    slot_features: Names = ()
    low: Whole = 0
    high: Whole | None = None

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        needed = _NEEDED.get(self.kind, set())
        allowed = _ANY_KINDS | needed | ({"low", "high"} if self.kind == "integer" else set())
        for key in sorted(needed - self.model_fields_set):
            raise ValueError(f"the kind {self.kind} needs `{key}`")
        for key in sorted(self.model_fields_set - allowed):
            raise ValueError(f"`{key}` does not go with the kind {self.kind}")
        return self


class Declaration(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    name: str = Field(pattern=_GAME_NAME)
    version: int = 1
    features: Names = ()
    decisions: dict[Annotated[str, Field(pattern=_DECISION_NAME)], DeclaredDecision] = Field(
        min_length=1
    )

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.name.lower() in entry_points(group="botsys.games").names:
            raise ValueError(f"name: an installed game is called {self.name!r}")
        if len({trainer_name(name).lower() for name in self.decisions}) < len(self.decisions):
            raise ValueError("decisions: two names differ only in case or punctuation")
        for name, decision in self.decisions.items():
            if decision.features is None and "features" not in self.model_fields_set:
                raise ValueError(f"decisions.{name}: give `features`, here or for the whole game")
        return self


def trainer_name(decision: str) -> str:
    return f"{re.sub(r'[ _-]', '', decision.title())}Trainer"
