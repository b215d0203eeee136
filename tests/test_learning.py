"""From a step to a served probability."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from botsys.bots.catalog import trainers_of
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.decisions.picks import Picks
from botsys.learning import logistic
from botsys.models.registry import SHIPPED, ModelRegistry, ModelSet
from botsys.steps.buffer import HistorySample, ReplayBuffer
from botsys.steps.step import LearningStep, LoggedDecision
from botsys.steps.table import StepTable
from botsys.training.learners.sampling import play_and_sample
from botsys.training.match import Match

DECISION = LoggedDecision("bank-now", "yes-no", ("roll", "bank"))


def regions_of(state):
    return (state[:, 0] >= 5).astype(int)


def numbered(first, count):
    steps = [LearningStep([float(n)], "roll", 1, DECISION) for n in range(first, first + count)]
    return StepTable.of(steps, ("bank",))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 30), min_size=1, max_size=8), st.integers(1, 60))
def test_memories_hold_each_step_at_most_once_and_lose_none_needlessly(sizes, capacity):
    recent, fair, total = ReplayBuffer(regions_of, 0, capacity), HistorySample(0, capacity), 0
    for size in sizes:
        for memory in (recent, fair):
            memory.add(numbered(total, size))
        total += size
    assert recent.steps().state[:, 0].tolist() == list(range(total))[-capacity:]
    assert len(set(fair.steps().state[:, 0])) == len(fair.steps()) == min(total, capacity)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 30), min_size=1, max_size=8))
def test_a_region_that_play_has_left_keeps_its_latest_steps_however_they_were_batched(sizes):
    buffer, total = ReplayBuffer(regions_of, 3, 10), 0
    for size in [*sizes, 20]:
        buffer.add(numbered(total, size))
        total += size
    assert buffer.steps().state[:, 0].tolist() == [2, 3, 4, *range(total - 10, total)]


def test_a_sample_of_history_favours_no_generation():
    sample = HistorySample(0, 2000)
    for generation in range(4):
        sample.add(numbered(2000 * generation, 2000))
    assert np.bincount(sample.steps().state[:, 0].astype(int) // 2000) == pytest.approx(500, abs=70)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5),
    st.floats(0, 1),
)
def test_a_step_survives_its_line_exactly(state, chance):
    step = LearningStep(state, "bank", -1, DECISION, True, 3, 7, [1 - chance, chance], [None, 0.5])
    assert LearningStep.parse(json.loads(step.to_line())) == step


def test_served_probabilities_are_scikit_learns_own(bank):
    trainer = next(t for t in trainers_of(bank, "bot") if t.name == "BankNowTrainer")
    bot = Roster(bank).get("bot")
    match = Match(bank, bank.setup(4), [trainer], bot, [bot], 1, range(300), 0)
    steps = play_and_sample(match, 4000, 0)[0].tables[trainer.name]
    served = TrainedBot([trainer], ModelSet(None, {trainer.name: logistic.imitate(trainer, steps)}))

    regions, terms = trainer.expand(steps.state)
    own = regions == np.bincount(regions).argmax()
    rows = terms[own] / np.maximum(np.sqrt(np.mean(terms[own] ** 2, axis=0)), 1)
    logged = steps.probabilities.reshape(-1, 2)[own]
    estimator = LogisticRegression(fit_intercept=False, solver="newton-cholesky", tol=1e-8)
    estimator.fit(np.vstack([rows, rows]), np.repeat([0, 1], len(rows)), 100 * logged.T.ravel())
    picks = Picks(bank.topics[1], steps.state[own], [bank.options], np.ones((1, 2), bool))
    assert served.probabilities(picks) == pytest.approx(estimator.predict_proba(rows), abs=1e-3)


def test_a_forecast_agrees_with_playing_to_the_end(bank):
    bot, trainers = Roster(bank).get("random"), trainers_of(bank, "bot")
    match = Match(bank, bank.setup(2, 4), trainers, bot, [bot], 1, range(3000), 0)
    cut_short, in_full = (
        play_and_sample(replace(match, horizon=legs), 150, 500)[0].tables["BankNowTrainer"]
        for legs in (1, 4)
    )
    assert np.array_equal(cut_short.state, in_full.state)
    assert 0 < np.abs(cut_short.playouts - in_full.playouts).mean() < 0.03


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:500], "unexpected end"),
        (lambda text: "", "empty"),
        (lambda text: text.replace(":[[", ":[[NaN,", 1), "line 1"),
        (lambda text: text.replace(":[[", ":[[1e300,", 1), "less than or equal"),
        (lambda text: text.replace(":[[", ":[[1.0,", 1), "do not match"),
        (lambda text: text.replace('"format":1', '"format":4'), "newer"),
        (lambda text: text.replace('"pot"', '"kettle"'), "features are not those"),
        (lambda text: text.replace('version":"1.2"', 'version":"1.0"'), "feature version"),
    ],
)
def test_a_bad_model_file_is_refused_by_name(botsys, damage, cause):
    shutil.copytree(SHIPPED / "bank", "models/bank")
    folder = ModelRegistry(Path("models")).load("bank", "bot").folder.rename("edited")
    path = folder / "BankNowTrainer.model"
    path.write_text(damage(path.read_text()))
    fault = botsys("evaluate", "--model", folder, status=1).stderr
    assert str(path) in fault
    assert cause in fault
