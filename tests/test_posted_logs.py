"""Posted episodes and GEMP's logs: nothing is lost, and only what belongs is learned from."""

import json
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from duel import BID, DECLARATION, MULLIGAN, declare, state
from servers import ADMIN, running

from botsys import BotsysError, load_bot
from botsys.bots.catalog import load_game, trainers_of
from botsys.models.registry import SHIPPED
from botsys.server.routes.snapshots import Shelf
from botsys.server.service import Service
from botsys.server.settings import server_settings
from botsys.training.logs import LogReader, log_files

PYTHON_DUEL = """
import botsys

class BidTrainer(botsys.IntegerTrainer):
    pass

class Duel(botsys.PlainGame):
    trainers = (BidTrainer,)
    deal = lambda self, loadouts, rng: []
    decision = lambda self, bids: None if bids[1:] else (len(bids), botsys.Integer("bid", 0, 4))
    apply = lambda self, bids, bid, rng: bids.append(bid)
    score = lambda self, bids, seat: bids[seat]
    observe = lambda self, bids, seat: {"x": 1}
"""
WIDTHS = """\
name = "duel"

[decisions.mulligan]
kind = "multiple-choice"
phrase = "mulligan"
options = ["Yes", "No"]
features = ["a", "b", "c"]

[decisions.bid]
kind = "integer"
phrase = "burdens"
features = ["site"]
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("duel")
    (folder / "duel.toml").write_text(WIDTHS)
    with running(folder, "--game", "duel.toml") as server:
        yield server


def post(server, name, moves=1, asked=None, action=1):
    move = {"state": asked or state(BID), "action": action, "reward": 1}
    body = {"episodes": [{"id": name, "moves": [move] * moves}]}
    return server.http.post("/v1/episodes", json=body, headers=ADMIN)


def logs_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.jsonl")}


def rewards_read(game, folder):
    """By trainer, those of the steps that `retrain` would learn from."""
    found = {}
    for tables in LogReader(trainers_of(load_game(game), "bot")).read(log_files(folder, "duel")):
        for name, steps in tables.items():
            found[name] = found.get(name, []) + steps.rewards.tolist()
    return found


def mulligan(features=(1,), option="No", reward=1):
    decision = {"type": "MultipleChoiceAwaitingDecision", "text": "Mulligan?"}
    line = {"state": features, "reward": reward, "action": {"chosenOption": option}}
    return json.dumps(line | {"decision": decision | {"results": ["Yes", "No"]}})


@pytest.mark.parametrize("flags", [[], ["--overwrite"], ["--resume"]])
def test_training_a_game_of_the_same_name_leaves_posted_episodes_alone(server, botsys, flags):
    assert post(server, "kept").is_success
    data = server.folder / "data"
    before = logs_in(data)
    Path("duel.py").write_text(PYTHON_DUEL)
    train = "train", "--game", "duel.py", "--data", data, "--workers", 1, "--generations", 0
    fault = botsys(*train, *flags, status=1).stderr
    assert "episodes that were posted" in fault and "--resume" not in fault
    assert logs_in(data) == before


def test_overwrite_keeps_logs_that_no_run_made(botsys):
    Path("duel.py").write_text(PYTHON_DUEL)
    Path("duel-bid-trainer.jsonl").write_text(mulligan())
    train = "train", "--game", "duel.py", "--data", ".", "--workers", 1, "--generations", 0
    assert "no checkpoint" in botsys(*train, "--overwrite", status=1).stderr
    assert Path("duel-bid-trainer.jsonl").read_text() == mulligan()


def test_overwrite_keeps_a_snapshot_that_a_server_saved(botsys):
    saved = Path("models/pig/bot")
    shutil.copytree(SHIPPED / "pig" / "bot", saved, ignore=shutil.ignore_patterns("metrics.*"))
    (version,) = (path.name for path in saved.glob("g*"))
    Shelf(Service(server_settings(game=["pig"], models="models")), None).save(version, "Mine")
    train = "train", "--game", "pig", "--workers", 1, "--generations", 0, "--overwrite"
    assert f"so they stay: {version}" in botsys(*train).stderr
    assert (saved / version).exists() and "Mine" in (saved / "notes.json").read_text()


def test_episodes_are_not_posted_into_a_runs_logs(server):
    checkpoint = server.folder / "data" / "duel-checkpoint.json"
    checkpoint.parent.mkdir(exist_ok=True)
    checkpoint.touch()
    refused = post(server, "into a run")
    checkpoint.unlink()
    assert refused.status_code == 409
    assert post(server, "into a run").json()["stored"] == 1


def test_a_full_disk_gets_503_and_leaves_no_line(server):
    assert post(server, "small").is_success
    before = logs_in(server.folder / "data")
    usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (100_000, usual[1]))
    refused = post(server, "large", moves=1000)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
    assert refused.status_code == 503
    assert logs_in(server.folder / "data") == before
    assert post(server, "large", moves=1000).json()["stored"] == 1


KILLED = """
import os, sys
from pathlib import Path
from botsys.steps.episodes import Episode, StepLog, store_episodes
class Dying(StepLog):
    def append(self, lines):
        super().append(lines)
        os._exit(9)
