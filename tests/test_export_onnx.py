"""Exported graphs, run by onnxruntime, give the probabilities and values that Python does."""

import json
import shlex
import sys
from itertools import product

import numpy as np
import pytest
from exported import CASES, roster_for
from manual import blocks

from botsys import Picks, Topic, load_bot
from botsys.bots.decider import Decider
from botsys.export.encoders import encoder_file
from botsys.export.samples import state_vectors
from botsys.games.bank.view import FEATURES, ROUNDS_LEFT, TOPICS
from botsys.models.model import softmax

onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")

from botsys.export.onnx import onnx_files  # noqa: E402

STATES = 1000


def session(content):
    onnx.checker.check_model(content, full_check=True)
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    return runtime.InferenceSession(content, options)


def states_for(game, trainer, rng):
    """Those of play. Where a request may hold any numbers, half of them get some far off."""
    seen = state_vectors(game, game.features)
    extras = rng.integers(3, size=(STATES, len(trainer.features) - len(game.features)))
    states = np.hstack([rng.choice(seen, STATES), extras])
    if not game.state_schema:
        states[::2] += rng.normal(0, 3, states[::2].shape).round(1)
    return states


def asked_and_wanted(about, trainer, model, states, rng):
    """A graph's inputs, and what Python makes of the same."""
    given = {"features": states}
    if "valuation" in about:
        return given, trainer.values(model, states)
    names, candidates = about.get("options", "abcde"), None
    legal = np.ones((len(states), len(names)), np.bool_)
    if columns := about.get("columns"):
        given["options"] = candidates = rng.integers(-9, 20, (*legal.shape, len(columns))) / 2
        if named := len(columns) - len(getattr(model, "column_scaling", columns)):
            names = [columns[0], *"bcde"]
            candidates[..., :named] = np.equal.outer(names, columns[:named])
            candidates = candidates[..., named:].copy()
    if trainer.kind != "yes-no" or "columns" in about:
        legal[rng.random(legal.shape) < 0.3] = False
        legal[~legal.any(axis=1)] = True
        given["legal"] = legal.astype(np.float64)
    picks = Picks(Topic("any", trainer.kind), states, [tuple(names)], legal, candidates)
    return given, softmax(
        model.scores(*trainer.expand(states), picks), legal, float(not model.greedy)
    )


def errors(roster, name, is_single=False):
    """For each graph of a bot's set, how far off it is in each state."""
    bot, rng = roster.get(name), np.random.default_rng(0)
    files = onnx_files(roster.spec, bot.models, is_single)
    trainers = {f"{each.name}.onnx": each for each in bot.trainers if each.model_set != "*"}
    listed = json.loads(files.pop("models.json"))["models"]
    assert files.keys() == trainers.keys() == {about["file"] for about in listed}
    for about in listed:
        trainer, graph = trainers[about["file"]], session(files[about["file"]])
        states, model = states_for(roster.spec, trainer, rng), bot.models.models[trainer.name]
        given, wanted = asked_and_wanted(about, trainer, model, states, rng)
        given = {key: each.astype("f4" if is_single else "f8") for key, each in given.items()}
        yield np.abs(graph.run(None, given)[0] - wanted).reshape(STATES, -1).max(axis=1)


@pytest.mark.parametrize(
    ("case", "name"), [*product(CASES, ["bot"]), ("bank", "shark"), ("released bank", "shark")]
)
def test_each_graph_gives_pythons_numbers(case, name):
    assert np.max([*errors(roster_for(case), name)]) < 1e-9


@pytest.mark.parametrize("case", ["released bank", "released mlp", "board"])
def test_single_precision_is_close(case):
    assert np.quantile([*errors(roster_for(case), "bot", is_single=True)], 0.99) < 1e-4


def test_a_level_can_be_played_from_the_scores_and_models_json():
    roster = roster_for("bank")
    files = onnx_files(roster.spec, roster.get("bot").models)
    about, states = json.loads(files["models.json"]), state_vectors(roster.spec, FEATURES)
    _, scores = session(files["BankNowTrainer.onnx"]).run(None, {"features": states})
    scores += [about["leans"]["medium"].get(option, 0) for option in ("roll", "bank")]
    assert about["levels"]["70"]["4"]["slack"] == about["slacks"]["medium"]
    gaps = scores.max(axis=1, keepdims=True) - scores
    weights = np.maximum(1 - gaps / about["slacks"]["medium"], np.exp(-gaps))
    picks = Picks(TOPICS[1], states, [("roll", "bank")], np.ones((len(states), 2), np.bool_))
    has_no_blunder = states[:, ROUNDS_LEFT] > 1
    wanted = roster.get("medium").probabilities(picks)[has_no_blunder]
    assert (weights / weights.sum(axis=1, keepdims=True))[has_no_blunder] == pytest.approx(wanted)


def test_the_encoders_examples_lead_a_graph_to_the_routes_answer():
    roster = roster_for("medley")
    files = onnx_files(roster.spec, roster.get("bot").models)
    listed = {each["file"]: each for each in json.loads(files["models.json"])["models"]}
    assert listed["PlayTrainerActor.onnx"]["actor"]["options"] > 1
    examples = json.loads(encoder_file(roster.spec)["encoder.json"])["examples"]
    example = next(each for each in examples if "moves" in each["state"]["decision"])
    columns, rows = listed["PlayTrainer.onnx"]["columns"], np.array(example["rows"])
    named = np.equal.outer(example["options"], columns[: -rows.shape[1]])
    given = {"features": [example["features"]], "options": np.hstack([named, rows])[None]}
    (found,), _ = session(files["PlayTrainer.onnx"]).run(None, given | {"legal": [[1] * len(rows)]})
    wanted = Decider(roster, "bot").decide(example["state"])["probabilities"]
    assert found == pytest.approx([*wanted.values()])


def test_the_docs_graph_runs_as_written(botsys):
    botsys(*shlex.split(blocks("export.md", "sh")[1])[1:])
    page = {}
    exec(blocks("export.md", "python")[0], page)
    served = load_bot("bot", "pig").decide({"score": 42, "rival_score": 57, "turn_total": 18})
    assert page["probabilities"][0] == pytest.approx([*served["probabilities"].values()])


def test_without_the_extra_the_command_says_what_to_install(botsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert "`onnx` extra" in botsys("export", "out", "--format", "onnx", status=1).stderr


def test_a_bot_without_models_of_its_own_is_sent_to_the_other_format(botsys):
    refusal = botsys("export", "out", "--format", "onnx", "--bot", "easy", status=1)
    assert "only --format js exports named bots" in refusal.stderr
    refusal = botsys("export", "out", "--format=onnx", "--bot=bot", "--bot=shark", status=1)
    assert "give --bot once" in refusal.stderr
