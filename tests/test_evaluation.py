"""Matches, heatmaps, and the evaluate and tournament commands."""

import json
import re
import shutil
from collections import Counter

import numpy as np
import pytest
from browsing import chromium
from playwright.sync_api import sync_playwright
from scipy.stats import binomtest
from servers import client_for

from botsys.bots.catalog import load_game, trainers_of
from botsys.bots.roster import Roster
from botsys.evaluation.estimates import wilson
from botsys.evaluation.heatmaps import heatmaps
from botsys.evaluation.match import play_match
from botsys.evaluation.metrics import Metrics, write_metrics
from botsys.evaluation.report.study import Study
from botsys.evaluation.tournament import MOST_TABLES, draw_tables
from botsys.models.registry import ModelRegistry
from botsys.support.errors import BotsysError
from botsys.support.workers import in_process

HOSTILE = "<img src=x onerror=alert(1)> [bold]"
QUICK = "--workers", 1, "--num-rounds", 2


def save_run(root, game, model_set="bot", generations=5):
    """A run's snapshots and metrics, with random weights."""
    registry, rng, history = ModelRegistry(root), np.random.default_rng(0), []
    for generation in range(generations):
        trainers = trainers_of(game, model_set)
        models = {t.name: t.model(rng.normal(size=t.layout.shape)) for t in trainers}
        version = registry.save(game.slug, "bot", models, generation)
        registry.publish(game.slug, "bot", version)
        counts = dict.fromkeys(["games", "steps", "seconds", "judge_games", "model_bytes"], 100)
        results = {"win_rates": {"random": 0.6}, "mean_score": 5, "median_score": 4}
        history.append(
            Metrics(generation=generation, version=version, published=True, **counts, **results)
        )
    write_metrics(registry.folder(game.slug, "bot"), history)
    return root


@pytest.fixture(scope="module")
def models(bank, tmp_path_factory):
    return save_run(tmp_path_factory.mktemp("run"), bank)


def answer(botsys, *arguments):
    return json.loads(botsys(*arguments, "--json").stdout)


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (3, 10), (10, 10), (5123, 10_000)])
def test_the_interval_is_wilsons(wins, games):
    expected = binomtest(wins, games).proportion_ci(method="wilson")
    assert wilson(wins / games, games) == pytest.approx(tuple(expected), abs=1e-4)


def test_heatmaps_put_each_chance_at_its_pot_and_lead(bank):
    for heatmap in heatmaps(bank, Roster(bank).get("leader"), bank.setup(7), 10):
        leads, pots = np.array(heatmap.y.values)[:, None], np.array(heatmap.x.values)
        assert np.array_equal(heatmap.chances, (leads <= 0) & (leads + pots > 0))


def test_heatmaps_show_the_round_and_table_that_were_asked_for(bank):
    rivals_in, alone = (
        dict(zip(bank.features, grid.picks.state[0], strict=True))
        for grid in bank.grids(bank.setup(6, 15, {"calls": "seat-order"}), 12)
    )
    assert {"players": 6, "rounds left": 4, "rivals in": 5}.items() <= rivals_in.items()
    assert (alone["rivals in"], alone["safe rolls left"]) == (0, 0)
    with pytest.raises(BotsysError, match="from 1 to 10, not 11"):
        bank.grids(bank.setup(), 11)


def test_heatmaps_name_their_trainers_and_a_game_may_have_none(bank, models):
    bot, pig = Roster(bank, ModelRegistry(models)).get("bot"), load_game("pig")
    trainers = [heatmap.trainer for heatmap in heatmaps(bank, bot, bank.setup())]
    assert trainers == ["BankNowTrainer", "ContinueTrainer"]
    assert heatmaps(pig, Roster(pig).get("random"), pig.setup()) == []


