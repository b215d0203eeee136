"""Training, snapshots and races, through a real server."""

import os
from pathlib import Path

import pytest
from servers import ADMIN, running, wait_for

from botsys.models.registry import SHIPPED

SHORT_RUN = {"learner": "qlearning", "episodes": 200, "epsilon": 0.2, "opponents": ["~random"]}
LONG_RUN = {"learner": "qlearning", "episodes": 1_000_000}
NAME = "<img src=x> ../Zoë's [bold]"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running(tmp_path_factory.mktemp("admin")) as server:
        yield server


def training(server):
    return server.http.get("/v1/training").json()


def served(server):
    bots = server.http.get("/v1/bots").json()["bots"]
    return next(bot["model_version"] for bot in bots if bot["name"] == "~bot")


def children(process):
    threads = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(pid) for path in threads for pid in path.read_text().split()]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("sent", [None, "Bearer wrong", "Bearer é".encode(), "Basic abc"])
def test_every_route_that_changes_models_needs_the_token(server, sent):
    paths = server.http.get("/openapi.json").json()["paths"]
    guarded = {
        (method, path)
        for path, operations in paths.items()
        for method, operation in operations.items()
        if {"AdminToken": []} in operation.get("security", ())
    }
    assert guarded >= {
        ("post", "/v1/training"),
        ("delete", "/v1/training"),
        ("put", "/v1/snapshots/{version}"),
        ("put", "/v1/served"),
    }
    headers = {"Authorization": sent} if sent else {}
    for method, path in guarded:
        url = path.replace("{version}", served(server))
        assert server.http.request(method, url, json={}, headers=headers).status_code == 401
    assert training(server)["state"] == "idle"


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"opponents": ["--overwrite"]}, "opponents"),
        ({"opponents": ["../x"]}, "opponents"),
        ({"opponents": ["nobody"]}, "nobody"),
        ({"epsilon": 0.1}, "epsilon"),
        ({"learner": "qlearning", "learning_rate": 5}, "learning_rate"),
        ({"generations": 10**30}, "generations"),
        ({"minutes": 601}, "minutes"),
        ({"minutes": 0}, "minutes"),
        ({"learner": "qlearning", "minutes": 1}, "minutes"),
    ],
)
def test_a_bad_run_is_refused_before_it_starts(server, request_, cause):
    response = server.http.post("/v1/training", json=request_, headers=ADMIN)
    assert response.status_code == 422
    assert cause in response.json()["detail"]
    assert not (server.folder / "data" / "runs").exists()


def test_a_race_is_repeatable_and_has_intervals(server):
    race = {"bots": ["threshold", "~Random"], "games": 2000, "seed": 3}
    answer = server.http.post("/v1/races", json=race).json()
    first, second = answer["results"]
    assert 0.5 < first["win_rate_ci95"][0] < first["win_rate"] < first["win_rate_ci95"][1]
    assert first["win_rate"] + second["win_rate"] == pytest.approx(1)
    assert server.http.post("/v1/races", json=race).json() == answer
    assert server.http.post("/v1/races", json=race | {"games": 10**6}).status_code == 422
    assert server.http.post("/v1/races", json={"bots": ["bot", "../x"]}).status_code == 404


def test_heatmaps_show_where_a_threshold_lies(server):
    heatmap = server.http.get("/v1/bots/threshold:200/heatmaps?round=3").json()["heatmaps"][0]
    assert {chance for row in heatmap["chances"] for chance in row} == {0, 1}
    assert server.http.get("/v1/bots/bot/heatmaps?round=11").status_code == 422


def test_train_save_serve_restart_and_roll_back(serve):
    shipped_files = {path: path.stat().st_mtime for path in SHIPPED.glob("bank/*/*")}
    server = serve()
    shipped = served(server)
    assert server.http.post("/v1/training", json=SHORT_RUN, headers=ADMIN).status_code == 202
    wait_for(lambda: training(server)["state"] != "running")
    run = training(server)
    assert run["state"] == "finished", run["log"]
    version = run["metrics"][-1]["version"]
    assert run["metrics"][-1]["games"] == 200
    assert version in "".join(run["log"])
    assert served(server) == shipped

    race = {"bots": [f"bot@{version}", "random"], "games": 10}
    assert server.http.post("/v1/races", json=race).status_code == 404
    server.http.put(f"/v1/snapshots/{version}", json={"name": NAME}, headers=ADMIN)
    assert server.http.post("/v1/races", json=race).status_code == 200
    server.http.put("/v1/served", json={"version": version}, headers=ADMIN)
    assert served(server) == version

    server.kill()
    server.start()
    listing = server.http.get("/v1/snapshots").json()
    saved = [each for each in listing["snapshots"] if each["origin"] == "saved"]
    assert [(each["version"], each["name"]) for each in saved] == [(version, NAME)]
    assert (served(server), listing["previous"]) == (version, shipped)
    server.http.put("/v1/served", json={"version": shipped}, headers=ADMIN)
    assert served(server) == shipped
    missing = server.http.put("/v1/served", json={"version": "g001-00000000"}, headers=ADMIN)
    assert missing.status_code == 404
    assert shipped_files == {path: path.stat().st_mtime for path in SHIPPED.glob("bank/*/*")}


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="reads Linux's /proc")
def test_one_run_at_a_time_and_none_outlives_its_server(serve):
    first, second = serve(), serve()  # They share a data folder, as workers do.
    assert first.http.post("/v1/training", json=LONG_RUN, headers=ADMIN).status_code == 202
    assert second.http.post("/v1/training", json=LONG_RUN, headers=ADMIN).status_code == 409
    (child,) = children(first.process)
    assert second.http.delete("/v1/training", headers=ADMIN).json()["state"] == "stopped"
    assert not is_alive(child)

    first.http.post("/v1/training", json={"minutes": 600}, headers=ADMIN)
    (child,) = children(first.process)
    wait_for(lambda: os.getpriority(os.PRIO_PROCESS, child) > 0)
    assert '"minutes": 600.0' in Path(f"/proc/{child}/cmdline").read_text()
    assert training(second)["state"] == "running"
    first.kill()
    wait_for(lambda: not is_alive(child))
    assert training(second)["state"] == "stopped"
