"""Games in their authors' files: the tutorial, loading, workers and check-game."""

import io
import json
import re
import shlex
import shutil
import textwrap

import numpy as np
import pytest
from manual import ROOT, blocks

import botsys as package
from botsys.bots.catalog import load_game
from botsys.engine.bot import RandomBot
from botsys.evaluation.checks.conformance import check_game
from botsys.evaluation.match import play_match, start_match
from botsys.models.registry import ModelRegistry
from botsys.support.errors import BotsysError

TWENTY, RULE_BOT, OBSERVE, _, _, BATCHED = blocks("your-own-game.md", "python")
FIRST_GAME, BLIND, SEEING, CARD_GAME = blocks("your-own-game.md", "sh")
FORTS = str(ROOT / "examples" / "forts.py")


def saved(tmp_path, *edits, source=TWENTY):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source
        source = source.replace(old, new, 1)
    path = tmp_path / "twenty.py"
    path.write_text(source, encoding="utf-8")
    return str(path)


def test_the_tutorial_runs_as_written(botsys, tmp_path, monkeypatch):
    saved(tmp_path)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.setattr("sys.stdin", io.StringIO("no\n"))
    commands = (FIRST_GAME + CARD_GAME).splitlines()
    outputs = {command: botsys(*shlex.split(command)[1:]).stdout for command in commands}
    against_random = [text for command, text in outputs.items() if "--opponents random" in command]
    twenty, forts = (float(re.search(r"([\d.]+)%\s+\(", text)[1]) for text in against_random)
    assert twenty > 60
    assert forts > 75
    assert any("Draw another card?" in text for text in outputs.values())


def test_named_bots_bring_their_decks_and_the_learner_meets_all():
    game, loyal = load_game(FORTS), RandomBot()
    loyal.loadout = {"deck": "giants"}
    batch, seats = start_match(game, game.setup(), [loyal, RandomBot()], 0, np.arange(20))
    has_giants = [
        [any(c.label == "Giant" for c in p.deck + p.hand) for p in position.state.players]
        for position in batch.states
    ]
    own, learners = np.take_along_axis(np.array(has_giants), seats, axis=1).T
    assert own.all()
    assert 0 < learners.sum() < 20


def test_models_are_the_same_whatever_the_workers_and_retrain_rebuilds_them(botsys, tmp_path):
    short = ("--game", FORTS, "--generations", 1, "--games", 24)
    botsys("train", *short, "--models", "one", "--workers", 1)
    botsys("train", *short, "--models", "two", "--workers", 2)
    botsys("retrain", "--game", FORTS, "--models", "again", "--data", "two/data")
    versions = {
        ModelRegistry(tmp_path / m).published("forts", "bot") for m in ("one", "two", "again")
    }
    assert len(versions) == 1
    assert len(ModelRegistry(tmp_path / "one").load("forts", "bot").models) == 8


def test_a_file_saved_on_windows_plays_the_same(tmp_path):
    (tmp_path / "WINDOWS.PY").write_bytes(TWENTY.replace("\n", "\r\n").strip().encode("utf-8-sig"))
    games = [load_game(name) for name in (saved(tmp_path), str(tmp_path / "WINDOWS.PY"))]
    clean, windows = (play_match(g, g.setup(), [RandomBot()] * 2, 20).scores for g in games)
    assert (clean == windows).all()


def test_the_package_exports_just_what_the_docs_name():
    docs = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    assert all(hasattr(package, name) for name in package.__all__)
    assert set(re.findall(r"botsys\.([A-Z]\w+)", docs)) <= set(package.__all__)
    assert set(package.__all__) <= set(re.findall(r"\w+", docs))


INSTALLED = ["bank", "pig"]
DECLARED = [str(path) for path in (ROOT / "examples").glob("*.toml") if "bots" not in path.name]


@pytest.mark.parametrize(
    "name", [*INSTALLED, *DECLARED, FORTS, "openspiel:tic_tac_toe", "openspiel:leduc_poker"]
)
def test_every_shipped_game_conforms(name):
    assert list(check_game(load_game(name)))


def test_the_tutorials_batched_game_conforms_and_learns(botsys, tmp_path):
    path = saved(tmp_path, source=BATCHED)
    assert len(list(check_game(load_game(path)))) == 7
    botsys("train", "--game", path, "--models", "m", "--generations", 3, "--workers", 1)
    bot = package.load_bot(game=tmp_path / "twenty.py", models=tmp_path / "m")
    decision = {"kind": "yes-no", "name": "draw"}
    low, high = bot.decide_batch([{"features": [n, 0], "decision": decision} for n in (2, 20)])
    assert low["probabilities"]["yes"] > 0.5 > high["probabilities"]["yes"]


def test_a_game_may_name_its_own_rivals_and_pool(botsys, tmp_path):
    (tmp_path / "rivals.toml").write_text('[twenty.stander]\nstrategy = "stand"')
    stand = """class Stand(botsys.Bot):
    def probabilities(self, picks):
        return (picks.state[:, :1] >= 0) * [1.0, 0.0]


class Twenty(botsys.PlainGame):
    strategies = {"stand": Stand}
    bots_file = "rivals.toml"
    pools = {"bot": [botsys.Sparring(("self", "stander"))]}
"""
    path = saved(tmp_path, "class Twenty(botsys.PlainGame):\n", stand)
    botsys("train", "--game", path, "--generations", 1, "--games", 40, "--workers", 1)
    done = botsys("evaluate", "--game", path, "--bot", "stander", "--games", 200, "--json")
    assert json.loads(done.stdout)["mean_score"] == pytest.approx(5.5, abs=0.7)


