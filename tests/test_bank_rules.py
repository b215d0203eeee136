"""BANK's rules, its state vector and its rule-based bots."""

import random
from pathlib import Path

import numpy as np
import pytest

from botsys.bots.roster import Roster
from botsys.engine.play import play
from botsys.evaluation.match import start_match
from botsys.games.bank import rules
from botsys.games.bank.rules import BANKED, POT, ROLL, ROUND, SCORE, TABLE

PLAYTHROUGH = Path(__file__).with_name("fixtures") / "bank-playthrough.txt"
SAFE_START = (1, 2), (2, 3), (4, 6)  # A pot of 18, and the next roll is risky.


class Table:
    """One game, with dice and calls given by hand."""

    def __init__(self, game, players=2, rounds=2, scores=0, **house_rules):
        self.game, self.players = game, players
        setup = game.setup(players, rounds, house_rules)
        self.states = game.start(setup, np.zeros(1, np.uint64), np.full((1, players), {}))
        self.states[0, :TABLE, SCORE] = scores

    def move(self, dice=(1, 2), bank=()):
        choices = np.array([[seat in bank for seat in range(self.players)]], np.int64)
        luck = np.array([6 * (dice[0] - 1) + dice[1] - 1], np.uint64)
        self.game.step(self.states, choices, luck)
        return self

    def roll(self, *throws):
        for dice in throws:
            self.move(dice)
        return self

    def at(self, *columns):
        return self.states[0, TABLE, [*columns]].tolist()

    @property
    def scores(self):
        return self.game.scores(self.states)[0].tolist()

    @property
    def asked(self):
        topics = self.game.asked(self.states)[0]
        return {seat: self.game.topics[t].name for seat, t in enumerate(topics) if t >= 0}

    def picks(self, seat):
        topic = self.game.asked(self.states)[0, seat]
        return self.game.picks(self.states, topic, np.array([0]), np.array([seat]))

    def view(self, seat):
        return dict(zip(self.game.features, self.picks(seat).state[0].tolist(), strict=True))


@pytest.mark.parametrize(
    ("throws", "house_rules", "pot"),
    [
        ([(3, 4)], {}, 70),
        ([(3, 4), (6, 1), (2, 5)], {}, 210),
        ([(5, 5), (6, 6), (1, 1)], {}, 24),
        ([*SAFE_START, (5, 6)], {}, 29),
        ([*SAFE_START, (1, 1)], {}, 36),
        ([*SAFE_START, (6, 6), (2, 2), (1, 2)], {}, 75),
        ([(3, 4)], {"seven_bonus": 25}, 25),
        ([(3, 4)], {"seven_bonus": 0}, 0),
        ([(4, 6), (2, 2)], {"safe_rolls": 1}, 20),
        ([*SAFE_START, (3, 4)], {"safe_rolls": 4}, 88),
        ([(2, 2)], {"safe_rolls": 0}, 0),
    ],
)
def test_throws_feed_the_pot(bank, throws, house_rules, pot):
    table = Table(bank, **house_rules).roll(*throws)
    assert table.at(ROUND, ROLL, POT) == [1, len(throws), pot]


def test_a_risky_seven_ends_the_round_and_only_those_who_banked_score(bank):
    table = Table(bank, players=3).roll(*SAFE_START).move((4, 5), bank=[0]).move((3, 4), bank=[2])
    assert table.scores == [18, 0, 27]
    assert table.at(ROUND, ROLL, POT) == [2, 0, 0]
    assert table.asked == {}
    assert table.move().asked == dict.fromkeys(range(3), "safe-roll")


def test_without_safe_rolls_a_round_can_end_on_its_first_throw(bank):
    assert Table(bank, safe_rolls=0).move((3, 4)).at(ROUND, ROLL) == [2, 0]


def test_the_round_ends_without_a_throw_once_all_have_banked(bank):
    table = Table(bank).roll(*SAFE_START).move((6, 6), bank=[0, 1])
    assert (table.scores, table.at(ROUND, POT)) == ([18, 18], [2, 0])


