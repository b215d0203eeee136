import os
import signal
import subprocess
import sys
from contextlib import chdir

import pytest

from botsys.bots.catalog import load_game
from botsys.cli import main
from botsys.evaluation.compare import Allowance
from botsys.support.collector import collect_seldom

collect_seldom()
pytest_plugins = ["servers", "tabletop", "browsing"]

BOTSYS = [sys.executable, "-m", "botsys"]

# A shell's background jobs ignore Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)
# OpenBLAS's idle threads would spin in every process that a test starts. This puts them to sleep.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


@pytest.fixture(scope="session", autouse=True)
def away_from_trained_models(tmp_path_factory):
    """Bots would play from a `models` folder that someone has trained in the repository."""
    with chdir(tmp_path_factory.mktemp("empty")):
        yield


@pytest.fixture(scope="session")
def bank():
    return load_game("bank")


@pytest.fixture(autouse=True)
def short_verdict(request, monkeypatch):
    """A run's verdict and levels take many games, which only a test that reads them needs."""
    if not request.node.get_closest_marker("full_verdict"):
        monkeypatch.setattr("botsys.training.examination.MOST_ENDING_GAMES", 48)


@pytest.fixture(autouse=True)
def short_preliminaries(monkeypatch):
    """Levels, searches and symmetries would fill a short run. Their own tests override this."""
    monkeypatch.setattr("botsys.training.ending.calibration.AIMS", (0.5,))
    monkeypatch.setattr("botsys.training.ending.calibration.MOST_TABLES", 3)
    monkeypatch.setattr("botsys.training.ending.calibration.SAMPLED_PICKS", 20)
    for name in "QUICK", "THOROUGH":
        monkeypatch.setattr(f"botsys.training.ending.calibration.{name}", Allowance(8))
    monkeypatch.setattr("botsys.training.ending.search_trial.MOST_SECONDS", 0)
    monkeypatch.setattr("botsys.training.ending.search_trial.SAMPLED_GAMES", 1)
    monkeypatch.setattr("botsys.training.ending.search_trial.TIMED_POSITIONS", 1)
    monkeypatch.setattr("botsys.training.algorithms.symmetry.AFTERSTATES_COMPARED", 400)
    monkeypatch.setattr("botsys.cli.export.GAMES", 0)


@pytest.fixture
def short_surveys(monkeypatch):
    """Fewer random games before a run, for rules that are slow."""
    monkeypatch.setattr("botsys.adapters.plain.reading.THOROUGH", 150)
    monkeypatch.setattr("botsys.training.plan.BOOTSTRAP_PICKS", 1000)
    monkeypatch.setattr("botsys.training.plan.SURVEYED_PICKS", 200)
    monkeypatch.setattr("botsys.training.learners.online.BOOTSTRAP_PICKS", 400)


@pytest.fixture
def botsys(capsys, tmp_path, monkeypatch):
    """Run a command in this process, from an empty folder. It must exit with `status`."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        capsys.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as leaving:
            code = leaving.code
        out, err = capsys.readouterr()
        assert code == status, err
        return subprocess.CompletedProcess(arguments, code, out, err)

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so there a skip means that something is broken."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report
