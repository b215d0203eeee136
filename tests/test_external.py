"""Another engine's game: its declaration, generic decisions and posted episodes."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from duel import BID, CARDS, DECLARATION, MULLIGAN, PLANTED, declare, state
from hypothesis import given, settings
from hypothesis import strategies as st
from servers import ADMIN, TOKEN, running

from botsys import BotsysError, load_bot
from botsys.bots.catalog import load_game, trainers_of
from botsys.decisions.described import GenericState
from botsys.steps.episodes import Episode, store_episodes
from botsys.steps.log import StepLog
from botsys.steps.taken import steps_taken

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("duel")
    with running(folder, "--game", declare(folder)) as server:
        yield server


@pytest.fixture(scope="module")
def random_bot(tmp_path_factory):
    return load_bot("random", declare(tmp_path_factory.mktemp("duel")))


def post(server, *episodes):
    return server.http.post("/v1/episodes", json={"episodes": episodes}, headers=ADMIN)


def logged(folder):
    return {path.name: path.read_bytes() for path in (folder / "data").glob("*.jsonl")}


cards = st.lists(st.sampled_from([*CARDS, {"label": "pass", "features": [0]}]), max_size=4)
counts, wholes = st.integers(0, 3), st.integers(-(10**18), 10**18) | st.integers(0, 20)
SHAPES = {
    "yes-no": {},
    "multiple-choice": {"options": st.lists(st.sampled_from("abc"), max_size=4)},
    "integer": {"low": wholes, "high": wholes},
    "candidate": {"candidates": cards, "may_pass": st.booleans()},
    "subset": {"candidates": cards, "fewest": counts, "most": st.none() | counts},
    "assignment": {"items": cards, "slots": cards, "capacity": counts, "may_skip": st.booleans()},
}
decisions = st.one_of(st.fixed_dictionaries({"kind": st.just(k), **v}) for k, v in SHAPES.items())


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(decisions, st.integers(0, 100))
def test_any_answer_can_be_posted_back_as_the_picks_that_made_it(random_bot, decision, seed):
    try:
        answer = json.loads(json.dumps(random_bot.decide(state(decision), seed=seed)))
    except BotsysError as error:
        assert re.search("no legal move|options|capacity", str(error))
        return
    described = GenericState.model_validate(state(decision)).decision
    chances = [pick["probabilities"] for pick in answer["picks"]]
    chosen = described.choices_for(answer["action"])
    steps = steps_taken(described.decision(), chosen, [1.0], 1, chances)
    assert [step.action for step in steps] == [pick["option"] for pick in answer["picks"]]


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ({"state": state(MULLIGAN), "action": "Maybe"}, "not legal"),
        ({"state": state(BID), "action": 5}, "0 to 4"),
        ({"state": state(BID), "action": [1]}, "not legal"),
        ({"state": state(PLANTED[2][0]), "action": 2}, "not legal"),
        ({"state": state(PLANTED[3][0]), "action": -1}, "not legal"),
        ({"state": state(PLANTED[4][0]), "action": [0, 1]}, "not legal"),
        ({"state": state(PLANTED[5][0]), "action": [0, 0]}, "not legal"),
        ({"state": state(PLANTED[5][0]), "action": [0]}, "not legal"),
        ({"state": state(BID), "action": 1, "picks": []}, "picks"),
        ({"state": {"features": [], "decision": BID}, "action": 1}, "features"),
        ({"state": state(PLANTED[3][0] | {"candidates": [{"label": ""}]}), "action": 0}, "columns"),
    ],
)
def test_a_bad_move_is_named_and_nothing_is_stored(server, move, cause):
    before = logged(server.folder)
    good = {"id": "good", "moves": [{"state": state(BID), "action": 1, "reward": 1}]}
    refused = post(server, good, {"id": "bad", "moves": [move | {"reward": 1}]})
    assert refused.status_code == 422
    assert re.search(f"episodes.1.moves.0.*{cause}", refused.json()["detail"])
    assert logged(server.folder) == before


def test_a_decision_that_would_take_too_long_is_refused(server):
    many = [{"label": "", "features": [0] * 50}] * 256
    decision = {"kind": "assignment", "items": many, "slots": many}
    response = server.http.post("/v1/bots/bot/decide", json={"state": state(decision)})
    assert response.status_code == 413


def test_every_kind_is_learned_from_posted_outcomes(server, botsys):
    def decide(states):
        request = {"states": states, "seed": 1}
        return server.http.post("/v1/bots/bot/decide-batch", json=request).json()["decisions"]

    cases = [(state(d, x), best[x > 0]) for d, *best in PLANTED for x in (-1, 1)]
    answers = decide([asked for asked, _ in cases] * 150)
    assert all(answer["fallback"] for answer in answers)
    episodes = [
        {"id": n, "moves": [answer | {"state": asked, "reward": int(answer["action"] == best)}]}
        for n, ((asked, best), answer) in enumerate(zip(cases * 150, answers, strict=True))
    ]
    with ThreadPoolExecutor() as threads:
        posts = list(threads.map(lambda _: post(server, *episodes).json(), range(2)))
    assert sorted((each["stored"], each["repeated"]) for each in posts) == [(0, 1800), (1800, 0)]
    assert sum(lines.count(b"\n") for lines in logged(server.folder).values()) == 1800
    assert "another episode" in post(server, episodes[1] | {"id": 0}).text
    assert server.http.post("/v1/episodes", json={"episodes": []}).status_code == 401

    game = server.folder / "duel.toml"
    botsys("retrain", "--game", game, "--data", server.folder / "data")
    bot = load_bot("bot", str(game), "models")
    for asked, best in cases:
        actions = [decided["action"] for decided in bot.decide_batch([asked] * 50, seed=1)]
        assert actions.count(best) > 35, asked
    assert bot.decide(state({"kind": "yes-no", "phase": "setup"}))["fallback"]


CRASH = """
import os, sys
from pathlib import Path
from botsys.steps.episodes import Episode, StepLog, store_episodes
class Dying(StepLog):
    def append(self, lines):
        super().append(lines[:2])
        os._exit(9)
