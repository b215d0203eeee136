"""An answer to a decision, as a person would say it."""

from botsys.decisions.kinds import Assignment, Chosen, Decision, Subset


def answer_in_words(decision: Decision, chosen: Chosen) -> str:
    action = decision.action(chosen)
    if isinstance(decision, Assignment):
        pairs = zip(decision.items, action, strict=True)
        placed = [f"{item.label} to {slot.label}" for item, slot in pairs if slot is not None]
        return ", ".join(placed) or "none"
    if isinstance(decision, Subset):
        return ", ".join(str(candidate.label) for candidate in action) or "none"
    last = decision.menu(chosen[:-1])
    assert last
    return last.options[chosen[-1]]
