"""Deciding in process: a described state gets the answer that the same position gets in play."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from botsys import BotsysError, load_bot
from botsys.bots.decider import Decider
from botsys.bots.roster import Roster
from botsys.engine.luck import game_keys
from botsys.engine.play import Batch, play
from botsys.games.bank import rules
from botsys.games.bank.house_rules import HouseRules
from botsys.games.bank.request import SCHEMA, restore

STATE = dict(SCHEMA.example)
POINTS = st.integers(0, 400) | st.integers(0, 10**15)


@st.composite
def states(draw):
    past = st.fixed_dictionaries({"banked_at": st.none() | POINTS, "passed": st.none() | POINTS})
    player = {"score": POINTS, "banked": st.booleans(), "history": st.lists(past, max_size=2)}
    players = draw(st.lists(st.fixed_dictionaries(player), min_size=2, max_size=20))
    seat, rounds = draw(st.integers(0, len(players) - 1)), draw(st.integers(1, 100))
    players[seat]["banked"] = False
    numbers = {"round": st.integers(1, rounds), "roll": st.integers(1, 12), "pot": POINTS}
    return draw(st.fixed_dictionaries(numbers)) | {
        "rounds": rounds,
        "seat": seat,
        "players": players,
    }


@pytest.fixture(scope="module")
def roster(bank):
    return Roster(bank)


@pytest.mark.parametrize("calls", ["sealed", "seat-order"])
def test_a_described_position_has_the_features_that_it_had_in_play(bank, roster, calls):
    house = {"calls": calls, "safe_rolls": 2, "seven_bonus": 50}
    setup, checked = bank.setup(4, 6, house), []
    histories, this_round = [[] for _ in range(4)], {}

    def watch(answers):
        *seats, table = answers.states[0].tolist()
        number, roll, pot = table[rules.ROUND], table[rules.ROLL], table[rules.POT]
        for seat, history in enumerate(histories):
            history += [this_round.get((n, seat), {}) for n in range(len(history) + 1, number)]
        players = [
            {"score": row[rules.SCORE], "banked": row[rules.BANKED], "history": history}
            for row, history in zip(seats, histories, strict=True)
        ]
        for pick, seat in enumerate(answers.seats.tolist()):
            state = {"round": number, "rounds": 6, "roll": roll, "pot": pot, "seat": seat}
            ((_, restored, at),) = restore([state | {"players": players}], HouseRules(**house))
            picks = bank.picks(restored, bank.asked(restored)[0, seat], np.array([0]), at)
            assert picks.topic == answers.picks.topic
            assert picks.state[0].tolist() == answers.picks.state[pick].tolist()
            checked.append(state)
            if answers.choices[pick] == rules.BANK:
                this_round.setdefault((number, seat), {})["banked_at"] = pot
            elif roll >= 3:
                this_round.setdefault((number, seat), {})["passed"] = pot

    seating = np.zeros((1, 4), np.int64)
    play(
        Batch.start(bank, setup, game_keys(5, np.arange(1)), [roster.get("random:0.2")], seating),
        watch,
    )
    assert len(checked) > 40


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.lists(states(), max_size=4), st.sampled_from(["sealed", "seat-order"]))
def test_any_state_in_bounds_is_answered_alone_as_in_a_batch(roster, batch, calls):
    for name in set(roster.names()) - {"perfect"}:
        bot = Decider(roster, name)
        for state, decided in zip(batch, bot.decide_batch(batch, {"calls": calls}), strict=True):
            chances = decided["probabilities"]
            assert sum(chances.values()) == pytest.approx(1)
            assert chances[decided["action"]] > 0
            assert not decided["fallback"]
            assert bot.decide(state, {"calls": calls})["probabilities"] == pytest.approx(chances)


def test_actions_follow_the_probabilities_and_the_seed():
    bot = load_bot("~Random")
    drawn = [bot.decide(STATE, seed=seed)["action"] for seed in range(2000)]
    assert drawn.count("bank") / 2000 == pytest.approx(0.3, abs=0.04)
    assert drawn[:50] == [bot.decide(STATE, seed=seed)["action"] for seed in range(50)]
    in_batch = [decided["action"] for decided in bot.decide_batch([STATE] * 2000, seed=-1)]
    assert in_batch.count("bank") / 2000 == pytest.approx(0.3, abs=0.04)


def test_each_decision_goes_to_its_trainer(roster):
    bot, both_in = Decider(roster, "bot"), [{"score": 0, "banked": False}] * 2
    assert bot.decide(STATE)["trainer"] == "ContinueTrainer"
    assert bot.decide(STATE | {"players": both_in})["trainer"] == "BankNowTrainer"
    safe = bot.decide(STATE, {"safe_rolls": 6})
    assert (safe["trainer"], safe["probabilities"]["roll"], safe["fallback"]) == (None, 1, False)


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"round": 11}, "round"),
        ({"rounds": 101}, "state.rounds"),
        ({"roll": 0}, "state.roll"),
        ({"pot": 10**15 + 1}, "state.pot"),
        ({"pot": float("nan")}, "state.pot"),
        ({"pot": 1.5}, "state.pot"),
        ({"seat": 2}, "seat"),
        ({"seat": 1}, "banked"),
        ({"players": STATE["players"][:1]}, "state.players"),
        ({"players": [{"score": -1, "banked": False}] * 2}, "state.players.0.score"),
    ],
)
def test_a_bad_state_is_refused_by_field(roster, change, field):
    with pytest.raises(BotsysError, match=field):
        Decider(roster, "bot").decide(STATE | change)


@pytest.mark.parametrize("name", ["bot", "shark"])
@pytest.mark.parametrize("players", [2, 4, 8, 20])
def test_alone_in_the_last_round_it_takes_a_sure_win_and_no_sure_loss(name, players):
    rivals = [{"score": 900 - 20 * seat, "banked": True} for seat in range(players - 1)]
    state = {"round": 10, "rounds": 10, "roll": 6, "seat": 0}
    state["players"] = [{"score": 700, "banked": False}, *rivals]
    bot = load_bot(name)
    assert bot.decide(state | {"pot": 260})["probabilities"]["bank"] > 0.99
    assert bot.decide(state | {"pot": 120})["probabilities"]["bank"] < 0.01
