"""Tables over HTTP, on real server processes."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import pytest
from servers import ADMIN, running

ANN, BEN, BOT = {"name": "Ann"}, {"name": "Ben"}, {"bot": "bot"}


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    """Two servers on one data folder, so that a test can be sure to reach different processes."""
    folder = tmp_path_factory.mktemp("tables")
    with running(folder, "--workers", 2) as first, running(folder) as second:
        yield first, second


@pytest.fixture
def server(servers):
    return servers[0]


def create(server, *seats, **options):
    response = server.http.post("/v1/tables", json={"seats": seats, **options})
    assert response.status_code == 201, response.text
    return f"/v1/tables/{response.json()['id']}", response.json()["tokens"]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def move(server, url, token, turn, call):
    body = {"turn": turn, "call": call}
    return server.http.post(f"{url}/moves", json=body, headers=bearer(token))


def events_in(response):
    for line in response.iter_lines():
        if line.startswith("data:"):
            yield json.loads(line.removeprefix("data:"))


def test_the_example_client_plays_a_whole_game(server):
    client = Path(__file__).parents[1] / "examples/table_client.py"
    out = subprocess.check_output([sys.executable, client, server.url], text=True, timeout=120)
    assert "Round 5:" in out
    assert " won with " in out.splitlines()[-1]


def test_a_stream_follows_moves_made_in_another_process_and_resumes(servers):
    first, second = servers
    url, tokens = create(first, ANN, {}, rounds=1)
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


def test_of_two_moves_racing_for_one_turn_exactly_one_counts(servers):
    with ThreadPoolExecutor(2) as pool:
        for _ in range(10):
            url, (token, _) = create(servers[0], ANN, {"bot": "threshold:999"})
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
            url, tokens = create(servers[0], ANN, BEN, rounds=1)
            answers = pool.map(move, servers, [url] * 2, tokens, [1, 1], ["bank"] * 2)
            assert [answer.status_code for answer in answers] == [200, 200]
            assert servers[0].http.get(url).json()["winners"] == [0, 1]


def test_a_follower_sees_an_absent_player_timed_out(server):
    url, _ = create(server, ANN, BOT, rounds=1, turn_seconds=1)
    types = [event["type"] for event in events_in(server.http.get(f"{url}/events"))]
    assert types[:5] == ["joined", "rolled", "asked", "timed-out", "banked"]
    assert types[-1] == "finished"


@pytest.mark.parametrize("headers", [{}, ADMIN, {"Authorization": "Bearer é".encode()}])
def test_only_a_seats_token_moves_or_coaches(server, headers):
    url, tokens = create(server, ANN, BOT)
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
    url, _ = create(server, BOT, BOT, BOT, rounds=1)
    assert not list(events_in(server.http.get(f"{url}/events?after={10**30}")))
    assert server.http.get(f"{url}/review").status_code == 409
    url, tokens = create(server, ANN, BOT)
    assert move(server, url, tokens[0], 10**30, "bank").status_code == 409


def test_an_acknowledged_move_survives_kill_9_and_the_game_goes_on(servers):
    server = servers[1]
    url, tokens = create(server, ANN, BEN, BOT, rounds=1)
    acknowledged = move(server, url, tokens[0], 1, "bank").json()
    server.kill()
    server.start()
    assert server.http.get(url).json() == acknowledged
    ended = move(server, url, tokens[1], 1, "bank").json()
    assert ended["status"] == "finished"
    assert ended["state"]["players"][0]["score"] == acknowledged["state"]["pot"]


def test_without_a_writable_folder_tables_say_why_and_streams_end_with_the_server(tmp_path):
    (tmp_path / "data").touch()
    with running(tmp_path) as server:
        refusal = server.http.post("/v1/tables", json={"seats": [ANN, BOT]})
        assert refusal.status_code == 503
        assert "tables.sqlite" in refusal.json()["detail"]
        assert server.http.get("/v1/bots").status_code == 200

        (tmp_path / "data").unlink()
        url, _ = create(server, ANN, BOT)
        with server.http.stream("GET", f"{url}/events") as stream:
            server.process.terminate()
            stream.read()  # A stream that is cut off, and not ended, raises here.
        server.process.wait(30)
        assert "Traceback" not in server.log
