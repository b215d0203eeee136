"""A feature's offset or unit, and an outlier, make no real difference to what is learned."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from odd_games import Auction, Calls

import botsys
from botsys.engine.spec import GameSpec
from botsys.evaluation.checks.conformance import check_quickly
from botsys.learning.features import winsorized
from botsys.learning.options import FitOptions
from botsys.models.file import ModelFile
from botsys.steps.step import LearningStep, LoggedDecision
from botsys.steps.table import StepTable

UNITS = st.sampled_from([1e-6, 0.01, 1, 1e6])


def moved(offsets, units):
    class Moved(Calls):
        def observe(self, state, seat):
            seen = zip("ab", state["dice"][seat], offsets, units, strict=True)
            return {name: (die + offset) * unit for name, die, offset, unit in seen} | {
                "glitch": 1e12 if state["dice"] == [[0, 1], [2, 3]] else state["dice"][1][1] % 3
            }

    return Moved


@pytest.mark.parametrize("learner", [{"games": 1000}, {"games": 300, "playouts": 1}])
def test_self_play_is_as_strong_on_shifted_and_scaled_features(tmp_path, learner):
    """The right call compares the two features, so both extremes must be undone."""
    game = moved(offsets=(10**6, -(10**6)), units=(1e-6, 1e6))
    botsys.train(game, models=tmp_path, generations=3, workers=1, **learner)
    assert botsys.evaluate(game, models=tmp_path, games=400, workers=1)["mean_score"] > 0.8


class Posted(GameSpec):
    name, features = "posted", ("x", "y")


class PickTrainer(botsys.CandidateChoiceTrainer):
    candidate_features = ("size",)
    pairwise = True


def posted(offset, unit, odd_feature=None, odd_reward=None):
    """Random picks. The larger lot pays if x and y have the same sign, and else the smaller."""
    rng, steps, best = np.random.default_rng(0), [], []
    for _ in range(3000):
        (x, y), sizes, taken = rng.normal(size=2), rng.normal(size=2), rng.integers(3)
        rows = [[0, (size + offset) * unit] for size in sizes] + [[1, 0]]
        best.append(int(np.argmax(sizes * x * y)))
        decision = LoggedDecision("pick", "candidate", ("a", "b", "pass"), rows)
        state = [(x + offset) * unit, (y - offset) / unit]
        steps.append(
            LearningStep(state, decision.options[taken], float(taken == best[-1]), decision)
        )
    steps[7].state[0] = odd_feature or steps[7].state[0]
    steps[9].reward = odd_reward or steps[9].reward
    return StepTable.of(steps, ("pass", "size")), best


def share_right(steps, best):
    trainer = PickTrainer(Posted())
    model = ModelFile.model_validate_json(
        ModelFile.of(trainer.fit(steps, FitOptions())).model_dump_json()
    )
    worths = trainer.expand(steps.state)[1] @ model.model().weights[0].T
    scores = np.sum(steps.candidates * worths[steps.owners], axis=1).reshape(-1, 3)
    return np.mean(scores.argmax(axis=1) == best)


@settings(max_examples=4, derandomize=True, deadline=None)
@given(st.integers(-1000, 1000), UNITS)
def test_posted_episodes_teach_the_same_at_any_offset_and_unit(offset, unit):
    assert share_right(*posted(offset, unit)) == pytest.approx(share_right(*posted(0, 1)), abs=0.01)


@pytest.mark.parametrize("odd", [{"odd_feature": 1e9}, {"odd_reward": 300}])
def test_one_outlier_among_posted_episodes_does_no_harm(odd):
    clean = share_right(*posted(0, 1))
    assert clean > 0.75
    assert share_right(*posted(0, 1, **odd)) > clean - 0.03


def test_a_rare_prize_is_no_outlier():
    jackpots = np.where(np.arange(2000) % 100, np.arange(2000) % 2, 1000.0)
    assert (winsorized(jackpots) == jackpots).all()
    assert winsorized(np.append(np.arange(2000) % 2, 300.0)).max() == 2


def test_a_decision_that_trains_can_be_asked_however_many_its_candidates(tmp_path):
    botsys.train(Auction, models=tmp_path, generations=2, games=130, workers=1)
    asked = {"features": [1], "decision": Auction().decision([])[1]}
    lot = botsys.load_bot("bot", Auction, tmp_path).decide(asked)["action"]
    assert Auction.lots[lot].features[0] - 1.7e9 > 380


def test_a_run_logs_fewer_steps_the_more_options_they_have(tmp_path, monkeypatch):
    monkeypatch.setattr("botsys.training.learners.match_stream.LOGGED_NUMBERS", 200_000)
    botsys.train(Auction, models=tmp_path, generations=1, games=100, workers=1)
    (log,) = tmp_path.glob("data/*-lot-trainer.jsonl")
    assert 0 < len(log.read_text().splitlines()) * len(Auction.lots) < 200_000 / 4


def test_check_game_warns_of_a_decision_that_no_request_could_carry(caplog):
    class Vast(Auction):
        trainers = (type("LotsTrainer", (botsys.SubsetTrainer,), {"candidate_features": ("p",)}),)
        most_picks = 1

        def decision(self, taken):
            return 0, botsys.Subset("lots", self.lots * 2, fewest=800)

    check_quickly(Vast())
    assert "Only `act` can answer 'lots'" in caplog.text
