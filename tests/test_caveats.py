"""A result says what it measured and how far it holds, and long work is never silent."""

import json
import re
import subprocess
import time

from browsing import program
from exported import V1, roster_for
from manual import blocks

from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.library import progress

V2 = V1.with_name("v2")
DECIDING = blocks("export.md", "js")[-1]


def test_long_work_prints_lines_where_there_is_no_terminal(capsys, monkeypatch):
    with progress.progress_bar("Quick", 4) as advance:
        advance(1)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "FIRST_WAIT", 0.01)
    said, deadline = "", time.monotonic() + 10
    with progress.progress_bar("Playing", 4) as advance, progress.progress_bar("Checking"):
        advance(1)
        while not ("25%" in said and "Checking" in said) and time.monotonic() < deadline:
            time.sleep(0.01)
            said += capsys.readouterr().err
    assert "Playing: 25% done after 0:00:" in said
    assert "Checking: still going after 0:00:" in said


def test_export_measures_what_it_wrote_beside_the_whole_bot(botsys, tmp_path):
    game = "--game", V2 / "games" / "noughts.py", "--models", V2 / "noughts-finished"
    flags = "--bot", "instant", "--games", 8
    said = botsys("export", "js", "--format", "js", *game, *flags).stderr
    assert re.search(r"~instant, by `act`, wins .*%\) in 8 games\n.*alone, by `decide`, wins", said)
    said = botsys("export", "joblib", "--format", "joblib", *game, "--games", 0).stderr
    assert "~bot looks ahead, and the estimators cannot" in said
    botsys("export", "default", *game)
    written = {path.name for path in (tmp_path / "default").iterdir()}
    assert {"bot.mjs", "MarkTrainer.joblib", "PositionValueTrainer.joblib"} < written
    said = botsys("export", "pig", "--game", "pig", "--games", 8).stderr
    assert "~bot, as exported, wins" in said and "alone" not in said
    assert not (tmp_path / "pig" / "bot.mjs").exists()


def test_the_docs_policy_bot_does_not_look_ahead(tmp_path):
    (path := tmp_path / "policy.toml").write_text(blocks("evaluation.md", "toml")[0])
    board = roster_for("board")
    assert type(Roster(board.spec, board.registry, path).get("policy")) is TrainedBot


def test_the_docs_decision_reaches_its_trainer(botsys, tmp_path):
    game = "--game", V1 / "games" / "twenty.py", "--models", V1 / "pairwise"
    botsys("export", "out", "--format", "js", "--bot", "bot", *game)
    (tmp_path / "main.mjs").write_text(DECIDING + "console.log(decide({ state }).trainer);")
    action, trainer = subprocess.check_output([program("node"), "main.mjs"], text=True).split()
    assert (type(json.loads(action)), trainer) == (bool, "DrawTrainer")
