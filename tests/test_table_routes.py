"""Tables over HTTP, on real server processes."""

import mimetypes
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from servers import ADMIN, running, wait_for
from tabletop import ANN, BEN, BOT, FOUR, OPEN, RANDOM, bearer, events_in, move, open_table
from websockets.exceptions import ConnectionClosedOK
from websockets.sync.client import connect

from botsys.server.app import create_app
from botsys.server.settings import server_settings


@pytest.fixture(scope="module")
def servers(parlour):
    """Two servers on one data folder, so that a test can be sure to reach different processes."""
    with running(parlour.folder) as second:
        yield parlour, second


@pytest.fixture
def server(parlour):
    return parlour


def test_the_example_client_plays_a_whole_game(server):
    client = Path(__file__).parents[1] / "examples/table_client.py"
    out = subprocess.check_output([sys.executable, client, server.url], text=True, timeout=120)
    assert "Round 5:" in out
    assert " won with " in out.splitlines()[-1]


def test_a_stream_follows_moves_made_in_another_process_and_resumes(servers):
    first, second = servers
    url, tokens = open_table(first, ANN, {}, rounds=1)
    with first.http.stream("GET", f"{url}/events") as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        ben = second.http.post(f"{url}/seats", json=BEN).json()
        heard = list(islice(events_in(stream), 4))
    assert [event["type"] for event in heard] == ["joined", "joined", "rolled", "asked"]
    for token in tokens[0], ben["token"]:
        assert move(second, url, token, 1, "bank").status_code == 200

    rest = list(events_in(first.http.get(f"{url}/events", headers={"Last-Event-ID": "4"})))
    assert rest == list(events_in(second.http.get(f"{url}/events?after=4")))
    record = first.http.get(f"{url}/record")
    assert record.headers["content-disposition"].startswith("attachment")
    assert heard + rest == record.json()["events"]
    assert record.json()["table"]["winners"] == rest[-1]["seats"] == [0, 1]


def test_resuming_a_stream_that_has_ended_gets_204_so_that_browsers_stop(server):
    url, _ = open_table(server, RANDOM, RANDOM, rounds=1)
    last = server.http.get(url).json()["last_event"]
    answers = [
        server.http.get(f"{url}/events", headers={"Last-Event-ID": str(seen)})
        for seen in (last - 1, last)
    ]
    assert [answer.status_code for answer in answers] == [200, 204]


def test_a_client_that_only_polls_sees_a_searching_bot_move_first(server):
    url, _ = open_table(server, {"bot": "mcts:20"}, ANN, game=FOUR)
    wait_for(lambda: server.http.get(url).json()["waiting_for"] == [1])


def test_a_bell_rings_for_another_process_and_closes_with_its_table(servers):
    first, second = servers
    url, tokens = open_table(first, ANN, BEN)
    with connect(f"ws://127.0.0.1:{first.port}{url}/bell", proxy=None) as bell:
        assert int(bell.recv()) == first.http.get(url).json()["last_event"]
        last_event = move(second, url, tokens[0], 1, "roll").json()["last_event"]
        assert int(bell.recv()) == last_event
        assert second.http.delete(url, headers=bearer(tokens[1])).status_code == 403
        assert second.http.delete(url, headers=bearer(tokens[0])).status_code == 204
        with pytest.raises(ConnectionClosedOK):
            bell.recv()
    assert first.http.get(url).status_code == 404


def test_the_admin_may_delete_any_table_and_metrics_count_the_open_ones(server):
    def open_tables():
        return float(
            re.search(r"^botsys_open_tables (.*)", server.http.get("/metrics").text, re.M)[1]
        )

    url, _ = open_table(server, OPEN, OPEN)
    before = open_tables()
    assert server.http.delete(url).status_code == 401
    assert server.http.delete(url, headers=ADMIN).status_code == 204
    assert open_tables() == before - 1


