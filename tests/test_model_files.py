"""What the docs promise to those who run a model without botsys."""

import json
import shlex
import subprocess
import sys
from dataclasses import replace

import joblib
import numpy as np
import pytest
from exported import model_of, roster_for
from manual import ROOT, blocks

from botsys import Candidate, CandidateChoice, CandidateChoiceTrainer, train
from botsys.bots.catalog import load_game, trainers_of
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.decisions.picks import Picks
from botsys.engine.answer import answer
from botsys.engine.play import play
from botsys.evaluation.match import start_match
from botsys.export.portable import Portable
from botsys.export.samples import state_vectors
from botsys.models.file import model_bytes, read_model
from botsys.models.registry import ModelRegistry, ModelSet, models_at
from botsys.support.errors import BotsysError

PAGE = {}
exec("".join([*blocks("files.md", "python"), blocks("export.md", "python")[-1]]), PAGE)
KUHN = "openspiel:kuhn_poker"


class PlayTrainer(CandidateChoiceTrainer):
    candidate_features = ("cost", "power")
    pairwise = True


def random_model(trainer, family):
    regions, columns, terms = shape = trainer.layout.shape
    shape = (regions, 5, terms + columns + 2) if family == "mlp" else shape
    return model_of(trainer, np.random.default_rng(0).normal(0, 0.2, shape), family)


@pytest.mark.parametrize("family", ["logistic", "mlp"])
@pytest.mark.parametrize("greedy", [False, True])
def test_the_formula_gives_the_served_probabilities(family, greedy):
    game = load_game(KUHN)
    trainer = PlayTrainer(game)
    model = replace(random_model(trainer, family), greedy=greedy)
    bot = TrainedBot([trainer], ModelSet(None, {trainer.name: model}))
    state = np.random.default_rng(1).normal(size=len(game.features)).tolist()
    decision = CandidateChoice("play", [Candidate("Wolf", (2, 3)), Candidate("Bear", (4, 1))])
    [served] = answer(bot, decision, state, 0).picks

    file = json.loads(model_bytes(model))
    values = {"bias": 1, **dict(zip(game.features, state, strict=True))}
    terms = [np.prod([values[name] for name in term.split(" × ")]) for term in file["terms"]]
    options = [(0, 2, 3), (0, 4, 1), (1, 0, 0)]
    assert PAGE["probabilities"](file, "all", terms, options) == pytest.approx(served.probabilities)


@pytest.mark.parametrize("family", ["logistic", "mlp"])
def test_the_formula_holds_for_models_that_make_their_own_inputs(family, tmp_path):
    game = load_game(ROOT / "examples" / "forts.py")
    train(game, models=tmp_path, generations=1, games=64, model_family=family, workers=1)
    trained = Roster(game, ModelRegistry(tmp_path)).get("bot")
    sampling = replace(trained.models.models["HireTrainer"], greedy=False)
    bot = TrainedBot(trained.trainers, ModelSet(None, {"HireTrainer": sampling}))
    state = [5.0, 9, 11, 1, 300, -2, 1, 0]
    decision = CandidateChoice("hire", [Candidate("Wolf", (2, 3)), Candidate("Bear", (4, 90))])
    [served] = answer(bot, decision, state, 0).picks
    file = json.loads(model_bytes(bot.models.models["HireTrainer"]))
    options = [(0, 2, 3), (0, 4, 90), (1, 0, 0)]
    assert len(set(served.probabilities)) == 3
    assert PAGE["probabilities"](file, "all", [1, *state], options) == pytest.approx(
        served.probabilities
    )


def test_exported_estimators_give_the_served_probabilities(botsys, bank, tmp_path):
    botsys(*shlex.split(blocks("export.md", "sh")[-1])[1:])
    bot, answers = Roster(bank).get("bot"), []
    play(start_match(bank, bank.setup(), [bot] * 4, 0, np.arange(2))[0], answers.append)
    asked = [(each, t) for each in answers if (t := bot.trainer_for(each.picks.topic))]
    assert len({trainer for _, trainer in asked}) == 2
    for each, trainer in asked:
        estimator = joblib.load(tmp_path / "estimators" / f"{trainer.name}.joblib")
        regions, terms = trainer.expand(each.picks.state)
        region, served = trainer.layout.regions[regions[0]], each.probabilities[0]
        exported = PAGE["exported_probabilities"](estimator, region, terms[0], [[0], [1]])
        assert exported == pytest.approx(served)
        yes = np.outer(np.eye(len(trainer.layout.regions))[regions[0]], terms[0]).reshape(1, -1)
        assert estimator.predict_proba(yes)[0] == pytest.approx(served)


