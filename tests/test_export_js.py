"""An exported module, run in Node, answers as the decide route does."""

import copy
import json
import random
import re
import shlex
import subprocess

import numpy as np
import pytest
from browsing import program
from exported import CASES, FORTS, V1, in_node, roster_for
from manual import ROOT, blocks

from botsys import BotsysError, load_bot
from botsys.bots.decider import Decider
from botsys.bots.roster import Roster
from botsys.export.javascript import exportable, module_text
from botsys.export.vectors import vectors
from botsys.learning.value import VALUE_TRAINER

DECIDE = "return given.map(({ bot, request }) => attempt(() => exported.decide(request, { bot })));"
KIND = re.compile(r"decision\.[a-z-]+(?=\.)")
"""Python names a decision's kind as if it were a field."""
JUNK = [None, True, 0, -1, 1.5, 3.0, 101, 10**16, "2", "two", "", [], [1], {}, {"label": "x"}]


def written(folder, roster, names=None):
    (folder / "bot.mjs").write_text(module_text(roster, names or exportable(roster)))
    return folder


def assert_same(found, wanted, asked):
    """The keys and their order too."""
    assert [*found] == [*wanted], (found, asked)
    for key, value in wanted.items():
        if key == "probabilities":
            assert found[key].keys() == value.keys(), asked
            assert all(abs(found[key][each] - value[each]) < 1e-9 for each in value), asked
        elif key == "picks":
            for pair in zip(found[key], value, strict=True):
                assert_same(*pair, asked)
        else:
            assert (found[key], type(found[key])) == (value, type(value)), asked


def assert_answers_alike(folder, roster, asked):
    """Both answer the same, or both refuse and name the same field. Returns how many refusals."""
    refusals, deciders = 0, {bot: Decider(roster, bot) for bot in {each["bot"] for each in asked}}
    for each, found in zip(asked, in_node(folder, DECIDE, asked), strict=True):
        try:
            assert_same(found, deciders[each["bot"]].decide(**each["request"]), each)
        except BotsysError as error:
            refusals, field = refusals + 1, str(error).partition(":")[0]
            assert "error" in found, (error, each)
            if field.startswith(("state", "rules")):
                assert found["error"].startswith(KIND.sub("decision", field)), (error, found)
    return refusals


