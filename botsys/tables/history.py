"""From a table's history to its game's state, and back."""

import hashlib
import json

from botsys.decisions.described import describe
from botsys.decisions.kinds import Decision
from botsys.engine.presenter import Json, Presenter
from botsys.support.arrays import States
from botsys.tables.errors import ConflictError
from botsys.tables.saved import History, SavedTable


def restore(presenter: Presenter, saved: SavedTable) -> States:
    history = saved.history
    changed = ConflictError(
        f"this game cannot go on: the rules of {saved.table.game} have changed since it began, "
        "or they use luck other than their `rng`"
    )
    try:
        states = presenter.start(saved.table.setup, history.key, history.loadouts)
        if history.cells is not None:
            states[0] = history.cells
            return states
        for answers, key in history.steps:
            presenter.advance(states, answers, key)
        is_the_same = history.fingerprint == _fingerprint(presenter, states, len(history.loadouts))
    except Exception as error:  # Under other rules, an old answer may fail in any way.
        raise changed from error
    if not is_the_same:
        raise changed
    return states


def keep(presenter: Presenter, history: History, states: States) -> None:
    """Note the state that the history's steps have led to."""
    if states.dtype.kind in "iub" and states.ndim > 1:
        history.cells, history.steps = states[0].tolist(), []
    else:
        history.fingerprint = _fingerprint(presenter, states, len(history.loadouts))


def question(decision: Decision) -> Json:
    """A decision as the decide routes take it, without the features."""
    fields = describe(decision)
    for name in fields.keys() & {"candidates", "items", "slots"}:
        fields[name] = [{"label": each["label"]} for each in fields[name]]
    return fields


def _fingerprint(presenter: Presenter, states: States, players: int) -> str:
    asked = {} if presenter.is_over(states) else presenter.decisions(states)
    views = [presenter.view(states, seat, [""] * players) for seat in range(players)]
    questions = [(seat, question(decision)) for seat, decision in asked.items()]
    facts = presenter.game.version, presenter.state(states), views, questions
    return hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()
