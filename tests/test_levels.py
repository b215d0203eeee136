"""~easy and ~medium."""

import json

import numpy as np
import pytest
from odd_games import Alone, Calls
from small_games import Noughts

import botsys as package
from botsys import BotsysError
from botsys.bots.roster import Roster
from botsys.evaluation.match import play_match
from botsys.models.levels import AIMS, LEVELS_FILE, Level, read_levels, write_levels
from botsys.models.registry import ModelRegistry, ModelSet
from botsys.training.difficulty import CARELESS, _slacks, level_snapshot


@pytest.fixture
def short_preliminaries():
    """Here they run in full."""


@pytest.mark.parametrize(
    "curve",
    [lambda slack: min(1, 4 / slack), lambda slack: 0.3 + 0.7 / (1 + (slack / 0.2) ** 2)],
)
def test_noisy_stints_find_the_slack_of_each_aim(curve):
    rng = np.random.default_rng(0)
    found = _slacks(lambda slack, stint: (curve(slack) + rng.normal(0, 0.05), 0.05**2))
    assert {name: curve(slack) for name, (slack, _) in found.items()} == pytest.approx(
        AIMS, abs=0.06
    )


def test_a_score_games_levels_lie_where_they_aim_and_err_on_close_calls(tmp_path):
    package.train(Alone, models=tmp_path, generations=3, games=4000, workers=1)
    rivals = ["random", "easy", "medium"]
    result = package.evaluate(Alone, models=tmp_path, opponents=rivals, games=3000, workers=1)
    best, worst, *levels = (each["mean_score"] for each in result["lineup"])
    assert (np.array(levels) - worst) / (best - worst) == pytest.approx([0.4, 0.7], abs=0.12)

    medium, call = package.load_bot("medium", Alone, tmp_path), package.YesNo("call")
    close, clear = (medium.decide({"features": f, "decision": call}) for f in ([6, 5], [11, 0]))
    assert close["probabilities"]["no"] > 0.2
    assert clear["probabilities"]["no"] == 0


def test_however_weak_it_is_made_it_takes_a_sure_win(tmp_path):
    package.train(Noughts, models=tmp_path, generations=1, games=100, workers=1)
    weakest = Level(slack=1e9, policy_slack=1e9, strength=0)
    write_levels(ModelRegistry(tmp_path).load("noughts", "bot").folder, {"easy": weakest})
    easy = package.load_bot("easy", Noughts, tmp_path)

    def moves(board):
        return {easy.act(Noughts().from_json(board), seed) for seed in range(12)}

    assert moves("xx.oo....") == {"2"}
    assert moves("xo..x...o") <= {"3", "6"}, "either makes a fork"
    assert len(moves(".........")) > 3


def test_the_shipped_easy_bot_banks_a_sure_win():
    players = [{"score": 300, "banked": False}, {"score": 400, "banked": True}]
    state = {"round": 10, "rounds": 10, "roll": 5, "pot": 142, "seat": 0, "players": players}
    assert package.load_bot("easy").decide(state)["probabilities"]["bank"] > 0.99


def test_publish_keeps_levels_and_measures_them_for_a_set_that_has_none(botsys, tmp_path):
    botsys("train", "--game", "pig", "--generations", 0, "--games", 100, "--workers", 1)
    (levels,) = tmp_path.glob(f"models/pig/bot/*/{LEVELS_FILE}")
    botsys("publish", "models", "--game", "pig", "--models", "kept")
    assert next(tmp_path.glob(f"kept/**/{LEVELS_FILE}")).read_text() == levels.read_text()
    levels.write_text(json.dumps({"format": 2}))
    with pytest.raises(BotsysError, match=r"levels\.json: format 2 is newer"):
        package.load_bot("easy", "pig", "models")
    levels.unlink()
    with pytest.raises(BotsysError, match="not been measured"):
        package.load_bot("easy", "pig", "models")
    botsys("publish", "models", "--game", "pig", "--models", "models")
    assert package.load_bot("easy", "pig", "models")


def test_a_games_own_bot_keeps_the_name_easy():
    class Own(Calls):
        strategies = {"easy": package.RuleBot(lambda *_: True)}  # noqa: RUF012

    assert isinstance(Roster(Own()).get("easy"), package.RuleBot)


def test_banks_levels_win_what_they_aim_at(bank):
    roster = Roster(bank)
    for name, aim in AIMS.items():
        outcome = play_match(
            bank, bank.setup(4), [roster.get(name), *[roster.get("bot")] * 3], 8000
        )
        assert outcome.win_rates[0] == pytest.approx(aim / 4, abs=0.02)


def test_only_a_bad_habit_takes_a_level_below_what_careless_play_wins(bank, monkeypatch, tmp_path):
    def easy_in(folder):
        models = ModelSet(None, Roster(bank).get("bot").models.models, tmp_path / folder)
        level_snapshot(bank, models)
        return read_levels(models.folder)["easy"]

    led = easy_in("led")
    monkeypatch.setattr(bank, "bad_habit", None)
    careless = easy_in("careless")
    assert (led.lean, careless.lean) == ({"roll": pytest.approx(led.slack - CARELESS)}, {})
    assert led.strength < 0.5 < careless.strength
