"""An exported module's `act`, on a port of the rules, makes the moves that Python makes."""

import json
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from browsing import program
from exported import V1, in_node, made_up, roster_for
from hypothesis import given, settings
from hypothesis import strategies as st
from manual import ROOT, blocks
from ported_games import Dice
from test_encoder import DATA, fitted
from test_export_js import assert_same

from botsys.bots.catalog import load_game
from botsys.bots.decider import Decider
from botsys.bots.roster import Roster
from botsys.encoder.choices import MoveEncoder
from botsys.encoder.data import plain
from botsys.encoder.fitting import Sample
from botsys.encoder.move import Move
from botsys.encoder.pointers import Offer
from botsys.export.encoders import described_moves, described_view
from botsys.export.javascript import RUNTIME, module_text
from botsys.export.samples import as_json
from botsys.export.transcripts import transcripts
from botsys.learning.actor import ActorTrainer
from botsys.models.registry import ModelRegistry
from botsys.models.search_file import SearchPlan
from botsys.models.valuation import Valuation

pytestmark = pytest.mark.usefixtures("short_surveys")
V2, KNAVES = V1.with_name("v2"), ROOT / "examples" / "knaves.mjs"
PORTS = f"const ports = await import({json.dumps(Path(__file__).with_name('ports.mjs').as_uri())});"
LEVELS = ["bot", "instant", "medium", "easy", "level:5", "mcts:9"]
CASES = {
    "connectFour": ("board", "minimax"),
    "medley": ("medley", "rollouts"),
    "dice": ((Dice, "mlp", Valuation("score", 3.0, 5.0, running=True), ActorTrainer), "rollouts"),
    "spielPig": (
        ("openspiel:pig(winscore=12)", "mlp", Valuation("win", picks_moves=True)),
        "rollouts",
    ),
    "knaves": ((KNAVES, "mlp", Valuation("win", running=True), ActorTrainer), "policy-rollouts"),
    "noughts": (V2 / "noughts-finished", None),
    "gamble": (V2 / "gamble-unfinished", None),
    "keeping": (V2 / "keeping", None),
}
_FOLDER = TemporaryDirectory()


@cache
def exported(port):
    """The roster, the names of its bots, and the folder of their module."""
    (models, search), folder = CASES[port], Path(_FOLDER.name, port)
    folder.mkdir()
    program("esbuild" if port == "knaves" else "node")
    if search is None:  # As an earlier release trained it.
        (bots := folder / "bots.toml").write_text('["*".searcher]\nmodels = "bot"\nsearch = 10\n')
        roster = Roster(load_game(V2 / "games" / f"{port}.py"), ModelRegistry(models), bots)
        names = [*roster.names(), "mcts:60"]
        names.remove("mcts")
    else:
        if isinstance(models, str):
            game, source = roster_for(models).spec, roster_for(models).registry.root
            shutil.copytree(source, folder / "models")
        else:
            made_up(folder / "models", game := load_game(models[0]), *models[1:])
        registry, names = ModelRegistry(folder / "models"), LEVELS
        SearchPlan(search=search, budget=30).write(registry.load(game.slug, "bot").folder)
        roster = Roster(game, registry)
    (folder / "bot.mjs").write_text(module_text(roster, names))
    return roster, names, folder


@pytest.mark.parametrize("port", CASES)
def test_every_bot_makes_pythons_moves(port):
    roster, names, folder = exported(port)
    games = [*transcripts(roster.game, {name: roster.get(name) for name in names}, 2, 3)]
    moves = [step["bots"] for game in games for step in game["steps"] if "bots" in step]
    assert len({json.dumps([each[name] for each in moves]) for name in names}) > 1
    script = f"{PORTS} return exported.firstDifference(ports.{port}, given);"
    assert in_node(folder, script, {"games": games}) is None


def test_the_docs_scripts_run_as_written(tmp_path):
    roster, _, folder = exported("knaves")
    shutil.copytree(folder, tmp_path / "out")
    shutil.copy(KNAVES, tmp_path)
    games = [*transcripts(roster.game, {}, 1)]
    (tmp_path / "out" / "vectors.json").write_text(json.dumps({"games": games}))
    acting, porting, *_ = blocks("export.md", "js")
    (tmp_path / "acting.mjs").write_text(acting)
    (tmp_path / "main.mjs").write_text(f"""{porting}
        import {{ easyMove, strongMove }} from "./acting.mjs";
        const state = rules.deal([], {{ sample: (cards) => cards, randrange: () => 0 }});
        console.log([easyMove, strongMove].every((move) => state.hands[0].includes(move(state))));
    """)
    said = subprocess.check_output([program("node"), "main.mjs"], cwd=tmp_path, text=True)
    assert said == "The port agrees with Python.\ntrue\n"


FAULTS = {
    "observe: (s, seat) => ({ ...medley.observe(s, seat), turn: s.turn + (s.turn > 3) })": (
        r"games\[0\].steps\[\d+\], after seat 0 picks .*: in the view, `turn` is 5, and in Python 4"
    ),
    "score: (s, seat) => s.points[seat] * 2": r"steps\[1\], .* seat 0's score is",
    "winners: () => []": "share of the win",
    "resample: () => {}": r"steps\[0\], after `deal`: after `resample`, the next seat's `hand",
    "decision: (s) => [1, medley.decision(s)[1]]": "the seat to move is 1, and in Python 0",
    'decision: () => [0, { kind: "yes-no", name: "gamble" }]': 'and in Python "play" \\(choice',
    'decision: () => [0, { kind: "choice", name: "play", moves: [1, 2] }]': "the list of options",
    "clone: (s) => ({ ...s, played: [...s.played], hands: structuredClone(s.hands) })": "`clone`",
}


