"""Learning from every step: labels, gradients, inputs, and short runs of each way to act."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from manual import ROOT
from runs import contents
from small_games import Gamble, Keeping, KeepTrainer, Noughts, Throw

import botsys
from botsys.engine.bot import RandomBot
from botsys.engine.spec import Board
from botsys.learning import backpropagation, gradient
from botsys.learning.features import patterns_of, scaling_of
from botsys.learning.losses import IMITATION, Loss
from botsys.learning.options import FitOptions
from botsys.learning.value import VALUE_TRAINER, PositionValueTrainer
from botsys.models.file import model_bytes, read_model
from botsys.models.registry import ModelRegistry
from botsys.models.valuation import Valuation
from botsys.steps.step import LearningStep, LoggedDecision
from botsys.steps.table import StepTable
from botsys.training.folders import RunFolders
from botsys.training.run import retrain
from botsys.training.survey import survey

KNAVES = ROOT / "examples" / "knaves.py"


def published(folder, game):
    return ModelRegistry(Path(folder)).load(game, "bot").models


def positions(trainer, seats, forgone):
    decision = LoggedDecision("value", "multiple-choice", ("value",))
    steps = [
        LearningStep([*[0] * (len(trainer.features) - 2), seat, 0], "value", 1 - 2 * seat, decision)
        for seat in seats
    ]
    for step, seat, value in zip(steps, seats, forgone, strict=True):
        step.game, step.seat, step.value = 0, seat, value
    return StepTable.of(steps, trainer.columns)


@pytest.mark.parametrize(
    ("is_duel", "forgone", "labels"),
    [
        (False, [None] * 3, [0.9 * 0.5 * 0.9, -0.9, 0.9]),
        (False, [None, None, -0.4], [0.9 * -0.4, -0.9, 0.9]),
        (True, [None] * 3, [0.9 * 0.5 * 0.9 * 0.5 * 0.9, -0.9 * 0.5 * 0.9, 0.9]),
        (True, [None, 0.4, None], [0.9 * -0.4, -0.9 * 0.5 * 0.9, 0.9]),
    ],
)
def test_lambda_returns_by_hand(is_duel, forgone, labels):
    """The first seat moves, then the second, then the first again, and wins. Every value is 0."""
    trainer = PositionValueTrainer(Noughts())
    steps = positions(trainer, [0, 1, 0], forgone)
    valuation = Valuation("win", is_duel=is_duel)
    model = replace(gradient.new_model(trainer, steps, "logistic"), valuation=valuation)
    _, returns = trainer.returns(model, steps, FitOptions(discount=0.9, trace_decay=0.5))
    assert returns == pytest.approx(labels)


def random_steps(count=40):
    rng, steps = np.random.default_rng(0), []
    for _ in range(count):
        size = rng.integers(2, 5)
        rows = rng.normal(size=(size, 3)).tolist()
        decision = LoggedDecision("keep", "subset", tuple("abcd"[:size]), rows)
        steps.append(LearningStep(rng.normal(size=1).tolist(), "a", 0, decision))
    trainer = KeepTrainer(Keeping())
    return trainer, StepTable.of(steps, trainer.columns)


def test_a_networks_gradient_is_that_of_its_loss():
    trainer, steps = random_steps()
    model, rng = gradient.new_model(trainer, steps, "mlp"), np.random.default_rng(1)
    model = replace(model, weights=rng.normal(0, 0.2, len(model.weights)))
    (regions, terms), options = trainer.expand(steps.state), gradient.options_of(steps)

    def loss(weights):
        scores = replace(model, weights=weights).option_scores(regions, terms, options)
        return (np.log(np.bincount(steps.owners, np.exp(scores))) - scores[steps.actions]).sum()

    scaled = model.term_scaling.apply(terms)
    inputs = backpropagation.inputs_of(model.shape, regions, scaled, np.float64)
    given_steps = model.scaled(options), Loss(IMITATION, steps.probabilities), np.arange(len(steps))
    found = backpropagation.gradient(model.weights, model.shape, inputs, *given_steps)
    for direction in rng.normal(size=(5, len(found))) * 1e-8:
        slope = (loss(model.weights + direction) - loss(model.weights - direction)) / 2
        assert found @ direction == pytest.approx(slope, rel=1e-3)


@pytest.mark.parametrize("family", ["logistic", "mlp"])
def test_a_model_survives_its_file_and_damage_is_named(family, tmp_path):
    trainer, steps = random_steps()
    start = gradient.new_model(trainer, steps, family)
    learning = trainer.partial_fit(steps, FitOptions("imitation", start=start))
    path = tmp_path / "Keep.model"
    for model in learning, gradient.publishable(learning, 20_000):
        path.write_bytes(model_bytes(model))
        inputs = *trainer.expand(steps.state), gradient.options_of(steps)
        assert model.option_scores(*inputs).any()
        assert np.array_equal(read_model(path).option_scores(*inputs), model.option_scores(*inputs))
    file = json.loads(path.read_text())
    for damage in (
        {"weights": file["encoding"]["weights"][:-8]},
        {"blocks": {"all": 10**12}},
        {"cells": [{"terms": [99], "weights": [1], "edges": []}]},
        {"patterns": [[7]]},
    ):
        path.write_text(json.dumps(file | {"encoding": file["encoding"] | damage}))
        with pytest.raises(botsys.BotsysError, match=r"Keep\.model"):
            read_model(path)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.integers(-(10**6), 10**6), st.sampled_from([2.0**-20, 1, 2.0**20]))
def test_inputs_do_not_depend_on_a_features_offset_or_unit(seed, offset, unit):
    rows = np.random.default_rng(seed).poisson([0.3, 3, 30], (300, 3)).astype(float)
    moved = (rows + offset) * unit
    assert scaling_of(moved).apply(moved) == pytest.approx(scaling_of(rows).apply(rows))
    entries = (patterns_of(each, [], 10**4).entries(each) for each in (rows, moved))
    assert np.array_equal(*entries)


def test_a_board_has_a_pattern_for_every_line_of_four_and_every_block():
    rows = np.random.default_rng(0).integers(3, size=(500, 42)).astype(float)
    patterns = patterns_of(rows, [Board(0, 1, 6, 7)], 10**6)
    assert np.bincount([*map(len, patterns.tuples)]).tolist() == [1, 0, 0, 0, 69, 0, 49]
    line = patterns.tuples.index((0, 8, 16, 24))
    fillings = rows[:, [0, 8, 16, 24]] @ [27, 9, 3, 1]
    assert (patterns.entries(rows)[:, line] == patterns.offsets[line] + fillings).all()


@pytest.mark.parametrize(
    ("value", "cause"),
    [([[1, 2], [3]], "rows of the feature 'odd' differ"), (["a"], "'odd' is not a number")],
)
def test_a_misshapen_feature_is_named(value, cause):
    class Odd(Noughts):
        def observe(self, marks, seat):
            return {"odd": value}

    with pytest.raises(botsys.BotsysError, match=cause):
        Odd()


def test_lists_arrays_and_boards_become_named_features_of_one_size():
    class Mixed(Noughts):
        def observe(self, marks, seat):
            return {"n": 1, "list": [2, -3.5], "flags": [True, 0], "board": np.eye(2)}

    class Growing(Noughts):
        def observe(self, marks, seat):
            return {"marks": [1, *filter(None, marks)]}

    game = Mixed()
    assert game.features[:3] + game.features[-1:] == ("n", "list[0]", "list[1]", "board[1, 1]")
    assert game.board_layouts == [Board(5, 1, 2, 2)]
    states = game.start(game.setup(), np.zeros(1, np.uint64), np.full((1, 2), {}))
    seen = game.picks(states, 0, np.zeros(1, int), np.zeros(1, int)).state
    assert seen.tolist() == [[1, 2, -3.5, 1, 0, 1, 0, 0, 1]]
    with pytest.raises(botsys.BotsysError, match=r"shape \(1,\) in one state and \(2,\)"):
        botsys.check_game(Growing)


@pytest.mark.parametrize(
    ("game", "found"),
    [
        (Noughts, (True, False, False, "minimax")),
        (Gamble, (False, True, False, "rollouts")),
        (Throw, (False, False, True, "none")),
    ],
)
def test_the_survey_finds_how_a_game_can_be_learned(game, found):
    first, again = (survey(game(), game().setup(), {"rule": RandomBot()}) for _ in range(2))
    assert (first.by_value, first.with_results, first.is_tabular, first.valuation.search) == found
    assert first == again


def test_a_value_model_learns_a_board_and_the_policy_follows_it(tmp_path):
    run = botsys.train(Noughts, models=tmp_path, generations=3, games=1500, workers=1)
    assert next(iter(run["win_rates"])).startswith("mcts:")
    instant = botsys.evaluate(Noughts, models=tmp_path, bot="instant", games=400, workers=1)
    assert instant["loss_rate"] < 0.03
    decision = botsys.MultipleChoice("mark", [*"012345678"])
    asked = {"features": [0] * 10, "decision": decision}
    assert botsys.load_bot("bot", Noughts, tmp_path).decide(asked)["trainer"] == "MarkTrainer"
    assert (tmp_path / "data" / "noughts-position-value-trainer.jsonl").exists()


@pytest.mark.parametrize("family", ["logistic", "mlp"])
def test_a_policy_learns_to_gamble_in_either_family(tmp_path, family):
    botsys.train(Gamble, models=tmp_path, generations=3, games=1500, model_family=family, workers=1)
    assert published(tmp_path, "gamble")["RollTrainerWithResults"].family == family
    result = botsys.evaluate(Gamble, models=tmp_path, bot="instant", games=2000, workers=1)
    assert result["win_rate_ci95"][0] > 0.45


def test_another_method_can_refit_a_policy_that_sees_results(tmp_path):
    botsys.train(Gamble, models=tmp_path, generations=0, games=1000, workers=1)
    retrain(RunFolders.of(Gamble(), tmp_path, None), "winners")
    assert published(tmp_path, "gamble")["RollTrainerWithResults"].greedy
    result = botsys.evaluate(Gamble, models=tmp_path, bot="instant", games=1000, workers=1)
    assert result["win_rate_ci95"][0] > 1 / 3


def test_a_table_finds_mixed_play(tmp_path):
    botsys.train(Throw, models=tmp_path, generations=6, games=4000, workers=1)
    asked = {"features": [1], "decision": Throw().decision([])[1]}
    chances = botsys.load_bot("bot", Throw, tmp_path).decide(asked)["probabilities"]
    assert [*chances.values()] == pytest.approx([0.25, 0.5, 0.25], abs=0.07)


def test_rule_bots_spar_and_judge_and_a_run_resumes_to_the_same_models(tmp_path):
    short = {"games": 260, "seed": 3, "lambda_": 0.8, "discount": 0.99}
    whole = botsys.train(KNAVES, models=tmp_path / "whole", generations=2, workers=1, **short)
    botsys.train(KNAVES, models=tmp_path / "parts", generations=1, workers=2, **short)
    botsys.train(KNAVES, models=tmp_path / "parts", generations=2, workers=2, resume=True)
    assert contents(tmp_path / "whole") == contents(tmp_path / "parts")
    assert [*whole["win_rates"]] == ["careful"]
    log = tmp_path / "whole" / "data" / "knaves-curriculum-pick-trainer.jsonl"
    assert "careful at 4" in {json.loads(line)["action"] for line in log.read_text().splitlines()}
    training = published(tmp_path / "whole", "knaves")[VALUE_TRAINER].training
    assert (training["trace_decay"], training["discount"]) == (0.8, 0.99)


def test_a_default_run_stops_when_its_time_is_up_and_can_go_on(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("botsys.training.learners.temporal_difference.MOST_SECONDS", 0)
    monkeypatch.setattr("botsys.training.budget.PLAYING", 1e5)
    monkeypatch.setattr("botsys.training.budget.JUDGING", 1e4)
    stopped = botsys.train(Gamble, models=tmp_path, workers=1)
    assert stopped["history"][-1]["generation"] == 1
    assert "Stopped after generation 1" in caplog.text
    resumed = botsys.train(Gamble, models=tmp_path, workers=1, resume=True, generations=3)
    assert resumed["history"][-1]["generation"] == 3


def test_a_beaten_logistic_policy_rests_until_its_rematch(tmp_path, monkeypatch):
    verdicts = ["mlp", "logistic", "logistic"]
    module = "botsys.training.learners.temporal_difference"
    monkeypatch.setattr(f"{module}.choose_family", lambda *_: verdicts.pop(0))
    monkeypatch.setattr(f"{module}.REMATCHES", 3)
    run = botsys.train(Gamble, models=tmp_path, generations=4, games=100, workers=1)
    snapshots = (
        ModelRegistry(tmp_path).load("gamble", "bot", each["version"]) for each in run["history"]
    )
    families = [each.models["RollTrainer"].family for each in snapshots]
    assert families == ["logistic", "mlp", "mlp", "logistic", "logistic"]


def test_retrain_rebuilds_such_a_run_and_follows_its_logged_rewards(botsys):
    game = ("--game", "openspiel:tic_tac_toe")
    botsys("train", *game, "--generations", 1, "--games", 200, "--lambda", 0.6, "--workers", 1)
    botsys("retrain", *game, "--data", "data", "--models", "again")
    assert contents("again").items() <= contents("models").items()
    for log in Path("data").glob("*.jsonl"):
        lines = [*map(json.loads, log.read_text().splitlines())]
        log.write_text("".join(f"{json.dumps(n | {'reward': -n['reward']})}\n" for n in lines))
    botsys("retrain", *game, "--data", "data", "--models", "flipped")
    honest, flipped = (published(each, "openspiel-tic_tac_toe") for each in ("again", "flipped"))
    assert not np.array_equal(honest[VALUE_TRAINER].weights, flipped[VALUE_TRAINER].weights)


@pytest.mark.parametrize("name", ["checkers", "backgammon"])
def test_games_with_many_actions_train(tmp_path, name, monkeypatch):
    monkeypatch.setattr("botsys.training.budget.PLAYING", 1e5)
    monkeypatch.setattr("botsys.training.budget.FEWEST_JUDGED", 4)
    monkeypatch.setattr("botsys.training.budget.YARDSTICKS", [2])
    monkeypatch.setattr("botsys.training.budget.JUDGING", 1e4)
    monkeypatch.setattr("botsys.training.run.MOST_ENDING_GAMES", 2)
    monkeypatch.setattr("botsys.training.verdict.SIMULATIONS", [2])
    game = f"openspiel:{name}"
    run = botsys.train(game, models=tmp_path, generations=1, model_family="logistic", workers=1)
    assert run["history"][-1]["steps"] > 500
    assert run["history"][-1]["model_bytes"] < 500_000
    assert botsys.evaluate(game, models=tmp_path, bot="instant", games=4, workers=1)["games"] == 4
