"""Work whose client has left is dropped, and slow work holds up no quick request."""

from servers import asking, is_idle, wait_for
from tabletop import ANN, RANDOM

from botsys.support.compiled import cache_dir


def test_races_hold_up_no_heatmap_and_end_when_their_clients_leave(serve):
    server = serve()
    short = {"bots": ["threshold", "leader"], "games": 10}
    with asking(server, "/v1/races", short | {"games": 100_000, "rounds": 100}, 10):
        assert server.http.get("/v1/bots/threshold/heatmaps").status_code == 200
    wait_for(lambda: is_idle(server), 20)
    assert server.http.post("/v1/races", json=short).status_code == 200


def test_solves_hold_up_no_other_table_and_end_when_their_clients_leave(serve, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache/kernels").symlink_to(cache_dir() / "kernels")  # Only the solving is new.
    server = serve(env={"BOTSYS_CACHE": str(tmp_path / "cache")})

    def solved():
        return len([*tmp_path.glob("cache/solved/*")])

    with asking(server, "/v1/tables", {"seats": [ANN, {"bot": "perfect"}], "rounds": 100}, 2):
        wait_for(solved)
        table = server.http.post("/v1/tables", json={"seats": [RANDOM] * 2, "rounds": 1}).json()
        assert server.http.get(f"/v1/tables/{table['id']}/review").status_code == 200
    wait_for(lambda: is_idle(server))
    assert solved() < 100