def test_an_export_needs_nothing_of_botsys(botsys, tmp_path):
    botsys("export", "out")
    code = (
        "import sys; sys.modules['botsys'] = None; import joblib;"
        "e = joblib.load('out/BankNowTrainer.joblib');"
        "print(e.predict_proba([[0] * e.n_features_in_]))"
    )
    alone = subprocess.run([sys.executable, "-W", "error", "-c", code], capture_output=True)
    assert alone.stdout.strip() == b"[[0.5 0.5]]", alone.stderr


def test_mlp_models_are_rebuilt_by_retrain_and_are_not_exported(botsys, tmp_path):
    short = ("--generations", 1, "--games", 100, "--workers", 1)
    botsys("train", "--game", KUHN, "--models", "run", "--model-family", "mlp", *short)
    botsys("retrain", "--game", KUHN, "--models", "again", "--data", "run/data")
    slug = load_game(KUHN).slug
    run, again = (ModelRegistry(tmp_path / name).load(slug, "bot") for name in ("run", "again"))
    assert run.version == again.version
    assert run.models["MoveTrainer"].family == "mlp"
    refusal = botsys("export", "out", "--format=joblib", "--game", KUHN, "--models=run", status=1)
    assert "only logistic" in refusal.stderr


@pytest.mark.parametrize("damage", [lambda rows: rows.pop(), lambda rows: rows[0].pop()])
def test_a_misshapen_network_is_refused_by_name(damage, tmp_path):
    trainer = trainers_of(load_game(KUHN))[0]
    file = json.loads(model_bytes(random_model(trainer, "logistic"))) | {"family": "mlp"}
    width = len(trainer.layout.terms) + len(trainer.layout.columns) + 2
    file["coefficients"] = {region: np.ones((5, width)).tolist() for region in trainer.regions}
    damage(file["coefficients"]["seat 1"])
    (tmp_path / "Move.model").write_text(json.dumps(file))
    with pytest.raises(BotsysError, match=r"Move\.model: .*'seat 1' do not match"):
        read_model(tmp_path / "Move.model")


@pytest.mark.parametrize("case", ["bank", "released bank", "q-table", "teams"])
def test_models_that_were_saved_again_with_keys_in_another_order_score_the_same(case, tmp_path):
    roster = roster_for(case)
    game, bot = roster.spec, roster.get("bot")
    for name, model in bot.models.models.items():
        file = json.loads(model_bytes(model), object_pairs_hook=lambda p: dict(sorted(p)[::-1]))
        (tmp_path / f"{name}.model").write_text(json.dumps(file, indent=2))
    stored = ModelSet.read(tmp_path)
    again = TrainedBot(roster.trainers, stored)
    moved = [own for own in bot.trainers if own.layout != stored.models[own.name].layout]
    assert moved
    for own in moved:
        states = state_vectors(game, game.features)
        states = np.hstack([states, np.ones((len(states), len(own.features) - states.shape[1]))])
        picks = Picks(game.topics[-1], states, [own.layout.columns[:1]], np.ones((1, 1), bool))
        wanted = own.scores(bot.models.models[own.name], picks)
        assert wanted.any()
        assert np.array_equal(own.scores(again.models.models[own.name], picks), wanted)
        regions = Portable.of(game, own, model := again.models.models[own.name]).state(states)[:, 0]
        blocks = getattr(model, "blocks", np.arange(len(model.weights)))
        assert np.array_equal(regions, blocks[own.expand(states)[0]])


def test_a_lone_model_file_that_does_not_fit_is_named(bank, tmp_path):
    (model,) = roster_for("q-table").get("bot").models.models.values()
    (path := tmp_path / "agent.model").write_bytes(model_bytes(replace(model, game="pig")))
    with pytest.raises(BotsysError) as refusal:
        TrainedBot(trainers_of(bank), models_at(path, "bank"))
    assert str(refusal.value) == f"cannot use {path}: it is QTableTrainer's model for pig"
