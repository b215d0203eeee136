"""The steps of a decision that was made elsewhere."""

from collections.abc import Mapping, Sequence

from botsys.decisions.kinds import Chosen, Decision
from botsys.steps.step import LearningStep, LoggedDecision
from botsys.support.errors import BotsysError


def steps_taken(
    decision: Decision,
    chosen: Chosen,
    state: list[float],
    reward: float,
    chances: Sequence[Mapping[str, float]] | None = None,
) -> list[LearningStep]:
    """A step for each unforced pick. `chances` has each step's probabilities, by option name."""
    menus = ((decision.menu(chosen[:made]), choice) for made, choice in enumerate(chosen))
    steps = []
    for menu, choice in menus:
        if menu and len(menu.options) > 1:
            rows = None if menu.rows is None else [list(row) for row in menu.rows]
            logged = LoggedDecision(decision.name, decision.kind, tuple(menu.options), rows)
            steps.append(LearningStep(state, menu.options[choice], reward, logged))
    if chances is not None:
        if [set(each) for each in chances] != [set(step.decision.options) for step in steps]:
            raise BotsysError("`picks` are not those of this decision and action")
        for step, by_option in zip(steps, chances, strict=True):
            step.probabilities = [by_option[option] for option in step.decision.options]
    return steps
