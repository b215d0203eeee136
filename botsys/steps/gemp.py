"""Read the lines of GEMP's own logs, with keys as either its code or its docs spell them."""

from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from botsys.decisions.described import Feature, Whole
from botsys.decisions.kinds import Chosen, Decision, Integer, MultipleChoice
from botsys.decisions.picks import Topic
from botsys.steps.step import LearningStep, Number
from botsys.steps.taken import steps_taken


class UnusableError(Exception):
    """A valid line that yields no step. Skipped lines are counted by this error's message."""


class _Decision(BaseModel):
    type: str
    text: str | None = None
    results: list[str] = []
    min: Whole | None = None
    max: Whole | None = None


class _Action(BaseModel):
    chosen_option: str | None = Field(None, validation_alias="chosenOption")
    value: Whole | None = None


class GempLine(BaseModel):
    state: list[Feature] = Field(validation_alias=AliasChoices("stateVector", "state"))
    reward: Number
    decision: _Decision
    action: _Action

    @staticmethod
    def is_one(fields: Any) -> bool:
        decision = fields.get("decision") if isinstance(fields, dict) else None
        return isinstance(decision, dict) and "type" in decision and "kind" not in decision

    @property
    def topic(self) -> Topic:
        if self.decision.type == "MultipleChoiceAwaitingDecision":
            return Topic("", "multiple-choice", text=self.decision.text or "")
        if self.decision.type == "IntegerAwaitingDecision":
            return Topic("", "integer", text=self.decision.text or "")
        raise UnusableError(f"GEMP logs no cards' features for {self.decision.type}")

    def steps(self, low: int, high: int | None) -> list[LearningStep]:
        """`low` and `high` stand in for an integer's bounds where the line has none."""
        if self.topic.kind == "integer":
            decision, chosen = self._integer(low, high)
        else:
            decision, chosen = self._multiple_choice()
        # GEMP's code gives 10 or 0, and its documentation 1 or -1.
        if steps := steps_taken(decision, chosen, self.state, 1 if self.reward > 0 else -1):
            return steps
        raise UnusableError("there was only one option")

    def _multiple_choice(self) -> tuple[Decision, Chosen]:
        if self.action.chosen_option not in self.decision.results:
            raise UnusableError("`chosenOption` is not among `results`")
        decision = MultipleChoice("", self.decision.results)
        return decision, (decision.options.index(self.action.chosen_option),)

    def _integer(self, low: int, high: int | None) -> tuple[Decision, Chosen]:
        low = low if self.decision.min is None else self.decision.min
        high = high if self.decision.max is None else self.decision.max
        if high is None:
            raise UnusableError("there is no `max`; give the decision a `high` in the TOML file")
        if self.action.value is None or not low <= self.action.value <= high:
            raise UnusableError("`value` is missing, or outside the range")
        decision = Integer("", low, high)
        return decision, decision.choices_for(self.action.value)
