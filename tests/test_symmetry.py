"""Which turns and flips of a board leave a game as it is."""

import pytest
from small_games import Noughts

from botsys.bots.catalog import load_game
from botsys.training.algorithms.symmetry import symmetries_of


@pytest.fixture
def short_preliminaries():
    """Here they run in full."""


class RichCorner(Noughts):
    """Only the flip through the first square keeps its bonus in place."""

    def score(self, marks, seat):
        return super().score(marks, seat) * (1 + (marks[0] == seat + 1))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        (Noughts, 8),
        (RichCorner, 2),
        ("openspiel:connect_four", 2),
        ("openspiel:othello", 4),
        ("openspiel:checkers", 1),
    ],
)
def test_symmetries_are_those_that_the_rules_keep(name, count):
    game = load_game(name)
    orders = symmetries_of(game, game.setup())
    assert len(orders) == count
    assert orders[0].tolist() == [*range(len(game.features))]
