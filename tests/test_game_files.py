"""A game's neighbours, and a user's files that are named like ours."""

import importlib.util
import shutil
import subprocess
import sys

import pytest
from browsing import program
from manual import blocks

import botsys
from botsys.bots.catalog import load_game
from botsys.evaluation.checks.repeatability import check_elsewhere, check_repeats
from botsys.support.workers import open_workers

TWENTY = blocks("your-own-game.md", "python")[0]
GAME = (
    TWENTY.replace("import botsys", "import botsys\nimport cards\nfrom decks.plain import TOP")
    .replace("    def deal", "    strategies = STRATEGIES\n\n    def deal")
    .replace(
        "\n\nclass Twenty",
        '\nSTRATEGIES = {"rule": botsys.RuleBot(lambda *_: cards.draws())}\n\nclass Twenty',
    )
    .replace("[rng.randint(1, 10) for", "[TOP for")
)


def written(folder, top):
    """A game in which ~rule always scores `top`, which takes all of its neighbours to find out."""
    files = {
        "twenty.py": GAME,
        "cards.py": "def draws():\n    from trainers import table\n    return table.DRAWS\n",
        "trainers/__init__.py": "",
        "trainers/table.py": "DRAWS = False\n",
        "decks/plain.py": "from .sizes import TOP\n",
        "decks/sizes.py": f"TOP = {top}\n",
        "random.py": "raise SystemExit('nothing imports this')\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "twenty.py"


def score(game):
    return botsys.evaluate(game, bot="rule", games=300, workers=2)["mean_score"]


def test_each_game_gets_its_own_neighbours_as_they_are_now(tmp_path):
    first, second = written(tmp_path / "first", 3), written(tmp_path / "second", 7)
    assert (score(first), score(second)) == (3, 7)
    assert score(written(tmp_path / "first", 5)) == 5
    assert "cards" not in sys.modules


def test_a_fault_in_a_neighbour_is_reported_at_its_line(tmp_path):
    game = written(tmp_path, 3)
    (tmp_path / "cards.py").write_text("def draws():\n    return 1 // 0\n")
    for call in score, botsys.check_game:
        with pytest.raises(botsys.BotsysError, match=r"cards.py, line 2: ZeroDivisionError"):
            call(game)
    (tmp_path / "decks" / "sizes.py").write_text("\nTOP = = 3\n")
    with pytest.raises(botsys.BotsysError, match=r"sizes.py, line 2: invalid syntax"):
        load_game(game)


def test_a_file_may_be_named_like_a_package_that_it_imports(tmp_path):
    (tmp_path / "numpy.py").write_text(f"import numpy\nnumpy.zeros(1)\n{TWENTY}")
    assert load_game(tmp_path / "numpy.py").name == "numpy"


def test_a_cluster_with_no_shared_disk_gets_the_neighbours(tmp_path):
    distributed = pytest.importorskip("distributed")
    program("esbuild")
    game = load_game(written(tmp_path / "game", 3))
    (tmp_path / "game" / "twenty.mjs").write_text(blocks("engines.md", "js")[0])
    module = load_game(tmp_path / "game" / "twenty.mjs")
    shutil.rmtree(tmp_path / "game")
    short = {"generations": 1, "games": 40, "opponents": ["rule"]}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        far = botsys.train(
            game, models=tmp_path / "a", scheduler=cluster.scheduler_address, **short
        )
        with open_workers(scheduler=cluster.scheduler_address) as workers:
            check_elsewhere(module, check_repeats(module), workers)
    assert (
        far["version"] == botsys.train(game, models=tmp_path / "b", workers=1, **short)["version"]
    )


def test_an_imported_class_is_named_as_its_file_and_reaches_workers(tmp_path, monkeypatch):
    (tmp_path / "vingt.py").write_text(TWENTY)
    spec = importlib.util.spec_from_file_location("off_the_path", tmp_path / "vingt.py")
    monkeypatch.setitem(sys.modules, spec.name, module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    assert module.Twenty().name == "vingt"
    games = module.Twenty, module.Twenty(), tmp_path / "vingt.py"
    results = [botsys.evaluate(game, bot="random", games=300, workers=2) for game in games]
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize(
    ("layout", "workers"), [("{}.py", 1), ("{}/__init__.py", 2), ("trainers/own_{}.py", 1)]
)
def test_a_users_own_trainers_and_bot_models_break_nothing(tmp_path, layout, workers):
    modules = []
    for name in "trainers", "bot_models":
        (path := tmp_path / layout.format(name)).parent.mkdir(exist_ok=True)
        path.write_text("MINE = 1\n")
        modules.append(layout.format(name)[:-3].removesuffix("/__init__").replace("/", "."))
    script = f"""
import botsys, {", ".join(modules)}
print({" + ".join(f"{module}.MINE" for module in modules)})
print(botsys.evaluate(games=3000, num_rounds=2, workers={workers})["win_rate"])
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    mine, win_rate = done.stdout.split()
    assert mine == "2"
    assert float(win_rate) > 0.4
