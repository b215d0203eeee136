"""Decisions as JSON, for clients in any language. Their actions name candidates by index."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from botsys.decisions import choice, kinds
from botsys.decisions.kinds import Chosen, Decision
from botsys.decisions.ranges import INTEGER_COLUMNS, WIDEST_RANGE
from botsys.encoder.data import plain as plain_data
from botsys.support.client_model import ClientModel
from botsys.support.errors import BotsysError, TooLargeError, explain

LONGEST_LIST = 20_000
MOST_OPTIONS = 200_000
MOST_NUMBERS = 5_000_000
"""Limits for one request. A subset's or an assignment's options grow with its length squared."""

_LISTS = {"candidates", "items", "slots"}

Action = bool | int | str | list[int | None] | None
Feature = Annotated[float, Field(ge=-1e15, le=1e15)]
Label = Annotated[str, Field(max_length=10_000)]
Whole = Annotated[int, Field(ge=-kinds.LARGEST_INTEGER, le=kinds.LARGEST_INTEGER)]


class Candidate(ClientModel):
    label: Label
    features: list[Feature] = Field([], max_length=LONGEST_LIST)


Candidates = Annotated[list[Candidate], Field(max_length=LONGEST_LIST)]


class _Indexed(int):
    """A candidate that equals its index, by which actions name it."""

    label: str
    features: Sequence[float]

    def __new__(cls, index: int, candidate: Candidate) -> Self:
        indexed = super().__new__(cls, index)
        indexed.label, indexed.features = candidate.label, candidate.features
        return indexed


class DescribedDecision(ClientModel):
    name: Label = ""
    phase: Label = ""
    text: str = Field("", max_length=10_000)

    @model_validator(mode="before")
    @classmethod
    def _drop_other_kinds_fields(cls, given: Any) -> Any:
        """A client may have one class for all kinds, and send the fields that it left unset."""
        if not isinstance(given, dict) or given.keys() <= cls.model_fields.keys():
            return given
        others = _UNSET.keys() - cls.model_fields.keys()
        return {k: value for k, value in given.items() if k not in others or value not in _UNSET[k]}

    @abstractmethod
    def decision(self) -> Decision: ...

    @abstractmethod
    def size(self) -> tuple[int, int]:
        """At most how many options its picks have in all, and about how many columns each has."""

    def choices_for(self, action: Action) -> Chosen:
        """The picks that lead to this action, which must be legal."""
        return self.decision().choices_for(action)

    def _routing(self) -> dict[str, Any]:
        return {"name": self.name, "phase": self.phase, "text": self.text}


class YesNo(DescribedDecision):
    kind: Literal["yes-no"]

    def decision(self) -> Decision:
        return kinds.YesNo(**self._routing())

    def size(self) -> tuple[int, int]:
        return 2, 1


class MultipleChoice(DescribedDecision):
    kind: Literal["multiple-choice"]
    options: list[Label] = Field(min_length=1, max_length=LONGEST_LIST)

    def decision(self) -> Decision:
        return kinds.MultipleChoice(options=self.options, **self._routing())

    def size(self) -> tuple[int, int]:
        return len(self.options), 1


class Integer(DescribedDecision):
    kind: Literal["integer"]
    low: Whole
    high: Whole

    def decision(self) -> Decision:
        return kinds.Integer(low=self.low, high=self.high, **self._routing())

    def size(self) -> tuple[int, int]:
        options, left = 0, self.high - self.low + 1
        while left > 1:
            options, left = options + min(left, WIDEST_RANGE), -(-left // WIDEST_RANGE)
        return options, len(INTEGER_COLUMNS)


class CandidateChoice(DescribedDecision):
    kind: Literal["candidate"]
    candidates: Candidates
    may_pass: bool = True

    def decision(self) -> Decision:
        candidates = _indexed(self.candidates)
        return kinds.CandidateChoice(
            candidates=candidates, may_pass=self.may_pass, **self._routing()
        )

    def size(self) -> tuple[int, int]:
        return len(self.candidates) + 1, _width(self.candidates)


class Subset(DescribedDecision):
    kind: Literal["subset"]
    candidates: Candidates
    fewest: int = Field(0, ge=0, le=LONGEST_LIST)
    most: Annotated[Whole, Field(ge=0)] | None = None

    def decision(self) -> Decision:
        candidates = _indexed(self.candidates)
        return kinds.Subset(
            candidates=candidates, fewest=self.fewest, most=self.most, **self._routing()
        )

    def size(self) -> tuple[int, int]:
        return self._most() * (len(self.candidates) + 1), _width(self.candidates)

    def _most(self) -> int:
        return len(self.candidates) if self.most is None else min(self.most, len(self.candidates))


class Assignment(DescribedDecision):
    kind: Literal["assignment"]
    items: Candidates
    slots: Candidates
    capacity: Annotated[Whole, Field(ge=1)] = 1
    may_skip: bool = False

    def decision(self) -> Decision:
        items, slots = _indexed(self.items), _indexed(self.slots)
        limits: dict[str, Any] = {"capacity": self.capacity, "may_skip": self.may_skip}
        return kinds.Assignment(items=items, slots=slots, **limits, **self._routing())

    def size(self) -> tuple[int, int]:
        return len(self.items) * (len(self.slots) + 1), _width(self.items) * _width(self.slots)


class Choice(DescribedDecision):
    kind: Literal["choice"]
    moves: list[Any] = Field(min_length=1, max_length=LONGEST_LIST)

    def decision(self) -> Decision:
        plain_data(self.moves)  # Refuses what is too large.
        return choice.Choice(moves=self.moves, **self._routing())

    def size(self) -> tuple[int, int]:
        return len(self.moves), 1


_UNSET: dict[str, tuple[object, ...]] = {
    name: (None, "", [], 0, field.default)
    for kind in DescribedDecision.__subclasses__()
    for name, field in kind.model_fields.items()
}
"""For each field of any kind of decision, the values that count as unset."""


Featured = YesNo | MultipleChoice | Integer | CandidateChoice | Subset | Assignment


class ViewState(ClientModel):
    """What the deciding player may know, as the game's `observe` gives it."""

    view: Any = Field(description="As JSON: records as objects, sets as lists, enums by name")
    decision: Featured | Choice = Field(discriminator="kind")
    seat: int | None = Field(None, ge=0, description="If the view has an entry for each seat")
    num_players: int | None = Field(None, description="If it is not the game's usual number")


