"""The decide routes and the server's guards, through one real server."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from servers import ADMIN, TOKEN, offer_http2, running, wait_for

from botsys import load_bot
from botsys.bots.catalog import load_game
from botsys.games.bank.request import SCHEMA
from botsys.server.http.bodies import MAX_BULK_BODY

EXAMPLES = Path(__file__).parents[1] / "examples"
STATE = dict(SCHEMA.example)
DECIDE, BATCH = "/v1/bots/bot/decide", "/v1/bots/bot/decide-batch"
FEATURES = [0] * len(load_game(EXAMPLES / "skirmish.toml").features)
ORIGIN = "https://game.example"
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    games = "--game", "bank", "pig", EXAMPLES / "skirmish.toml"
    env = {"BOTSYS_CORS_ORIGINS": f"{ORIGIN}/, https://b.example", "PYTHONPROFILEIMPORTTIME": "1"}
    with running(tmp_path_factory.mktemp("api"), *games, env=env) as server:
        yield server


def test_decide_answers_as_the_library_does(server):
    request = {"game": "bank", "seed": 7, "state": STATE, "rules": {"seven_bonus": 50}}
    answer = server.http.post("/v1/bots/~BOT/decide", json=request).json()
    assert answer == load_bot().decide(STATE, {"seven_bonus": 50}, seed=7)
    assert [*answer][:4] == ["action", "probabilities", "trainer", "model_version"]
    assert [*answer.items()][4:] == [("fallback", False), ("looked_ahead", False)]
    pinned = server.http.post(f"/v1/bots/bot@{answer['model_version']}/decide", json=request)
    assert pinned.json() == answer
    assert "sklearn" not in server.log and "uvicorn" in server.log  # The log lists every import.


def test_a_batch_keeps_its_order_up_to_the_limit(server):
    player = {"score": 0, "banked": False}
    states = [STATE | {"pot": n % 300, "players": [player] * (2 + n % 3)} for n in range(10_000)]
    answer = server.http.post("/v1/bots/threshold:200/decide-batch", json={"states": states})
    banks = [decided["action"] == "bank" for decided in answer.json()["decisions"]]
    assert banks == [state["pot"] >= 200 for state in states]
    assert server.http.post(BATCH, json={"states": [*states, STATE]}).status_code == 413
    assert server.http.post(BATCH, json={"states": []}).json() == {"decisions": []}
    refused = server.http.post(BATCH, json={"states": [STATE, STATE | {"pot": -1}]})
    assert refused.json()["detail"].startswith("states.1.pot")


def test_every_example_in_openapi_is_answered(server):
    paths = server.http.get("/openapi.json").json()["paths"]
    for path in ("/v1/bots/{name}/decide", "/v1/bots/{name}/decide-batch"):
        examples = paths[path]["post"]["requestBody"]["content"]["application/json"]["examples"]
        assert set(examples) == {"bank", "pig", "skirmish"}
        for example in examples.values():
            assert server.http.post(path.format(name="bot"), json=example["value"]).is_success


@pytest.mark.parametrize(
    ("bot", "game"),
    [
        ("nobody", "bank"),
        ("..%2Fx", "bank"),
        ("bot@..", "bank"),
        ("bot@%00", "bank"),
        ("threshold:nan", "bank"),
        ("bot", "../x"),
        ("bot", str(EXAMPLES / "skirmish.toml")),
        ("bot", "openspiel:tic_tac_toe"),
    ],
)
def test_unknown_names_get_404(server, bot, game):
    response = server.http.post(f"/v1/bots/{bot}/decide", json={"game": game, "state": STATE})
    assert response.status_code == 404


@pytest.mark.parametrize("value", ["NaN", "1e999", "9" * 5000, '"\\ud800"', "[" * 5000, "\x00"])
def test_hostile_values_get_422_on_every_kind_of_route(server, value):
    for path, body in (
        (DECIDE, {"state": STATE | {"pot": "?"}}),
        (DECIDE, {"state": STATE, "seed": "?"}),
        (DECIDE, {"state": STATE, "rules": {"calls": "?"}}),
        ("/v1/races", {"bots": ["bot", "?"]}),
        ("/v1/training", {"learning_rate": "?"}),
    ):
        content = json.dumps(body).replace('"?"', value)
        response = server.http.post(path, content=content, headers=JSON | ADMIN)
        assert response.status_code == 422, response.text


@pytest.mark.parametrize("is_chunked", [False, True])
def test_an_offer_of_http2_is_ignored_and_the_body_is_read(server, is_chunked):
    request = {"state": STATE, "seed": 7}
    wanted = 200, server.http.post(DECIDE, json=request).json()
    assert offer_http2(server, DECIDE, request, is_chunked) == [wanted] * 3


def skirmish(decision, **beside):
    return {"game": "skirmish", "state": {"features": FEATURES, "decision": decision}, **beside}


ALL_KINDS = {"options": [], "candidates": [], "low": 0, "high": 0, "may_pass": True, "items": None}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (DECIDE, skirmish({"kind": "yes-no", "name": "keep", "phase": None, "text": None})),
        (DECIDE, skirmish({"kind": "candidate", "candidates": None, "may_pass": None})),
        (DECIDE, skirmish({"kind": "subset", "candidates": [{"label": "", "features": None}]})),
        (DECIDE, skirmish({"kind": "yes-no", **ALL_KINDS})),
        (DECIDE, {"game": "", "state": STATE, "rules": {"safe_rolls": None, "calls": ""}}),
        (BATCH, {"states": None}),
        ("/v1/races", {"game": "", "bots": ["random", "random"], "games": 2, "seed": None}),
        ("/v1/tables", {"seats": [{"name": "Ann", "bot": ""}, {"name": ""}], "rules": None}),
    ],
)
def test_unset_fields_may_be_written_as_csharp_and_go_write_them(server, path, body):
    answer = server.http.post(path, json=body)
    assert answer.is_success, answer.text


@pytest.mark.parametrize("extra", [{"phaze": None}, {"optoins": []}, {"options": ["a", "b"]}])
def test_a_misspelt_field_or_a_filled_one_of_another_kind_is_refused(server, extra):
    answer = server.http.post(DECIDE, json=skirmish({"kind": "yes-no", **extra}))
    assert answer.status_code == 422
    assert next(iter(extra)) in answer.json()["detail"]


def test_oversized_bodies_get_413(server):
    def chunks(size):  # With no Content-Length to go by.
        yield from [b" " * 65_536] * (size // 65_536 + 1)

    for path, content in (
        (DECIDE, b" " * 300_000),
        (DECIDE, chunks(300_000)),
        ("/v1/races", chunks(300_000)),
        (BATCH, chunks(MAX_BULK_BODY)),
        (BATCH, b"[" + b"[]," * 2_000_000),
    ):
        response = server.http.post(path, content=content, headers=JSON)
        assert response.status_code == 413


def test_only_listed_origins_may_call(server):
    def allowed(origin):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        return server.http.options(DECIDE, headers=headers).headers.get(
            "access-control-allow-origin"
        )

    assert allowed(ORIGIN) == ORIGIN
    assert allowed("https://other.example") is None


def test_the_example_client_plays_a_whole_game(server):
    client = [sys.executable, "-I", "-S", EXAMPLES / "decide_client.py", server.url]
    played = subprocess.run(client, capture_output=True, text=True, check=True).stdout
    assert "Round 10:" in played and "Winner: " in played


@pytest.mark.parametrize("client", ["decide_client.py", "table_client.py"])
def test_an_example_client_explains_itself_and_a_refusal(server, client):
    def run(argument):
        command = [sys.executable, EXAMPLES / client, argument]
        return subprocess.run(command, capture_output=True, text=True)

    assert run("--help").stdout.startswith("usage:")
    assert run(f"{server.url}/nowhere").stderr.startswith("The server refused")


@pytest.mark.parametrize("route", ["/v1/races", "/v1/tables"])
def test_a_body_sent_as_a_form_is_asked_for_its_content_type(server, route):
    as_curl_does = {"Content-Type": "application/x-www-form-urlencoded"}
    response = server.http.post(route, content="{}", headers=as_curl_does)
    assert response.status_code == 422
    assert "Content-Type: application/json" in response.json()["detail"]


GATED_GAME = """
import time
from http.client import HTTPResponse
from pathlib import Path
from botsys.engine.bot import RandomBot
from botsys.bots.catalog import load_game
from botsys.games.pig.game import Pig

