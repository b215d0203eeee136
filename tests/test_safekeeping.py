"""What is in service is whole, is lost to no command, and is what commands say that they use."""

import json
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from servers import ADMIN, client_for

import botsys as package

V2 = Path(__file__).parent / "fixtures" / "v2"
NOUGHTS = V2 / "games" / "noughts.py"
TINY = "--generations", 0, "--games", 20, "--playouts", 1, "--workers", 1
FEW = "--games", 4, "--workers", 1


def served(folder, game="bank"):
    pointer = Path(folder, game, "bot", "published.json")
    return pointer.with_name(json.loads(pointer.read_text())["version"])


@pytest.fixture
def run(botsys):
    """A finished run of BANK, as the last release left it."""
    return shutil.copytree(V2 / "bank-finished", Path("run"))


@pytest.mark.parametrize("has_manifest", [True, False])
def test_overwrite_deletes_a_runs_snapshots_and_keeps_a_published_one(botsys, run, has_manifest):
    botsys("publish", run, "--models", "prod")
    published = served("prod")
    if not has_manifest:
        (published / "manifest.json").unlink(missing_ok=True)
    (note := published.with_name("README.txt")).write_text("Ours")
    botsys("train", "--models", "prod", "--overwrite", *TINY)
    first = served("prod")
    botsys("train", "--models", "prod", "--overwrite", *TINY, "--seed", 3)
    assert note.exists() and not first.exists()
    botsys("publish", published, "--models", "prod")


def test_overwrite_deletes_the_snapshots_of_an_earlier_releases_run(botsys, run):
    botsys("train", "--models", run, "--overwrite", *TINY)
    assert [*run.glob("bank/bot/g*")] == [served(run)]


def test_publish_is_refused_while_a_run_holds_the_folder(botsys, run):
    before, (earlier,) = served(run), run.glob("bank/bot/g000-*")
    with FileLock(run / "bank" / "bot" / ".lock"):
        assert "another run" in botsys("publish", earlier, "--models", run, status=1).stderr
    assert served(run) == before


def test_a_server_says_what_it_serves_and_changes_it_only_between_runs(run, caplog):
    before, (earlier,) = served(run), run.glob("bank/bot/g000-*")
    caplog.set_level("INFO", "botsys")
    with client_for(models=run) as client, FileLock(run / "bank" / "bot" / ".lock"):
        answer = client.put("/v1/served", json={"version": earlier.name}, headers=ADMIN)
    assert (answer.status_code, served(run)) == (409, before)
    assert f"~bot plays from {before}" in caplog.text


def test_resume_removes_the_drafts_that_a_kill_left(botsys, run):
    snapshots, others = run / "bank" / "bot", run / "data" / ".pig-checkpoint.json.0123abcd"
    drafts = [
        snapshots / ".draft-0123abcd" / "BankNowTrainer.model",
        snapshots / ".published.json.0123abcd",
        snapshots / ".metrics.jsonl.0123abcd",
        served(run) / ".levels.json.0123abcd",
        run / "data" / ".bank-checkpoint.json.0123abcd",
    ]
    for path in *drafts, others:
        path.parent.mkdir(exist_ok=True)
        path.write_text("{")
    botsys("train", "--models", run, "--resume", "--workers", 1)
    assert [*run.rglob("*0123abcd")] == [others]


def test_retrain_holds_back_a_set_that_is_worse(botsys):
    shutil.copytree(V2 / "noughts-finished", "run")
    Path("run/data/noughts-checkpoint.json").unlink()
    before = served("run", "noughts")
    refusal = botsys("retrain", "--game", NOUGHTS, "--models", "run", status=1).stderr
    assert "the new set is worse" in refusal
    assert served("run", "noughts") == before


def test_retrain_publishes_a_set_that_is_not_worse(botsys, run):
    reckless = shutil.copytree(served(run), Path("never banks"))
    for path in reckless / "BankNowTrainer.model", reckless / "ContinueTrainer.model":
        model = json.loads(path.read_bytes())
        for (weights,) in model["coefficients"].values():
            weights[:] = [-50] + [0] * len(weights[1:])
        path.write_text(json.dumps(model))
    botsys("publish", reckless, "--models", run)
    before = served(run)
    assert "of the set in service" in botsys("retrain", "--models", run).stderr
    assert served(run) != before


def test_retrain_names_a_missing_log(botsys, run):
    (log := run / "data" / "bank-continue-trainer.jsonl").unlink()
    before = served(run)
    assert f"{log} is missing" in botsys("retrain", "--models", run, status=1).stderr
    assert served(run) == before


@pytest.mark.parametrize("has_manifest", [True, False])
@pytest.mark.parametrize(
    "command",
    [
        ("evaluate", "--models", "run", *FEW),
        ("export", "out", "--models", "run"),
        ("publish", "run", "--models", "prod"),
        ("train", "--from", "run", *TINY),
    ],
    ids=lambda command: command[0],
)
def test_a_snapshot_that_lacks_a_model_is_refused_by_name(botsys, run, command, has_manifest):
    if has_manifest:
        botsys("publish", shutil.move(run, "source"), "--models", run)
    (served(run) / "ContinueTrainer.model").unlink()
    assert "lacks ContinueTrainer.model" in botsys(*command, status=1).stderr


def test_a_snapshot_with_another_ones_model_is_refused(run):
    shutil.copy(next(run.glob("bank/bot/g000-*/BankNowTrainer.model")), served(run))
    with pytest.raises(package.BotsysError, match=f"{served(run).name} is not whole"):
        package.load_bot(models=run)


@pytest.mark.parametrize("indent", [None, 2])
def test_a_snapshot_is_whole_after_windows_or_a_formatter_saved_it(botsys, run, indent):
    before = botsys("evaluate", "--models", run, *FEW).stdout
    for path in served(run).glob("*.model"):
        text = json.dumps(json.loads(path.read_bytes()), indent=2) if indent else None
        path.write_text(text or path.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert botsys("evaluate", "--models", run, *FEW).stdout == before


def test_resume_refuses_a_truncated_model_and_retrain_replaces_it(botsys, run):
    model = served(run) / "BankNowTrainer.model"
    model.write_bytes(model.read_bytes()[:100])
    assert str(model) in botsys("train", "--models", run, "--resume", status=1).stderr
    botsys("retrain", "--models", run)
    botsys("evaluate", "--models", run, *FEW)


@pytest.mark.parametrize(
    "command",
    [
        ("evaluate", *FEW),
        ("tournament", "bot", "random", *FEW),
        ("exploitability", "--num-rounds", 1),
        ("export", "out"),
        ("export", "out", "--format", "js", "--bot", "bot"),
    ],
    ids=["evaluate", "tournament", "exploitability", "joblib", "js"],
)
def test_commands_use_what_was_just_trained_and_say_so(botsys, run, command):
    run.rename("models")
    assert f"~bot plays from {served('models')}" in botsys(*command).stderr


def test_the_shipped_models_can_still_be_named(botsys, run):
    shipped = botsys("evaluate", *FEW)
    assert "~bot plays from the shipped models" in shipped.stderr
    run.rename("models")
    assert botsys("evaluate", *FEW).stdout != shipped.stdout
    assert botsys("evaluate", *FEW, "--models", "shipped").stdout == shipped.stdout
    both = botsys("evaluate", *FEW, "--bot", "./models", "--opponents", "bot").stderr
    assert "./models plays from models" in both and "~bot plays from the shipped" in both
    assert "plays from the shipped" in botsys("evaluate", *FEW, "--game", "pig").stderr