def test_a_seat_banks_once_a_round_and_never_before_a_throw(bank):
    table = Table(bank).move((1, 2), bank=[0, 1]).move((2, 3), bank=[0]).move((4, 6), bank=[0])
    assert (table.scores, table.at(POT), table.asked) == ([3, 0], [18], {1: "continue"})


def test_the_topic_follows_the_risk_and_who_is_in(bank):
    table = Table(bank, players=3).roll(*SAFE_START[:2])
    assert table.asked == dict.fromkeys(range(3), "safe-roll")
    assert table.move(bank=[1]).asked == {0: "bank-now", 2: "bank-now"}
    assert table.move(bank=[0]).asked == {2: "continue"}


def test_a_tie_splits_the_win_and_a_finished_game_stays_as_it_is(bank):
    table = Table(bank, players=3, rounds=1).roll(*SAFE_START).move((3, 4), bank=[0, 2])
    assert bank.over(table.states).all()
    assert bank.win_shares(table.states).tolist() == [[0.5, 0, 0.5]]
    final = table.states.copy()
    assert np.array_equal(table.move(bank=[1]).states, final)
    assert table.asked == {}


def test_seat_order_shows_earlier_calls_and_throws_after_the_last(bank):
    table = Table(bank, players=3, calls="seat-order", safe_rolls=1).move((4, 6))
    assert table.asked == {0: "bank-now"}
    assert table.move(bank=[0, 1, 2]).asked == {1: "bank-now"}
    assert (table.view(1)["lead"], table.view(1)["rivals in"]) == (-10, 1)
    assert table.move().at(ROLL, POT) == [1, 10]
    assert table.move((2, 3)).at(ROLL, POT) == [2, 15]
    assert table.asked == {1: "bank-now"}


def test_under_seat_order_a_later_seat_that_leads_wins_by_copying(bank):
    rng = random.Random(0)
    for _ in range(30):
        table = Table(bank, rounds=3, scores=[0, 1], calls="seat-order")
        while not bank.over(table.states)[0]:
            banks = rng.random() < 0.3 if 0 in table.asked else table.states[0, 0, BANKED]
            table.move((rng.randint(1, 6), rng.randint(1, 6)), bank=[0, 1] * int(banks))
        assert table.scores[1] == table.scores[0] + 1


def test_pot_and_scores_stop_at_the_cap(bank):
    table = Table(bank, scores=5).roll(*SAFE_START, *[(2, 2)] * 70)
    assert table.at(POT) == [10**15]
    assert table.move(bank=[0]).scores == [10**15, 5]


def test_history_sums_up_finished_rounds_from_the_third_roll_on(bank):
    def habits():
        return table.view(0)["rival's lowest bank"], table.view(0)["rival's highest pass"]

    table = Table(bank, rounds=5).roll((3, 4), (3, 4)).move(bank=[0, 1]).move()
    assert habits() == (140, 0)  # The 70 that it let ride came before the third roll.
    table.roll(*SAFE_START[1:], (2, 2)).move(bank=[1])
    assert habits() == (140, 0)
    table.move(bank=[0]).move()
    assert habits() == (36, 18)
    table.roll((3, 4), (3, 4), (3, 4)).move()
    assert habits() == (36, 143)  # A bust is a pass too.


def test_the_state_vector(bank):
    table = Table(bank, players=4, rounds=7, scores=[100, 120, 90, 104], seven_bonus=50)
    table.roll(*SAFE_START).move((6, 5), bank=[1])
    expected = {
        "pot": 29,
        "roll": 4,
        "safe rolls left": 0,
        "rounds left": 7,
        "players": 4,
        "rivals in": 2,
        "lead": -38,
        "lead over those in": -4,
        "rivals above": 2,
        "seven bonus": 50,
        "sealed": 1,
        "safe rolls": 3,
    }
    assert expected.items() <= table.view(0).items()
    assert {"lead": -34, "lead over those in": 4, "rivals above": 1}.items() <= table.view(
        3
    ).items()