class Waiting(RandomBot):
    slow = True
    def probabilities(self, picks):
        Path(f"waiting-{min(len(picks), 2)}").touch()
        while not Path("go").exists():
            time.sleep(0.01)
        return super().probabilities(picks)

class Gated(Pig):
    strategies = {**Pig.strategies, "perfect": Waiting}
"""


def test_a_slow_bot_and_a_race_hold_up_no_other_request(serve, tmp_path):
    (tmp_path / "gated.py").write_text(GATED_GAME)
    server = serve("--game", "gated.py")
    paths = server.http.get("/openapi.json").json()["paths"]
    content = paths["/v1/bots/{name}/decide"]["post"]["requestBody"]["content"]
    request = content["application/json"]["examples"]["pig"]["value"]
    with ThreadPoolExecutor() as threads:
        slow = [
            threads.submit(server.http.post, "/v1/bots/perfect/decide", json=request),
            threads.submit(
                server.http.post, "/v1/races", json={"bots": ["perfect", "random"], "games": 100}
            ),
        ]
        try:
            wait_for(lambda: len(list(tmp_path.glob("waiting-*"))) == 2)
            assert server.http.post("/v1/bots/random/decide", json=request).is_success
            assert not any(each.done() for each in slow)
        finally:
            (tmp_path / "go").touch()
        assert all(each.result().is_success for each in slow)


def test_schemathesis_finds_no_server_error(server, tmp_path):
    # Pinned names get past the 404s. Streams never end, so they are left out.
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"path.name" = "bot"\n')
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
    command += ["--checks=not_a_server_error", "--phases=examples,fuzzing", "--max-examples=12"]
    command += ["--seed=1", "--generation-database=none", "--suppress-health-check=all"]
    command += ["--exclude-path-regex=events$", "--request-timeout=120"]
    command += [f"--header=Authorization: Bearer {TOKEN}"]
    try:
        fuzzed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    finally:
        server.http.delete("/v1/training", headers=ADMIN)
    assert fuzzed.returncode == 0, fuzzed.stdout + fuzzed.stderr
    assert "Traceback" not in server.log
