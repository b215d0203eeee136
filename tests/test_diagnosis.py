"""What train and the other commands say when a game or a bot is not right."""

import json
import os
import time

import pytest
from odd_games import Calls, right_call
from small_games import Throw

import botsys as package
from botsys import BotsysError
from botsys.evaluation.compare import Allowance
from botsys.library.exploiting import exploitability
from botsys.library.lineup import roster_of
from botsys.training.ending.verdict import give_verdict

SHORT = {"generations": 2, "games": 1200, "workers": 1}


def shy_of_high_dice(state, seat, decision, rng):
    return right_call(state, seat, decision, rng) and state["dice"][seat][0] < 9


class Ruled(Calls):
    strategies = {"rule": package.RuleBot(shy_of_high_dice)}  # noqa: RUF012

    def show(self, state, seat):
        return f"<dice> {state['dice'][seat]}"


@pytest.mark.full_verdict
def test_a_run_ends_with_a_verdict_and_the_report_shows_where_a_rule_bot_differs(tmp_path, capsys):
    verdict = package.train(Ruled, models=tmp_path, **SHORT)["verdict"]
    assert (verdict["yardstick"], verdict["standing"]) == ("rule", "stronger")
    assert 0.5 < verdict["result_ci95"][0] < verdict["result"] < verdict["result_ci95"][1]
    assert "~bot beats ~rule: it wins" in capsys.readouterr().err
    assert package.train(Ruled, models=tmp_path, resume=True, workers=1)["verdict"] == verdict

    report = tmp_path / "report.html"
    package.evaluate(Ruled, models=tmp_path, games=100, workers=1, analyze=report)
    first = report.read_text().split("<pre>")[1]
    assert first.startswith(("&lt;dice&gt; [9", "&lt;dice&gt; [10", "&lt;dice&gt; [11"))
    assert "~bot: yes. ~rule: no." in first


@pytest.mark.full_verdict
def test_a_bot_that_learned_nothing_is_said_to_have_with_what_to_try(tmp_path):
    class Blind(Ruled):
        def observe(self, state, seat):
            return {"seat": seat}

    verdict = package.train(Blind, models=tmp_path, **SHORT)["verdict"]
    assert (verdict["standing"], verdict["beats_random"]) == ("weaker", False)
    assert "may have learned nothing" in verdict["text"]
    assert "check that `observe` gives" in verdict["text"]


def test_a_verdict_with_no_time_left_does_not_accuse_a_sound_bot(tmp_path):
    package.train(Calls, models=tmp_path, **SHORT)
    roster = roster_of(Calls, tmp_path, None, None)
    game, rivals = roster.game, {"random": roster.get("random")}
    verdict = give_verdict(game, [game.setup()], roster.get("bot"), rivals, None, Allowance(99, 0))
    assert (verdict.standing, verdict.beats_random) == ("unclear", True)
    assert "learned nothing" not in verdict.text


def test_train_warns_of_what_check_game_would_refuse_and_goes_on(tmp_path, caplog):
    class Shallow(Calls):
        def clone(self, state):
            return dict(state)

    assert package.train(Shallow, models=tmp_path, generations=0, games=50, workers=1)["version"]
    assert "would refuse this game: " in caplog.text and "shared between copies" in caplog.text


@pytest.mark.parametrize("bad", [float("nan"), None])
def test_a_rare_unsound_score_is_named(tmp_path, bad):
    class Unscored(Calls):
        def score(self, state, seat):
            return bad if state["dice"][0] == [0, 1] else super().score(state, seat)

    with pytest.raises(BotsysError, match="a final score is missing, NaN or infinite"):
        package.train(Unscored, models=tmp_path, **SHORT)


@pytest.mark.parametrize("wait", [lambda: None, lambda: time.sleep(1000)])
def test_a_game_that_hangs_is_named_by_its_method_and_line(tmp_path, monkeypatch, wait):
    class Stuck(Calls):
        def apply(self, state, call, rng):
            while True:
                wait()

    monkeypatch.setattr("botsys.support.hangs.PATIENCE", 0.2)
    with pytest.raises(BotsysError, match=r"test_diagnosis.py, line \d+: `apply` hangs"):
        package.train(Stuck, models=tmp_path, workers=1)


def test_a_worker_that_dies_is_named(tmp_path):
    class Fatal(Calls):
        parent = os.getpid()

        def apply(self, state, call, rng):
            if os.getpid() != self.parent:
                os._exit(1)
            super().apply(state, call, rng)

    with pytest.raises(BotsysError, match="a worker died"):
        package.train(Fatal, models=tmp_path, workers=2)


def test_verbose_tells_the_secret_moves_too(botsys):
    game = "--game", "openspiel:kuhn_poker", "--bot", "random"
    told = botsys("evaluate", *game, "--games", 2, "--verbose").stdout
    assert told.count(": Pass") + told.count(": Bet") >= 4


def test_a_trained_rival_bounds_how_far_a_bot_can_be_exploited():
    class Habit(Throw):
        strategies = {"rock": package.RuleBot(lambda *_: "rock")}  # noqa: RUF012

    found = exploitability(Habit, bot="rock", generations=4, games=2000, workers=1)
    assert not found["exact"]
    assert 0.7 < found["best_response_mean_score"] <= 1, "paper wins 1"
    assert "lower bound" in repr(found)


def test_exploitability_takes_any_game_as_a_command(botsys):
    game = "--game", "openspiel:tic_tac_toe", "--bot", "random", "--workers", 1
    done = botsys("exploitability", *game, "--generations", 1, "--games", 300, "--json")
    assert json.loads(done.stdout)["best_response_win_rate"] > 0.85
    error = botsys("exploitability", "--game", "openspiel:catch", "--bot", "random", status=1)
    assert "no rivals" in error.stderr
