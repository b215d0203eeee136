import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from runs import SHORT, contents

from botsys.bots.catalog import trainers_of
from botsys.bots.roster import Roster
from botsys.engine.practice import Sparring
from botsys.evaluation.match import play_match
from botsys.evaluation.metrics import read_metrics
from botsys.games.bank.game import Bank
from botsys.learning.options import FitOptions
from botsys.models.registry import ModelRegistry
from botsys.steps.table import StepTable
from botsys.training.curriculum import Curriculum
from botsys.training.judge import judge
from botsys.training.learners import sampling, settle
from botsys.training.match import losing_rate
from botsys.training.pool import pool_of


def steps_in(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def against_bootstrap(bank, folder):
    roster = Roster(bank, ModelRegistry(Path(folder)))
    latest = roster.get(f"bot@{roster.registry.versions('bank', 'bot')[-1]}")
    return play_match(bank, bank.setup(2, 4), [latest, roster.get("bot@0")], 4000).win_rates[0]


def test_a_short_run_beats_its_bootstrap(botsys, bank):
    botsys("train", *SHORT, "--games", 1000, "--generations", 5, "--workers", 1)
    assert against_bootstrap(bank, "models") > 0.63


def test_a_run_with_its_signal_shuffled_does_not(botsys, bank, monkeypatch):
    honest = sampling.play_out

    def shuffled(*arguments):
        return arguments[-1].permuted(honest(*arguments), axis=1)

    monkeypatch.setattr(sampling, "play_out", shuffled)
    botsys("train", *SHORT, "--games", 1000, "--generations", 5, "--workers", 1)
    assert against_bootstrap(bank, "models") < 0.58


@pytest.mark.parametrize("preset", ["default", "gemp"])
def test_the_seed_alone_decides_the_models_and_retrain_reproduces_them(botsys, bank, preset):
    run = ("train", *SHORT, "--generations", 2, "--preset", preset)
    botsys(*run, "--models", "one", "--workers", 1)
    botsys(*run, "--models", "two", "--workers", 2)
    botsys(*run, "--models", "other", "--workers", 1, "--seed", 6)
    assert contents("one") == contents("two") != contents("other")

    botsys("retrain", "--data", "one/data", "--models", "again")
    assert contents("again").items() <= contents("one").items()
    models = ModelRegistry(Path("again")).load("bank", "bot").models
    assert models["BankNowTrainer"].greedy == (preset == "gemp")


def test_a_run_logs_its_steps_keeps_every_generation_and_says_how_to_serve_it(botsys):
    result = botsys("train", "--games", 100, "--generations", 2, "--workers", 1)
    assert result.stdout.splitlines()[-1].strip() == "botsys serve --models models"
    assert all(word in result.stderr for word in ("generation 2/2", "games/s", "left", "~random"))

    history = read_metrics(Path("models/bank/bot"))
    assert [m.version for m in history] == ModelRegistry(Path("models")).versions("bank", "bot")
    logs = {path.name: steps_in(path) for path in Path("data").glob("*.jsonl")}
    trainers = ("bank-now", "continue", "curriculum-pick")
    assert set(logs) == {f"bank-{name}-trainer.jsonl" for name in trainers}
    assert sum(map(len, logs.values())) == history[-1].steps
    steps = logs["bank-bank-now-trainer.jsonl"]
    assert {step["action"] for step in steps} == {"roll", "bank"}
    assert {step["generation"] for step in steps} == {0, 1, 2}
    assert len({step["stateVector"][4] for step in steps}) > 3, "table sizes are mixed"


def test_a_run_is_never_overwritten_unless_told_to(botsys):
    run = ("train", *SHORT, "--generations", 1, "--workers", 1)
    botsys(*run)
    before = contents(".")
    assert "--overwrite" in botsys(*run, "--seed", 9, status=1).stderr
    assert "--overwrite" in botsys(*run, "--models", "new", "--data", "data", status=1).stderr
    assert "seed = 5, not 9" in botsys(*run, "--seed", 9, "--resume", status=1).stderr
    botsys(*run, "--resume")
    assert contents(".") == before
    botsys(*run, "--seed", 9, "--overwrite")
    botsys(*run, "--seed", 9, "--models", "fresh")
    assert contents("models").items() <= contents("fresh").items()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--opponents", "treshold"], "unknown bot 'treshold'"),
        (["--opponents", "threshold:9..1"], "no range"),
        (["--num-players", 21], "2 to 20 players"),
        (["--generations", -1], "generations"),
        (["--learning-rate", "nan"], "learning_rate"),
        (["--rule", "safe_rols=2"], "safe_rols"),
        (["--bot", "whale"], "no set 'whale'"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(botsys, flags, cause):
    assert cause in botsys("train", *flags, status=1).stderr
    assert not list(Path().iterdir())


def test_opponents_restrict_the_pool_and_a_fixed_curriculum_is_fitted_but_not_followed(botsys):
    flags = ("--opponents", "~Leader", "self", "--curriculum", "fixed", "--workers", 1)
    botsys("train", *SHORT, "--generations", 1, *flags)
    picks = steps_in("data/bank-curriculum-pick-trainer.jsonl")
    assert Counter(step["action"] for step in picks) == {"leader at 2": 16, "self at 2": 16}
    assert {tuple(step["probabilities"]) for step in picks} == {(0.5, 0.5)}
    assert (
        ModelRegistry(Path("models"))
        .load("bank", "bot")
        .models["CurriculumPickTrainer"]
        .weights.any()
    )


def test_the_curriculum_turns_to_opponents_that_the_learner_loses_to(bank):
    settings = settle(bank, {"curriculum": "learned", "players": 2, "opponents": ["a", "b"]})
    trainer = next(t for t in trainers_of(bank, "bot") if t.name == "CurriculumPickTrainer")
    curriculum = Curriculum(trainer, pool_of(bank, "bot", settings), [])
    tables, model, rng = [], None, np.random.default_rng(0)
    for generation in range(8):
        entries = curriculum.draw(generation, model, 16, rng)
        played = curriculum.record(generation, entries, [(0.05, 0.8)[entry] for entry in entries])
        tables.append(played.tables[trainer.name])
        model = trainer.fit(StepTable.join(tables), FitOptions())
    assert curriculum.chances[1] > 0.7


@pytest.mark.parametrize("players", [2, 4, 17])
def test_a_fair_share_is_an_even_result_at_any_table(players):
    rates = [losing_rate(share, players) for share in (0, 1 / players, 1)]
    assert rates == [1, 0.5, 0]


def test_only_a_clear_loss_is_held_back(bank):
    roster = Roster(bank)
    weak, strong = roster.get("random"), roster.get("threshold")
    verdicts = [
        judge(bank, bank.setup(2), candidate, incumbent, {"random": weak}, 1000, 0).published
        for candidate, incumbent in [(weak, strong), (strong, weak), (strong, strong), (weak, None)]
    ]
    assert verdicts == [False, True, True, True]


def test_a_set_that_is_held_back_is_kept_but_not_served(botsys, monkeypatch):
    honest = sampling.play_out
    botsys("train", *SHORT, "--games", 600, "--generations", 2, "--workers", 1)
    monkeypatch.setattr(sampling, "play_out", lambda *arguments: 1 - honest(*arguments))
    result = botsys("train", "--resume", "--generations", 6, "--workers", 1)
    history, registry = read_metrics(Path("models/bank/bot")), ModelRegistry(Path("models"))
    served = [metrics.version for metrics in history if metrics.published][-1]
    assert "held back" in result.stderr
    assert registry.published("bank", "bot") == served != registry.versions("bank", "bot")[-1]
    assert served in botsys("retrain", "--data", "data", "--models", "again").stdout


def test_publish_copies_a_snapshot_into_service_and_rolls_back(botsys):
    botsys("train", *SHORT, "--generations", 1, "--workers", 1)
    first, second = ModelRegistry(Path("models")).versions("bank", "bot")
    served = ModelRegistry(Path("served"))
    botsys("publish", "models", "--models", "served")
    assert served.published("bank", "bot") == second
    botsys("publish", f"models/bank/bot/{first}", "--models", "served")
    assert served.published("bank", "bot") == first
    wrong = botsys("publish", "models", "--models", "served", "--game", "pig", status=1)
    assert "holds pig/bot" in wrong.stderr


def test_pool_entries_that_differ_only_in_rounds_stay_apart(bank, monkeypatch):
    short, long = (Sparring(("self",), (2,), rounds=(rounds,)) for rounds in (1, 10))
    monkeypatch.setattr(bank, "pools", {"bot": [short, long, short]})
    pool = pool_of(bank, "bot", settle(bank, {}))
    assert [(entry.rounds, entry.weight) for entry in pool] == [((1,), 2), ((10,), 1)]
    trainer = next(t for t in trainers_of(bank, "bot") if t.name == "CurriculumPickTrainer")
    curriculum = Curriculum(trainer, pool, [])
    entries = curriculum.draw(0, None, 3, np.random.default_rng(0))
    logged = curriculum.record(0, entries, [0.5] * 3).tables[trainer.name]
    assert logged.chosen.tolist() == entries == [0, 0, 1]


def test_an_entry_of_the_pool_waits_for_its_generation(bank):
    trainer = next(t for t in trainers_of(bank, "bot") if t.name == "CurriculumPickTrainer")
    pool = [Sparring(("self",), (2,)), Sparring(("self",), (2,), since=3)]
    draws = [
        Curriculum(trainer, pool, []).draw(n, None, 4, np.random.default_rng()) for n in (2, 3)
    ]
    assert draws == [[0, 0, 0, 0], [0, 0, 1, 1]]


def test_a_run_goes_on_after_its_pool_has_changed_size(botsys, monkeypatch):
    run = ("train", *SHORT, "--games", 16, "--workers", 1, "--resume")
    botsys(*run, "--generations", 0)
    monkeypatch.setattr(Bank, "pools", {"bot": [Sparring(("self",)), Sparring(("random",))]})
    botsys(*run, "--generations", 1)
    picks = steps_in("data/bank-curriculum-pick-trainer.jsonl")
    assert {step["generation"]: len(step["probabilities"]) for step in picks} == {0: 4, 1: 2}
