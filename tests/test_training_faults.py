"""Whatever happens to a run, going on with it gives what an unbroken one gives."""

import random
import resource
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from conftest import BOTSYS
from runs import SHORT, contents
from servers import wait_for

from botsys.cli import main
from botsys.evaluation.metrics import read_metrics
from botsys.support.interrupts import stopping_workers_quietly

TRAIN = [*BOTSYS, "train", *map(str, SHORT), "--generations", "8", "--resume"]


def command(folder, *flags, workers=1):
    return [*TRAIN, "--models", str(folder), "--workers", str(workers), *flags]


def finish(folder, *flags):
    """In this process: only a run that is to be harmed needs one of its own."""
    assert main(command(folder, *flags)[len(BOTSYS) :]) == 0
    return contents(folder)


def generations(folder):
    return len(read_metrics(folder / "bank" / "bot"))


@contextmanager
def started(arguments, **options):
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return finish(tmp_path_factory.mktemp("unbroken"))


def test_kill_9_at_random_moments_loses_and_doubles_nothing(tmp_path, unbroken):
    rng = random.Random(0)
    for reached in (0, 2, 4):
        with started(command(tmp_path)):
            wait_for(lambda n=reached: generations(tmp_path) >= n and any(tmp_path.glob("data/b*")))
            time.sleep(rng.uniform(0, 0.5))
    assert finish(tmp_path) == unbroken


def test_steps_of_an_unfinished_generation_and_a_torn_line_are_dropped(tmp_path, unbroken):
    finish(tmp_path, "--generations", "3")
    for log in tmp_path.glob("data/*.jsonl"):
        lines = log.read_bytes().splitlines(keepends=True)
        log.write_bytes(b"".join([*lines, *lines[-3:]])[:-40])
    (tmp_path / "bank" / "bot" / "metrics.jsonl").unlink()
    assert finish(tmp_path) == unbroken


def test_ctrl_c_leaves_cleanly(tmp_path, unbroken):
    with started(command(tmp_path, "--generations", "500", workers=2)) as process:
        wait_for(lambda: generations(tmp_path) >= 1)
        process.send_signal(signal.SIGINT)
        messages = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "--resume" in messages
    assert "Traceback" not in messages
    assert finish(tmp_path) == unbroken


def test_a_ctrl_c_that_falls_in_a_finaliser_is_not_lost(botsys, monkeypatch):
    class Doomed:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    def work(args):
        Doomed()
        wait_for(lambda: False, seconds=20)

    monkeypatch.setattr("botsys.cli.train.run", work)
    assert "interrupted" in botsys("train", status=130).stderr


def test_only_the_job_that_joblib_misses_as_it_stops_goes_unreported(monkeypatch):
    reported = []
    monkeypatch.setattr("threading.excepthook", lambda failure: reported.append(failure.exc_type))
    with stopping_workers_quietly():
        for name, work in [
            ("ExecutorManagerThread", lambda: {}["job"]),
            ("ExecutorManagerThread", lambda: 1 / 0),
            ("another", lambda: {}["job"]),
        ]:
            thread = threading.Thread(name=name, target=work)
            thread.start()
            thread.join()
    assert reported == [ZeroDivisionError, KeyError]


def test_a_full_disk_is_named_and_loses_nothing_complete(tmp_path, unbroken):
    room = max(map(len, unbroken.values())) // 2

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    full = subprocess.run(command(tmp_path), preexec_fn=fill_up, capture_output=True, text=True)
    assert full.returncode == 1
    assert "cannot write" in full.stderr
    assert "trainer.jsonl" in full.stderr
    assert "Traceback" not in full.stderr
    assert generations(tmp_path) >= 2
    assert finish(tmp_path) == unbroken


def test_a_second_trainer_is_refused(tmp_path, botsys):
    with started(command(tmp_path, "--generations", "500")):
        wait_for(lambda: generations(tmp_path) >= 1)
        for second in (
            ["train", "--models", tmp_path, "--overwrite"],
            ["train", "--models", tmp_path, "--data", "elsewhere", "--resume"],
            ["retrain", "--models", "elsewhere", "--data", tmp_path / "data"],
        ):
            assert "another run is training" in botsys(*second, status=1).stderr


def test_a_log_that_has_lost_steps_is_named(botsys):
    botsys("train", *SHORT, "--generations", 1, "--workers", 1)
    Path("data/bank-continue-trainer.jsonl").write_text("")
    fault = botsys("train", "--resume", "--generations", 2, status=1).stderr
    assert "bank-continue-trainer.jsonl has lost steps" in fault


def test_a_cluster_gives_the_same_models_though_a_worker_is_killed(tmp_path, unbroken):
    distributed = pytest.importorskip("distributed")
    with ExitStack() as stack:

        def dask(role, *arguments):
            # Each has a folder of its own: the cluster shares no files with the run.
            home = tmp_path / f"{role}-{len(list(tmp_path.iterdir()))}"
            home.mkdir()
            line = [sys.executable, "-m", f"distributed.cli.dask_{role}", "--host", "127.0.0.1"]
            line += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", *map(str, arguments)]
            process = subprocess.Popen(line, cwd=home, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        contact = tmp_path / "scheduler.json"
        dask("scheduler", "--port", 0, "--scheduler-file", contact)
        client = stack.enter_context(distributed.Client(scheduler_file=str(contact)))
        address = client.scheduler.address
        flags = address, "--nthreads", 1, "--no-nanny", "--name"
        victim, _ = (dask("worker", *flags, name) for name in ("victim", "survivor"))
        client.wait_for_workers(2, timeout=120)
        workers = client.scheduler_info()["workers"]
        doomed = next(where for where, worker in workers.items() if worker["name"] == "victim")

        run = tmp_path / "run"
        with started(command(run, "--scheduler", address)) as process:
            wait_for(lambda: generations(run) >= 2 and client.processing()[doomed])
            victim.kill()
            messages = process.communicate(timeout=240)[1]
        assert process.returncode == 0, messages
    assert contents(run) == unbroken
