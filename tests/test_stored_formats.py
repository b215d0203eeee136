"""What a release stored must open in every later one. Add fixtures here; never regenerate them."""

import shutil
from pathlib import Path

import pytest
from runs import contents

from botsys import load_bot
from botsys.evaluation.metrics import read_metrics

ROOT = Path(__file__).parents[1]
STATE = {
    **{"round": 2, "rounds": 4, "roll": 5, "pot": 142, "seat": 0},
    "players": [{"score": 0, "banked": False}, {"score": 60, "banked": False}],
}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(ROOT / "tests" / "fixtures" / "v1" / "run", tmp_path / "run")


def test_version_1_models_answer_as_they_did(stored):
    decision = load_bot("bot", models=stored).decide(STATE)
    assert decision["trainer"] == "BankNowTrainer"
    assert decision["probabilities"]["bank"] == pytest.approx(0.321402, abs=1e-6)


def test_version_1_logs_refit_to_the_same_policy(botsys, stored):
    botsys("retrain", "--data", stored / "data", "--models", "again")
    answers = [load_bot("bot", models=each).decide(STATE) for each in (stored, Path("again"))]
    assert answers[1]["probabilities"] == pytest.approx(answers[0]["probabilities"], abs=1e-3)


def test_a_version_1_checkpoint_resumes_and_keeps_all_it_had(botsys, stored):
    before = contents(stored)
    botsys("train", "--models", stored, "--resume", "--generations", 2, "--workers", 1)
    after = contents(stored)
    del before["bank/bot/published.json"]
    assert all(after[name].startswith(content) for name, content in before.items())
    assert [each.generation for each in read_metrics(stored / "bank" / "bot")] == [0, 1, 2]


def test_a_version_1_q_table_resumes_from_its_snapshots(botsys, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "fixtures" / "v1" / "qlearning", tmp_path / "q")
    before = read_metrics(folder / "bank" / "bot")
    botsys("train", "--learner", "qlearning", "--models", folder, "--resume", "--episodes", 300)
    *kept, added = read_metrics(folder / "bank" / "bot")
    assert kept == before
    assert (added.games, added.generation) == (300, 3)
    assert added.states_learned >= before[-1].states_learned


def test_the_sample_logs_can_be_learned_from(botsys):
    shutil.copytree(ROOT / "data" / "sample", "data")
    assert "Published" in botsys("retrain").stdout
