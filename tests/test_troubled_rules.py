"""Rules that fail or hang, and work that never ends, harm no other client and give nothing away."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from browsing import is_asked, press, seat_link
from playwright.sync_api import expect
from servers import asking, is_idle, running, wait_for
from tabletop import ANN, BEN, events_in, move, open_table

HERE = Path(__file__).parent
ENDLESS, PASSER = {"bot": "endless"}, {"bot": "passer"}
BATCH = "/v1/bots/instant/decide-batch"
SLOW_TO_READ = [{"position": {"moves": [], "seconds": 0.01}}] * 10_000


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running(tmp_path_factory.mktemp("troubled"), "--game", HERE / "troubled.py") as server:
        server.http.timeout = 30
        yield server


@pytest.mark.parametrize(
    ("rival", "call", "card"), [(BEN, "peek", "Bear"), ({"bot": "cheat"}, "pass", "Wolf")]
)
def test_a_fault_stops_its_table_and_only_the_log_has_the_details(server, rival, call, card):
    url, tokens = open_table(server, ANN, rival)
    refused = move(server, url, tokens[0], 1, call)
    retried = move(server, url, tokens[0], 1, "trap")
    watched = server.http.get(f"{url}/record")
    for answer in refused, retried, watched:
        assert card not in answer.text and "troubled.py" not in answer.text
        assert "rules failed" in answer.text
    assert (refused.status_code, retried.status_code) == (409, 409)
    assert [*events_in(server.http.get(f"{url}/events"))][-1]["type"] == "stopped"
    assert card in server.log


def test_the_page_says_that_a_table_has_stopped(server, visit):
    url, tokens = open_table(server, ANN, BEN)
    ann, ben = (visit(seat_link(server.url, url, token)) for token in tokens)
    assert is_asked(ann)
    press(ann, "peek")
    for page in ann, ben:
        expect(page.locator(".hint")).to_contain_text("This table has stopped")
        expect(page.locator(".standings")).not_to_contain_text("to move")


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("bots/bot/decide", {"state": {"position": {}}}, "state.position: a position needs its"),
        ("bots/bot/decide", {"state": {"position": {"moves": [], "seats": {}}}}, "rules failed"),
        ("bots/cheat/decide", {"state": {"position": {"moves": []}}}, "not legal"),
        ("races", {"bots": ["passer", "passer"], "rounds": 3}, "has no number of rounds"),
    ],
)
def test_no_refusal_shows_a_path_of_the_server(server, path, body, cause):
    answer = server.http.post(f"/v1/{path}", json=body)
    assert answer.status_code == 422
    assert cause in answer.text
    assert str(HERE) not in answer.text


@pytest.mark.parametrize(
    "state",
    [
        {"position": {"moves": []}, "features": None, "decision": None},
        {"position": None, "features": [0, 0], "decision": {"kind": "yes-no"}},
    ],
)
def test_one_class_may_serve_for_both_forms_of_a_state(server, state):
    assert server.http.post("/v1/bots/bot/decide", json={"state": state}).status_code == 200


def test_a_hang_stops_its_table_however_often_that_is_read(server):
    url, tokens = open_table(server, ANN, BEN, turn_seconds=2)
    move(server, url, tokens[0], 1, "trap")

    def is_stopped(_):
        return wait_for(lambda: server.http.get(url).json()["status"] == "stopped", 30)

    with ThreadPoolExecutor(42) as readers:
        assert all(readers.map(is_stopped, range(42)))
    assert "did not answer" in server.http.get(url).json()["fault"]
    assert url.rpartition("/")[2] in server.log
    assert "in apply" in server.log
    other, tokens = open_table(server, ANN, PASSER)
    assert move(server, other, tokens[0], 1, "pass").json()["turn"] == 2
    wait_for(lambda: is_idle(server), 30)


def test_endless_searches_hold_up_no_table_and_stop_when_nobody_follows_them(server):
    abandoned = [open_table(server, ENDLESS, ANN)[0] for _ in range(48)]
    with asking(server, "/v1/tables", {"seats": [ENDLESS, ENDLESS]}, 2):
        url, tokens = open_table(server, ANN, {"bot": "pondering"})
        assert move(server, url, tokens[0], 1, "pass").json()["waiting_for"] == [0]
        of_bots, _ = open_table(server, {"bot": "pondering"}, PASSER)
        assert server.http.get(of_bots).json()["status"] == "finished"
    wait_for(lambda: is_idle(server), 30)

    (server.folder / "searching").unlink()
    with server.http.stream("GET", f"{abandoned[0]}/events"):
        wait_for((server.folder / "searching").exists, 30)
    wait_for(lambda: is_idle(server), 30)


def test_a_batch_that_cannot_meet_its_deadline_is_refused_then(server):
    late = server.http.post(BATCH, json={"states": SLOW_TO_READ, "deadline_ms": 50})
    assert late.status_code == 422
    assert late.json()["detail"].startswith("deadline_ms: only ")
    lone = server.http.post(BATCH, json={"states": SLOW_TO_READ[:1], "deadline_ms": 0})
    assert len(lone.json()["decisions"]) == 1


def test_a_batch_stops_when_its_client_leaves(server):
    (server.folder / "reading").unlink(missing_ok=True)
    with asking(server, BATCH, {"states": SLOW_TO_READ}, 1):
        wait_for((server.folder / "reading").exists)
    wait_for(lambda: is_idle(server), 30)
