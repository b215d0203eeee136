"""Other systems and libraries: what Windows does, simulated, and numba's cache at its worst."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from servers import wait_for

from botsys import BotsysError
from botsys.cli import main
from botsys.engine.spec import GameSpec
from botsys.evaluation.tournament import _rate
from botsys.server.runs import Runs
from botsys.server.settings import server_settings
from botsys.support import compiled, files

FOLLOWER = """
import sys, time
from botsys.support.workers import follow
follow(int(sys.argv[1]))
time.sleep(0.2)
print("alive", flush=True)
time.sleep(120)
"""


def test_a_child_behind_a_launcher_lives_as_long_as_its_server():
    """This test is the launcher: the child's own parent, but not the process that it follows."""
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as server:
        command = [sys.executable, "-c", FOLLOWER, str(server.pid)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
            try:
                assert child.stdout.readline() == "alive\n"
                server.kill()
                assert child.wait(60) == 1
            finally:
                child.kill()
                server.kill()


def test_a_run_takes_only_the_cores_that_its_container_has(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")  # joblib reads it beside the container's limit.
    earlier, runs = psutil.Process().children(), Runs(tmp_path)
    try:
        assert runs.start("pig", {}, {"game": "pig"})
        (child,) = set(psutil.Process().children()) - set(earlier)
        assert json.loads(wait_for(child.cmdline)[-1])["workers"] == 1
    finally:
        runs.close()


def test_a_variable_keeps_the_backslashes_of_its_paths(monkeypatch):
    monkeypatch.setenv("BOTSYS_GAME", r'C:\new\#1.py "\\host\my games\a.toml" my\ game.py')
    assert server_settings().game == (r"C:\new\#1.py", r"\\host\my games\a.toml", "my game.py")


def test_a_file_that_is_being_read_is_replaced_once_it_is_free(tmp_path, monkeypatch):
    path, replace, refusals = tmp_path / "published.json", Path.replace, [1, 2, 3]

    def as_on_windows(draft, target):
        if refusals and refusals.pop():
            raise PermissionError(13, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    files.write_atomically(path, b"new")
    assert path.read_bytes() == b"new"

    refusals.append(1)
    monkeypatch.setattr(files, "REPLACING_SECONDS", 0)
    with pytest.raises(BotsysError, match="Access is denied"):
        files.write_atomically(path, b"newer")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"new"]


@pytest.mark.parametrize("as_json", [False, True])
def test_a_name_outside_the_consoles_code_page_is_printed(tmp_path, monkeypatch, as_json):
    bots = tmp_path / "bots.toml"
    bots.write_text('[pig."豚"]\nstrategy = "random"', encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(printed := io.BytesIO(), "cp1252"))
    flags = "--game=pig", f"--bots={bots}", "--bot=豚", "--games=2", "--workers=1"
    assert main(["evaluate", *flags, *["--json"] * as_json]) == 0
    if as_json:
        assert "豚" in json.loads(printed.getvalue())["bot"]
    else:
        assert rb"~\u8c5a" in printed.getvalue()


def test_games_named_by_emoji_get_file_names_of_their_own():
    slugs = [type("Emoji", (GameSpec,), {"name": name})().slug for name in ("🎲", "🃏", "🎲 a")]
    assert slugs == ["game-f09f8eb2", "game-f09f838f", "a"]


def test_bots_that_always_tie_are_rated_alike():
    ratings = _rate(4, np.array([[0, 1, 2, 3]]), np.ones((1, 50, 4), np.bool_))
    assert [rating for rating, _ in ratings] == pytest.approx([25] * 4)


def doubler(folder):
    """A kernel as a new process would make it, from a file in this folder."""
    source, scope = folder / "doubling.py", {"__name__": __name__}
    if not source.exists():
        source.write_text("def double(x):\n    return 2 * x\n")
    exec(compile(source.read_text(), source, "exec"), scope)
    return compiled.kernel(scope["double"])


@pytest.mark.parametrize("emptied", ["*.nbi", "*.nbc"])
def test_an_empty_file_in_the_kernel_cache_is_made_again(tmp_path, monkeypatch, emptied):
    monkeypatch.setenv("BOTSYS_CACHE", str(tmp_path / "cache"))
    doubler(tmp_path)(1)
    (file,) = (tmp_path / "cache").rglob(emptied)
    file.write_bytes(b"")
    assert doubler(tmp_path)(2) == 4
    mended = doubler(tmp_path)
    assert mended(3) == 6
    assert mended.stats.cache_hits


def test_with_an_unwritable_cache_no_kernel_is_kept_elsewhere(tmp_path, monkeypatch):
    monkeypatch.setenv("BOTSYS_CACHE", str(Path(os.devnull, "cache")))
    assert doubler(tmp_path)(2) == 4
    assert not [*tmp_path.rglob("*.nb?")]


def test_workers_leave_joblibs_own_pool_to_the_users_program():
    code = (
        "from botsys.support.workers import open_workers; from joblib import Parallel, delayed\n"
        "with open_workers(2) as workers: print(*workers(abs, [(-1,)]))\n"
        "print(*Parallel(2)([delayed(abs)(-2)]))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["1", "2"]
