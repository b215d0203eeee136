"""The opponent pool of a run, and the bots that its entries stand for."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from botsys.bots.roster import Roster
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.practice import Sparring
from botsys.engine.rules import Setup
from botsys.support.errors import BotsysError
from botsys.training.settings import Settings

DRAWS_FROM_A_RANGE = 2


def pool_of(
    game: Game, model_set: str, settings: Settings, rules: Sequence[str] = ()
) -> list[Sparring]:
    """The set's pool, narrowed to the opponents, table size and length that were asked for."""
    entries = (
        settings.usual_pool(game, rules) if game.pools is Game.pools else game.pools[model_set]
    )
    pool = [replace(entry, players=entry.players or (game.usual_players,)) for entry in entries]
    if settings.players:
        fitting = [entry for entry in pool if _spans(entry.players, settings.players)] or pool
        pool = [replace(entry, players=(settings.players,)) for entry in fitting]
    if settings.rounds:
        pool = [replace(entry, rounds=(settings.rounds,)) for entry in pool]
    if wanted := settings.rivals(game):
        pool = [
            Sparring(entry.opponents, table.players, entry.weight * table.weight, table.rounds)
            for entry in wanted
            for table in pool
            if not table.since
        ]
    merged: dict[tuple[object, ...], Sparring] = {}
    for entry in pool:
        manner = entry.since, entry.horizon, entry.scattered
        key = (*map(tuple, (entry.opponents, entry.players, entry.rounds)), *manner)
        earlier = merged[key].weight if key in merged else 0
        merged[key] = replace(entry, weight=entry.weight + earlier)
    return list(merged.values())


def _spans(sizes: Sequence[int], players: int) -> bool:
    return min(sizes) <= players <= max(sizes)


def draw_setup(game: Game, entry: Sparring, settings: Settings, rng: np.random.Generator) -> Setup:
    rounds = int(rng.choice(entry.rounds)) if entry.rounds else None
    return game.setup(int(rng.choice(entry.players)), rounds, settings.rules)


def draw_opponents(
    entry: Sparring,
    roster: Roster,
    learner: Bot,
    past: Callable[[], Bot],
    rng: np.random.Generator,
) -> list[Bot]:
    """Bots for the entry's names: DRAWS_FROM_A_RANGE for each, so that all weigh the same."""
    bots: list[Bot] = []
    for spec in entry.opponents:
        name, _, setting = spec.partition(":")
        if ".." in setting:
            values = _log_uniform(setting, rng)
            bots += [roster.get(f"{name}:{value:.3g}") for value in values]
        else:
            bot = learner if spec == "self" else past() if spec == "past" else roster.get(spec)
            bots += [bot] * DRAWS_FROM_A_RANGE
    return bots


def check_pool(pool: Sequence[Sparring], roster: Roster) -> None:
    """Fail on a misspelt opponent now, before any folder is touched."""
    anyone = roster.get("random")
    for entry in pool:
        draw_opponents(entry, roster, anyone, lambda: anyone, np.random.default_rng())


def _log_uniform(span: str, rng: np.random.Generator) -> list[float]:
    try:
        low, high = map(float, span.split(".."))
    except ValueError:
        low = high = 0
    if not 0 < low <= high < np.inf:
        raise BotsysError(f"{span!r} is no range of settings; write one as 60..1200, above 0")
    return list(np.exp(rng.uniform(np.log(low), np.log(high), DRAWS_FROM_A_RANGE)))
