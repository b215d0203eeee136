import numpy as np
import pytest
from manual import ROOT

from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.bot import RandomBot
from botsys.engine.play import play
from botsys.evaluation.match import start_match
from botsys.models.registry import ModelRegistry
from botsys.training.playouts.legs import play_in_legs


def twice(bank, players, rules):
    """Two equal batches, in which every named bot but ~perfect sits, and a greedy one."""
    roster, rng = Roster(bank), np.random.default_rng(players)
    bots = [
        roster.get(name) for name in [*roster.names(), "leader:40", "level:9"] if name != "perfect"
    ]
    bots.append(TrainedBot(roster.trainers, roster.get("bot").models, {"roll": 1}, 0))
    setup = bank.setup(players, 6, rules)
    batches = [start_match(bank, setup, bots[:1] * players, 0, np.arange(300))[0] for _ in "ab"]
    bank.scatter(batches[0].states[:150], rng)
    seating = rng.integers(len(bots), size=(300, players))
    for batch in batches:
        batch.states, batch.bots, batch.seating = batches[0].states.copy(), bots, seating
    return batches


@pytest.mark.parametrize("players", [2, 4, 20])
@pytest.mark.parametrize("rules", [{}, {"calls": "seat-order", "safe_rolls": 0}])
def test_a_sprint_plays_the_engines_very_games(bank, players, rules):
    fast, slow = twice(bank, players, rules)
    assert bank.sprint(fast.states, fast.keys, fast.bots, fast.seating)
    assert np.array_equal(fast.states, play(slow, follow=lambda move: None))
    assert bank.scores(fast.states).any()


def test_a_sprint_takes_an_opening_and_stops_at_the_next_pause(bank):
    fast, slow = twice(bank, 4, {})
    opening = np.random.default_rng(0).integers(-1, 2, fast.seating.shape)
    assert bank.pauses.sprint(fast.states, fast.keys, fast.bots, fast.seating, opening)
    assert np.array_equal(fast.states, play(slow, opening=opening, until=bank.pauses.reached))
    assert not bank.over(fast.states).all()


@pytest.mark.parametrize("can_sprint", [True, False])
def test_games_end_the_same_when_played_in_legs(bank, can_sprint):
    in_legs, whole = twice(bank, 3, {})
    if not can_sprint:
        in_legs.bots = [*in_legs.bots, RandomBot()]
    rounds_left = 7 - bank.rounds(in_legs.states)
    _, owners = play_in_legs(in_legs, bank.pauses)
    assert np.array_equal(in_legs.states, play(whole))
    assert np.array_equal(np.bincount(owners), rounds_left)


@pytest.mark.parametrize("folder", ["run", "qlearning"])
def test_any_other_bot_is_left_to_the_engine(bank, folder):
    rival = Roster(bank, ModelRegistry(ROOT / "tests/fixtures/v1" / folder)).get("bot")
    batch, _ = start_match(bank, bank.setup(2), [Roster(bank).get("bot"), rival], 0, np.arange(2))
    assert not bank.sprint(batch.states, batch.keys, batch.bots, batch.seating)