for log, line in zip((StepLog, Dying), sys.argv[1:]):
    lines = {log(Path("duel-mulligan-trainer.jsonl")): f"{line}\\n".encode()}
    store_episodes(Path("duel-episodes.sqlite"), [Episode(line, b"", lines)])
"""


def test_the_lines_of_a_post_that_was_killed_are_not_learned_from(tmp_path):
    command = [sys.executable, "-c", KILLED, mulligan(reward=1), mulligan(reward=-1)]
    assert subprocess.run(command, cwd=tmp_path).returncode == 9
    assert (tmp_path / "duel-mulligan-trainer.jsonl").read_text().count("\n") == 2
    assert rewards_read(declare(tmp_path), tmp_path) == {"MulliganTrainer": [1]}


@pytest.mark.parametrize(
    "sign", ["duel-starters-go-first.jsonl", "duel-starters-checkpoint.json"], ids=["twin", "run"]
)
def test_a_game_with_a_longer_name_keeps_its_logs(tmp_path, caplog, sign):
    (tmp_path / "duel-go-first.jsonl").write_text(mulligan(reward=1))
    for name in (sign, "duel-starters-mulligan.jsonl"):
        (tmp_path / name).write_text(mulligan(reward=-1))
    assert rewards_read(declare(tmp_path), tmp_path) == {"MulliganTrainer": [1]}
    assert "a log of the game duel-starters" in caplog.text


@pytest.mark.parametrize(("suffix", "end"), [("jsonl", "\r"), ("JSONL", "\n")])
def test_a_log_is_read_however_it_was_saved(tmp_path, suffix, end):
    step = {"stateVector": [1e30], "action": "No"}
    step["decision"] = {"name": "", "kind": "multiple-choice", "options": ["Yes", "No"]}
    text = "".join(json.dumps(step | {"reward": reward}) + end for reward in (1, 2, 3))
    (tmp_path / f"duel-mulligan-trainer.{suffix}").write_bytes(text.encode())
    assert rewards_read(declare(tmp_path), tmp_path) == {"MulliganTrainer": [1, 2, 3]}


def test_each_decision_may_have_features_of_its_own(botsys):
    Path("duel.toml").write_text(WIDTHS)
    cases = [(x, option) for x in (-1, 1) for option in ("Yes", "No")] * 50
    lines = (mulligan([0, 0, x], option, (option == "No") == (x > 0)) for x, option in cases)
    Path("duel-mulligan.jsonl").write_text("\n".join(lines))
    burdens = {"type": "IntegerAwaitingDecision", "text": "Choose burdens", "min": 0, "max": 4}
    bids = (
        {"state": [1], "reward": bid == 4, "decision": burdens, "action": {"value": bid}}
        for bid in [*range(5)] * 50
    )
    Path("duel-burden.jsonl").write_text("\n".join(map(json.dumps, bids)))
    botsys("retrain", "--game", "duel.toml", "--data", ".")

    bot = load_bot("bot", "duel.toml", "models")
    assert bot.decide(state(BID))["probabilities"]["4"] > 0.7
    assert bot.decide({"features": [0, 0, -1], "decision": MULLIGAN})["probabilities"]["Yes"] > 0.9
    assert bot.decide({"features": [0] * 26, "decision": {"kind": "yes-no"}})["fallback"]
    with pytest.raises(BotsysError, match="MulliganTrainer has 3 features: a, b, c"):
        bot.decide(state(MULLIGAN))


def test_posted_moves_have_their_own_decisions_features(server):
    asked = {"features": [1, 2, 3], "decision": MULLIGAN}
    assert post(server, "wide", asked=asked, action="No").is_success
    assert "has 3 features" in post(server, "narrow", asked=state(MULLIGAN), action="No").text


def test_a_decision_without_any_features_is_refused(tmp_path):
    (tmp_path / "duel.toml").write_text(DECLARATION.replace('features = ["x"]', ""))
    with pytest.raises(BotsysError, match=r"decisions\.mulligan: give `features`"):
        load_game(tmp_path / "duel.toml")