def test_the_vectors_find_a_ports_first_difference():
    roster, _, folder = exported("medley")
    games = [*transcripts(roster.game, {"instant": roster.get("instant")})]
    faulty = ", ".join(f"{{ ...medley, {fault} }}" for fault in FAULTS)
    script = f"{PORTS} const {{ medley }} = ports;"
    script += f"return [{faulty}].map((rules) => exported.firstDifference(rules, given));"
    found = in_node(folder, script, {"games": games})
    for wanted, said in zip(FAULTS.values(), found, strict=True):
        assert re.search(wanted, said or ""), (wanted, said)


def test_an_answer_is_the_routes_and_a_deadline_ends_a_search():
    roster, names, folder = exported("connectFour")
    script = f"""{PORTS}
        const rules = ports.connectFour, state = rules.deal();
        for (const column of [3, 3, 4]) rules.apply(state, column);
        const answers = given.map((name) => exported.bot(name).answer(rules, state, {{ seed: 0 }}));
        const hurried = exported.answer({{ default: rules }}, state, {{ deadlineMs: 0 }});
        return [answers, hurried, exported.act(rules, state, {{ seed: 0 }})];
    """
    answers, hurried, action = in_node(folder, script, names)
    for name, found in zip(names, answers, strict=True):
        wanted = Decider(roster, name).decide({"history": [3, 3, 4]}, seed=0)
        assert_same(found, wanted, name)
        assert found["looked_ahead"]
    assert (hurried["cut_short"], action) == (True, answers[0]["action"])


def test_act_counts_the_seats_sees_no_secret_and_names_what_is_wrong():
    script = f"""{PORTS}
        const {{ act, answer }} = exported, {{ medley }} = ports;
        const state = medley.deal([{{}}, {{}}, {{}}, {{}}], {{ sample: (deck) => deck }});
        const [own, ...others] = state.hands;
        const swapped = {{ ...state, hands: [own, ...others.reverse()] }};
        const chances = (each, numPlayers) => [1, 2, 3].map((seed) =>
          exported.bot("medium").answer(medley, each, {{ seed, numPlayers }}).probabilities);
        return [
          [chances(state), chances(state, 4), chances(swapped)],
          [
            () => act(undefined, state),
            () => act({{ ...medley, resample: undefined }}, state),
            () => act({{ ...medley, observe: (s) => s }}, state),
            () => act({{ ...medley, decision: () => [0, {{ kind: "choice" }}] }}, state),
            () => act(medley, {{ ...state, turn: 28 }}),
            () => act(medley, state, {{ deadline: 5 }}),
            () => act(medley, state, {{ deadlineMs: -1 }}),
            () => act(medley, state, {{ numPlayers: 9 }}),
          ].map((call) => attempt(call).error.split(":")[0]),
        ];
    """
    (counted, told, swapped), faults = in_node(exported("medley")[2], script)
    assert counted == told == swapped
    assert faults == [
        *("rules", "rules", "rules.observe", "rules.decision.moves", "state"),
        *("options.deadline", "options.deadlineMs", "options.numPlayers"),
    ]


def test_the_encoder_reads_any_json_as_python_does():
    cases = []

    @settings(derandomize=True, deadline=None, max_examples=60, database=None)
    @given(st.lists(DATA, min_size=1, max_size=4), st.lists(DATA, max_size=2))
    def add_case(known, strange):
        moves, viewers = [*map(Move.of, known)], np.array([[1, 2]])
        view = fitted(known * 3, by_seat=[("a",)])
        samples = [Sample(move, game, 0, 1) for move in moves for game in range(2)]
        encoder = MoveEncoder.fit(samples, [Offer(Sample(plain(known), 0, 0, 1), moves)], ())
        values = as_json(plain(known + strange, typed=True))
        sent = [*map(Move.of, values)]
        wanted = {
            "views": [view.rows([each], viewers)[0].tolist() for each in values],
            "options": [*encoder.names_from_json(sent)],
            "rows": encoder.rows([sent], [values], viewers).tolist(),
        }
        cases.append((json.dumps([described_view(view), described_moves(encoder), values]), wanted))

    add_case()
    script = f"""
        const encoders = await import({json.dumps((RUNTIME / "encoder" / "encoders.js").as_uri())});
        return given.map((text) => {{
          const [view, moves, values] = eval(text), viewer = {{ seat: 1, players: 2 }};
          const views = values.map((each) => encoders.viewEncoder(view)(each, viewer));
          return {{ views, ...encoders.moveEncoder(moves)(values, values, viewer) }};
        }});
    """
    found = in_node(exported("keeping")[2], script, [text for text, _ in cases])
    for own, (text, wanted) in zip(found, cases, strict=True):
        assert own["options"] == wanted["options"], text
        for key in "views", "rows":
            np.testing.assert_allclose(np.array(own[key], float), wanted[key], err_msg=text)
