import json
from types import MappingProxyType

import numpy as np
import pytest

from botsys import BucketTrainer
from botsys.bots.catalog import trainers_of
from botsys.evaluation.metrics import read_metrics
from botsys.learning.options import FitOptions
from botsys.models.registry import ModelRegistry
from botsys.steps.step import LearningStep, LoggedDecision
from botsys.steps.table import StepTable
from botsys.training.folders import RunFolders
from botsys.training.learners.qlearning import QSettings
from botsys.training.run import train

TRAIN = ("train", "--learner", "qlearning", "--models", "run")
TINY = ("--num-players", 2, "--num-rounds", 2, "--save-interval", 100)


def versions(folder):
    return ModelRegistry(folder).versions("bank", "bot")


class Table(BucketTrainer):
    columns = ("roll", "bank")
    buckets = MappingProxyType({"pot": (1, 2)})


def test_updates_by_hand(bank):
    """One seat waits in bucket 0, then banks in bucket 1 and wins. Another waits in 2 and loses."""
    trainer = Table(bank)
    weights = np.array([[0.0, 0.0], [0.9, 0.2], [0.0, 0.0]])[:, :, None]
    both, forced = (LoggedDecision("", "yes-no", each) for each in (bank.options, ("bank",)))
    steps = [
        LearningStep([0], "roll", 1, both, game=0),
        LearningStep([2], "roll", -1, both, game=1),
        LearningStep([1], "bank", 1, forced, game=0),
    ]
    options = FitOptions(start=trainer.model(weights), rate=0.5, discount=0.9)
    table = trainer.fit(StepTable.of(steps, bank.options), options).weights[:, :, 0]
    assert table == pytest.approx(np.array([[0.5 * 0.9 * 0.6, 0], [0.9, 0.6], [-0.5, 0]]))


def test_exploration_decays_to_its_floor():
    settings = QSettings(learner="qlearning")
    rates = [settings.epsilon_at(episode) for episode in (0, 1000, 50_000)]
    assert rates == pytest.approx([0.3, 0.3 * 0.9995**1000, 0.01])
    assert QSettings(learner="qlearning", epsilon=0).epsilon_at(5) == 0


def test_a_state_falls_in_the_bucket_that_names_it(bank):
    trainer, *_ = (t for t in trainers_of(bank, "opponent-modeling") if t.model_set != "*")
    seen = {"pot": 60, "lead": -401, "rounds left": 9, "roll": 4, "rival's lowest bank": 80}
    (region,), _ = trainer.expand(np.array([[seen.get(name, 0.0) for name in bank.features]]))
    assert trainer.regions[region] == (
        "60 ≤ pot < 100, lead < -400, rounds left ≥ 5, roll < 7, rivals in < 1, "
        "75 ≤ rival's lowest bank < 175"
    )


@pytest.mark.parametrize("learner", ["qlearning", "opponent-modeling"])
def test_it_learns_and_its_snapshots_play_like_any_bot(botsys, tmp_path, learner):
    heads_up = ("--num-players", 2)
    trained = botsys(
        "train", "--learner", learner, "--models", "run", "--episodes", 2500, *heads_up
    )
    assert "botsys serve --models run" in trained.stdout
    snapshots = tmp_path / "run/bank/bot"
    history = read_metrics(snapshots)
    assert [metrics.games for metrics in history] == [1000, 2000, 2500]
    assert 50 < history[0].states_learned < history[-1].states_learned

    evaluate = ("evaluate", *heads_up, "--games", 2000, "--workers", 1, "--json")
    served = json.loads(botsys(*evaluate, "--models", "run").stdout)
    picked = json.loads(botsys(*evaluate, "--model", snapshots / history[-1].version).stdout)
    assert served["win_rate"] == picked["win_rate"] > 0.8


def test_an_interrupted_run_resumes_to_the_same_tables(botsys, bank, tmp_path):
    def interrupt(metrics, last, seconds):
        raise KeyboardInterrupt

    asked = {"learner": "qlearning", "players": 2, "rounds": 2, "save_interval": 100, "seed": 4}
    asked["opponents"] = ["self", "past", "threshold:60..300"]
    whole, broken = (RunFolders.of(bank, tmp_path / name, None) for name in ("whole", "run"))
    train(whole, asked | {"episodes": 300})
    with pytest.raises(KeyboardInterrupt):
        train(broken, asked | {"episodes": 300}, report=interrupt)
    assert len(versions(broken.models)) == 1
    for _ in range(2):
        botsys(*TRAIN, "--resume", "--episodes", 300)
        assert versions(broken.models) == versions(whole.models)
    refused = botsys(*TRAIN, "--resume", "--discount", 0.5, status=1)
    assert "discount = 0.95, not 0.5" in refused.stderr
    botsys("retrain", "--data", whole.data, "--models", "again")
    assert versions(tmp_path / "again") == versions(whole.models)[-1:]


def test_another_run_is_never_replaced_unasked(botsys, bank, tmp_path):
    botsys(*TRAIN, *TINY, "--episodes", 100, "--resume")
    first = versions(tmp_path / "run")
    assert "earlier run" in botsys(*TRAIN, *TINY, status=1).stderr
    other = ("train", "--learner", "opponent-modeling", "--models", "run", "--resume")
    assert "another learner's" in botsys(*other, status=1).stderr
    with RunFolders.of(bank, tmp_path / "run", None).locked():
        assert "another run is training" in botsys(*TRAIN, "--overwrite", status=1).stderr
    assert versions(tmp_path / "run") == first
    botsys(*TRAIN, *TINY, "--episodes", 100, "--seed", 1, "--overwrite")
    (second,) = versions(tmp_path / "run")
    assert [second] != first


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--generations", 3), "--generations does not apply to --learner qlearning"),
        (("--scheduler", "tcp://127.0.0.1:1"), "--scheduler does not apply"),
        (("--bot", "shark"), "--bot does not apply"),
        (("--learner", "self-play", "--epsilon-min", 0), "--epsilon-min does not apply"),
        (("--learning-rate", 2), "learning_rate: Input should be less than or equal to 1"),
        (("--discount", "nan"), "discount"),
        (("--save-interval", 1), "raise --save-interval"),
        (("--opponents", "treshold"), "unknown bot 'treshold'"),
        (("--num-players", 21), "2 to 20 players"),
        (("--game", "pig"), "pig has no BucketTrainer for qlearning"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(botsys, tmp_path, flags, cause):
    assert cause in botsys(*TRAIN, *flags, status=1).stderr
    assert not (tmp_path / "run").exists()
