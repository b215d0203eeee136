"""Keeping, serving and removing snapshots, through a real server."""

import io
from zipfile import ZipFile

import pytest
from servers import ADMIN, running, wait_for

from botsys.api.runs import RUNS_KEPT
from botsys.bots.roster import Roster
from botsys.evaluation.match import play_match
from botsys.models.registry import ModelRegistry

RUN = {"learner": "qlearning", "episodes": 3000, "opponents": ["threshold"]}


def finished(server, run):
    assert server.http.post("/v1/training", json=run, headers=ADMIN).status_code == 202
    wait_for(lambda: server.http.get("/v1/training").json()["state"] != "running")
    return server.http.get("/v1/training").json()


def serve(server, version):
    return server.http.put("/v1/served", json={"version": version}, headers=ADMIN).json()


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """A server, its shipped version, and those of three saved Q-tables."""
    with running(tmp_path_factory.mktemp("studio")) as server:
        run = finished(server, RUN)
        assert "Published" not in "".join(run["log"])
        versions = [each["version"] for each in run["metrics"]]
        for version in versions:
            server.http.put(f"/v1/snapshots/{version}", json={"name": "Mine"}, headers=ADMIN)
        yield server, server.http.get("/v1/snapshots").json()["served"], versions


def test_saving_again_keeps_a_name(studio):
    server, _, (version, *_) = studio
    listing = server.http.put(f"/v1/snapshots/{version}", json={}, headers=ADMIN).json()
    assert [each["name"] for each in listing["snapshots"] if each["version"] == version] == ["Mine"]


def test_roll_backs_walk_back_and_what_they_need_cannot_be_removed(studio):
    server, shipped, (first, second, _) = studio

    def remove(version):
        return server.http.delete(f"/v1/snapshots/{version}", headers=ADMIN)

    for version in shipped, first, second:
        listing = serve(server, version)
    for version, reason in (second, "in service"), (first, "roll back"), (shipped, "shipped"):
        assert (remove(version).status_code, reason in remove(version).text) == (409, True)
    assert serve(server, listing["previous"])["previous"] == shipped
    assert serve(server, shipped)["previous"] is None
    assert remove(second).status_code == 200
    assert not (server.folder / "data/saved/bank/bot" / second).exists()


def test_a_downloaded_snapshot_can_be_evaluated(studio, botsys):
    server, _, (version, *_) = studio
    ZipFile(
        io.BytesIO(server.http.get(f"/v1/snapshots/{version}", headers=ADMIN).content)
    ).extractall()
    assert "~easy" in botsys("evaluate", "--model", version, "--bot", "easy", "--games", 9).stdout


def test_temperaments_only_lean_a_q_table(studio, bank):
    server, _, (*_, version) = studio
    roster = Roster(bank)
    roster.sets["bot"] = ModelRegistry(server.folder / "data/saved").load("bank", "bot", version)
    for name in "bold", "cautious":
        lineup = [roster.get(name), roster.get("random")]
        assert play_match(bank, bank.setup(2), lineup, 1000).win_rates[0] > 0.65


def test_runs_spar_with_the_bot_in_service_and_old_ones_are_pruned(studio):
    server, _, (*_, version) = studio
    runs = server.folder / "data/runs"
    for day in range(1, 5):
        (runs / f"2020010{day}-000000-000000").mkdir()
    (runs / "mine").mkdir()
    serve(server, version)
    run = finished(server, {"learner": "qlearning", "episodes": 100, "opponents": ["bot"]})
    assert run["state"] == "finished", run["error"]
    assert ModelRegistry(runs / run["run"] / "rivals").published("bank", "bot") == version
    assert len([*runs.glob("2*")]) == RUNS_KEPT
    assert (runs / "mine").exists()


def test_rivals_play_from_the_folder_that_is_named(botsys):
    flags = "--opponents", "bot", "--rival-models", "."
    assert "has no 'bot' models" in botsys("train", *flags, status=1).stderr