@pytest.mark.parametrize("case", CASES)
def test_the_module_gives_its_test_vectors_answers(case, tmp_path):
    roster = roster_for(case)
    names = exportable(roster)
    made = vectors(roster, names, -(-300 // len(names)))
    script = "return [given.decisions.map(({ bot, request }) => exported.bot(bot).decide(request)),"
    script += "given.values.map(({ position }) => exported.value(position))];"
    answers, values = in_node(written(tmp_path, roster), script, made)
    assert len(answers) >= 300
    for found, vector in zip(answers, made["decisions"], strict=True):
        assert_same(found, vector["answer"], vector)
    policies = {each.name for each in roster.get("bot").trainers if each.model_set == "bot"}
    assert policies <= {answer["trainer"] for answer in answers}
    assert values == pytest.approx([vector["value"] for vector in made["values"]], abs=1e-9)
    assert bool(values) == (VALUE_TRAINER in roster.sets["bot"].models)


def bank_state(rng):
    """From the level scores and small pots where regions meet, up to the bounds."""
    most = rng.choice([3, 40, 400, 6000, 10**15])
    rounds, seats = rng.choice([1, 2, 10, 100]), rng.choice([2, 2, 3, 5, 6, 20])

    def points():
        return rng.choice([0, most, *(rng.randint(0, most) for _ in range(6))])

    def past():
        return {key: rng.choice([None, points()]) for key in rng.sample(["banked_at", "passed"], 2)}

    seat, share = rng.randrange(seats), rng.choice([0, 0.5, 1])
    players = [
        {"score": points(), "banked": at != seat and rng.random() < share} for at in range(seats)
    ]
    for player in rng.sample(players, 2):
        player["history"] = [past() for _ in range(rng.randrange(3))]
    table = {"round": rng.randint(1, rounds), "rounds": rounds, "roll": rng.randint(1, 9)}
    return table | {"pot": points(), "seat": seat, "players": players}


@pytest.mark.parametrize("case", ["bank", "released bank", "q-table"])
def test_batches_of_bank_states_up_to_the_bounds(case, tmp_path):
    roster, rng = roster_for(case), random.Random(case)
    rules = [None, {"safe_rolls": 0}, {"safe_rolls": 6, "seven_bonus": 900, "calls": "seat-order"}]
    states = [bank_state(rng) for _ in range(150)]
    names = [*exportable(roster), "threshold:40", "~Leader:3", "random:1", "expected-value:1.1"]
    asked = [[name, rng.choice(rules), rng.getrandbits(50) - 2**49] for name in names]
    script = """
        const [states, asked] = given;
        return asked.map(([bot, rules, seed]) =>
          exported.decideBatch({ game: "bank", states, rules, seed }, { bot }).decisions);
    """
    answers = in_node(written(tmp_path, roster), script, [states, asked])
    for (name, *options), found in zip(asked, answers, strict=True):
        wanted = Decider(roster, name).decide_batch(states, *options)
        for each in zip(found, wanted, states, strict=True):
            assert_same(*each)


def test_every_level_plays_as_in_python_at_every_table(tmp_path):
    roster, rng = roster_for("bank"), random.Random(1)
    levels = [f"level:{number}" for number in (0, 9, 33, 55, 99, 100)]
    asked = [(name, bank_state(rng)) for name in levels for _ in range(40)]
    script = "return given.map(([bot, state]) => exported.bot(bot).decide(state).probabilities);"
    found = in_node(written(tmp_path, roster), script, asked)
    for (name, state), chances in zip(asked, found, strict=True):
        wanted = Decider(roster, name).decide(state=state)["probabilities"]
        assert chances == pytest.approx(wanted, abs=1e-9), (name, state)
    refusal = in_node(tmp_path, 'return attempt(() => exported.bot("level:101"));')
    assert "from 0 to 100" in refusal["error"]


def test_the_quick_path_and_the_features_are_those_of_python(tmp_path):
    roster, rng = roster_for("bank"), random.Random(0)
    game, states = roster.game, [bank_state(rng) for _ in range(300)]
    script = """
        const { probabilities } = exported.bot("shark");
        return given.map((state) => [exported.observe(state), probabilities(state)]);
    """
    found = in_node(written(tmp_path, roster, ["shark"]), script, states)
    for places, batch, seats in game.state_schema.restore(states, None):
        seen = game.picks(batch, 1, np.arange(len(places)), seats).state
        assert [found[place][0] for place in places] == seen.tolist()
    wanted = [[*each["probabilities"].values()] for each in load_bot("shark").decide_batch(states)]
    assert np.allclose([chances for _, chances in found], wanted, 0, 1e-9)


def cards(*labels, width=2):
    return [{"label": label, "features": [at, 1e4][:width]} for at, label in enumerate(labels)]


ODD_DECISIONS = [
    {"kind": "integer", "name": "bid", "low": 0, "high": 512},  # Some places round on a tie.
    {"kind": "integer", "name": "bid", "low": -(2**53) + 1, "high": 2**53 - 1},
    {"kind": "integer", "name": "bid", "low": 4, "high": 4},
    {"kind": "integer", "name": "bid", "low": 5, "high": 4},
    {"kind": "multiple-choice", "name": "go-first", "options": ["__proto__", "7", "first", "7"]},
    {"kind": "multiple-choice", "name": "no trainer's", "options": ["a", "b"]},
    {
        "kind": "candidate",
        "name": "hire",
        "candidates": cards("pass", "W", "W #2", "W", "</script>"),
    },
    {"kind": "candidate", "name": "hire", "candidates": []},
    {"kind": "candidate", "name": "hire", "candidates": [], "may_pass": False},
    {"kind": "candidate", "name": "hire", "candidates": cards("narrow", width=1)},
    {"kind": "candidate", "name": "curriculum-pick", "candidates": cards("a")},
    {"kind": "subset", "name": "discard", "candidates": []},
    {"kind": "subset", "name": "discard", "candidates": cards("done", "b", "c"), "most": 0},
    {"kind": "subset", "name": "discard", "candidates": cards("done", "b", "c"), "fewest": 3},
    {"kind": "subset", "name": "discard", "candidates": cards("a"), "fewest": 2},
    {"kind": "assignment", "name": "march", "items": cards("a"), "slots": [], "may_skip": True},
    {"kind": "assignment", "name": "march", "items": cards("a"), "slots": []},
    {"kind": "assignment", "name": "march", "items": [], "slots": cards("skip")},
]


@pytest.mark.parametrize("case", ["patterns", "released mlp"])
def test_odd_decisions_and_temperaments(case, tmp_path):
    (tmp_path / "bots.toml").write_text(
        '[forts.wild]\nmodels = "bot"\ntemperature = 3.0\nlean = { yes = 2.0, pass = -1.0 }\n'
        '[forts.cold]\nmodels = "bot"\ntemperature = 0.0\n'
    )
    roster = Roster(roster_for(case).spec, roster_for(case).registry, tmp_path / "bots.toml")
    features = [5, 9, 11, 1, 300, -2, 1, 0]
    asked = [
        {"bot": bot, "request": {"seed": seed, "state": {"features": features, "decision": each}}}
        for each in [*ODD_DECISIONS, {"kind": "yes-no", "text": "Take a MULLIGAN?"}]
        for bot in ("bot", "wild", "cold", "random")
        for seed in (-1, 0, 2**53 - 1)
    ]
    assert 0 < assert_answers_alike(written(tmp_path, roster), roster, asked) < len(asked) / 2


def damaged(request, rng):
    """With one value replaced, or one key dropped or added."""
    request = copy.deepcopy(request)
    owner, key = request, rng.choice(sorted(request.keys() - {"seed"}))
    while (inner := owner[key]) and isinstance(inner, dict | list):
        owner, key = inner, rng.choice([*inner] if isinstance(inner, dict) else range(len(inner)))
        if rng.random() < 0.2:
            break
    change = rng.random()
    if change < 0.15:
        del owner[key]
    else:
        owner["extra" if change < 0.25 and isinstance(owner, dict) else key] = rng.choice(JUNK)
    return request


@pytest.mark.parametrize("case", ["released bank", "pig", "patterns", "medley", "another engine"])
def test_it_refuses_what_the_route_refuses_and_names_the_field(case, tmp_path):
    roster, rng = roster_for(case), random.Random(case)
    house = {"rules": {"safe_rolls": 2, "calls": "sealed"}} if "bank" in case else {}
    sound = [each["request"] | house for each in vectors(roster, ["bot"], 50)["decisions"]]
    asked = [{"bot": "bot", "request": damaged(rng.choice(sound), rng)} for _ in range(400)]
    assert 100 < assert_answers_alike(written(tmp_path, roster, ["bot"]), roster, asked) < 390


def test_a_request_may_come_in_any_form_that_a_reader_would_try(tmp_path):
    roster = roster_for("pig")
    state = roster.spec.state_schema.example
    script = """
        const { decide, decideBatch, bot, bots, value } = exported;
        const [state, random] = [given, { bot: "~Random" }];
        const draws = (call) => Array.from({ length: 40 }, (_, seed) => call(seed).action);
        return [
          [
            draws((seed) => decide({ game: "pig", seed, state, deadline_ms: 5 }, random)),
            draws((seed) => decide(state, { seed, ...random })),
            draws((seed) => bot("random").decide({ ...state, seed: BigInt(seed) })),
            draws((seed) => decideBatch([state], { seed, ...random }).decisions[0]),
          ],
          draws(() => decide(state, random)),
          decide(state, { seed: 2n ** 64n - 1n, ...random }).action,
          [
            () => decide(),
            () => decide({ game: "bank", state }),
            () => decide({ state, sed: 7 }),
            () => decide(state, { sed: 7 }),
            () => decide(state, 7),
            () => decide(state, { seed: 0.5 }),
            () => decide(state, { rules: { goal: 50 } }),
            () => decide({ ...state, score: NaN }),
            () => decideBatch([state, {}]),
            () => bot("perfect"),
            () => bot("bot:3"),
            () => bot("threshold:many"),
            () => value({ seat: 0, features: [1, 2, 3] }),
          ].map((call) => attempt(call).error),
        ];
    """
    forms, unseeded, last, errors = in_node(written(tmp_path, roster), script, state)
    decider = Decider(roster, "random")
    assert forms == [[decider.decide(state, seed=seed)["action"] for seed in range(40)]] * 4
    assert {*unseeded} == {"roll", "hold"}
    assert last == decider.decide(state, seed=2**64 - 1)["action"]
    assert [error.partition(":")[0] for error in errors] == [
        *("state.score", "game", "sed", "sed", "options", "seed", "rules", "state.score"),
        *("states.1.score", "bot", "bot", "bot", "~bot has no value model"),
    ]


def test_integers_beyond_a_double_are_big_integers(tmp_path):
    roster = roster_for("patterns")
    decision = {"kind": "integer", "name": "bid", "low": 10**18 - 999, "high": 10**18}
    script = """
        const decision = { kind: "integer", name: "bid", low: 10n ** 18n - 999n, high: 10n ** 18n };
        return String(exported.decide({ features: new Float32Array(8), decision, seed: 1 }).action);
    """
    wanted = Decider(roster, "bot").decide({"features": [0] * 8, "decision": decision}, seed=1)
    assert in_node(written(tmp_path, roster, ["bot"]), script) == str(wanted["action"])


@pytest.mark.parametrize("case", ["teams", "network"])
def test_a_finished_game_is_worth_its_stakes(case, tmp_path):
    roster = roster_for(case)
    scores = np.random.default_rng(0).integers(3, size=(60, 4)).astype(float)
    script = """
        const { value } = exported;
        const features = exported.features.map(() => 0);
        return [
          given.map((scores) => scores.map((_, seat) => value({ over: true, seat, scores }))),
          [
            { seat: 0, features },
            { seat: 0, features, scores: [1, 2] },
            { seat: 0, features: [], scores: [1, 2] },
            { seat: 9, features, scores: Array(10).fill(0) },
          ].map((position) => attempt(() => value(position)).error.split(":")[0]),
        ];
    """
    values, faults = in_node(written(tmp_path, roster, ["bot"]), script, scores.tolist())
    valuation = roster.sets["bot"].models[VALUE_TRAINER].valuation
    teams, is_for_wins = valuation.teams, valuation.goal == "win"
    stakes = 2 * teams.win_shares(scores) - 1 if is_for_wins else teams.pooled(scores)
    assert values == stakes.tolist()
    assert faults == ["position.scores", "position.next", "position.features", "position.seat"]


def test_the_docs_module_runs_as_written(botsys, tmp_path):
    botsys(*shlex.split(blocks("export.md", "sh")[0])[1:])
    (tmp_path / "main.mjs").write_text(blocks("export.md", "js")[-2])
    printed = subprocess.check_output([program("node"), "main.mjs"], cwd=tmp_path, text=True)
    assert [word in ("bank", "roll") for word in printed.split()] == [True, True]
    assert "safe_rolls?: number;" in (tmp_path / "out" / "bot.d.mts").read_text()
    stored = json.loads((tmp_path / "out" / "vectors.json").read_text())
    assert {"bot", "shark", "easy", "leader"} < {each["bot"] for each in stored["decisions"]}


def test_the_first_bot_named_is_the_one_that_decides(botsys, tmp_path):
    botsys(
        "export", ".", "--format", "js", "--game", "pig", "--bot", "~Threshold:7", "--bot", "bot"
    )
    script = "return [exported.bots, exported.decide(given).action];"
    found = in_node(tmp_path, script, {"score": 0, "rival_score": 0, "turn_total": 7})
    assert found == [["threshold:7", "bot"], "hold"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--bot", "perfect"], "~perfect cannot be exported: it plays by code"),
        (
            ["--game", ROOT / "examples" / "knaves.py", "--bot", "careful"],
            "it plays by code",
        ),
        (["--game", FORTS], "train some first"),
        (["--models", V1 / "shipped", "--bot", "easy"], "has not been measured"),
    ],
)
def test_a_bot_that_cannot_be_exported_is_refused_with_its_cause(botsys, tmp_path, flags, cause):
    assert cause in botsys("export", "out", "--format", "js", *flags, status=1).stderr
    assert not (tmp_path / "out").exists()
