import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest.mock import Mock

import numpy as np
import pytest
from manual import ROOT

from botsys.decisions.picks import Picks
from botsys.engine.bot import Bot, yes_no
from botsys.engine.luck import game_keys
from botsys.engine.play import Batch, play
from botsys.engine.rules import Setup
from botsys.games.bank import rules, view
from botsys.games.bank.baselines import Leader, Random, Threshold
from botsys.games.bank.game import Bank
from botsys.games.bank.house_rules import HouseRules
from botsys.games.bank.solver import solution
from botsys.games.bank.solver.best_response import habits
from botsys.games.bank.solver.grid import MARGINS
from botsys.games.bank.solver.induction import FINAL, stages
from botsys.games.bank.solver.perfect import Perfect, read
from botsys.games.bank.solver.sweeps import CHANCE
from botsys.models.registry import ModelRegistry
from botsys.support.errors import BotsysError

BANK = Bank()
USUAL = HouseRules()


@pytest.fixture(autouse=True)
def solved_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(solution, "cache_dir", lambda: tmp_path)
    return tmp_path / "solved" / f"bank-v{solution.VERSION}"


@pytest.fixture
def restart(monkeypatch):
    """Forget what was solved, as a new process would."""
    forget = partial(monkeypatch.setattr, solution, "_kept")
    forget({})
    return lambda: forget({})


def seen(lead, pot, rounds_left=1, roll=5, alone=False, players=2, **house_rules) -> Picks:
    setup = BANK.setup(players, rounds_left, house_rules)
    states = BANK.start(setup, np.zeros(1, np.uint64), np.empty((1, players), object))
    states[0, rules.TABLE, [rules.ROLL, rules.POT]] = roll, pot
    states[0, :2, rules.SCORE] = max(lead, 0), max(-lead, 0)
    states[0, 1, rules.BANKED] = alone
    first = np.zeros(1, np.int64)
    return BANK.picks(states, BANK.asked(states)[0, 0], first, first)


def banks(*position, **more):
    return Perfect().probabilities(seen(*position, **more))[0, rules.BANK]


def simulate(bots, setup, games, lead=0):
    """The first bot's win share, and four standard errors of it."""
    keys, seating = game_keys(5, np.arange(games)), np.tile([0, 1], (games, 1))
    batch = Batch.start(BANK, setup, keys, bots, seating)
    batch.states[:, 0, rules.SCORE] = lead
    shares = BANK.win_shares(play(batch))[:, 0]
    return pytest.approx(shares.mean(), abs=4 * shares.std() / games**0.5)


@pytest.mark.parametrize(
    ("rounds_left", "expected"),
    [
        (1, [0.8397, 0.8865, 0.9255, 0.9587, 0.9830]),
        (2, [0.7317, 0.8082, 0.8696, 0.9245, 0.9675]),
        (5, [0.5885, 0.6841, 0.7651, 0.8481, 0.9270]),
        (10, [0.5366, 0.6124, 0.6795, 0.7667, 0.8727]),
    ],
)
def test_win_chances_match_the_reference_values(rounds_left, expected):
    wins = solution.solved(USUAL, rounds_left).wins
    assert np.interp([1, 50, 100, 200, 500], MARGINS, wins) == pytest.approx(expected, abs=5e-4)
    assert wins + wins[::-1] == pytest.approx(1, abs=1e-5)


def test_perfect_play_is_mixed():
    assert banks(-50, 100) == pytest.approx(0.702, abs=0.003)
    assert banks(50, 100) == pytest.approx(0.066, abs=0.003)


def test_perfect_play_wins_as_often_as_solved():
    house_rules = {"safe_rolls": 1, "seven_bonus": 200}
    solved = np.interp(30, MARGINS, solution.solved(HouseRules(**house_rules), 3).wins)
    assert solved == simulate([Perfect()] * 2, BANK.setup(2, 3, house_rules), 50_000, lead=30)