def plain_game(players, rounds, rng, safe_rolls, seven_bonus, calls):
    """The rules as docs/bank.md gives them: each move's dice and callers, and the final scores."""
    scores, moves = [0] * players, []
    for _ in range(rounds):
        still_in, pot, roll, banking = list(range(players)), 0, 0, []
        while True:
            first, second = dice = rng.randint(1, 6), rng.randint(1, 6)
            moves.append((dice, banking))
            roll += 1
            if not still_in or (first + second == 7 and roll > safe_rolls):
                break
            if first + second == 7:
                pot += seven_bonus
            else:
                pot += pot if first == second and roll > safe_rolls else first + second
            banking = [seat for seat in still_in if rng.random() < 0.2]
            if calls == "seat-order":
                moves += [((3, 4), banking)] * (len(still_in) - 1)  # These dice are not thrown.
            for seat in banking:
                scores[seat] += pot
                still_in.remove(seat)
    return moves, scores


@pytest.mark.parametrize("calls", ["sealed", "seat-order"])
def test_the_kernels_agree_with_a_plain_implementation(bank, calls):
    rng = random.Random(calls)
    for _ in range(150):
        size = rng.choice([2, 3, 4, 9, 20]), rng.randint(1, 6)
        house = {"safe_rolls": rng.randint(0, 5), "seven_bonus": rng.randint(0, 99), "calls": calls}
        moves, scores = plain_game(*size, rng, **house)
        table = Table(bank, *size, **house)
        for move in moves:
            assert not bank.over(table.states)[0]
            table.move(*move)
        assert bank.over(table.states)[0]
        assert table.scores == scores


def test_every_throw_is_as_likely_as_any_other():
    throws = [rules.dice(np.uint64(luck)) for luck in range(2**63, 2**63 + 36)]
    assert sorted(throws) == [(first, second) for first in range(1, 7) for second in range(1, 7)]


@pytest.mark.parametrize("calls", ["sealed", "seat-order"])
def test_results_do_not_depend_on_the_batch_size(bank, calls):
    setup = bank.setup(3, 4, {"calls": calls})
    lineup = [*map(Roster(bank).get, ["random", "leader", "threshold"])]

    def final_states(batches):
        numbers = np.array_split(np.arange(60), batches)
        return np.concatenate([play(start_match(bank, setup, lineup, 5, n)[0]) for n in numbers])

    whole = final_states(1)
    assert len(np.unique(whole, axis=0)) == 60
    assert np.array_equal(whole, final_states(7))
    assert np.array_equal(whole, final_states(60))


def test_the_stored_playthrough_has_not_changed(botsys):
    """If a rule is changed on purpose, raise `Bank.version` and store this output anew."""
    command = "evaluate --bot leader --opponents random threshold:90 expected-value --num-rounds 4"
    told = botsys(*command.split(), "--games", 2, "--seed", 1, "--verbose", "--json").stderr
    assert told == PLAYTHROUGH.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("name", "roll", "pot", "lead", "chance"),
    [
        ("random", 1, 5, 0, 0.3),
        ("random", 9, 900, 0, 0.3),
        ("threshold", 5, 149, 0, 0),
        ("threshold", 5, 150, 0, 1),
        ("threshold", 2, 150, 500, 1),
        ("threshold:200", 5, 199, 0, 0),
        ("threshold:200", 5, 200, 0, 1),
        # A risky roll adds 4⅔ on average, and a safe one 17½.
        ("expected-value", 3, 88, 0, 0),
        ("expected-value", 3, 89, 0, 1),
        ("expected-value", 2, 332, 0, 0),
        ("expected-value", 2, 333, 0, 1),
        ("leader", 2, 80, -10, 0),
        ("leader", 3, 80, -10, 1),
        ("leader", 3, 80, 0, 1),
        ("leader", 3, 80, 1, 0),
        ("leader", 7, 80, -79, 1),
        ("leader", 7, 80, -80, 0),
    ],
)
def test_rule_based_bots_do_as_they_say(bank, name, roll, pot, lead, chance):
    table = Table(bank, players=3, scores=[1000 + lead, 0, 1000])
    table.states[0, TABLE, [ROLL, POT]] = roll, pot
    chances = Roster(bank).get(name).probabilities(table.picks(0))
    assert chances[0] == pytest.approx([1 - chance, chance])
