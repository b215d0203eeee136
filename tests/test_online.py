"""Short runs of the learner of Python and OpenSpiel games: its plan, its clock and its logs."""

import itertools
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from manual import ROOT
from runs import contents
from small_games import Gamble, Keeping, Noughts, Throw

import botsys
from botsys.bots.catalog import load_game
from botsys.learning.value import VALUE_TRAINER
from botsys.models.registry import ModelRegistry
from botsys.training import run
from botsys.training.folders import RunFolders
from botsys.training.plan import make_plan
from botsys.training.retraining import retrain

KNAVES, FORTS = ROOT / "examples" / "knaves.py", ROOT / "examples" / "forts.py"
SHORT = {"generations": 2, "games": 1500, "model_size": 32, "workers": 1}


def published(folder, game):
    return ModelRegistry(Path(folder)).load(game, "bot").models


class Decorated(Noughts):
    def apply(self, marks, square, rng):
        rng.random()  # As if for the shade of the mark.
        super().apply(marks, square, rng)


@pytest.mark.parametrize(
    ("game", "found"),
    [
        (Noughts, ("td", "minimax", False)),
        (Decorated, ("td", "minimax", False)),
        (Gamble, ("ppo", "none", False)),
        (Keeping, ("ppo", "none", False)),
        (Throw, ("hedge", "none", True)),
    ],
)
def test_the_plan_goes_by_what_a_seat_can_see_happen(game, found):
    plan, again = (make_plan(game(), game().setup(), None, None) for _ in range(2))
    assert (plan.algorithm, plan.valuation.search, plan.is_mixed) == found
    assert plan == again


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"algorithm": "td"}, "needs perfect information"),
        ({"algorithm": "hedge"}, "few views"),
        ({"minutes": 1, "games": 100}, "--minutes or --games"),
        ({"minutes": 0}, "minutes: .*greater than 0"),
        ({"minutes": float("nan")}, "minutes: "),
        ({"model_size": 2}, "model_size: "),
    ],
)
def test_a_plan_that_cannot_be_is_refused_before_anything_is_written(tmp_path, flags, cause):
    with pytest.raises(botsys.BotsysError, match=cause):
        botsys.train(KNAVES, models=tmp_path, workers=1, **flags)
    assert not [*tmp_path.rglob("*.json*")]


@pytest.fixture(scope="module")
def noughts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("noughts")
    botsys.train(Noughts, models=folder, generations=2, games=1200, workers=1)
    return folder


def test_a_value_model_learns_a_board_and_the_policy_follows_it(noughts, tmp_path):
    instant = botsys.evaluate(Noughts, models=noughts, bot="instant", games=400, workers=1)
    assert instant["loss_rate"] < 0.03
    bots = tmp_path / "alone.toml"
    bots.write_text('[noughts.alone]\nmodels = "bot"\ntemperature = 0\n')
    alone = botsys.evaluate(Noughts, models=noughts, bots=bots, bot="alone", games=400, workers=1)
    assert alone["win_rate"] > 0.8


def test_retrain_rebuilds_a_run_and_its_policy_follows_the_logs(noughts, tmp_path):
    data = shutil.copytree(noughts / "data", tmp_path / "data")
    retrain(RunFolders.of(Noughts(), tmp_path / "again", data))
    assert contents(tmp_path / "again").items() <= contents(noughts).items()

    log = data / "noughts-mark-trainer.jsonl"
    steps = [*map(json.loads, log.read_text().splitlines())]
    for step in steps:
        step["probabilities"] = [0] * (len(step["probabilities"]) - 1) + [1]
    log.write_text("".join(f"{json.dumps(step)}\n" for step in steps))
    retrain(RunFolders.of(Noughts(), tmp_path / "misled", data))
    asked = {"features": [0] * 10, "decision": botsys.MultipleChoice("mark", [*"012345678"])}
    assert botsys.load_bot("bot", Noughts, tmp_path / "misled").decide(asked)["action"] == "8"