@pytest.mark.parametrize("pot", [20, 1001, 123_457, 10**9 + 7, 10**14])
def test_perfect_play_counts_to_the_point_at_any_size(pot):
    assert banks(-pot + 1, pot, alone=True) == 1
    assert banks(-pot, pot - 1, alone=True) == 0


def test_perfect_play_answers_any_state_and_waits_while_rolls_are_safe():
    sizes = [0, 1, 300, 10**6, 10**15]
    for lead in sizes + [-size for size in sizes]:
        for pot in sizes:
            assert 0 <= banks(lead, pot, 2) <= 1
            assert 0 <= banks(lead, pot, 2, alone=True) <= 1
            assert banks(lead, pot, 2, roll=2) == 0


def test_one_batch_may_mix_rounds_and_house_rules():
    each = [seen(-50, 100, left, safe_rolls=safe) for left in (2, 1) for safe in (3, 0)]
    batch = seen(0, 0)
    batch.state = np.concatenate([picks.state for picks in each])
    alone = [Perfect().probabilities(picks)[0, 1] for picks in each]
    assert Perfect().probabilities(batch)[:, 1].tolist() == alone
    assert alone[0] != alone[1]


def test_perfect_play_refuses_what_is_not_solved():
    with pytest.raises(BotsysError, match="two players only, not 3"):
        banks(0, 100, players=3)
    with pytest.raises(BotsysError, match="seat-order"):
        banks(0, 100, calls="seat-order")


def test_the_bot_carries_no_tables():
    bot = Perfect()
    bot.probabilities(seen(0, 100))
    assert len(pickle.dumps(bot)) < 200


def test_a_round_is_solved_once_with_progress_and_is_cached(restart, capsys, monkeypatch):
    monkeypatch.setattr(solution, "_solve", solve := Mock(wraps=solution._solve))
    with ThreadPoolExecutor(4) as threads:
        (first,) = set(threads.map(lambda _: banks(-50, 100, 2), range(4)))
    out, err = capsys.readouterr()
    assert (out, "Solving" in err, solve.call_count) == ("", True, 2)
    restart()
    assert banks(-50, 100, 2) == first
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-100],
        lambda content: content[:3000] + bytes(50) + content[3050:],
    ],
)
def test_a_damaged_cache_is_solved_again(restart, solved_folder, damage):
    expected = banks(-50, 100)
    (file,) = solved_folder.iterdir()
    damaged = damage(file.read_bytes())
    file.write_bytes(damaged)
    restart()
    assert banks(-50, 100) == expected
    assert file.read_bytes() != damaged


def test_it_plays_where_the_cache_cannot_be_written(restart, solved_folder):
    solved_folder.parent.write_text("a file where the folder should be")
    assert banks(-50, 100) == pytest.approx(0.702, abs=0.003)


def test_memory_and_disk_are_bounded(restart, solved_folder, monkeypatch):
    monkeypatch.setattr(solution, "_MOST_KEPT", 2)
    monkeypatch.setattr(solution, "_MOST_FILES", 3)
    for bonus in range(4):
        banks(0, 100, seven_bonus=bonus)
    assert (len(solution._kept), len(list(solved_folder.iterdir()))) == (2, 3)


def test_best_response_to_the_threshold_bot():
    assert BANK.exploits(Threshold(), BANK.setup(2))[0] == pytest.approx(0.935, abs=0.001)


def test_best_response_to_perfect_play():
    assert BANK.exploits(Perfect(), BANK.setup(2, 3))[0] == pytest.approx(0.5, abs=5e-4)


def test_perfect_play_concedes_nothing_from_any_lead():
    asked = partial(habits, BANK, Perfect(), BANK.setup(2, 2))
    *_, first = stages(USUAL, solution.solved(USUAL, 1).wins, asked)
    assert first.opening() == pytest.approx(solution.solved(USUAL, 2).wins, abs=1e-4)


