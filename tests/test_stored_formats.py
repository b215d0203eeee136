"""What a release stored must open in every later one. Add fixtures here; never regenerate them."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from runs import contents

from botsys import BotsysError, YesNoTrainer, load_bot
from botsys.bots.trained import TrainedBot
from botsys.decisions.picks import Picks
from botsys.evaluation.metrics import read_metrics
from botsys.export.portable import Portable
from botsys.games.bank.game import Bank
from botsys.models.file import ModelFile
from botsys.models.registry import ModelSet
from botsys.training.checkpoint import Checkpoint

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
    model = then.model(rng.normal(0, 0.2, shape), family=family)
    models = ModelSet(None, {then.name: model})
    picks = Picks(bank.topics[1], rng.normal(size=(9, 15)), [bank.options], np.ones((1, 2), bool))
    wanted = TrainedBot([then], models).probabilities(replace(picks, state=picks.state[:, :14]))
    bot = TrainedBot([TheirTrainer(bank)], models)
    assert len(np.unique(wanted[:, 1])) > 5
    assert np.array_equal(bot.probabilities(picks), wanted)
    exported = Portable.of(bank, bot.trainers[0], model).state(picks.state)
    assert exported[:, 2:16] == pytest.approx(picks.state[:, :14])
    run = Checkpoint(settings={}, learner={then.name: ModelFile.of(model)})
    assert not run.as_they_were([TheirTrainer(bank)])[0].mismatch(model)

    undeclared = type("Undeclared", (Bank,), {"added_features": ()})()
    with pytest.raises(BotsysError, match="its features are not those of TheirTrainer"):
        TrainedBot([TheirTrainer(undeclared)], models)