def test_a_stream_carries_a_seats_own_view_only_for_its_token(server):
    url, tokens = open_table(server, ANN, BEN, game="forts")

    def dealt(headers):
        with server.http.stream("GET", f"{url}/events?after=2", headers=headers) as stream:
            return next(events_in(stream))["own"]

    assert dealt({}) is dealt(ADMIN) is None
    assert (
        dealt(bearer(tokens[1]))["view"]
        == server.http.get(url, headers=bearer(tokens[1])).json()["you"]["view"]
    )
    assert len(dealt(bearer(tokens[0]))["view"]["shown"]["hand"]) == 4


def test_a_move_is_shown_while_a_bot_searches_and_is_answered_after(server):
    url, tokens = open_table(server, ANN, {"bot": "mcts:50"}, game=FOUR)
    after = move(server, url, tokens[0], 1, "x3").json()
    assert (after["turn"], after["waiting_for"], after["thinking"]) == (2, [0], [])
    events = server.http.get(f"{url}/record").json()["events"]
    assert [event["type"] for event in events[-4:]] == ["moved", "thinking", "moved", "asked"]


def test_bots_that_search_hold_up_no_other_table(server):
    slow = [open_table(server, {"bot": "mcts:1000000"}, ANN, game=FOUR)[0] for _ in range(2)]
    url, tokens = open_table(server, ANN, RANDOM, game=FOUR)
    assert move(server, url, tokens[0], 1, "x3").json()["turn"] == 2
    assert [server.http.get(each).json()["thinking"] for each in slow] == [[0], [0]]
    for each in slow:
        server.http.delete(each, headers=ADMIN)


def test_of_two_moves_racing_for_one_turn_exactly_one_counts(servers):
    with ThreadPoolExecutor(2) as pool:
        for _ in range(10):
            url, (token, _) = open_table(servers[0], ANN, {"bot": "threshold:999"})
            calls = ["roll", "bank"]
            answers = pool.map(move, servers, [url] * 2, [token] * 2, [1, 1], calls)
            statuses = [answer.status_code for answer in answers]
            assert sorted(statuses) == [200, 409]
            events = servers[1].http.get(f"{url}/record").json()["events"]
            types = [event["type"] for event in events if event["turn"] == 1]
            assert types.count("called") == 1
            assert ("banked" in types) == (calls[statuses.index(200)] == "bank")


def test_two_seats_calling_at_once_both_count(servers):
    with ThreadPoolExecutor(2) as pool:
        for _ in range(10):
            url, tokens = open_table(servers[0], ANN, BEN, rounds=1)
            answers = pool.map(move, servers, [url] * 2, tokens, [1, 1], ["bank"] * 2)
            assert [answer.status_code for answer in answers] == [200, 200]
            assert servers[0].http.get(url).json()["winners"] == [0, 1]


def test_a_follower_sees_an_absent_player_timed_out(server):
    url, _ = open_table(server, ANN, BOT, rounds=1, turn_seconds=1)
    types = [event["type"] for event in events_in(server.http.get(f"{url}/events"))]
    assert types[:5] == ["joined", "rolled", "asked", "timed-out", "banked"]
    assert types[-1] == "finished"


