"""A trainer's own `expand` becomes a formula, or is refused with its cause."""

import math

import numpy as np
import pytest
from exported import in_node

import botsys
from botsys.bots.roster import Roster
from botsys.engine.spec import GameSpec
from botsys.export.formula import OPERATIONS, Formula, unknowns
from botsys.export.javascript import module_text
from botsys.export.tracing import trace
from botsys.models.registry import ModelSet

STATES = np.random.default_rng(0).integers(-24, 25, (400, 3)) / 4
GRID, STEPS = np.arange(12.0).reshape(3, 4) ** 2, (5, 7, 11)


def band(number, edge=2):
    if number < -edge:
        return 0, -number
    if number <= edge:
        if number == 0:
            return 1, 9
        number *= 3
    else:
        return 2, number // 2
    return 1, number % 2


def one_by_one(state):
    regions, terms = np.empty(len(state), np.int64), np.zeros((len(state), 12))
    for pick, (a, b, c) in enumerate(state):
        regions[pick], terms[pick, 0] = band(a)
        place = 1
        for number in (b, c):
            if number > 0 and not a > 3:
                terms[pick, place] += math.sqrt(number) + math.log(number)
                place += 1
        terms[pick, 3 + int(abs(c)) % 2] = 1
        terms[pick, 5] = GRID[int(a / 3), int(abs(b) / 2)] + GRID[1][int(c / 2)]
        terms[pick, 6] = STEPS[(a > 0) + int(b != c)] * (a or b)
        terms[pick, 7] = (a, b, c)[int(abs(b) / 3)] if -1 < c <= 4 else max(a, b, 1)
        terms[pick, 8] = sum(each**2 for each in state[pick]) ** 0.3
        terms[pick, 9:] = math.ceil(a), float((a >= b) | (c < 0)), math.tanh(min([a, b]))
    return regions, terms


def all_at_once(state):
    a, b, c = state.T
    terms = [
        np.where(~(a > b) & (c != 0), np.exp(a), np.log1p(np.abs(c))),
        (state @ np.array([1.0, -2, 0.5])).clip(-3, 3),
        np.sign(b) * np.maximum(state.sum(axis=1), 0),
        GRID[2, np.searchsorted([-1, 0, 2], b)] - np.searchsorted((-1, 0, 2), c, side="right"),
        np.floor(c) / (1 + (a == b).astype(float)),
    ]
    return (np.abs(a) // 2.5).astype(int), np.column_stack(terms)


def roster_with(expand, width=1, **more):
    fields = {"regions": ("a", "b", "c"), "terms": tuple(map(str, range(width))), **more}
    own = type("OwnTrainer", (botsys.YesNoTrainer,), {"expand": staticmethod(expand), **fields})
    game = type("Own", (GameSpec,), {"features": ("a", "b", "c"), "trainers": (own,)})()
    roster, weights = Roster(game), np.random.default_rng(0).normal(0, 0.02, (3, 1, width))
    roster.sets["bot"] = ModelSet("made up", {"OwnTrainer": own(game).model(weights)})
    return roster


def formula_of(expand):
    features = unknowns(3)
    (region,), (terms,) = trace(expand, features)
    return Formula.of(features[0], [region, *terms])


def test_the_examples_use_every_operation():
    steps = formula_of(one_by_one).steps + formula_of(all_at_once).steps
    assert {step.operation for step in steps} == OPERATIONS.keys()


@pytest.mark.parametrize("expand", [one_by_one, all_at_once])
def test_every_runtime_follows_a_formula_to_the_same_numbers(expand, tmp_path):
    runtime = pytest.importorskip("onnxruntime")
    from botsys.export.onnx import onnx_files

    regions, terms = expand(STATES)
    assert np.allclose(formula_of(expand)(STATES), np.column_stack([regions, terms]), 1e-12)

    roster = roster_with(expand, terms.shape[1])
    weights = roster.sets["bot"].models["OwnTrainer"].weights
    wanted = 1 / (1 + np.exp(-(weights[regions, 0] * terms).sum(axis=1)))
    graph = runtime.InferenceSession(onnx_files(roster.spec, roster.sets["bot"])["OwnTrainer.onnx"])
    assert graph.run(None, {"features": STATES})[0][:, 1] == pytest.approx(wanted)
    (tmp_path / "bot.mjs").write_text(module_text(roster, ["bot"]))
    script = """
        const decision = { kind: "yes-no" };
        return given.map((features) => exported.decide({ features, decision }).probabilities.yes);
    """
    assert in_node(tmp_path, script, STATES.tolist()) == pytest.approx(wanted)


def loops(state):
    while state[0, 0] > 1:
        state = state / 2
    return np.zeros(len(state), int), state[:, :1]


def sorts(state):
    return np.zeros(len(state), int), np.sort(state)[:, :1]


def mixes_bits(state):
    return state[:, 0].astype(int) & 2, state[:, :1]


def reads_other_states(state):
    return np.zeros(len(state), int), state[::-1, :1]


@pytest.mark.parametrize(
    ("expand", "more", "cause"),
    [
        (loops, {}, r"test_tracing.py, line \d+: a formula has no `while`"),
        (sorts, {}, r"test_tracing.py, line \d+: .*depends on the state"),
        (mixes_bits, {}, "not the bits of numbers"),
        (reads_other_states, {}, "gives other numbers"),
        (lambda state: sorts(state), {}, "is not a `def`"),
        (sorts, {"scores": lambda *_: None}, "`scores` of its own"),
        (sorts, {"applies_to": lambda *_: True}, "`applies_to` of its own"),
    ],
)
def test_what_is_not_arithmetic_is_refused_with_its_cause(expand, more, cause):
    with pytest.raises(botsys.BotsysError, match=f"OwnTrainer cannot be exported: .*{cause}"):
        module_text(roster_with(expand, **more), ["bot"])
