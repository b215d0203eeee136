"""A result says what it measured and how far it holds, and long work is never silent."""

import json
import subprocess
import time

import pytest
from browsing import program
from exported import V1, in_node, roster_for
from manual import blocks

from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.export.javascript import module_text
from botsys.library import progress

_, DECIDING, LOOKING_AHEAD = blocks("export.md", "js")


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


@pytest.mark.parametrize("kind", ["js", "onnx"])
def test_export_says_when_the_policy_is_not_the_bot_that_was_measured(botsys, kind):
    flags = "export", "out", "--format", kind, "--bot", "bot", "--game"
    models = roster_for("board").registry.root
    said = botsys(*flags, "openspiel:connect_four", "--models", models).stderr
    assert "far weaker" in said
    assert '"Looking ahead" in docs/export.md' in said
    models = roster_for("table").registry.root
    assert "far weaker" not in botsys(*flags, "openspiel:kuhn_poker", "--models", models).stderr


def test_the_docs_policy_bot_does_not_look_ahead(tmp_path):
    (path := tmp_path / "policy.toml").write_text(*blocks("evaluation.md", "toml"))
    board = roster_for("board")
    assert type(Roster(board.spec, board.registry, path).get("policy")) is TrainedBot


def test_the_docs_decision_reaches_its_trainer(botsys, tmp_path):
    game = "--game", V1 / "games" / "twenty.py", "--models", V1 / "pairwise"
    botsys("export", "out", "--format", "js", "--bot", "bot", *game)
    (tmp_path / "main.mjs").write_text(DECIDING + "console.log(decide({ state }).trainer);")
    action, trainer = subprocess.check_output([program("node"), "main.mjs"], text=True).split()
    assert (type(json.loads(action)), trainer) == (bool, "DrawTrainer")


def test_the_docs_look_ahead_takes_a_win_and_shuns_a_loss(tmp_path):
    roster = roster_for("board")
    (tmp_path / "bot.mjs").write_text(module_text(roster, ["bot"]))
    (tmp_path / "look.mjs").write_text(LOOKING_AHEAD.replace("./out/", "./"))
    script = """
        const { bestMove } = await import("./look.mjs");
        const rules = {
          moves: (state) => state,
          after: (state, move) => move,
          decision: (result) => (result === "wait" ? { seat: 0, name: "move" } : null),
          observe: () => exported.features.map(() => 0),
          scores: (result) => ({ lose: [1, 0], wait: [0, 0], win: [0, 1] })[result],
        };
        return given.map((moves) => bestMove(rules, moves, 1));
    """
    offered = [["lose", "wait", "win"], ["lose", "wait"]]
    assert in_node(tmp_path, script, offered) == ["win", "wait"]
