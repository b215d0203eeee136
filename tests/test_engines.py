"""Games whose rules run in another process."""

import json
import random
import shlex
import shutil
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np
import psutil
import pytest
from browsing import program
from manual import ROOT, blocks
from servers import client_for, wait_for

import botsys
from botsys import BotsysError
from botsys.adapters.engines.session import _sessions, session_of
from botsys.bots.catalog import load_game
from botsys.bots.roster import Roster
from botsys.engine.play import play
from botsys.evaluation.checks.secrecy import check_secrecy
from botsys.evaluation.match import sample_games
from botsys.training import run
from botsys.training.folders import RunFolders

pytestmark = pytest.mark.usefixtures("short_surveys")
EXAMPLES, GSON = ROOT / "examples", Path("/usr/share/java/gson.jar")
TWENTY = blocks("engines.md", "js")[0]


def module(folder, source, name="game.mjs"):
    program("esbuild")
    (folder / name).write_text(source)
    return load_game(folder / name)


def toy(folder, timeout=20):
    command = [sys.executable, "-S", str(Path(__file__).with_name("toy_engine.py"))]
    (folder / "toy.toml").write_text(f"command = {json.dumps(command)}\ntimeout = {timeout}")
    return folder / "toy.toml"


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def endings(game, bot=None):
    return game.scores(play(sample_games(game, range(20), *filter(None, [bot])))).tolist()


def test_a_port_plays_and_imagines_the_games_that_python_does():
    program("esbuild")

    def story(game):
        look, tried = game.look_ahead, []

        def try_options(answers):
            results = look.afterstates(*look.determinized(answers.picks.origin))
            tried.extend(game.observe(each.state, each.seat) for each in results.positions)

        play(sample_games(game, range(2)), try_options)
        return endings(game), endings(game, Roster(game).get("careful")), json.dumps(tried)

    assert story(load_game(EXAMPLES / "knaves.mjs")) == story(load_game(EXAMPLES / "knaves.py"))


def test_forced_moves_go_on_with_the_luck_of_the_move_before(tmp_path):
    class Dice(botsys.PlainGame):
        perfect_information = True

        def deal(self, loadouts, rng):
            return [rng.randint(1, 99)]

        def decision(self, throws):
            moves = [0, 1] if len(throws) % 3 == 0 else [0]
            return (0, botsys.Choice("up", moves)) if len(throws) < 9 else None

        def apply(self, throws, bonus, rng):
            throws.append(rng.randint(1, 99) + bonus)

        def score(self, throws, seat):
            return sum(throws[seat::2])

    source = """export const dice = {
      perfectInformation: true,
      deal: (loadouts, rng) => [rng.randint(1, 99)],
      decision: ({ length }) =>
        length < 9 ? [0, { kind: "choice", name: "up", moves: length % 3 ? [0] : [0, 1] }] : null,
      apply: (throws, bonus, rng) => [...throws, rng.randint(1, 99) + bonus],
      score: (throws, seat) => throws.reduce((sum, each, at) => sum + each * (at % 2 === seat), 0),
    };"""
    assert endings(module(tmp_path, source)) == endings(Dice())


def test_typescript_may_import_print_throw_its_own_dice_and_offer_its_own_objects(tmp_path):
    (tmp_path / "cards.ts").write_text("export const card = () => ({ rank: Math.random() });")
    source = """import { card } from "./cards";
    type State = { hand: { rank: number }[]; seen: Set<string> };
    export default {
      players: 1,
      deal: (): State => ({ hand: [card(), card(), card()], seen: new Set(["ace"]) }),
      decision: ({ hand }: State) =>
        hand[1] ? [0, { kind: "choice", name: "drop", moves: hand }] : null,
      apply({ hand }: State, dropped) {
        console.log("drops", dropped);
        process.stdout.write("and says so");
        if (!hand.includes(dropped)) throw new Error("it is another game's card");
        hand.splice(hand.indexOf(dropped), 1);
      },
      score: ({ hand }: State) => hand[0].rank,
      perfectInformation: true,
    };"""
    game = module(tmp_path, source, "drop.ts")
    assert endings(game) == endings(game)
    assert len({*np.ravel(endings(game))}) == 20
    assert np.mean(endings(game, Roster(game).get("mcts:12"))) > np.mean(endings(game))
    assert game.observe(game.deal([{}], random.Random(0)), 0)["seen"] == ["ace"]