@pytest.mark.parametrize("headers", [{}, ADMIN, {"Authorization": "Bearer é".encode()}])
def test_only_a_seats_token_moves_or_coaches(server, headers):
    url, tokens = open_table(server, ANN, BOT)
    body = {"turn": 1, "call": "bank"}
    assert server.http.post(f"{url}/moves", json=body, headers=headers).status_code == 401
    assert server.http.get(f"{url}/coach", headers=headers).status_code == 401
    assert server.http.get(f"{url}/coach", headers=bearer(tokens[0])).json()["turn"] == 1


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"seats": [ANN]}, 422, "seats"),
        ({"seats": [BOT] * 21}, 422, "seats"),
        ({"seats": [BOT, {"name": "  "}]}, 422, "seats.1.name"),
        ({"seats": [BOT, {"name": "a\nb"}]}, 422, "seats.1.name"),
        ({"seats": [BOT, {"name": "x" * 41}]}, 422, "seats.1.name"),
        ({"seats": [ANN, BOT], "rounds": 101}, 422, "rounds"),
        ({"seats": [ANN, BOT], "rules": {"safe_roll": 2}}, 422, "safe_roll"),
        ({"seats": [ANN, BOT], "turn_seconds": "nan"}, 422, "turn_seconds"),
        ({"seats": [ANN, BOT], "game": "pig", "rounds": 3}, 422, "rounds"),
        ({"seats": [ANN, BOT], "game": "knaves"}, 422, "seats: knaves takes 4 players"),
        ({"seats": [ANN, BOT], "game": "tests/tally.py"}, 404, "unknown game"),
        ({"seats": [ANN, BEN, {"bot": "perfect"}]}, 422, "two players"),
        ({"seats": [ANN, {"bot": "../x"}]}, 404, "unknown bot"),
        ({"seats": [ANN, {"bot": "bot@../x"}]}, 404, "snapshot"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(server, body, status, cause):
    response = server.http.post("/v1/tables", json=body)
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_unknown_tables_and_huge_numbers_get_no_5xx(server):
    for route in "", "/events", "/record", "/review":
        assert server.http.get(f"/v1/tables/x'%00{route}").status_code == 404
    url, _ = open_table(server, BOT, BOT, BOT, rounds=1)
    assert not list(events_in(server.http.get(f"{url}/events?after={10**30}")))
    assert server.http.get(f"{url}/review").json()["estimated"]
    assert server.http.delete(url, headers=ADMIN).status_code == 204
    assert server.http.get(f"{url}/review").status_code == 404
    url, tokens = open_table(server, ANN, BOT)
    assert server.http.get(f"{url}/review").status_code == 409
    assert move(server, url, tokens[0], 10**30, "bank").status_code == 409
    assert "not legal" in move(server, url, tokens[0], 1, "fold").json()["detail"]
    for seat in -1, 10**30:
        assert (
            server.http.put(f"{url}/seats/{seat}", json={}, headers=bearer(tokens[0])).status_code
            == 404
        )
    url, tokens = open_table(server, ANN, BOT, game="pig")
    assert server.http.get(f"{url}/coach", headers=bearer(tokens[0])).status_code == 409


def test_an_acknowledged_move_survives_kill_9_and_the_game_goes_on(servers):
    server = servers[1]
    url, tokens = open_table(server, ANN, BEN, BOT, rounds=1)
    acknowledged = move(server, url, tokens[0], 1, "bank").json()
    server.kill()
    server.start()
    assert server.http.get(url).json().items() >= acknowledged.items()
    ended = move(server, url, tokens[1], 1, "bank").json()
    assert ended["status"] == "finished"
    assert ended["state"]["players"][0]["score"] == acknowledged["state"]["pot"]


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(tmp_path, monkeypatch):
    mimetypes.init()
    for table in mimetypes._db.types_map:
        monkeypatch.setitem(table, ".js", "text/plain")
    assert mimetypes.guess_type("app.js")[0] == "text/plain"
    client = TestClient(create_app(server_settings(data=tmp_path, game=["pig"])))
    for script in "app.js", "boards/pig/board.js", "plotly.js":
        assert client.get(f"/page/{script}").headers["content-type"].startswith("text/javascript")
    assert client.get("/").status_code == 200


def test_without_a_writable_folder_tables_say_why_and_streams_end_with_the_server(tmp_path):
    (tmp_path / "data").touch()
    with running(tmp_path) as server:
        refusal = server.http.post("/v1/tables", json={"seats": [ANN, BOT]})
        assert refusal.status_code == 503
        assert "tables.sqlite" in refusal.json()["detail"]
        assert server.http.get("/v1/bots").status_code == 200

        (tmp_path / "data").unlink()
        url, _ = open_table(server, ANN, BOT)
        with server.http.stream("GET", f"{url}/events") as stream:
            server.process.terminate()
            stream.read()  # A stream that is cut off, and not ended, raises here.
        server.process.wait(30)
        assert "Traceback" not in server.log
