"""Find the ways in which a game's boards can be turned or flipped without changing the game.

Each game that is played then teaches about its mirror images too.
"""

import random
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from botsys.engine.bot import RandomBot
from botsys.engine.game import Game
from botsys.engine.lookahead import OVER, Lookahead
from botsys.engine.rules import Setup
from botsys.evaluation.match import start_match
from botsys.support.arrays import Ints

AFTERSTATES_COMPARED = 4000
"""About how many afterstates are compared to test one symmetry. The last game is played out."""


def symmetries_of(game: Game, setup: Setup) -> Ints:
    """(symmetries, features): feature permutations, the identity first. For games without luck."""
    look, bots = game.look_ahead, [RandomBot()] * setup.players
    assert look
    batch, _ = start_match(game, setup, bots, "symmetry", np.arange(1))
    (start,), (own, *others) = look.positions(batch.states), dict.fromkeys(_orders(game))
    limit = batch.most_picks or AFTERSTATES_COMPARED
    return np.array([own, *(each for each in others if _holds(look, start, [*each], limit))])


def _orders(game: Game) -> Iterator[tuple[int, ...]]:
    for is_transposed, down, across in product((False, True), (1, -1), (1, -1)):
        order = np.arange(len(game.features))
        for board in game.board_layouts:
            own = order[board.first : board.first + board.size]
            grid = own.reshape(board.planes, board.rows, board.columns)[:, ::down, ::across]
            own[:] = (grid.mT if is_transposed and board.rows == board.columns else grid).flatten()
        yield tuple(order.tolist())


def _holds(look: Lookahead[Any], start: Any, order: list[int], most_picks: int) -> bool:
    """Whether `order` is a symmetry: random games and their mirrors have matching afterstates."""
    rng, left = random.Random(0), AFTERSTATES_COMPARED
    while left > 0:
        position = twin = start
        for _ in range(most_picks):
            own, twins = _afterstates(look, position, order), _afterstates(look, twin, slice(None))
            if own.keys() != twins.keys():
                return False
            key, left = rng.choice([*own]), left - len(own)
            position, twin = own[key], twins[key]
            if look.mover(position) == OVER:
                break
    return True


def _afterstates(
    look: Lookahead[Any], position: Any, order: list[int] | slice
) -> dict[object, Any]:
    """A position's afterstates, keyed by next mover, the view permuted by `order`, and scores."""
    seat = look.mover(position)

    def told(result: Any) -> object:
        mover = look.mover(result)
        seen = None if mover == OVER else look.views([result], [seat])[0, order].tobytes()
        return mover, seen, *look.scores(result)

    return {told(result): result for result in look.afterstates([position], [0]).positions}
