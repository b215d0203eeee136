"""The static page's rules, features and learning, run in Node and held equal to Python's."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from browsing import program

from botsys.bots.catalog import trainers_of
from botsys.evaluation.estimates import wilson
from botsys.games.bank import rules, view
from botsys.games.bank.game import OPTIONS
from botsys.learning.options import FitOptions
from botsys.steps.step import LearningStep, LoggedDecision
from botsys.steps.table import StepTable
from botsys.training.learners.qlearning import QSettings

DOUBLES = range(0, 36, 7)


@pytest.fixture(scope="module")
def node(bank, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for part in "js", "site":
        shutil.copytree(bank.board_folder.with_name(part), folder / part)
    (folder / "package.json").write_text('{"type": "module"}')
    script = shutil.copy(Path(__file__).with_name("site.mjs"), folder)

    def ask(task, cases):
        command = [program("node"), script, task]
        return json.loads(subprocess.check_output(command, input=json.dumps(cases), text=True))

    return ask


@pytest.fixture(scope="module")
def trainer(bank):
    return next(each for each in trainers_of(bank) if each.name == "QTableTrainer")


@pytest.fixture(scope="module")
def buckets(bank, trainer):
    return [(bank.features.index(feature), edges) for feature, edges in trainer.buckets.items()]


def played(bank, trainer, setup, banking, throws, rng):
    """A game's calls and dice, and all that Python makes of them."""
    states, steps, told = bank.presenter.start(setup, 0, [{}] * setup.players), [], []
    while not bank.over(states)[0]:
        seats = np.flatnonzero(bank.asked(states)[0] >= 0)
        seen = view.observe(states, np.zeros_like(seats), seats)
        calls = {seat: (int(rng.random() < banking),) for seat in seats.tolist()}
        luck = int(rng.choice(throws))
        events = [
            {"type": each.type, "seats": each.seats, "state": each.state}
            | {key: [*value] for key, value in each.details.items()}
            for each in bank.presenter.play(states, calls, luck, [])
        ]
        steps.append([[seat for seat, (call,) in calls.items() if call == rules.BANK], luck])
        told.append(
            {
                "asked": seats.tolist(),
                "seen": seen.tolist(),
                "regions": trainer.expand(seen)[0].tolist(),
                "events": events,
                "over": bool(bank.over(states)[0]),
            }
        )
    return steps, {"told": told, "shares": bank.win_shares(states)[0].tolist()}


def test_shared_dice_give_the_same_games_events_and_features(bank, trainer, buckets, node):
    rng, cases, expected = np.random.default_rng(1), [], []
    for number in range(50):
        house = {
            "safe_rolls": int(rng.choice([0, 1, 3, 3, 5])),
            "seven_bonus": int(rng.choice([0, 70, 10_000])),
            "calls": ["sealed", "seat-order"][number % 2],
        }
        # A few games throw nothing but doubles, so that pots and scores reach their limit.
        is_huge = number < 4
        players = 3 if is_huge else int(rng.choice([2, 2, 3, 4, 6, 20]))
        setup = bank.setup(players, int(rng.integers(1 + is_huge, 7)), house)
        how = (0.02, DOUBLES) if is_huge else (rng.choice([0.02, 0.2, 0.6]), range(36))
        steps, outcome = played(bank, trainer, setup, *how, rng)
        cases.append(vars(setup) | {"steps": steps, "buckets": buckets})
        expected.append(outcome)

    assert str(rules.MAX_POINTS) in json.dumps(expected[:4])
    assert any(0 < max(outcome["shares"]) < 1 for outcome in expected)
    for case, theirs, ours in zip(cases, node("play", cases), expected, strict=True):
        assert theirs == ours, case


def test_an_episode_moves_the_table_as_the_trainer_does(bank, trainer, buckets, node):
    rng, cases, expected = np.random.default_rng(2), [], []
    decision = LoggedDecision("bank-now", "yes-no", OPTIONS)
    for reward in -1, 0, 1:
        # Few states, so that an episode comes back to some.
        seen = rng.integers(0, 200, (4, len(bank.features)))[rng.integers(4, size=30)].astype(float)
        calls = rng.integers(2, size=len(seen)).tolist()
        steps = [
            LearningStep(state, OPTIONS[call], reward, decision, game=0, seat=0)
            for state, call in zip(seen.tolist(), calls, strict=True)
        ]
        start = trainer.model(rng.normal(size=trainer.layout.shape), greedy=True)
        options = FitOptions("qlearning", rate=0.3, discount=0.9, start=start)
        expected.append(trainer.partial_fit(StepTable.of(steps, OPTIONS), options).weights[:, :, 0])
        cases.append(
            {
                "buckets": buckets,
                "values": start.weights[:, :, 0].tolist(),
                "steps": [*zip(trainer.expand(seen)[0].tolist(), calls, strict=True)],
                "reward": reward,
                "settings": {"learning_rate": 0.3, "discount": 0.9},
            }
        )
    np.testing.assert_allclose(node("learn", cases), expected, rtol=1e-12)


def test_exploration_and_intervals_are_pythons(node):
    runs = [QSettings(learner="qlearning", epsilon=epsilon) for epsilon in (0, 0.005, 0.3, 1)]
    moments = [(run, episode) for run in runs for episode in (0, 900, 50_000)]
    asked = [(run.model_dump(mode="json"), episode) for run, episode in moments]
    assert node("epsilon", asked) == pytest.approx([run.epsilon_at(n) for run, n in moments])
    results = [(0, 10), (0.5, 1), (0.83, 2000), (1, 500)]
    np.testing.assert_allclose(node("wilson", results), [wilson(*r) for r in results], atol=1e-12)
