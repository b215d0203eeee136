"""A state that holds its own random generator gives no bot a view of the luck to come."""

import random

import numpy as np
import pytest
from small_games import Toss

import botsys

GENERATORS = [random.Random, np.random.default_rng, np.random.RandomState]


class Tosser:
    def __init__(self, generator):
        self.draw = generator.random


class OwnToss(Toss):
    """Its generator lies behind an object and a bound method, and is made only in play."""

    def __init__(self, make):
        self.make = make
        super().__init__()

    def apply(self, state, heads, rng):
        state.setdefault("tosser", Tosser(self.make(rng.getrandbits(32))))
        state["coins"][len(state["said"])] = state["tosser"].draw() < 0.5
        state["said"].append(heads)


@pytest.mark.parametrize("make", GENERATORS)
def test_search_does_not_foresee_the_states_own_luck(make):
    game, right = OwnToss(make), 0
    bot = botsys.load_bot("mcts:8", game)
    for seed in range(60):
        state = game.deal([{}, {}], rng := random.Random(seed))
        game.apply(state, True, rng)
        game.apply(state, bot.act(state, seed), rng)
        right += game.score(state, 1)
    assert 18 <= right <= 42


def test_a_clone_that_shares_the_generator_is_refused():
    class Sharing(OwnToss):
        def clone(self, state):
            return state | {"coins": [*state["coins"]], "said": [*state["said"]]}

        def deal(self, loadouts, rng):
            return super().deal(loadouts, rng) | {"tosser": Tosser(random.Random(rng.random()))}

    with pytest.raises(botsys.BotsysError, match="shares its random generator"):
        botsys.evaluate(Sharing(random.Random), bot="mcts:2", games=2, workers=1)
