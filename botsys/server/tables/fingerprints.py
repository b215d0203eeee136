"""What a table keeps of its game's fingerprint, to notice that the rules have changed."""

import time
from concurrent.futures import Future, wait
from functools import lru_cache, partial

from botsys.engine.fingerprint import Fingerprint, fingerprint_of
from botsys.engine.game import Game
from botsys.server.scheduler import scheduler

PATIENCE = 3
"""Seconds to wait for a fingerprint, whose random games may hang where real ones do not."""
_PARTS = "options", "scores"
"""The parts of a fingerprint that are kept. Decisions' names change with the game's trainers."""


def rules_of(game: Game, players: int) -> dict[str, str]:
    """The game's version and, if it is ready in time, its fingerprint.

    Compare two results only on the keys that both have.
    """
    facts = {"version": str(game.version)}
    job, began = _fingerprinting(game, players)
    wait([job], max(began + PATIENCE - time.monotonic(), 0))
    if job.done() and not job.exception() and (found := job.result()):
        facts |= {f"{part}, format {found.format}": found.rules[part] for part in _PARTS}
    return facts


@lru_cache(maxsize=256)
def _fingerprinting(game: Game, players: int) -> tuple[Future[Fingerprint | None], float]:
    return scheduler.submit(partial(fingerprint_of, game, game.setup(players))), time.monotonic()
