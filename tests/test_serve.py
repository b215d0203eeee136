"""Starting a server: its settings, its modes, its workers and its swaps of models."""

import re
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
from servers import ADMIN, client_for, offer_http2, wait_for

from botsys.bots.catalog import trainers_of
from botsys.games.bank.request import SCHEMA
from botsys.models.registry import ModelRegistry
from botsys.server.settings import server_settings
from botsys.support.files import write_atomically
from botsys.training.checkpoint import Checkpoint
from botsys.training.folders import RunFolders
from botsys.training.learners import settle

SERVER_PY = Path(__file__).parents[1] / "server.py"
ALONE = dict(SCHEMA.example)
TOGETHER = ALONE | {"players": [{"score": 0, "banked": False}] * 2}
PLACE = "bank", "bot"


def save_set(bank, folder, bias):
    """A set whose models all bank with the log-odds `bias`. Returns its version."""
    models = {}
    for trainer in trainers_of(bank, "bot"):
        if trainer.game == "bank":
            weights = np.zeros(trainer.layout.shape)
            weights[..., trainer.layout.terms.index("bias")] = bias
            models[trainer.name] = trainer.model(weights)
    return ModelRegistry(folder).save(*PLACE, models, 1)


def decide_both(url):
    """One decision of each trainer. A new connection each time reaches every worker."""
    request = {"states": [ALONE, TOGETHER]}
    path = f"{url}/v1/bots/bot/decide-batch"
    response = httpx.post(path, json=request, timeout=120, trust_env=False, verify=False)
    return response.raise_for_status().json()["decisions"]


def test_flags_win_over_the_environment(monkeypatch):
    monkeypatch.setenv("BOTSYS_PORT", "9000")
    monkeypatch.setenv("BOTSYS_MODE", "retrain")
    monkeypatch.setenv("BOTSYS_GAME", "bank 'my game.toml'")
    settings = server_settings(port=9001, mode=None)
    assert (settings.host, settings.port, settings.mode) == ("127.0.0.1", 9001, "retrain")
    assert settings.game == ("bank", "my game.toml")


def test_what_keeps_a_server_from_starting_is_named(bank, botsys, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on port {port}" in botsys("serve", "--port", port, status=1).stderr
    assert "port" in botsys("serve", "--port", 70_000, status=1).stderr

    def fault(*flags):
        return botsys("serve", "--port", 0, "--models", "m", *flags, status=1).stderr

    assert "m has no published models" in fault()
    assert "no logs" in fault("--mode", "retrain")
    version = save_set(bank, tmp_path / "m", 1)
    ModelRegistry(tmp_path / "m").publish(*PLACE, version)
    damaged = tmp_path / "m/bank/bot" / version / "BankNowTrainer.model"
    damaged.write_bytes(damaged.read_bytes()[:100])
    assert "BankNowTrainer.model" in fault()


def test_games_that_the_models_folder_lacks_get_shipped_bots_or_can_be_trained(bank, tmp_path):
    version = save_set(bank, tmp_path, 1)
    ModelRegistry(tmp_path).publish(*PLACE, version)
    untrained = str(Path(__file__).with_name("tally.py"))
    with client_for(models=tmp_path, game=["bank", untrained, "pig"]) as client:
        bots = client.get("/v1/bots").json()["bots"]
        assert {bot["game"]: bot["model_version"] for bot in bots if bot["name"] == "~bot"} == {
            "bank": version,
            "tally": None,
            "pig": ModelRegistry().published("pig", "bot"),
        }
        first = client.get("/v1/snapshots?game=pig").json()["served"]
        for serving in (
            ModelRegistry(tmp_path).save(
                "pig", "bot", ModelRegistry().load("pig", "bot").models, 999
            ),
            first,
        ):
            client.put("/v1/served", json={"game": "pig", "version": serving}, headers=ADMIN)
            assert ModelRegistry(tmp_path).load("pig", "bot").version == serving
        started = client.post("/v1/training", json={"game": "tally"}, headers=ADMIN)
        assert (started.status_code, started.json()["game"]) == (202, "tally")


def test_workers_swap_models_under_load_and_keep_the_last_good_set(bank, serve, tmp_path):
    registry = ModelRegistry(tmp_path / "m")
    banks = {save_set(bank, registry.root, bias): bias > 0 for bias in (-30, 30)}
    registry.publish(*PLACE, next(iter(banks)))
    command, env = (sys.executable, SERVER_PY), {"BOTSYS_ADMIN_TOKEN": ""}
    server = serve("--models", "m", "--workers", 2, command=command, env=env)
    seen, done = [], threading.Event()

    def load():
        while not done.wait(0.005):
            first, second = decide_both(server.url)
            assert first["model_version"] == second["model_version"]
            assert first["action"] == second["action"]
            assert (first["action"] == "bank") == banks[first["model_version"]]
            seen.append(first["model_version"])

    def all_serve(version):
        for each in loads:
            assert not each.done(), each.exception()
        return seen[-20:] == [version] * 20

    token = re.search(r"\?token=(\S+)", server.log)[1]
    with ThreadPoolExecutor() as threads:
        loads = [threads.submit(load) for _ in range(3)]
        try:
            for version in [*banks] * 3:
                headers = {"Authorization": f"Bearer {token}", "Connection": "close"}
                server.http.put(
                    "/v1/served", json={"version": version}, headers=headers
                ).raise_for_status()
                wait_for(lambda version=version: all_serve(version))

            bad = save_set(bank, registry.root, 0)
            (registry.folder(*PLACE) / bad / "ContinueTrainer.model").write_text("{}")
            pointer = f'{{"version": "{bad}"}}'.encode()  # The registry would refuse it.
            write_atomically(registry.folder(*PLACE) / "published.json", pointer)
            wait_for(lambda: server.log.count("ContinueTrainer.model") == 2)
            seen.clear()
            wait_for(lambda: all_serve(version))
        finally:
            done.set()
    assert [each.exception() for each in loads] == [None] * 3

    server.kill()  # Its workers must follow it, and free the port.
    wait_for(lambda: not is_listening(server.port))


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_training_mode_swaps_in_what_it_trains_and_retrain_mode_refits_it(bank, serve, tmp_path):
    # A run with no generation yet: the server resumes it, with these small settings.
    folders = RunFolders.of(bank, tmp_path / "m", None)
    Checkpoint(
        settings=settle(
            folders.game, {"generations": 1, "games": 100, "judge_games": 50}
        ).model_dump()
    ).write(folders.checkpoint)
    server = serve("--mode", "training", "--models", "m")
    assert all(decided["fallback"] for decided in decide_both(server.url))
    wait_for(lambda: server.http.get("/v1/training").json()["state"] != "running")
    version = folders.registry.published(*PLACE)
    assert version, server.log
    wait_for(lambda: decide_both(server.url)[0]["model_version"] == version)
    trained = decide_both(server.url)
    assert not any(decided["fallback"] for decided in trained)

    games = "--game", "bank", "pig"  # Pig has no logs.
    refitted = serve("--mode", "retrain", "--models", "again", "--data", folders.data, *games)
    assert decide_both(refitted.url)[0]["model_version"] == version


def test_uvicorn_serves_server_py_and_writes_nothing(serve, tmp_path):
    command = sys.executable, "-m", "uvicorn", "server:app", "--app-dir", SERVER_PY.parent
    server = serve(command=command)
    assert not decide_both(server.url)[0]["fallback"]
    answers = offer_http2(server, "/v1/bots/bot/decide", {"state": ALONE})
    assert [status for status, _ in answers] == [200] * 3
    assert [path.suffix for path in tmp_path.iterdir()] == [".log"]
