"""A tables database that a release wrote opens whole, and its games go on."""

import json
import random
import shutil
import time
from pathlib import Path

import pytest
from servers import client_for
from tabletop import BEN, any_action, bearer

FIXTURES = Path(__file__).parent / "fixtures"
STORED = FIXTURES / "v2/tables"
ANSWERS = [json.loads(line) for line in (STORED / "answers.jsonl").read_text().splitlines()]
"""For each table: its tokens, and its record as the release gave it to a watcher and a player."""
OPENSPIEL = "openspiel:kuhn_poker", "openspiel:tic_tac_toe"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Its bots have no models but the database's copies."""
    pytest.importorskip("pyspiel")
    data = tmp_path_factory.mktemp("upgraded")
    shutil.copy(STORED / "tables.sqlite", data)
    games = "bank", "pig", str(FIXTURES / "v1/games/forts.py"), *OPENSPIEL
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "time", lambda: 0.0)  # Before its tables expired.
        with client_for(data=data, game=games) as client:
            yield client


@pytest.mark.parametrize("stored", ANSWERS, ids=lambda stored: stored["name"])
def test_a_table_of_format_2_reads_as_it_did_and_plays_to_its_end(client, stored):
    url, tokens = f"/v1/tables/{stored['watcher']['table']['id']}", [*stored["tokens"]]
    player = next(filter(None, tokens), None)
    for then, headers in (stored["watcher"], {}), (stored["player"], player and bearer(player)):
        now = client.get(f"{url}/record", headers=headers).json()
        assert now["events"] == then["events"]
        assert now["table"].items() >= then["table"].items()

    if now["table"]["status"] == "waiting":
        tokens[1] = client.post(f"{url}/seats", json=BEN).json()["token"]
    rng = random.Random(0)
    while (table := client.get(url).json())["waiting_for"]:
        headers = bearer(tokens[table["waiting_for"][0]])
        decision = client.get(url, headers=headers).json()["you"]["decision"]
        move = {"turn": table["turn"], "action": any_action(decision, rng)}
        answer = client.post(f"{url}/moves", json=move, headers=headers)
        assert answer.status_code == 200, answer.text
    assert table["status"] == "finished"