def test_evaluate_fills_the_seats_in_turn(botsys):
    command = "evaluate", "--bot", "~Leader", "--opponents", "random", "threshold", *QUICK
    result = answer(botsys, *command, "--games", 500)
    lineup = result["lineup"]
    assert [place["bot"] for place in lineup] == [
        "~leader",
        "~random #1",
        "~threshold",
        "~random #2",
    ]
    assert sum(place["win_rate"] for place in lineup) == pytest.approx(1)
    assert result["win_rate_ci95"][0] < result["win_rate"] < result["win_rate_ci95"][1]
    assert (result["games"], result["win_rate"]) == (500, lineup[0]["win_rate"])
    assert answer(botsys, *command, "--games", 500, "--seed", 1)["lineup"] != lineup
    table = botsys(*command, "--games", 500).stdout
    assert all(f"{place['win_rate']:.1%} (" in table for place in lineup)


def test_ties_and_losses_are_counted(botsys):
    def rates(bot, opponent):
        result = answer(botsys, "evaluate", "--bot", bot, "--opponents", opponent, *QUICK)
        return [result[f"{kind}_rate"] for kind in ("win", "tie", "loss")]

    assert rates("threshold", "threshold") == [0.25, 1, 0]
    assert rates("random:0", "random:1") == [0, 0, 1]
    assert rates("random:1", "random:0") == [1, 0, 0]


def test_rotating_the_seats_cancels_the_first_players_edge():
    pig = load_game("pig")
    outcome = play_match(pig, pig.setup(), [Roster(pig).get("threshold")] * 2, 20_000)
    assert outcome.win_rates[0] == pytest.approx(0.5, abs=0.012)  # Going first wins 53%.


@pytest.mark.parametrize("game", ["bank", "pig"])
def test_verbose_tells_the_games_that_are_counted(botsys, game):
    command = "evaluate", "--game", game, "--bot", "threshold", "--num-players", 2, "--games", 12
    done = botsys(*command, "--verbose", "--json")
    result = json.loads(done.stdout)
    scores = [int(n.replace(",", "")) for n in re.findall(r"~threshold +([\d,]+)\n", _finals(done))]
    assert (len(scores), np.mean(scores)) == (12, pytest.approx(result["mean_score"]))
    assert done.stderr.count("~threshold won.") == round(12 * result["win_rate"])
    assert botsys(*command, "--verbose").stdout.startswith(done.stderr)


def _finals(done):
    return "".join(re.findall(r"Final scores\n(?:  .*\n)+", done.stderr))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate --bot random --opponents random leader --num-players 2", "--num-players 3"),
        ("evaluate --bot nobody", "unknown bot 'nobody'"),
        ("evaluate --bot ./nowhere", "does not exist"),
        ("evaluate --bot ./", "neither a snapshot"),
        ("evaluate --bot perfect --games 5", "two players only"),
        ("evaluate --models empty", "train some first"),
        ("evaluate --bot random --games 5 --analyze .", "is a folder"),
        ("tournament random", "two entrants"),
        ("tournament --generations 3 --models empty", "no snapshots"),
        ("tournament random leader --num-players 21", "2 to 20 players"),
    ],
)
def test_a_bad_command_names_its_fault(botsys, command, message):
    done = botsys(*command.split(), status=1)
    assert message in done.stderr
    assert not done.stdout


def test_an_unknown_flag_shows_the_commands_own(botsys):
    assert "--num-players" in botsys("evaluate", "--players", 3, status=2).stderr


def test_a_specialist_is_named_by_its_path_and_warned_of_at_other_tables(botsys, caplog):
    short = "--games", 20, "--workers", 1
    botsys("train", "--models", "six", "--num-players", 6, "--generations", 0, *short)
    assert "write ./six" in botsys("tournament", "six", "random", status=1).stderr
    warning = "was trained for tables of 6 only"
    assert warning in botsys("tournament", "./six", "random", *short).stderr
    assert warning not in botsys("evaluate", "--models", "six", "--num-players", 6, *short).stderr
    caplog.clear()
    client_for(models="six")
    assert warning in caplog.text


def test_points_by_round_add_up_to_the_matchs_scores(bank):
    roster, setup = Roster(bank), bank.setup(3, 4, {"safe_rolls": 0})
    lineup = {name: roster.get(name) for name in ("random", "threshold:30", "random:0")}
    outcome = play_match(bank, setup, [*lineup.values()], 300, seed=2)
    points = Study(roster, setup, lineup, {}, outcome, 2, in_process).points_by_round(4)
    assert np.array_equal(points.sum(axis=1), outcome.scores)
    assert np.unique(points[:, :, 1])[:2].tolist() == [0, 30]


