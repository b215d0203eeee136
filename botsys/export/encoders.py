"""A game's encoders as JSON, for js/encoder/ and for ports of it."""

import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from botsys.adapters.plain.game import PlainGame
from botsys.decisions.described import ViewState
from botsys.encoder.choices import MoveEncoder
from botsys.encoder.readers import Reader
from botsys.encoder.views import ViewEncoder
from botsys.engine.spec import GameSpec
from botsys.export.samples import as_json, view_states

ENCODER_FILE, EXAMPLES = "encoder.json", 20


def encoder_file(game: GameSpec) -> dict[str, bytes]:
    """`encoder.json`, with which a runtime that has only the models can compute their features.

    There is none unless the game is a PlainGame whose view is not flat or whose moves are encoded.
    """
    if not isinstance(game, PlainGame):
        return {}
    view, moves = (
        game.bots_reading.view,
        {t.name: t.moves for t in game.default_trainers if t.moves},
    )
    if view.is_flat and not moves:
        return {}
    states = view_states(game)
    about = {
        "format": 1,
        "view": {"features": view.features} | described_view(view),
        "moves": {name: described_moves(encoder) for name, encoder in moves.items()},
        "examples": [_example(game, each) for each in states[:: len(states) // EXAMPLES + 1]],
    }
    return {ENCODER_FILE: f"{json.dumps(as_json(about), ensure_ascii=False)}\n".encode()}


def _example(game: GameSpec, state: dict[str, Any]) -> dict[str, Any]:
    features, decision = game.encode_request(ViewState.model_validate(state))
    _, menu = decision.next_pick(())
    assert menu
    rows = None if menu.rows is None else np.array(menu.rows, np.float64).tolist()
    return {"state": state, "features": features, "options": [*menu.options], "rows": rows}


def described_view(encoder: ViewEncoder) -> dict[str, Any]:
    reader = _described(encoder.reader)
    flags = {"seats": encoder.seats, "sizes": encoder.sizes}
    return {"reader": reader, **flags, "required": encoder.required}


def described_moves(encoder: MoveEncoder) -> dict[str, Any]:
    return {
        "features": encoder.features,
        "reader": _described(encoder.reader),
        "pointers": [*map(_fields_of, encoder.pointers)],
        "known_by_row": _described(encoder.known_by_row),
        "sole_class": encoder.sole_class,
    }


def _described(value: Any) -> Any:
    """As JSON: a Reader becomes a list of its parts, and a mapping an ordered list of pairs."""
    if isinstance(value, Reader):
        return [*map(_fields_of, value.parts)]
    if isinstance(value, Mapping):
        return [[k, _described(v) if isinstance(v, Reader) else v] for k, v in value.items()]
    return value


def _fields_of(part: Any) -> dict[str, Any]:
    return {field.name: _described(getattr(part, field.name)) for field in fields(part)}
