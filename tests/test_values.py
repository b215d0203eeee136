"""The parts of learning from every step: labels, gradients, inputs and model files."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_games import Keeping, KeepTrainer, Noughts

import botsys
from botsys.decisions.subsets import WholeSubset
from botsys.engine.spec import Board
from botsys.evaluation.compare import Allowance
from botsys.evaluation.estimates import Estimate
from botsys.learning.actor import BARE_SHARE, ActorTrainer
from botsys.learning.adam import RATE, Adam, Minibatch, backpropagate
from botsys.learning.features import patterns_of, scaling_of
from botsys.learning.network_inputs import records_in
from botsys.learning.new_models import new_lookup, new_network, resized
from botsys.learning.optimisers import options_of
from botsys.learning.options import FitOptions
from botsys.learning.value import PositionValueTrainer
from botsys.models.file import model_bytes, read_model
from botsys.models.network import Records
from botsys.models.valuation import Valuation
from botsys.steps.step import LearningStep, LoggedDecision
from botsys.steps.table import StepTable
from botsys.training.algorithms import ppo_loss
from botsys.training.learners.selection import Trials


def positions(trainer, seats, forgone):
    decision = LoggedDecision("value", "multiple-choice", ("value",))
    steps = [
        LearningStep([*[0] * (len(trainer.features) - 2), seat, 0], "value", 1 - 2 * seat, decision)
        for seat in seats
    ]
    for step, seat, value in zip(steps, seats, forgone, strict=True):
        step.game, step.seat, step.playouts = 0, seat, [value]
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
    model = replace(new_lookup(trainer, steps), valuation=valuation)
    _, returns = trainer.returns(model, steps, discount=0.9, trace_decay=0.5)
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


def random_network():
    """With thresholds, and two lists of records among its inputs."""
    trainer, steps = random_steps()
    lists = Records(((0, 1), (1, 0), (1, 1)), 3), Records(((1,), (0,)), 2)
    model = replace(new_network(trainer, steps, 12), records=lists)
    weights = np.random.default_rng(1).normal(0, 0.3, model.weight_count())
    return trainer, steps, replace(model, weights=weights)


def assert_is_gradient(found, loss, point):
    for direction in np.random.default_rng(2).normal(size=(5, len(point))) * 1e-7:
        slope = (loss(point + direction) - loss(point - direction)) / 2
        assert found @ direction == pytest.approx(slope, rel=1e-3)


def test_backpropagation_gives_the_gradient_of_the_scores():
    trainer, steps, model = random_network()
    terms, options = trainer.expand(steps.state), options_of(steps)
    factors = np.random.default_rng(3).normal(size=len(steps.named))

    def loss(weights):
        return factors @ replace(model, weights=weights).option_scores(*terms, options)

    activations = model.forward(model.inputs(*terms))
    found = backpropagate(model, activations, model.scaled(options), factors)
    assert len(model.thresholds)
    assert_is_gradient(found, loss, model.weights)


def test_a_step_moves_no_unit_by_its_inputs_mean():
    """Uncentred, steps toward noise shift each unit in all states at once, until it never fires."""
    (trainer, steps), rng = random_steps(), np.random.default_rng(0)
    adam, options = Adam(new_network(trainer, steps, 32)), options_of(steps)
    terms = trainer.terms_for(adam.model, steps.state)
    inputs = adam.model.inputs(*terms)

    def noise(batch, scores):
        return rng.normal(size=len(scores))

    def at_mean():
        return adam.model.forward(inputs).pooled.mean(axis=0) @ adam.model.layers.first

    for _ in range(3):
        before = at_mean()
        adam.minimise(*terms, options, noise, np.arange(len(steps)), 1)
    assert 0 < np.abs(at_mean() - before).max() < 2 * RATE


@pytest.mark.parametrize(
    ("seconds", "gain", "reach", "is_greedy"),
    [(1, 0, 0.4, True), (1, -0.5, 0.4, False), (1, 0, 0.05, False), (None, 0, 0.4, False)],
)
def test_a_slow_game_stays_greedy_unless_that_clearly_loses(seconds, gain, reach, is_greedy):
    trials = Trials(None, None, None, Allowance(4000, seconds), None, was_greedy=False)
    assert trials.favours_greed(Estimate.around(gain, reach)) == is_greedy


def test_ppos_gradient_is_that_of_its_clipped_loss_with_look_ahead():
    (_, steps), rng = random_steps(), np.random.default_rng(1)
    is_tried = (rng.random(len(steps.named)) < 0.7) | (steps.probabilities == 1)
    odds = rng.uniform(0.5, 1, len(is_tried)) * is_tried
    before, gains = odds / np.bincount(steps.owners, odds)[steps.owners], rng.normal(size=len(odds))
    steps = replace(steps, probabilities=before, playouts=np.where(is_tried, gains, np.nan))
    advantages = rng.normal(size=len(steps))
    objective = ppo_loss.Objective(steps, advantages, scale=2, entropy=0, totals=Counter())
    objective.advise(advice := rng.random(len(odds)))
    bounds = objective.choices.options.bounds

    def loss(scores):
        total = 0
        for step, (log_trust, *logits) in enumerate(np.split(scores, bounds[1:-1])):
            own, advantage = steps.owners == step, advantages[step]
            played = np.exp(logits + np.exp(log_trust) * gains[own] / 2) * is_tried[own]
            ratio = played[0] / played.sum() / before[own][0]
            total -= min(
                ratio * advantage, np.clip(ratio, 1 - ppo_loss.CLIP, 1 + ppo_loss.CLIP) * advantage
            )
            labels, tried = BARE_SHARE * before[own] + advice[own], is_tried[own]
            total -= labels @ (logits - np.log(np.exp(logits).sum()))
            # With look-ahead, advice moves only the trust.
            held = np.exp(start[bounds[step] + 1 : bounds[step + 1]])
            trusted = (held * np.exp(np.exp(log_trust) * gains[own] / 2))[tried]
            total -= advice[own][tried] @ np.log(trusted / trusted.sum())
        return total

    start = rng.normal(0, 0.2, bounds[-1])
    batch = Minibatch(np.arange(len(steps)), np.arange(bounds[-1]), bounds)
    assert_is_gradient(objective.gradient(batch, start), loss, start.copy())


def test_steps_that_did_not_look_ahead_draw_the_trust_back_to_where_it_was():
    _, steps = random_steps()
    objective = ppo_loss.Objective(steps, np.zeros(len(steps)), 1, 0, Counter(), log_trust=2)
    bounds = objective.choices.options.bounds
    batch = Minibatch(np.arange(len(steps)), np.arange(bounds[-1]), bounds)
    slopes = [
        objective.gradient(batch, np.full(bounds[-1], at))[bounds[:-1]] for at in (1.0, 2.0, 3.0)
    ]
    assert [{*np.sign(own)} for own in slopes] == [{-1}, {0}, {1}]
    assert objective.log_trust == 2


def test_a_network_that_is_widened_or_made_an_actor_scores_as_it_did():
    trainer, steps, model = random_network()
    inputs = *trainer.expand(steps.state), options_of(steps)
    blind = type("Blind", (Keeping,), {"perfect_information": False})()
    for grown in resized(model, trainer, 40), resized(model, ActorTrainer(blind, trainer)):
        assert grown.weight_count() > model.weight_count()
        assert grown.option_scores(*inputs) == pytest.approx(model.option_scores(*inputs))


def test_a_flat_list_in_which_fields_repeat_is_read_as_records():
    rng, names = np.random.default_rng(0), [f"{name}[{n}]" for name in "ab" for n in range(24)]
    market = rng.integers([2, 2, 9, 30] * 6, size=(500, 24))
    (found,) = records_in(names, np.hstack([rng.integers(2, size=(500, 24)), market]).astype(float))
    assert found.tolist() == np.arange(24, 48).reshape(6, 4).tolist()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 12), min_size=2, max_size=11), st.integers(0, 2), st.randoms())
def test_whole_answers_are_legal_distinct_and_complete(faces, fewest, rng):
    dice = [botsys.Candidate(f"die {n}", (face,)) for n, face in enumerate(faces)]
    subset = botsys.Subset("keep", dice, fewest, rng.choice([None, 2, 3]))
    whole = WholeSubset.of(subset, ())

    def any_answer(decision):
        chosen, menu = decision.next_pick(())
        while menu:
            chosen, menu = decision.next_pick((*chosen, rng.randrange(len(menu.options))))
        return chosen

    chosen = any_answer(whole)
    assert subset.action(whole.plain_picks(chosen)) == whole.action(chosen)
    if whole.whole_menu:
        offered = [sorted(faces[index] for index in answer) for answer in whole.answers]
        assert len({*map(tuple, offered)}) == len(offered)
        assert sorted(die.features[0] for die in subset.action(any_answer(subset))) in offered
        assert whole.whole_menu.rows[:, 2].tolist() == [*map(sum, offered)]


@pytest.mark.parametrize("family", ["logistic", "mlp"])
def test_a_model_survives_its_file_and_damage_is_named(family, tmp_path):
    trainer, steps, network = random_network()
    start, path = (
        network if family == "mlp" else new_lookup(trainer, steps),
        tmp_path / "Keep.model",
    )
    for model in network, trainer.fit(steps, FitOptions("imitation", start=start, passes=2)):
        path.write_bytes(model_bytes(model))
        inputs = *trainer.expand(steps.state), options_of(steps)
        assert model.option_scores(*inputs).any()
        assert np.array_equal(read_model(path).option_scores(*inputs), model.option_scores(*inputs))
    file = json.loads(path.read_text())
    for damage in (
        {"weights": file["encoding"]["weights"][:-8]},
        {"blocks": {"all": 10**12}},
        {"cells": [{"terms": [99], "weights": [1], "edges": []}]},
        {"patterns": [[7]]},
        {"thresholds": {"terms": [99], "edges": [0]}},
        {"records": [{"inputs": [[0], [0, 1]], "units": 2}]},
        {"records": [{"inputs": [[0], [99]], "units": 2}]},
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


@pytest.mark.parametrize(("room", "fours", "sixes"), [(10**6, 69, 49), (10**5, 69 + 30, 0)])
def test_squares_of_four_states_get_the_larger_blocks_if_all_of_them_fit(room, fours, sixes):
    rows = np.random.default_rng(0).integers(4, size=(500, 42)).astype(float)
    lengths = [*map(len, patterns_of(rows, [Board(0, 1, 6, 7)], room).tuples)]
    assert (lengths.count(4), lengths.count(6)) == (fours, sixes)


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
    assert "marks (length)" in Growing().features
