"""From a table's history to its game's state, and back."""

import json
from typing import Any

from pydantic_core import to_json

from botsys.decisions.described import describe
from botsys.decisions.kinds import Decision
from botsys.engine.game import Game
from botsys.engine.presenter import Json, Presenter
from botsys.server.tables.errors import RulesError
from botsys.server.tables.fingerprints import rules_of
from botsys.server.tables.saved import History, SavedTable
from botsys.support.arrays import States


def restore(game: Game, saved: SavedTable) -> States:
    """Rebuild the game's state, or raise RulesError if the rules changed, other than in wording."""
    table, history, presenter = saved.table, saved.history, game.presenter
    changed = RulesError(
        f"the rules of {table.game} have changed since this game began, "
        "or they use luck other than their `rng`"
    )
    if not _agree(history.rules, rules_of(game, len(table.seats))):
        raise changed
    try:
        states = presenter.start(table.setup, history.key, history.loadouts)
        if history.cells is not None:
            states[0] = history.cells
            return states
        for answers, key in history.steps:
            presenter.advance(states, answers, key)
        is_the_same = _is_as_told(presenter, states, saved)
    except Exception as error:  # Under other rules, an old answer may fail in any way.
        raise changed from error
    if not is_the_same:
        raise changed
    return states


def keep(game: Game, history: History, states: States) -> None:
    """Record the rules' fingerprint. A state of integers is stored too, in place of the steps."""
    if states.dtype.kind in "iub" and states.ndim > 1:
        history.cells, history.steps = states[0].tolist(), []
    history.rules |= rules_of(game, len(history.loadouts))


def question(decision: Decision) -> Json:
    """A decision as the decide routes take it, without the features."""
    fields = describe(decision)
    for name in fields.keys() & {"candidates", "items", "slots"}:
        fields[name] = [{"label": each["label"]} for each in fields[name]]
    return fields


def _is_as_told(presenter: Presenter, states: States, saved: SavedTable) -> bool:
    """Whether this is the position that the people were last shown, and asked about."""
    table = saved.table
    asked = {} if presenter.is_over(states) else presenter.decisions(states)
    if not asked.keys() >= {*table.waiting_for, *table.thinking}:
        return False
    for seat, own in saved.own.items():
        view = presenter.view(states, seat, [""] * len(table.seats)) or {}
        if not _agree((own.view or {}).get("seen", {}), view.get("seen", {})):
            return False
        is_asked = own.decision and seat in asked and seat in table.waiting_for
        if is_asked and not _agree(own.decision or {}, question(asked[seat]), but="text"):
            return False
    return True


def _agree(stored: Json, fresh: Json, but: str | None = None) -> bool:
    """Whether the two agree on the keys that both have, so that a view may gain or lose a key."""
    then, now = _as_stored(stored), _as_stored(fresh)
    return all(then[key] == now[key] for key in (then.keys() & now.keys()) - {but})


def _as_stored(value: Json) -> Any:
    return json.loads(to_json(value, inf_nan_mode="null"))
