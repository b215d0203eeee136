"""What trainers fit on: rewards, their own `fit`, feature versions and rare regions."""

import json
import shutil
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
from runs import SHORT

from botsys import load_bot
from botsys.bots.catalog import trainers_of
from botsys.cli import main
from botsys.models.registry import ModelRegistry

GAME = """
import botsys


class SayTrainer(botsys.YesNoTrainer):
    decision = "say"


class Lamps(botsys.PlainGame):
    trainers = (SayTrainer,)

    def deal(self, loadouts, rng):
        return {"lamps": [[rng.choice([-1, 1]) for _ in "ab"] for _ in loadouts], "said": []}

    def decision(self, state):
        return None if len(state["said"]) == 2 else (len(state["said"]), botsys.YesNo("say"))

    def apply(self, state, yes, rng):
        state["said"].append(yes)

    def score(self, state, seat):
        return state["said"][seat] == (state["lamps"][seat][0] > 0)

    def observe(self, state, seat):
        return dict(zip("ab", state["lamps"][seat]))
"""
LAMPS = ("--game", "lamps.py")
TRAIN = ("train", *LAMPS, "--generations", 2, "--games", 300, "--workers", 1)
TRAINER = '    decision = "say"\n'
RAISED = ("    trainers", "    version = 2\n    trainers")


def save_game(*edits):
    source = GAME
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    Path("lamps.py").write_text(source)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("lamps")):
        save_game()
        assert main([*map(str, TRAIN)]) == 0
    return folder


@pytest.fixture
def trained(first_run, tmp_path):
    """The test's folder holds the game as it was first written, and a run of it."""
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True)


def chance_of_yes(models="models", features=(1, -1)):
    state = {"features": features, "decision": {"kind": "yes-no", "name": "say"}}
    return load_bot("bot", "lamps.py", models).decide(state)["probabilities"]["yes"]


def rewrite(path, change):
    lines = map(json.loads, Path(path).read_text().splitlines())
    Path(path).write_text("".join(f"{json.dumps(change(line))}\n" for line in lines))


def refit(botsys, into, *flags, game=()):
    done = botsys("retrain", *game, "--data", "data", "--models", into, *flags)
    return done.stderr, next(Path(into).glob("*/bot/g*")).name


def test_changing_a_runs_rewards_changes_what_retrain_publishes(botsys):
    botsys("train", *SHORT, "--generations", 1, "--workers", 1)
    said, honest = refit(botsys, "honest")
    copied = refit(botsys, "copied", "--method", "imitation")
    assert "Fitting by advantages" in said
    assert "Fitting by imitation" in copied[0]
    assert honest == ModelRegistry(Path("models")).published("bank", "bot")

    rewrite("data/bank-bank-now-trainer.jsonl", lambda line: line | {"reward": -line["reward"]})
    assert refit(botsys, "flipped")[1] != honest
    assert refit(botsys, "copied again", "--method", "imitation") == copied


@pytest.mark.parametrize("method", ["advantages", "winners"])
def test_opposite_rewards_teach_the_opposite_move(botsys, method):
    save_game()
    botsys("train", *LAMPS, "--preset", "gemp", "--generations", 0, "--workers", 1)
    Path("data/lamps-checkpoint.json").unlink()
    refit(botsys, "honest", "--method", method, game=LAMPS)
    rewrite("data/lamps-say-trainer.jsonl", lambda line: line | {"reward": -line["reward"]})
    refit(botsys, "flipped", "--method", method, game=LAMPS)
    assert chance_of_yes("honest") > 0.9
    assert chance_of_yes("flipped") < 0.1


def test_an_overridden_fit_is_used_in_training_and_in_retrain(botsys):
    own = """
    def fit(self, steps, options):
        weights = steps.rewards[:1] * 0 + [[[2.0, 0, 0]]]
        return self.model(weights)
"""
    save_game(TRAINER, TRAINER + own)
    botsys(*TRAIN)
    refit(botsys, "again", game=LAMPS)
    assert chance_of_yes() == chance_of_yes("again") == pytest.approx(1 / (1 + np.exp(-2)))


@pytest.mark.parametrize("recorded", [True, False])
def test_logs_of_other_features_are_not_published_as_the_new_ones(botsys, trained, recorded):
    if recorded:
        Path("data/lamps-checkpoint.json").unlink()
    else:  # The checkpoint then tells their version.
        rewrite("data/lamps-say-trainer.jsonl", lambda line: line | {"featureVersion": None})
    save_game(*RAISED, '"ab", state["lamps"][seat]', '"ba", state["lamps"][seat][::-1]')
    refused = botsys("retrain", *LAMPS, "--data", "data", "--models", "again", status=1)
    assert "their feature version is 1.1, not 2.1" in refused.stderr
    assert not list(Path("again").rglob("*.model"))


NEW_FEATURES = """
class FirstSayTrainer(botsys.YesNoTrainer):
    decision = "say"


class SayTrainer(FirstSayTrainer):
    feature_version = 2
    earlier = (FirstSayTrainer,)
    terms = ("a",)

    def expand(self, state):
        return state[:, 0].astype(int) * 0, state[:, :1].copy()
"""


def test_models_of_earlier_features_play_on_and_their_logs_fit_the_new_ones(botsys, trained):
    before = chance_of_yes()
    save_game(f"class SayTrainer(botsys.YesNoTrainer):\n{TRAINER}", NEW_FEATURES)
    assert chance_of_yes() == before
    refit(botsys, "new", game=LAMPS)
    model = ModelRegistry(Path("new")).load("lamps", "bot").models["SayTrainer"]
    assert (model.feature_version, model.layout.terms) == ("1.2", ("a",))
    assert chance_of_yes("new") > 0.6
    assert "feature version is 1.1" in botsys(*TRAIN, "--resume", status=1).stderr


def test_a_region_without_recent_steps_keeps_what_it_knew(botsys, bank):
    botsys("train", "--games", 60, "--generations", 4, "--workers", 1)
    registry = ModelRegistry(Path("models"))
    sets = [registry.load("bank", "bot", str(generation)).models for generation in range(5)]
    for trainer in trainers_of(bank, "bot")[:2]:
        known = np.array([each[trainer.name].weights.any(axis=(1, 2)) for each in sets])
        assert (known[1:] >= known[:-1]).all()
        lines = map(json.loads, trainer.log(Path("data")).path.read_text().splitlines())
        recent = np.array([line["stateVector"] for line in lines if line["generation"] >= 3], float)
        assert known[-1].sum() > len(set(trainer.expand(recent)[0]))
