"""Notice when a match plays the same few games again and again."""

from zlib import crc32

import numpy as np

from botsys.engine.game import Game
from botsys.engine.play import Answers
from botsys.support.arrays import Floats, Ints

FEW_GAMES, LEAST_REPEATS = 30, 4


class Fingerprints:
    """A checksum for each game of a batch: of its seating, all that was seen, and every choice."""

    def __init__(self, seating: Ints) -> None:
        self._sums = [crc32(row.tobytes()) for row in seating]

    def watch(self, answers: Answers) -> None:
        picks = np.column_stack([answers.picks.state, answers.seats, answers.choices])
        for game, pick in zip(answers.games[answers.rows].tolist(), picks, strict=True):
            self._sums[game] = crc32(pick.tobytes(), self._sums[game])

    def ending_in(self, scores: Floats) -> list[int]:
        return [crc32(row.tobytes(), own) for row, own in zip(scores, self._sums, strict=True)]


def is_repetitive(game: Game, distinct: int, games: int, seatings: int) -> bool:
    """A small game with secrets has few ways to go, however freely it is played.

    So there it counts only if nothing but the seating varied.
    """
    is_open = game.look_ahead and game.look_ahead.is_open
    return distinct <= min(FEW_GAMES if is_open else seatings, games / LEAST_REPEATS)
