"""Recording people's games, imitating them, and starting self-play from any set."""

import io
import json
import random
import re
from pathlib import Path

import pytest
from manual import ROOT
from odd_games import Calls, right_call
from servers import ADMIN, client_for
from small_games import Keeping, Noughts

import botsys as package
from botsys import BotsysError

CALLS = "import odd_games\n\n\nclass Game(odd_games.Calls):\n    pass\n"


@pytest.fixture
def calls(tmp_path):
    """The game as a file, for the commands."""
    (tmp_path / "odd_games.py").write_text((ROOT / "tests" / "odd_games.py").read_text())
    (tmp_path / "calls.py").write_text(CALLS)
    return tmp_path / "calls.py"


def record_winners(folder, games=150):
    game, recording, rng = Calls(), package.Recording(Calls, folder), random.Random(0)
    for _ in range(games):
        state = game.deal([{}, {}], rng)
        recording.move(state, right := right_call(state, 0, None, rng))
        game.apply(state, right, rng)
        game.apply(state, not right_call(state, 1, None, rng), rng)
        assert recording.end(state) == 1


def test_retrain_imitates_winners_and_self_play_goes_on_from_them(botsys, calls):
    record_winners("people")
    said = botsys("retrain", "--game", calls, "--data", "people", "--models", "copy").stderr
    agreement = re.search(r"30 steps of 30 held-out games is ([\d.]+)%.*give 50.0%", said)
    assert float(agreement[1]) > 90
    assert package.load_bot("easy", Calls, "copy")

    start = "train", "--game", calls, "--generations", 0, "--games", 600, "--workers", 1
    for name, more in {
        "plain": (),
        "taught": ("--from", "copy"),
        "again": ("--from", "taught"),
    }.items():
        botsys(*start, "--models", name, *more)
        score = package.evaluate(Calls, models=name, games=300, workers=1)["mean_score"]
        assert (score > 0.8) == bool(more), name
    assert "recorded" in botsys(*start, "--data", "people", "--overwrite", status=1).stderr


def test_a_run_from_a_board_games_models_keeps_their_strength(tmp_path):
    package.train(Noughts, models=tmp_path / "first", generations=2, games=1000, workers=1)
    package.train(
        Noughts,
        models=tmp_path / "next",
        from_=tmp_path / "first",
        generations=0,
        games=50,
        workers=1,
    )
    first, then = (
        package.evaluate(Noughts, models=tmp_path / name, bot="instant", games=300, workers=1)
        for name in ("first", "next")
    )
    assert then["win_rate"] > first["win_rate"] - 0.03 > 0.8


def test_bank_starts_from_the_shipped_bot_and_refuses_another_games(botsys):
    short = "--generations", 1, "--games", 300, "--num-players", 2, "--workers", 1
    botsys("train", *short, "--from", ROOT / "bot_models")
    heads_up = {"opponents": ["threshold"], "num_players": 2}
    match = package.evaluate(models="models", **heads_up, games=2000, workers=1)
    assert match["win_rate"] > 0.52  # From nothing, it is about 0.41.
    snapshot = next((ROOT / "bot_models" / "pig" / "bot").glob("g*"))
    assert "cannot use" in botsys("train", "--models", "m", "--from", snapshot, status=1).stderr


def test_a_decision_of_several_picks_is_recorded_and_an_illegal_one_refused(tmp_path):
    game, recording = Keeping(), package.Recording(Keeping, tmp_path)
    state = game.from_json([3, -2, 1])
    with pytest.raises(BotsysError, match="not legal"):
        recording.move(state, ["joker"])
    recording.move(state, state["cards"][::2])
    with pytest.raises(BotsysError, match="not over"):
        recording.end(state)
    recording.end(state | {"kept": [4, 0]})
    steps = map(json.loads, (tmp_path / "keeping-keep-trainer.jsonl").read_text().splitlines())
    assert [(s["action"], s["reward"]) for s in steps] == [("3", 1), ("1", 1), ("done", 1)]


def test_the_terminal_and_the_server_record_a_python_games_moves(botsys, calls, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("yes\n"))
    botsys("play", "--game", calls, "--opponents", "random", "--record", "people")
    botsys(
        "retrain", "--game", calls, "--data", "people", "--models", "copy", "--method", "imitation"
    )
    move = {"state": {"features": [3, 1], "decision": {"kind": "yes-no", "name": "call"}}}
    episode = {"id": 1, "moves": [move | {"action": False, "reward": 1}]}
    with client_for(game=[str(calls)], models="copy", data="people") as http:
        posted = http.post("/v1/episodes", json={"episodes": [episode]}, headers=ADMIN)
    assert posted.json()["stored"] == 1
    lines = Path("people/calls-call-trainer.jsonl").read_text().splitlines()
    assert [json.loads(line)["action"] for line in lines] == ["yes", "no"]
