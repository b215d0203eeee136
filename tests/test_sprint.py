import numpy as np
import pytest
from manual import ROOT

from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.play import play
from botsys.evaluation.match import start_match
from botsys.models.registry import ModelRegistry


@pytest.mark.parametrize("players", [2, 4, 20])
@pytest.mark.parametrize("rules", [{}, {"calls": "seat-order", "safe_rolls": 0}])
def test_a_sprint_plays_the_engines_very_games(bank, players, rules):
    other = Roster(bank, ModelRegistry(ROOT / "tests/fixtures/v1/run")).get("bot")
    lineup = [Roster(bank).get("bot"), other] * (players // 2)
    fast, slow = (
        start_match(bank, bank.setup(players, 6, rules), lineup, 0, np.arange(300))[0]
        for _ in range(2)
    )
    assert bank.sprint(fast.states, fast.keys, fast.bots, fast.seating)
    assert np.array_equal(fast.states, play(slow, follow=lambda move: None))
    assert bank.scores(fast.states).any()


def test_any_other_bot_is_left_to_the_engine(bank):
    roster = Roster(bank)
    heated = TrainedBot(roster.trainers, roster.get("bot").models, temperature=2)
    for rival in (heated, *map(roster.get, ["shark", "bold", "threshold"])):
        batch, _ = start_match(bank, bank.setup(2), [roster.get("bot"), rival], 0, np.arange(2))
        assert not bank.sprint(batch.states, batch.keys, batch.bots, batch.seating)
