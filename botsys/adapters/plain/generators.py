"""Find and reseed the random generators that a state holds, so that no bot foresees their luck."""

import gc
import random
from inspect import isroutine
from logging import Logger
from types import ModuleType
from typing import Any

import numpy as np

from botsys.adapters.plain.lockstep import LockstepRules
from botsys.engine.bot import RandomBot
from botsys.engine.luck import derive_seed, game_keys
from botsys.engine.play import Batch, Transition, play
from botsys.support.errors import BotsysError

GAMES, MOST_PICKS = 2, 200
Generator = random.Random | np.random.RandomState | np.random.Generator


def holds_generators(game: LockstepRules[Any]) -> bool:
    """Whether any state in a few random games holds a random generator. Cached on the game."""
    if "_holds_generators" not in vars(game):
        vars(game)["_holds_generators"] = _meets_generators(game)
    return bool(vars(game)["_holds_generators"])


def _meets_generators(game: LockstepRules[Any]) -> bool:
    met: list[Generator] = []

    def inspect(move: Transition) -> None:
        for position in () if met else move.states:
            if own := generators_in(position.state, game):
                met.extend(own)
                copied = generators_in(game.clone(position.state), game)
                if {*map(id, own)} & {*map(id, copied)}:
                    raise BotsysError(
                        "a copy of the state shares its random generator, so looking ahead would "
                        "change the real game; let `clone` copy it, or use the `rng` of each call"
                    )

    setup, bot = game.setup(), RandomBot()
    keys = game_keys(derive_seed("generators"), np.arange(GAMES))
    seating = np.zeros((GAMES, setup.players), np.int64)
    states = game.start(setup, keys, np.array([bot.loadout], dtype=object)[seating])
    play(Batch(game, states, keys, [bot], seating, MOST_PICKS), follow=inspect)
    return bool(met)


def generators_in(state: object, game: object) -> list[Generator]:
    """The random generators at any depth in `state`, without searching code or `game`."""
    found: list[Generator] = []
    waiting, seen = [state], {id(game)}
    while waiting:
        value = waiting.pop()
        if id(value) in seen or isinstance(value, type | ModuleType | Logger):
            continue
        seen.add(id(value))
        if isinstance(value, Generator):
            found.append(value)
        elif isroutine(value):
            waiting.append(getattr(value, "__self__", None))
        elif isinstance(value, np.ndarray) and value.dtype == object:
            waiting.extend(value.flat)
        else:
            waiting += gc.get_referents(value)
    return found


def reseed(generator: Generator, seed: int) -> None:
    if isinstance(generator, np.random.Generator):
        bits = generator.bit_generator
        bits.state = type(bits)(seed).state
    else:
        generator.seed(seed)