@pytest.mark.full_verdict
def test_the_tutorials_bot_beats_the_rule_once_it_sees_what_the_rule_does(botsys, tmp_path):
    def run(commands):
        return "".join(botsys(*shlex.split(line)[1:]).stderr for line in commands.splitlines())

    with_rule = "class Twenty(botsys.PlainGame):\n", RULE_BOT.removesuffix("    ...\n")
    saved(tmp_path, *with_rule)
    assert re.search("~bot (loses to|cannot be told from) ~rule", run(BLIND))
    blind = TWENTY[TWENTY.index("    def observe") :]
    saved(tmp_path, *with_rule, blind, textwrap.indent(OBSERVE, "    "))
    shortened = " --generations 5 --games 3000 --model-family mlp"  # A table needs the full run.
    assert "~bot beats ~rule" in run(SEEING.strip() + shortened)


def test_a_game_without_shipped_models_asks_for_their_folder(botsys, tmp_path):
    error = botsys("evaluate", "--game", saved(tmp_path), status=1).stderr
    assert "botsys ships no 'bot' models for twenty" in error
    assert "--models" in error


WITH_TRAINER = TWENTY.replace(
    "class Twenty(botsys.PlainGame):\n",
    """class DrawTrainer(botsys.YesNoTrainer):
    decision = "draw"


class Twenty(botsys.PlainGame):
    trainers = (DrawTrainer,)

""",
)
DRAW = "+= rng.randint(1, 10)"
ASK = 'botsys.YesNo("draw", text="Draw another card?")'
SCORE = "    def score("
OPEN = "    trainers", "    perfect_information = True\n    trainers"
MISTAKES = {
    "syntax": (("def deal(self, loadouts, rng):", "def deal(self"), r"twenty.py, line 11: "),
    "import": (("import botsys", "import beside"), "line 1: ModuleNotFoundError"),
    "exception": ((DRAW, "+= 1 // 0"), r"twenty.py, line 22: ZeroDivisionError"),
    "no text": (("import botsys", "\0"), "twenty.py.* null bytes"),
    "no line": (("def apply(self, state, draw, rng)", "def apply(self)"), "twenty.py: TypeError"),
    "no game": (("(botsys.PlainGame)", ""), "must define one subclass"),
    "no method": (("def score", "def points"), "Twenty must define score"),
    "reserved name": (("def score", "def scores"), "line 8: PlainGame uses the name `scores`"),
    "players": (("    trainers", "    players = 2\n    trainers"), "must be a range"),
    "own generator": (
        (DRAW, '+= __import__("random").Random().randint(1, 10)'),
        "line 22 draws luck that no seed controls",
    ),
    "kept rng": ((*OPEN, DRAW, f'{DRAW}; state["rng"] = rng'), "keeps the `rng` of a move"),
    "shared by games": (
        (
            "    trainers",
            "    drawn = []\n    trainers",
            DRAW,
            "+= self.drawn.append(1) or 1 + len(self.drawn) % 9",
        ),
        "line 23 changes `drawn`, which is shared between games",
    ),
    "shallow copy": (
        (SCORE, f"    def clone(self, state):\n        return dict(state)\n\n{SCORE}"),
        r"line 22 changes the original .* let `clone` \(.*line 26\)",
    ),
    "no legal move": ((ASK, 'botsys.MultipleChoice("draw", [])'), "line 17: .* no legal move"),
    "no seat": (('return state["seat"], botsys', "return botsys"), "must return a seat"),
    "no state": (('state["seat"] += 1', "return True"), "must return the next state"),
    "NaN": (('{"total"', '{"odd": float("nan"), "total"'), "'odd' is NaN"),
    "no score": (("return total if", "total if"), "final score is missing"),
    "endless": (('state["seat"] += 1', "pass", ASK, 'botsys.Integer("draw", 0, 0)'), "not over"),
    "trainer's names": (("YesNoTrainer", "SubsetTrainer"), "candidate_features"),
    "trainer's terms": (('    decision = "draw"', '    terms = ("a",)'), "expand must give"),
    "trainer's options": (
        (
            *("YesNoTrainer):", 'MultipleChoiceTrainer):\n    options = ("x",)'),
            *(ASK, 'botsys.MultipleChoice("draw", ["", "hit"])'),
        ),
        "cannot tell '' from 'hit'",
    ),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_check_game_names_the_mistake(mistake, tmp_path):
    edits, message = MISTAKES[mistake]
    with pytest.raises(BotsysError, match=message):
        package.check_game(saved(tmp_path, *edits, source=WITH_TRAINER))


def test_check_game_sees_what_differs_between_processes(botsys, tmp_path):
    path = saved(tmp_path, DRAW, f'{DRAW} + __import__("os").getpid() / 1e9')
    assert "in another process" in botsys("check-game", "--game", path, status=1).stderr


def test_an_error_in_a_worker_is_reported_by_line(botsys, tmp_path):
    path = saved(tmp_path, DRAW, "+= [][0]")
    error = botsys("train", "--game", path, "--workers", 2, status=1).stderr
    assert "twenty.py, line 16: IndexError" in error
    assert "Traceback" not in error
