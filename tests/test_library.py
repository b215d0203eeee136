"""The Python API: its page in the docs, its results and its errors."""

import json
import re
import subprocess
import sys
import threading

import nbformat
import pytest
from manual import ROOT, blocks
from nbclient import NotebookClient

import botsys as api

CELLS = blocks("python-api.md", "python")
QUICK = {"num_rounds": 2, "games": 200, "workers": 1}
FLAGS = "--num-rounds", 2, "--games", 200, "--workers", 1


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def won(text):
    return int(re.search(r"~bot wins (\d+)%", text)[1])


def test_the_page_runs_as_a_script_whose_models_the_commands_find(botsys, tmp_path):
    (tmp_path / "twenty.py").write_text("\n".join(CELLS))
    done = subprocess.run([sys.executable, "twenty.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert won(done.stdout) > 65
    assert "twenty takes 2 players, not 5" in done.stdout
    assert "generation 5/5" in done.stderr
    (tmp_path / "twenty.py").write_text(CELLS[0])
    flags = "--game twenty.py --models mine --opponents rule --games 1000 --workers 1 --json"
    printed = json.loads(botsys("evaluate", *flags.split()).stdout)
    assert 100 * printed["win_rate"] == pytest.approx(won(done.stdout), abs=0.5)


def test_the_page_runs_in_a_notebook_whose_cells_may_change():
    on_workers = [
        cell.replace('Twenty, models="mine"', 'Twenty, workers=2, models="mine"') for cell in CELLS
    ]
    scored = "botsys.evaluate({}, bot='rule', games=300, workers=2)['mean_score']"
    cached = "import functools\n@functools.cache\ndef most(): return 0\n"
    cells = [
        *on_workers,
        "before = Twenty()\n" + scored.format("before"),
        cached + CELLS[0].replace("[seat] < 8", "[seat] < most()"),
        scored.format("Twenty"),
        "botsys.check_game(before)['game'], bot.act(Table([2, 2]), seed=1)",
        CELLS[0].replace("+= rng.randint(1, 10)", "+= 1 // 0"),
        f"try: {scored.format('Twenty')}\nexcept botsys.BotsysError as error: print(error)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    shown = []
    client = NotebookClient(notebook, kernel_name="python3", timeout=300)
    handle = client.process_message
    client.process_message = lambda message, *rest: shown.append(message) or handle(message, *rest)
    outputs = [cell.outputs for cell in client.execute().cells]

    def value(cell):
        return outputs[cell][-1]["data"]["text/plain"]

    printed = "".join(output.get("text", "") for cell in outputs for output in cell)
    assert won(printed) > 65
    assert "generation 5/5" in printed
    assert "Warning" not in printed
    assert 'Playing <progress value="1000.0" max="1000">' in str(shown)
    assert "<td>~rule</td>" in outputs[2][-1]["data"]["text/html"]
    assert "win share (95% interval)" in value(2)
    assert float(value(-6)) > 9
    assert float(value(-4)) == pytest.approx(5.5, abs=0.6)
    assert value(-3) == "('twenty', True)"
    assert "line 27: ZeroDivisionError" in outputs[-1][-1]["text"]


def test_results_are_what_the_commands_print(botsys):
    rule = {"safe_rolls": 2, "calls": "seat-order"}
    flags = *FLAGS, "--rule", "safe-rolls=2", "--rule", "calls=seat-order", "--seed", 3
    for result, command in [
        (
            api.evaluate(opponents="leader", rule=rule, seed=3, **QUICK),
            "evaluate --opponents leader",
        ),
        (
            api.tournament("bank", ["bot", "bold"], rule=rule, seed=3, **QUICK),
            "tournament bot bold",
        ),
    ]:
        printed = botsys(*command.split(), *flags, "--json").stdout
        assert json.loads(printed) == result == json.loads(json.dumps(result, allow_nan=False))
        assert rule.items() <= result["rules"].items()
        assert botsys(*command.split(), *flags).stdout == f"{result}\n"


def test_results_hold_their_plots_and_keep_names_as_text(tmp_path):
    folder = tmp_path / "<b>[red]"
    run = api.train(models=folder, generations=1, num_players=2, **QUICK)
    assert run["version"] == run["history"][1]["version"]
    against_random = next(t for t in run.plots["training"].data if t.name == "against ~random")
    assert against_random.y[-1] == run["win_rates"]["random"]

    match = api.evaluate(bot=str(folder), num_players=2, **QUICK)
    ranking = api.tournament("bank", [str(folder), "random"], **QUICK)
    assert match.plots["win_rates"].data[0].x[0] == match["win_rate"]
    assert "&lt;b&gt;" in match.plots["scores"].data[0].name
    assert ranking.plots["cross_play"].data[0].z[0][1] == match["win_rate"]
    for result in run, match, ranking:
        assert "<b>[red]" in repr(result)
        assert "&lt;b&gt;[red]" in result._repr_html_()
        assert "<b>[red]" not in result._repr_html_()


def test_a_run_resumes_and_returns_its_whole_history():
    api.train("pig", generations=0, games=50, workers=1)
    run = api.train("pig", generations=1, resume=True, workers=1, seed=None)
    assert [each["generation"] for each in run["history"]] == [0, 1]
    assert (run["models"], run["data"]) == ("models", "data")


class NeedsSize(api.PlainGame):
    deal = decision = apply = score = observe = None

    def __init__(self, size): ...


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: api.evaluate(games=0), "games: .* greater than or equal to 1"),
        (lambda: api.evaluate(num_players="many"), "num_players: .* integer"),
        (lambda: api.evaluate(opponents=[]), "opponents: name at least one"),
        (lambda: api.evaluate(opponents=[3]), "opponents.0: .* string"),
        (lambda: api.evaluate(players=3), "evaluate has no keyword 'players'"),
        (lambda: api.evaluate("bank", "bold"), "takes 'bold' only by a keyword"),
        (lambda: api.evaluate(models=3), "models: .* string"),
        (lambda: api.evaluate(rule={"safe": 1}), "house rule safe"),
        (lambda: api.tournament("bank", 5), "names: "),
        (lambda: api.train(generations=-1), "generations: "),
        (lambda: api.train(generatoins=1), "train has no keyword 'generatoins'"),
        (lambda: api.train(resume=True, overwrite=True), "not both"),
        (lambda: api.train(models=ROOT / "LICENSE" / "m", workers=1), "Not a directory"),
        (lambda: api.check_game(dict), "game: give a name, a path"),
        (lambda: api.check_game(api.PlainGame), "PlainGame must define apply, deal"),
        (lambda: api.check_game(NeedsSize), "cannot make NeedsSize with no arguments"),
        (lambda: api.load_bot(7), "name: .* string"),
        (lambda: api.load_bot(bots="none.toml"), "cannot read none.toml"),
        (lambda: api.load_bot("random", "pig").act({}), "state.score"),
    ],
)
def test_every_failure_is_a_botsys_error(call, message):
    with pytest.raises(api.BotsysError, match=message):
        call()


def test_a_game_that_cannot_reach_a_worker_says_so():
    from botsys.games.pig.game import Pig

    game = Pig()
    game.lock = threading.Lock()
    with pytest.raises(api.BotsysError, match=r"cannot send the game to a worker .*lock"):
        api.evaluate(game, games=20_000, workers=2)