def test_the_docs_module_is_checked_trained_and_served(botsys, tmp_path, caplog):
    module(tmp_path, TWENTY, "twenty.mjs")
    check, train, _ = (shlex.split(line)[1:] for line in blocks("engines.md", "sh")[0].splitlines())
    assert "passes every check" in botsys(*check).stdout
    botsys(*train, "--generations=2", "--games=200", "--workers=1")
    shared = "--game=twenty.mjs", "--models=twenty-models", "--workers=1", "--json"
    report = botsys("evaluate", *shared, "--opponents=random", "--games=200").stdout
    assert json.loads(report)["win_rate"] > 0.6
    nothing_fits = botsys("evaluate", *shared, "--bot=rule", "--games=20", "--rule=limit=0").stdout
    assert json.loads(nothing_fits)["win_rate"] == 0.5

    with client_for(game=["twenty.mjs"], models="twenty-models") as client:
        behind = {"totals": [15, 4], "seat": 1, "limit": 20}
        assert client.post("/v1/bots/bot/decide", json={"state": {"position": behind}}).json()[
            "action"
        ]
        refusal = client.post("/v1/bots/bot/decide", json={"state": {"position": {"seat": 0}}})
        assert refusal.status_code == 422
        assert "twenty.mjs" not in refusal.text
        assert "twenty.mjs, line 9: TypeError" in caplog.text
        for name in "twenty.mjs", "javascript:twenty.mjs", str(toy(tmp_path)):
            assert (
                client.post("/v1/tables", json={"game": name, "seats": [{}, {}]}).status_code == 404
            )


def test_a_module_has_a_rules_card(tmp_path):
    source = TWENTY.replace("houseRules:", 'rulesText: "Get near 20.", houseRules:')
    assert load_game(module(tmp_path, source)).rules_text == "Get near 20."


def test_act_takes_the_state_as_json(tmp_path):
    bot = botsys.load_bot("rule", module(tmp_path, TWENTY))
    assert [bot.act({"totals": [n, 0], "seat": 0, "limit": 20}) for n in (11, 12)] == [True, False]
    with pytest.raises(BotsysError, match="as JSON data"):
        bot.act(object())


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("export const cards = [];", "must export one game.*It has none"),
        ("export default { deal() {}, apply() {} };", "must define decision, score, observe; or"),
        ("import 'no-such-package';", 'Could not resolve "no-such-package"'),
        ("\n\nthrow new Error('no deck');", r"game\.mjs, line 3: Error: no deck"),
        ("export const game = { moves: {} };", "npm install boardgame.io"),
        (TWENTY.replace("state.seat++", "state.turn.end()"), r"game\.mjs, line 12: TypeError"),
        (TWENTY.replace("houseRules", "players: [3, 2], houseRules"), "the fewest, and then"),
        (TWENTY.replace("state.seat++", "process.exit(4)"), "exited with status 4"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_module_is_refused_with_its_line(tmp_path, source, cause):
    with pytest.raises(BotsysError, match=cause):
        endings(module(tmp_path, source))


def test_what_is_missing_is_named(tmp_path, monkeypatch):
    (tmp_path / "game.js").write_text(TWENTY)
    (tmp_path / "game.toml").write_text('command = ["./engine"]')
    node = program("node")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BotsysError, match=r"install it from nodejs\.org"):
        load_game(tmp_path / "game.js")
    (tmp_path / "node").symlink_to(node)
    with pytest.raises(BotsysError, match="npm install --save-dev esbuild"):
        load_game(tmp_path / "game.js")
    with pytest.raises(BotsysError, match=r"cannot run '\./engine'"):
        load_game(tmp_path / "game.toml")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "exited with status 3 before it answered `apply`"),
        ("hang", "hangs: it has not answered `apply` in 2 seconds"),
        ("print", "printed 'Ann draws a card', which is not JSON"),
    ],
)
def test_a_failed_engine_is_quoted_and_ended_with_its_children(tmp_path, fault, cause):
    game = load_game(toy(tmp_path, timeout=2 if fault == "hang" else 20))
    (tmp_path / "fault").write_text(fault)
    with pytest.raises(BotsysError, match=rf"toy\.toml: the engine {cause}(?s:.*)deck is on fire"):
        endings(game)
    pids = [*map(int, (tmp_path / "pids").read_text().split())]
    wait_for(lambda: all(map(is_gone, pids)), 10)