def sections(report):
    return re.findall(r'<section id="([^"]+)">', report.read_text(encoding="utf-8"))


def test_the_report_has_the_sections_that_apply(botsys, bank, tmp_path):
    save_run(tmp_path / "table", bank, "opponent-modeling", generations=1)
    quick = "--games", 20, "--workers", 1, "--analyze"
    done = botsys("evaluate", "--game", "pig", "--bot", "threshold", *quick)
    assert str(tmp_path / "report.html") in done.stderr
    assert sections(tmp_path / "report.html") == ["Result", "By opponent", "Scores"]
    botsys("evaluate", "--models", "table", "--rule", "calls=seat-order", *quick, "new/table.html")
    assert len(sections(tmp_path / "new/table.html")) == 8


def test_the_report_draws_offline_and_keeps_names_as_text(botsys, models, tmp_path):
    path = chromium()
    shutil.copytree(models, tmp_path / HOSTILE)
    command = "evaluate", "--bot", f"./{HOSTILE}", "--games", 50, "--num-rounds", 1, "--analyze"
    assert HOSTILE in botsys(*command, "--workers", 1).stdout
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path).new_page(offline=True)
        faults = []
        for event in "pageerror", "requestfailed", "dialog":
            page.on(event, lambda fault: faults.append(fault))
        page.goto((tmp_path / "report.html").as_uri(), timeout=120_000)
        page.locator("#Coefficients .hm image").last.wait_for(timeout=120_000)
        assert page.inner_text("h1") == f"How ./{HOSTILE} plays"
        assert HOSTILE in page.locator("#Scores .legend").text_content()
        assert page.locator("#Heatmaps .hm").count() == 6
        assert "~perfect" in page.locator("#Heatmaps").text_content()
        assert "against ~expected-value" in page.inner_text("main")
        assert (faults, page.locator("img").count()) == ([], 0)


@pytest.mark.parametrize(
    ("entrants", "players"), [(2, 2), (6, 4), (3, 4), (2, 5), (17, 4), (30, 2)]
)
def test_every_entrant_takes_as_many_seats(entrants, players):
    tables = draw_tables(entrants, players, seed=0)
    seats = Counter(tables.ravel().tolist())
    assert (len(seats), len(set(seats.values()))) == (entrants, 1)
    assert len(tables) <= MOST_TABLES
    assert all(len(set(table)) == min(entrants, players) for table in tables.tolist())


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_tournament_ranks_and_rates_by_strength(botsys, players):
    entrants = "random:0", "threshold:60", "random:1"
    result = answer(
        botsys, "tournament", *entrants, "--num-players", players, "--games", 300, *QUICK
    )
    standings = result["standings"]
    assert [row["bot"] for row in standings] == ["~threshold:60", "~random:1", "~random:0"]
    assert standings[0]["rating"] > standings[1]["rating"] > standings[2]["rating"]
    assert np.mean([row["win_rate"] for row in standings]) == pytest.approx(1 / players)
    assert ("cross_play" in result) == (players == 2)


def test_cross_play_spans_a_run_and_agrees_with_evaluate(botsys, models):
    shared = "--models", models, "--games", 200, *QUICK
    cross_play = answer(botsys, "tournament", "leader", "--generations", 3, *shared)["cross_play"]
    assert cross_play["bots"] == ["~bot@0", "~bot@2", "~bot@4", "~leader"]
    matrix = np.array(cross_play["win_rates"], float)
    assert (matrix + matrix.T)[np.triu_indices(4, 1)] == pytest.approx(1)
    pair = "--bot", "bot@2", "--opponents", "leader", "--num-players", 2
    assert matrix[1, 3] == answer(botsys, "evaluate", *pair, *shared)["win_rate"]
    table = botsys("tournament", "leader", "--generations", 3, *shared).stdout
    assert re.search(rf"2 ~bot@2 .* {matrix[1, 3]:.1%}\n", table)