@pytest.fixture(scope="module")
def gamble(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gamble")
    return folder, botsys.train(Gamble, models=folder, **SHORT)


def test_ppo_learns_to_gamble_and_reports_its_losses(gamble):
    folder, trained = gamble
    result = botsys.evaluate(Gamble, models=folder, bot="instant", games=2000, workers=1)
    assert result["win_rate_ci95"][0] > 0.45
    first, last = trained["history"][1], trained["history"][-1]
    assert 0 < last["entropy"] < first["entropy"] < np.log(2)
    assert last["explained_variance"] > 0.2
    assert last["value_loss"] > 0 and last["approx_kl"] >= 0 and last["policy_loss"] is not None


@pytest.mark.parametrize("game", [Noughts, Gamble])
def test_the_logs_alone_give_a_bot_that_holds_its_own(game, noughts, gamble, tmp_path, monkeypatch):
    monkeypatch.setattr("botsys.training.learners.outcomes.PASSES", 6)
    folder = noughts if game is Noughts else gamble[0]
    shutil.copytree(
        folder / "data", tmp_path / "data", ignore=shutil.ignore_patterns("*checkpoint*")
    )
    retrain(RunFolders.of(game(), tmp_path, None))
    assert published(tmp_path, game.name).keys() == published(folder, game.name).keys()
    bots = {"bot": str(tmp_path), "opponents": ["instant"], "models": folder}
    result = botsys.evaluate(game, **bots, games=60 if game is Noughts else 1500, workers=1)
    assert result["win_rate"] > 0.8 / game.players[0]


def test_a_subset_is_answered_whole_in_play_and_pick_by_pick_from_features(tmp_path):
    botsys.train(Keeping, models=tmp_path, **SHORT)
    bot = botsys.load_bot("instant", Keeping, tmp_path)
    whole = bot.decide({"position": [3, -2, 1]})
    assert (whole["action"], len(whole["picks"]), whole["trainer"]) == (
        [0, 2],
        1,
        "KeepTrainerActor",
    )
    decision = Keeping().decision(Keeping().from_json([3, -2, 1]))[1]
    picked = bot.decide({"features": [0], "decision": decision})
    assert (sorted(picked["action"]), picked["trainer"]) == ([0, 2], "KeepTrainer")


def test_a_logistic_policy_is_published_where_it_is_as_strong_or_is_asked_for(tmp_path):
    class Parity(Gamble):
        """Only a network can tell the sign of the product of three numbers."""

        name, players, goal, perfect_information = "parity", range(1, 2), "score", False

        def deal(self, loadouts, rng):
            return {"coins": [rng.random() - 0.5 for _ in range(3)], "said": None}

        def decision(self, state):
            return (0, botsys.YesNo("roll")) if state["said"] is None else None

        def apply(self, state, roll, rng):
            state["said"] = roll

        def score(self, state, seat):
            return state["said"] == (self.truth(state["coins"]) > 0)

        def observe(self, state, seat):
            return {"coins": state["coins"]}

        truth = staticmethod(np.prod)

    class First(Parity):
        truth = staticmethod(lambda coins: coins[0])

    def family(game, **flags):
        short = {"generations": 2, "games": 8000, "model_size": 32, "learning_rate": 60}
        botsys.train(game, models=tmp_path, overwrite=True, workers=1, **short | flags)
        return published(tmp_path, "parity")["RollTrainer"].family

    assert (family(First), family(Parity)) == ("logistic", "mlp")
    assert family(Parity, model_family="logistic", games=200) == "logistic"


def test_hedge_finds_mixed_play(tmp_path):
    botsys.train(Throw, models=tmp_path, generations=6, games=4000, workers=1)
    asked = {"features": [1], "decision": Throw().decision([])[1]}
    chances = botsys.load_bot("bot", Throw, tmp_path).decide(asked)["probabilities"]
    assert [*chances.values()] == pytest.approx([0.25, 0.5, 0.25], abs=0.07)


@pytest.mark.parametrize("game", [Gamble, Noughts, Throw], ids=["ppo", "td", "hedge"])
def test_a_seed_gives_the_same_models_on_any_workers_and_after_an_interruption(game, tmp_path):
    asked = {"generations": 2, "games": 100, "seed": 3, "trace_decay": 0.8, "model_size": 16}

    def interrupt(metrics, last, seconds):
        if metrics.generation == 1:
            raise KeyboardInterrupt

    run.train(RunFolders.of(load_game(game), tmp_path / "whole", None), asked)
    with pytest.raises(KeyboardInterrupt):
        run.train(RunFolders.of(load_game(game), tmp_path / "parts", None), asked, report=interrupt)
    botsys.train(game, models=tmp_path / "parts", workers=2, resume=True)
    assert contents(tmp_path / "whole") == contents(tmp_path / "parts")


def test_a_run_prints_its_plan_and_spars_with_rule_bots(botsys):
    told = botsys(
        "train", "--game", KNAVES, "--generations", 1, "--games", 200, "--workers", 1
    ).stderr
    for words in "Algorithm: PPO", "It looks ahead", "Model: for the policy", "Yardstick: ~careful":
        assert told.index(words) < told.index("generation 0")
    log = Path("data/knaves-curriculum-pick-trainer.jsonl").read_text()
    assert "careful" in {
        word for line in log.splitlines() for word in json.loads(line)["action"].split()
    }


@pytest.fixture
def ticking(monkeypatch):
    """A made-up clock for the learning, which each look at it moves on."""
    ticks = itertools.count()
    clock = SimpleNamespace(now=0.0, tick=0.5)

    def monotonic():
        clock.now = next(ticks) and clock.now + clock.tick
        return clock.now

    fake = SimpleNamespace(monotonic=monotonic, perf_counter=lambda: clock.now)
    for module in "clock", "run", "loop", "learners.match_stream":
        monkeypatch.setattr(f"botsys.training.{module}.time", fake)
    monkeypatch.setattr("botsys.training.algorithms.ppo.Ppo.match_steps", lambda *_: 100)
    monkeypatch.setattr("botsys.training.learners.match_stream.PLAY_TO_REST", 0)
    monkeypatch.setattr("botsys.training.learners.online.JUDGED_GAMES", (4, 4))
    monkeypatch.setattr("botsys.training.learners.selection.MOST_GAMES", 8)
    monkeypatch.setattr("botsys.training.learners.online.BOOTSTRAP_PICKS", 1000)
    return clock


def test_a_run_keeps_to_its_minutes_and_can_be_given_more(tmp_path, ticking):
    ticking.tick = 0.3
    first = botsys.train(Gamble, models=tmp_path, minutes=0.5, workers=1)
    assert 0.75 * 30 < first["history"][-1]["seconds"] < 0.85 * 30
    assert published(tmp_path, "gamble")["RollTrainerActor"].units == (64, 32)
    assert botsys.train(Gamble, models=tmp_path, resume=True, workers=1) == first

    ticking.tick = 15
    more = botsys.train(Gamble, models=tmp_path, resume=True, minutes=30, workers=1)
    assert more["history"][: len(first["history"])] == first["history"]
    assert 0.8 * 1800 < more["history"][-1]["seconds"] - first["history"][-1]["seconds"] < 1800
    assert published(tmp_path, "gamble")["RollTrainerActor"].units == (256, 128)


def test_a_long_run_keeps_few_snapshots_and_small_logs(tmp_path, ticking, monkeypatch):
    monkeypatch.setattr("botsys.training.archive.RECENT", 2)
    monkeypatch.setattr("botsys.training.archive.SPACED", 4)
    monkeypatch.setattr("botsys.training.learners.match_stream.REPLAY_CAPACITY", 600)
    ticking.tick = 7
    trained = botsys.train(Gamble, models=tmp_path, minutes=25, model_size=8, workers=1)
    assert len(trained["history"]) > 18
    assert len(ModelRegistry(tmp_path).versions("gamble", "bot")) <= 2 + 4
    log = (tmp_path / "data" / "gamble-roll-trainer.jsonl").read_text()
    assert 100 < len(log.splitlines()) < 2 * 600


def test_minutes_end_a_run_of_playouts_too(tmp_path, ticking):
    ticking.tick = 0
    folders, made = RunFolders.of(load_game("pig"), tmp_path, None), []

    def pass_time(metrics, last, seconds):
        made.append(metrics.generation)
        ticking.now += 20

    run.train(folders, {"minutes": 1, "games": 100}, report=pass_time)
    run.train(folders, {}, resume=True, report=pass_time)
    assert made == [0, 1, 2, 3]


@pytest.mark.parametrize("teacher", ["own", "released"])
def test_a_run_goes_on_from_a_teachers_strength(teacher, gamble, tmp_path):
    source, game = gamble[0], Gamble
    if teacher == "released":
        stored = Path(__file__).parent / "fixtures" / "v2"
        source, game = stored / "gamble-unfinished", stored / "games" / "gamble.py"
    botsys.train(game, models=tmp_path, from_=source, generations=0, games=1500, workers=1)
    own, theirs = (
        botsys.evaluate(game, models=each, bot="instant", games=2000, workers=1)["win_rate"]
        for each in (tmp_path, source)
    )
    assert own > theirs - 0.05 > 1 / 3 - 0.05


class BlindNoughts(Noughts):
    perfect_information = False


def test_a_board_with_no_look_ahead_is_learned_by_patterns_which_an_heir_takes_over(
    tmp_path, monkeypatch
):
    for name in "BOOTSTRAP_PICKS", "SURVEYED_PICKS":
        monkeypatch.setattr(f"botsys.training.plan.{name}", 500)
    game = BlindNoughts()
    assert make_plan(game, game.setup(), None, "mlp").policy_family == "mlp"
    first, heir = tmp_path / "first", tmp_path / "heir"
    botsys.train(game, models=first, generations=1, games=1500, workers=1)
    botsys.train(game, models=heir, from_=first, generations=0, games=24, workers=1)
    for folder in first, heir:
        assert published(folder, "noughts")["MarkTrainer"].family == "logistic"
        assert botsys.evaluate(game, models=folder, games=300, workers=1)["win_rate"] > 0.7


def test_a_game_that_cannot_look_ahead_publishes_only_policies_and_values(tmp_path):
    botsys.train(FORTS, models=tmp_path, generations=1, games=60, workers=1)
    names = published(tmp_path, "forts").keys()
    assert VALUE_TRAINER in names and not any("Actor" in name for name in names)


@pytest.mark.parametrize("name", ["checkers", "backgammon"])
def test_games_with_many_actions_train(tmp_path, name, monkeypatch):
    monkeypatch.setattr("botsys.training.examination.MOST_ENDING_GAMES", 2)
    monkeypatch.setattr("botsys.training.ending.verdict.SIMULATIONS", [2])
    monkeypatch.setattr("botsys.training.ending.verdict.RANDOM_GAMES", 2)
    monkeypatch.setattr("botsys.training.learners.online.BOOTSTRAP_PICKS", 500)
    monkeypatch.setattr("botsys.training.learners.online.JUDGED_GAMES", (2, 2))
    game, short = f"openspiel:{name}", {"generations": 1, "games": 8, "model_family": "logistic"}
    trained = botsys.train(game, models=tmp_path, workers=1, **short)
    assert trained["history"][-1]["steps"] > 500
    assert trained["history"][-1]["model_bytes"] < 1_000_000
    assert botsys.evaluate(game, models=tmp_path, bot="instant", games=4, workers=1)["games"] == 4
