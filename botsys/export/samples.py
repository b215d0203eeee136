"""States and requests of any game, made from a seed, to check an export against."""

import json
import random
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from botsys.adapters.plain.game import PlainGame
from botsys.decisions.described import describe
from botsys.encoder.data import plain
from botsys.engine.game import Game
from botsys.engine.play import Answers, Transition, play
from botsys.engine.spec import GameSpec
from botsys.evaluation.match import sample_games
from botsys.learning.trainer import Trainer
from botsys.support.arrays import Floats
from botsys.support.errors import BotsysError

GAMES, VIEWED_GAMES, MOST_STATES = 16, 4, 256


def state_vectors(game: GameSpec, features: tuple[str, ...]) -> Floats:
    """Feature vectors from random play or, if that cannot give these features, small integers."""
    rng = np.random.default_rng(0)
    if isinstance(game, Game) and features == game.features:
        return rng.permutation(_seen_in_play(game))[:MOST_STATES]
    return rng.integers(4, size=(MOST_STATES, len(features))).astype(np.float64)


@lru_cache(maxsize=1)
def _seen_in_play(game: Game) -> Floats:
    answers = list[Answers]()
    play(sample_games(game, range(GAMES)), answers.append)
    return np.concatenate([each.picks.state for each in answers])


def requests(
    game: GameSpec, trainers: list[Trainer], rng: random.Random
) -> Iterator[dict[str, Any]]:
    """Endless sample states for `decide`, for each trainer in turn. Some may be invalid."""
    while game.state_schema:
        yield _varied(game.state_schema.example, rng)
    seen = [state_vectors(game, trainer.features).tolist() for trainer in trainers]
    views = view_states(game) if isinstance(game, PlainGame) else []
    if not views and {trainer.kind for trainer in trainers} == {"choice"}:
        raise BotsysError(
            f"only {game.name}'s own rules can describe its moves, so no module could play it; "
            "use `botsys serve` or `load_bot`"
        )
    while trainers:
        for trainer, vectors in zip(trainers, seen, strict=True):
            # A choice's moves can only be encoded together with a view.
            if trainer.kind != "choice":
                yield {"features": rng.choice(vectors), "decision": _decision(trainer, rng)}
            yield from rng.sample(views, min(len(views), 1))


@lru_cache(maxsize=1)
def view_states(game: PlainGame[Any]) -> list[dict[str, Any]]:
    """Request states from random play, each with its view and its decision as JSON."""
    states = []

    def note(move: Transition) -> None:
        for own in (each for each in move.states if each.menu and not each.chosen):
            view = plain(game.observe(own.state, own.seat), typed=True)
            state = {"view": view, "seat": own.seat, "num_players": own.players}
            states.append(as_json(plain(state | {"decision": describe(own.decision)})))

    play(sample_games(game, range(VIEWED_GAMES)), follow=note)
    return states


def as_json(value: Any) -> Any:
    """The value after a round trip through JSON. Infinity and NaN become None."""
    return json.loads(json.dumps(value), parse_constant=lambda _: None)


def _varied(example: Any, rng: random.Random) -> Any:
    match example:
        case Mapping():
            return {key: _varied(value, rng) for key, value in example.items()}
        case list():
            count = rng.randint(1, len(example) * rng.choice((1, 4)))
            return [_varied(each, rng) for each in rng.choices(example, k=count)]
        case bool():
            return rng.random() < 0.5
        case int():
            return rng.randint(0, 2 * example + 1)
    return example


def _decision(trainer: Trainer, rng: random.Random) -> dict[str, Any]:
    def candidates(width: int) -> list[dict[str, Any]]:
        return [
            {"label": rng.choice("ABCDEF"), "features": [rng.randint(0, 9) for _ in range(width)]}
            for _ in range(rng.randint(1, 5))
        ]

    columns, flip = trainer.layout.columns, rng.random() < 0.5
    fields: dict[str, Any] = {}
    match trainer.kind:
        case "multiple-choice":
            fields = {"options": rng.sample(columns, rng.randint(1, min(len(columns), 20)))}
        case "integer":
            low = rng.randint(-5, 5)
            fields = {"low": low, "high": low + rng.randint(0, 10 ** rng.randint(1, 3))}
        case "candidate":
            fields = {"candidates": candidates(len(columns) - 1), "may_pass": flip}
        case "subset":
            limits = {"fewest": rng.randint(0, 2), "most": rng.choice((2, 3, None))}
            fields = {"candidates": candidates(len(columns) - 2), **limits}
        case "assignment":
            slot = len(getattr(trainer, "slot_features", ()))
            item = (len(columns) - 2 - slot) // (slot + 1)
            limits = {"capacity": rng.randint(1, 3), "may_skip": flip}
            fields = {"items": candidates(item), "slots": candidates(slot), **limits}
    name = getattr(trainer, "declared_name", trainer.decision)
    topic = {"name": name, "phase": trainer.phase, "text": trainer.phrase}
    return {"kind": trainer.kind, **{key: said for key, said in topic.items() if said}, **fields}