class GenericState(ClientModel):
    """What the deciding player may know, and what they must decide."""

    features: list[Feature] = Field(description="A number for each of the game's features")
    decision: Featured = Field(discriminator="kind")

    def check_features(self, names: Sequence[str], owner: str) -> None:
        if len(self.features) != len(names):
            raise BotsysError(
                f"features: {len(self.features)} numbers, but {owner} has {len(names)} features: "
                f"{', '.join(names)}"
            )


def check_size(states: Sequence[GenericState | ViewState]) -> None:
    sizes = [state.decision.size() for state in states]
    options, numbers = sum(n for n, _ in sizes), sum(n * columns for n, columns in sizes)
    if options > MOST_OPTIONS or numbers > MOST_NUMBERS:
        raise TooLargeError(
            f"these decisions make {options:,} options with {numbers:,} numbers; "
            f"a request may make {MOST_OPTIONS:,} and {MOST_NUMBERS:,}"
        )


def describe(decision: Decision) -> dict[str, Any]:
    """A game's own decision, as a client would send it."""
    if isinstance(decision, choice.Choice):
        routing = {name: getattr(decision, name) for name in ("kind", "name", "phase", "text")}
        return routing | {"moves": [move.data for move in decision.as_data]}
    fields = {"kind": decision.kind, **vars(decision)}
    for name in fields.keys() & _LISTS:
        fields[name] = [{"label": str(c.label), "features": c.features} for c in fields[name]]
    return fields


def refusal_of(decision: Decision) -> str | None:
    """Why a request could not carry a game's own decision, if it could not."""
    try:
        check_size([ViewState.model_validate({"view": None, "decision": describe(decision)})])
    except ValidationError as error:
        return explain(error)
    except TooLargeError as error:
        return str(error)
    return None


def indexed(decision: Decision) -> Decision:
    """A game's own decision, with actions that name candidates by index."""
    lists = {name: getattr(decision, name) for name in vars(decision).keys() & _LISTS}
    numbered: dict[str, Any] = {name: _indexed(own) for name, own in lists.items()}
    return replace(decision, **numbered)


def as_json(decision: Decision, action: Any) -> Any:
    """The action of a game's own decision, with an index in place of each candidate."""
    if isinstance(decision, choice.Choice):
        return plain_data(action, typed=True)
    return plain(indexed(decision).action(decision.choices_for(action)))


def plain(action: Any) -> Any:
    """An action as JSON, with an index in place of each candidate."""
    if isinstance(action, list):
        return [plain(part) for part in action]
    return int(action) if isinstance(action, _Indexed) else action


def _indexed(candidates: Sequence[Candidate]) -> list[_Indexed]:
    return [_Indexed(index, each) for index, each in enumerate(candidates)]


def _width(candidates: Sequence[Candidate]) -> int:
    return 1 + len(candidates[0].features) if candidates else 1