def test_nonsense_is_refused_by_name(tmp_path):
    game = load_game(toy(tmp_path))
    usual = endings(game)
    for fault, cause in {
        "seat": "the seat must be a number from 0 to 1",
        "kind": "'maybe'",
        "moves": "moves: List should have at least 1 item",
        "empty": "it has no 'decision'",
        "unscored": "a final score is missing",
        "refusal": r"toy\.toml: no such card",
        "number": "where a list of 20 JSON objects was due",
    }.items():
        (tmp_path / "fault").write_text(fault)
        with pytest.raises(BotsysError, match=cause):
            endings(game)
    (tmp_path / "fault").unlink()
    assert endings(game) == usual


def test_a_crash_loses_no_finished_generation(tmp_path):
    game, asked = load_game(toy(tmp_path)), {"generations": 2, "games": 48}
    assert game.look_ahead is None

    def crash_after_the_first(metrics, *_):
        if metrics.generation == 1:
            (tmp_path / "fault").write_text("crash")

    folders, resumed = RunFolders.of(game, tmp_path / "models", None), []
    with pytest.raises(BotsysError, match="deck is on fire"):
        run.train(folders, asked, report=crash_after_the_first)
    (tmp_path / "fault").unlink()
    run.train(folders, {}, resume=True, report=lambda metrics, *_: resumed.append(metrics))
    assert [metrics.generation for metrics in resumed] == [2]


def test_a_table_outlives_its_engine(tmp_path):
    with client_for(game=[str(toy(tmp_path))], data=tmp_path / "data") as client:
        table = client.post("/v1/tables", json={"seats": [{"name": "A"}, {"name": "B"}]}).json()

        def call(seat, number):
            url, token = f"/v1/tables/{table['id']}", table["tokens"][seat]
            body = {"turn": client.get(url).json()["turn"], "call": number}
            return client.post(
                f"{url}/moves", json=body, headers={"Authorization": f"Bearer {token}"}
            )

        call(0, 2)
        (session,) = (each for each in _sessions.values() if each.launch.file.parent == tmp_path)
        session.close()
        assert call(1, 1).json()["scores"] == [2, 1]


def test_a_state_outlives_a_crash_in_another_game(tmp_path):
    game, rng = load_game(toy(tmp_path)), random.Random(0)
    state, other = (game.deal([{}, {}], rng) for _ in range(2))
    game.apply(state, 2, rng)
    assert game.decision(state)[0] == 1
    (tmp_path / "fault").write_text("crash")
    game.apply(other, 1, rng)
    with pytest.raises(BotsysError, match="status 3"):
        game.decision(other)
    (tmp_path / "fault").unlink()
    assert game.observe(state, 1) == {"named": 1}


def test_an_engine_is_kept_only_while_it_holds_a_state(tmp_path, monkeypatch):
    monkeypatch.setattr("botsys.adapters.engines.session.IDLE_SECONDS", 0.25)
    game = load_game(toy(tmp_path))
    state, idle = game.deal([{}, {}], random.Random(0)), session_of(load_game(toy(tmp_path)).launch)
    game.decision(state)
    wait_for(lambda: idle.is_closed)
    session = state.session
    assert not session.is_closed
    del state
    wait_for(lambda: session.is_closed)


def test_the_java_example_builds_and_has_pythons_rules(tmp_path, caplog):
    if not GSON.exists():
        pytest.skip(f"needs {GSON}")
    program("javac")
    shutil.copytree(EXAMPLES / "java", tmp_path, dirs_exist_ok=True)
    shutil.copy(GSON, tmp_path)
    for line in blocks("engines.md", "sh")[1].splitlines()[:2]:
        subprocess.run(shlex.split(line), cwd=tmp_path, check=True)
    java, python = load_game(tmp_path / "knaves.toml"), load_game(EXAMPLES / "knaves.py")
    check_secrecy(java, java.look_ahead, 12)
    assert not caplog.records
    rng, bots = random.Random(0), [botsys.load_bot("careful", game) for game in (java, python)]
    for _ in range(2):
        table = python.deal([{}] * 4, rng)
        state = java.from_json(asdict(table))
        while asked := python.decision(table):
            assert [*java.decision(state)[1].options] == [*asked[1].options]
            assert java.observe(state, asked[0]) == python.observe(table, asked[0])
            assert bots[0].act(asdict(table)) == bots[1].act(table)
            card = rng.choice(asked[1].options)
            java.apply(state, card, rng)
            python.apply(table, card, rng)
        assert [java.score(state, seat) for seat in range(4)] == table.points