class BestResponse(Bot):
    """Plays what the solver found against `rival`."""

    def __init__(self, rival, setup):
        self.chances, wins = {}, FINAL
        for left in range(1, setup.rounds + 1):
            asked = partial(habits, BANK, rival, Setup(2, left, setup.rules))
            for safe, stage in enumerate(stages(HouseRules(**setup.rules), wins, asked)):
                self.chances[left, safe] = stage.alone[CHANCE].copy(), stage.together[CHANCE].copy()
            wins = stage.opening()

    def probabilities(self, picks):
        chances = np.zeros(len(picks))
        for stage, tables in self.chances.items():
            rows = (picks.state[:, [view.ROUNDS_LEFT, view.SAFE_LEFT]] == stage).all(axis=1)
            chances[rows] = read(*tables, picks.state[rows])
        return yes_no(chances)


@pytest.mark.parametrize(
    ("rival", "house_rules"),
    [
        (Leader(), {}),
        (Random(), {"safe_rolls": 6, "seven_bonus": 25}),
        (Threshold(30), {"safe_rolls": 0}),
        (Threshold(400), {"safe_rolls": 20, "seven_bonus": 0}),
    ],
)
def test_the_best_response_wins_as_often_in_play(rival, house_rules):
    setup = BANK.setup(2, 2, house_rules)
    played = simulate([BestResponse(rival, setup), rival], setup, 40_000)
    assert BANK.exploits(rival, setup)[0] == played


@pytest.mark.parametrize("column", [view.ROLL, view.LOWEST_BANKED, view.HIGHEST_PASSED])
def test_a_bot_with_a_memory_is_refused_by_the_column_it_reads(column):
    class Remembers(Bot):
        def probabilities(self, picks):
            last_round = picks.state[:, view.ROUNDS_LEFT] == 1
            return yes_no(last_round & (picks.state[:, column] > 8))

    with pytest.raises(BotsysError, match=f'depend on "{view.FEATURES[column]}"'):
        BANK.exploits(Remembers(), BANK.setup(2))[0]


@pytest.mark.parametrize("setup", [BANK.setup(3), BANK.setup(2, rules={"calls": "seat-order"})])
def test_other_tables_are_refused(setup):
    with pytest.raises(BotsysError, match="two players with sealed calls"):
        BANK.exploits(Threshold(), setup)[0]


def test_the_command_is_heads_up_and_takes_the_rules(botsys):
    asked = ("--bot", "~Threshold:90", "--num-rounds", 1, "--rule", "safe_rolls=2")
    answer = json.loads(botsys("exploitability", *asked, "--json").stdout)
    expected = BANK.exploits(Threshold(90), BANK.setup(2, 1, {"safe_rolls": 2}))[0]
    assert answer["best_response_win_rate"] == pytest.approx(expected, abs=1e-6)
    assert f"wins {expected:.2%}" in botsys("exploitability", *asked).stdout


def test_the_shipped_bot_is_near_perfect_from_any_start(botsys):
    answer = json.loads(botsys("exploitability", "--json").stdout)
    assert len(answer["starts"]) == 40
    assert 0 < answer["average_gain"] <= 0.02
    assert answer["average_gain"] < answer["worst_gain"] <= 0.06
    assert answer["best_response_win_rate"] <= 0.51
    folder = ModelRegistry().load("bank", "bot").folder
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 64_000


def test_the_worst_start_of_the_first_release_is_found_and_named(botsys):
    models = ROOT / "tests" / "fixtures" / "v1" / "shipped"
    said = botsys("exploitability", "--models", models, "--num-rounds", 2).stdout
    assert "From 20 uneven starts" in said
    assert "18.2 at worst: with bot 1 behind and 2 rounds left" in " ".join(said.split())


def test_at_a_larger_table_a_rival_is_trained_and_judged_against_the_bot(botsys):
    asked = "--bot", "threshold", "--num-players", 4, "--num-rounds", 2, "--workers", 1
    done = botsys("exploitability", *asked, "--generations", 2, "--games", 500, "--json")
    assert "vs ~target" in done.stderr
    assert json.loads(done.stdout)["best_response_win_rate_ci95"][0] > 0.4