folder = Path(sys.argv[1])
lines = {StepLog(folder / "a"): b"two\\n", Dying(folder / "b"): b"two\\n"}
store_episodes(folder / "ledger", [Episode("2", b"", lines)])
"""


def test_an_episode_cut_off_by_a_crash_is_stored_once_when_posted_again(tmp_path):
    logs = StepLog(tmp_path / "a"), StepLog(tmp_path / "b")
    logs[0].append(b"by hand")
    store_episodes(tmp_path / "ledger", [Episode("1", b"", dict.fromkeys(logs, b"one\n"))])
    assert subprocess.run([sys.executable, "-c", CRASH, tmp_path]).returncode == 9
    again = [Episode("2", b"", dict.fromkeys(logs, b"two\n"))] * 2
    assert store_episodes(tmp_path / "ledger", again) == 1
    assert [log.path.read_text() for log in logs] == ["by hand\none\ntwo\n", "one\ntwo\n"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"duel"', '"../x"', "name"),
        ('"duel"', '"bank"', "installed game"),
        ('["x"]', '["x", "x"]', "twice"),
        ('"yes-no"', '"boolean"', "decisions.attack.kind"),
        ('options = ["Yes", "No"]', "", "needs `options`"),
        ('phase = "combat"', "high = 1", "does not go with"),
        ("decisions.block", "decisions.Bid", "differ only in case"),
    ],
)
def test_a_bad_declaration_is_refused_with_its_cause(tmp_path, old, new, cause):
    (tmp_path / "duel.toml").write_text(DECLARATION.replace(old, new))
    with pytest.raises(BotsysError, match=f"duel.toml.*{cause}"):
        trainers_of(load_game(str(tmp_path / "duel.toml")))


def test_self_play_is_refused_before_it_writes_anything(botsys, tmp_path):
    fault = botsys("train", "--game", declare(tmp_path), "--workers", 1, status=1).stderr
    assert "its own engine" in fault
    assert [path.name for path in tmp_path.iterdir()] == ["duel.toml"]


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
def test_the_node_example_clearly_beats_its_starting_point(serve, tmp_path):
    server = serve("--game", EXAMPLES / "skirmish.toml")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    env = {**os.environ, "BOTSYS_ADMIN_TOKEN": TOKEN, "PATH": path}
    command = ["node", EXAMPLES / "skirmish.mjs", server.url, "1000", "1"]
    ran = subprocess.run(
        command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=600
    )
    assert ran.returncode == 0, ran.stderr
    before, after = map(float, re.findall(r"([\d.]+)%", ran.stdout))
    assert after > before + 8
