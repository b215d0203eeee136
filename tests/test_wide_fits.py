"""Fits on many steps and wide models: the same weights, in bounded memory, or a refusal."""

import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from botsys import BotsysError
from botsys.bots.catalog import load_game, trainers_of
from botsys.learning import comparisons, crossed
from botsys.learning.new_models import new_network
from botsys.learning.options import FitOptions
from botsys.learning.threads import one_thread
from botsys.steps.table import StepTable

OPTIONS = 8


def declare(folder, features, candidate_features, more=""):
    names = [[f"f{n}" for n in range(count)] for count in (features, candidate_features)]
    (folder / "wide.toml").write_text(
        f'name = "wide"\nfeatures = {names[0]}\n[decisions.play]\nkind = "candidate"\n'
        f"candidate_features = {names[1]}\n{more}"
    )
    return trainers_of(load_game(folder / "wide.toml"))[0]


def posted(trainer, count):
    """A policy's picks among candidates, in states that are far from 0 and alike."""
    rng, width = np.random.default_rng(0), len(trainer.layout.columns)
    state = 20 + rng.normal(size=(count, 1)) + rng.normal(size=(count, len(trainer.features)))
    candidates = rng.normal(3, 2, (count, OPTIONS, width))
    scores = candidates[:, :, 1] + rng.normal(size=(count, OPTIONS))
    chances = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    chosen = np.argmax(scores + rng.gumbel(size=scores.shape), axis=1)
    return StepTable(
        state=state,
        rewards=(candidates[np.arange(count), chosen, 2] - 3) * (state[:, 0] - 19),
        sizes=np.full(count, OPTIONS),
        chosen=chosen,
        generations=np.zeros(count, int),
        episodes=np.arange(count),
        values=np.full(count, np.nan),
        named=np.full(count * OPTIONS, -1),
        candidates=candidates.reshape(-1, width),
        probabilities=chances.ravel(),
        playouts=np.full(count * OPTIONS, np.nan),
    )


@pytest.mark.parametrize("method", ["advantages", "winners"])
@pytest.mark.parametrize("is_huge", [False, True])
def test_rows_that_are_not_written_out_give_scikit_learns_fit(
    tmp_path, monkeypatch, method, is_huge
):
    trainer = declare(tmp_path, 4, 3)
    steps = posted(trainer, 600)

    def scores():
        with one_thread():
            weights = trainer.fit(steps, FitOptions(method)).weights[0]
        terms = trainer.expand(steps.state)[1][steps.owners]
        return np.einsum("oc,ct,ot->o", steps.candidates, weights, terms)

    written = scores()
    monkeypatch.setattr(comparisons, "MOST_WRITTEN", 0)
    monkeypatch.setattr(crossed, "NUMBERS_AT_ONCE", 9 * 7 * 200)
    if is_huge:
        monkeypatch.setattr(crossed, "MOST_KEPT", 0)
        monkeypatch.setattr(crossed, "WIDEST_WHITENED", 4)
    assert scores() == pytest.approx(written, abs=0.02 * written.std())


def peak_memory(work):
    with one_thread():
        tracemalloc.start()
        try:
            work()
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()


def test_a_fit_takes_a_few_times_the_memory_of_its_steps(tmp_path):
    trainer = declare(tmp_path, 40, 10)
    steps = posted(trainer, 4000)
    peak = peak_memory(lambda: trainer.fit(steps, FitOptions()))
    assert peak < 10 * (steps.state.nbytes + steps.candidates.nbytes)


def test_a_network_never_holds_the_pairwise_products_of_all_its_steps(tmp_path):
    trainer = declare(tmp_path, 100, 2, "pairwise = true")
    steps = posted(trainer, 4000)

    def learn():
        start = new_network(trainer, steps, 16)
        trainer.fit(steps, FitOptions("imitation", start=start, passes=4))

    learn()  # Compiling takes memory too.
    assert peak_memory(learn) < 8 * len(steps) * len(trainer.layout.terms) / 2


@pytest.mark.parametrize(
    ("shape", "remedy"),
    [((500, 1, "pairwise = true"), "Turn it off"), ((5000, 250), "fewer features")],
)
def test_a_model_too_wide_is_refused_before_any_log_is_read(botsys, tmp_path, shape, remedy):
    declare(tmp_path, *shape)
    Path("wide-play-trainer.jsonl").write_text("never read\n")
    fault = botsys("retrain", "--game", "wide.toml", "--data", ".", status=1).stderr
    assert "PlayTrainer is too wide to fit" in fault and remedy in fault


def test_a_huge_feature_is_fitted_and_one_past_all_bounds_is_named(tmp_path):
    trainer = declare(tmp_path, 2, 3)
    steps = posted(trainer, 200)
    usual = trainer.fit(steps, FitOptions()).weights
    huge = trainer.fit(replace(steps, state=steps.state * 1e30), FitOptions()).weights
    assert huge[..., 1:] * 1e30 == pytest.approx(usual[..., 1:], rel=1e-3)
    with pytest.raises(BotsysError, match="PlayTrainer cannot weigh a feature"):
        trainer.fit(replace(steps, state=steps.state * np.inf), FitOptions())
