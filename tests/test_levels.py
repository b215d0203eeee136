"""~level:N, ~easy and ~medium."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from odd_games import Alone, Calls
from small_games import Noughts

import botsys as package
from botsys import BotsysError
from botsys.bots.catalog import load_game
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.bots.weakened import Weakened
from botsys.evaluation.compare import Allowance
from botsys.evaluation.match import play_match
from botsys.evaluation.seating import lineup_of, spread_of_tables
from botsys.models.levels_file import LEVELS_FILE, Dial, TableLevels, write_levels
from botsys.models.registry import ModelRegistry
from botsys.training.ending.calibration import measure_levels

V2 = Path(__file__).parent / "fixtures" / "v2"


@pytest.fixture
def short_preliminaries():
    """Here they run in full."""


def wins(game, players, rival, bot, games):
    return play_match(game, game.setup(players), lineup_of(rival, [bot], players), games).win_rates[
        0
    ]


@pytest.mark.parametrize("players", [2, 3, 4, 7])
def test_banks_shipped_levels_win_what_they_aim_at(bank, players):
    roster = Roster(bank)
    for name, aim in {"level:15": 0.15, "easy": 0.4, "medium": 0.7, "level:90": 0.9}.items():
        won = wins(bank, players, roster.get(name), roster.get("bot"), 1500)
        assert won == pytest.approx(aim / players, abs=0.05), name


def test_a_few_thousand_games_measure_the_whole_dial():
    pig = load_game("pig")
    bot = Roster(pig).get("bot")
    levels = measure_levels(pig, [pig.setup()], bot, Allowance(4000)).by_number()
    for number in 0, 25, 50, 75, 95:
        won = wins(pig, 2, Weakened(pig, bot, levels[number]), bot, 3000)
        assert won == pytest.approx(number / 200, abs=0.05)


def test_games_with_search_correct_the_curve_that_was_measured_without_it():
    """The stand-in for search has smaller merits, so that a slack costs it far more."""
    pig = load_game("pig")
    plain = Roster(pig).get("bot")

    class Searching(TrainedBot):
        without_search = plain

        def merits(self, picks):
            return 0.5 * super().merits(picks)

    bot = Searching(plain.trainers, plain.models)
    bot.searches = True
    level = measure_levels(pig, [pig.setup()], bot, Allowance(32_000)).by_number()[45]
    bot.searches = False  # So that it is played in large batches.
    assert wins(pig, 2, Weakened(pig, bot, level), bot, 3000) == pytest.approx(0.225, abs=0.05)


def test_many_table_sizes_are_thinned_to_a_spread(bank):
    tables = spread_of_tables(bank, bank.setup(4, 7), bank.players, 5)
    assert [(each.players, each.rounds) for each in tables] == [(n, 7) for n in (4, 2, 6, 9, 20)]


@pytest.mark.full_verdict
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
    weakest = Dial(tables=[TableLevels(players=2, games=0, slacks=[1e9] * 100, lapses=[0.2] * 50)])
    write_levels(ModelRegistry(tmp_path).load("noughts", "bot").folder, weakest)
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


def test_the_releases_levels_have_two_numbers_until_they_are_measured_again(
    botsys, monkeypatch, tmp_path
):
    monkeypatch.setattr("botsys.training.ending.calibration.THOROUGH", Allowance(100))
    shutil.copytree(V2 / "bank-finished" / "bank", tmp_path / "models" / "bank")
    roster = Roster(load_game("bank"), ModelRegistry(tmp_path / "models"))
    assert roster.get("level:70").level == roster.get("medium").level
    with pytest.raises(BotsysError, match=r"level:55 has not been measured.*--measure-levels"):
        roster.get("level:55")
    botsys("publish", "models", "--models", "models", "--measure-levels")
    assert package.load_bot("level:55", "bank", "models")


def test_a_level_is_named_by_its_number_or_in_a_bots_file(bank, tmp_path):
    (path := tmp_path / "bots.toml").write_text('[bank.worst]\nmodels = "bot"\nlevel = 0')
    roster = Roster(bank, bots_file=path)
    assert roster.get("worst").level == roster.get("~Level:0").level != roster.get("easy").level
    assert roster.get("level:40").level == roster.get("easy").level
    assert type(roster.get("level:100")) is TrainedBot
    assert "level" not in roster.names()
    for spec in "level", "level:101", "level:-1", "level:0.4", "level:nan", "level:hard":
        with pytest.raises(BotsysError, match="from 0 to 100"):
            roster.get(spec)


def test_publish_keeps_levels_and_measures_them_for_a_set_that_has_none(
    botsys, monkeypatch, tmp_path
):
    monkeypatch.setattr("botsys.training.ending.calibration.THOROUGH", Allowance(100))
    botsys("train", "--game", "pig", "--generations", 0, "--games", 100, "--workers", 1)
    (levels,) = tmp_path.glob(f"models/pig/bot/*/{LEVELS_FILE}")
    botsys("publish", "models", "--game", "pig", "--models", "kept")
    assert next(tmp_path.glob(f"kept/**/{LEVELS_FILE}")).read_text() == levels.read_text()
    levels.write_text(json.dumps({"format": 3}))
    with pytest.raises(BotsysError, match=r"levels\.json: format 3 is newer"):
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
