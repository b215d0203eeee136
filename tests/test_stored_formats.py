"""What a release stored must open in every later one. Add fixtures here; never regenerate them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from exported import model_of
from runs import contents

from botsys import YesNoTrainer, load_bot, train
from botsys.bots.trained import TrainedBot
from botsys.decisions.picks import Picks
from botsys.evaluation.metrics import read_metrics
from botsys.games.bank.game import Bank
from botsys.models.registry import ModelSet

ROOT = Path(__file__).parents[1]
V2 = ROOT / "tests" / "fixtures" / "v2"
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


def snapshots(folder):
    return {path: path.read_bytes() for path in folder.glob("*/bot/g*/*.model")}


@pytest.mark.parametrize(
    ("run", "game", "length"),
    [
        ("bank-finished", "bank", {"generations": 2}),
        ("bank-unfinished", "bank", {}),
        ("q-table", "bank", {"episodes": 200}),
        ("noughts-finished", V2 / "games" / "noughts.py", {"generations": 3}),
        ("gamble-unfinished", V2 / "games" / "gamble.py", {}),
        ("kuhn", "openspiel:kuhn_poker", {"generations": 3}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_version_2_run_resumes_and_keeps_its_snapshots(run, game, length, tmp_path):
    if run == "kuhn":
        pytest.importorskip("pyspiel")
    folder = shutil.copytree(V2 / run, tmp_path / run)
    (metrics,) = folder.glob("*/bot/metrics.jsonl")
    before = [json.loads(line)["version"] for line in metrics.read_text().splitlines()]
    kept = snapshots(folder)
    result = train(game, models=folder, resume=True, workers=1, **length)
    versions = [each["version"] for each in result["history"]]
    assert versions[: len(before)] == before and len(versions) > len(before)
    assert kept.items() < snapshots(folder).items()
    load_bot("easy", game, folder)


@pytest.mark.parametrize("run", ["bank-finished", "bank-unfinished"])
def test_version_2_logs_refit_to_the_same_policy(botsys, run):
    shutil.copytree(V2 / run / "data", "data")
    botsys("retrain", "--data", "data", "--models", "again")
    then, now = (load_bot("bot", models=each).decide(STATE) for each in (V2 / run, "again"))
    assert now["probabilities"] == pytest.approx(then["probabilities"], abs=1e-3)


def test_version_2_logs_of_a_python_game_are_learned_from_without_their_checkpoint(botsys):
    logs, game = shutil.ignore_patterns("*.json"), V2 / "games" / "gamble.py"
    shutil.copytree(V2 / "gamble-unfinished" / "data", "data", ignore=logs)
    assert "RollTrainer learns from" in botsys("retrain", "--game", game).stderr


def test_the_sample_logs_can_be_learned_from(botsys):
    shutil.copytree(ROOT / "data" / "sample", "data")
    assert "Published" in botsys("retrain").stdout


class Released(Bank):
    """BANK with the view that it had then."""

    features, added_features = Bank.features[:14], ()


@pytest.mark.parametrize("family", ["logistic", "mlp"])
@pytest.mark.parametrize("is_pairwise", [False, True])
def test_a_third_partys_bank_model_plays_as_before_the_view_grew(bank, family, is_pairwise):
    class TheirTrainer(YesNoTrainer):
        game, yes, pairwise = "bank", "bank", is_pairwise

    then, rng = TheirTrainer(Released()), np.random.default_rng(0)
    _, columns, terms = shape = then.layout.shape
    shape = (1, 5, terms + columns + 2) if family == "mlp" else shape
    model = model_of(then, rng.normal(0, 0.2, shape), family)
    models = ModelSet(None, {then.name: model})
    picks = Picks(bank.topics[1], rng.normal(size=(9, 15)), [bank.options], np.ones((1, 2), bool))
    wanted = TrainedBot([then], models).probabilities(replace(picks, state=picks.state[:, :14]))
    bot = TrainedBot([TheirTrainer(bank)], models)
    assert len(np.unique(wanted[:, 1])) > 5
    assert bot.probabilities(picks) == pytest.approx(wanted, abs=1e-12)
