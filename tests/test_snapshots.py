"""Keeping, serving and removing snapshots, through a real server and its page."""

from pathlib import Path

import pytest
from browsing import assert_fits, press, stop_the_clock
from playwright.sync_api import expect
from servers import ADMIN, TOKEN, running, wait_for

from botsys.bots.roster import Roster
from botsys.evaluation.match import play_match
from botsys.models.registry import ModelRegistry
from botsys.server.runs import RUNS_KEPT

RUN = {"learner": "qlearning", "episodes": 3000, "opponents": ["threshold"]}


def finished(server, run):
    assert server.http.post("/v1/training", json=run, headers=ADMIN).status_code == 202
    wait_for(lambda: server.http.get("/v1/training").json()["state"] != "running")
    return server.http.get("/v1/training").json()


def serve(server, version):
    return server.http.put("/v1/served", json={"version": version}, headers=ADMIN).json()


def bots_view(visit, server, token=""):
    """Without its heatmaps, which are slow to draw."""

    def prepare(page):
        page.route("**/heatmaps?*", lambda route: route.fulfill(json={"heatmaps": []}))

    return visit(f"{server.url}/?token={token}#/bots", prepare=prepare)


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    """A server, its shipped version, and those of three saved Q-tables."""
    with running(tmp_path_factory.mktemp("studio")) as server:
        run = finished(server, RUN)
        assert "Published" not in "".join(run["log"])
        versions = [each["version"] for each in run["metrics"]]
        for version in reversed(versions):
            server.http.put(f"/v1/snapshots/{version}", json={"name": "Mine"}, headers=ADMIN)
        yield server, server.http.get("/v1/snapshots").json()["served"], versions


def test_a_name_stays_with_whoever_had_it_first(studio):
    server, _, (first, second, third) = studio

    def titles_after(version, **body):
        listing = server.http.put(f"/v1/snapshots/{version}", json=body, headers=ADMIN).json()
        return [each["title"] for each in listing["snapshots"]]

    assert titles_after(third) == ["Shipped", "Mine (3)", "Mine (2)", "Mine"]
    assert titles_after(first, name="shipped")[:2] == ["Shipped", "shipped (2)"]
    assert titles_after(second, name="Generation  1")[2] == "Generation  1"
    assert titles_after(first, name="")[1:3] == ["Generation 1 (2)", "Generation  1"]
    titles_after(second, name="Mine")
    assert titles_after(first, name="Mine") == ["Shipped", "Mine (3)", "Mine (2)", "Mine"]


def test_the_page_shows_the_verdict_once_and_advises_on_its_own_form(studio, visit):
    server, *_ = studio
    page, verdict = (
        visit(f"{server.url}/#/train"),
        server.http.get("/v1/training").json()["verdict"],
    )
    tiles = page.locator(".figures div", has_text="players")
    expect(tiles).to_have_count(len(verdict["tables"]))
    for tile, table in zip(tiles.all(), verdict["tables"], strict=True):
        rival, result = f"~{table['yardstick']} with {table['players']} players", table["result"]
        expect(tile).to_contain_text(f"{rival}{int(100 * result + 0.5)}%")
    expect(page.locator(".verdict")).to_contain_text("more episodes")
    expect(page.get_by_label("Training log")).to_contain_text("generation 3/3")
    assert not {"~bot", "--minutes"} & {*page.get_by_label("Training log").inner_text().split()}
    assert_fits(page)


def test_the_page_removes_saves_and_downloads_the_snapshot_that_was_meant(studio, visit):
    server, _, (first, _, third) = studio
    visitor, page = bots_view(visit, server), bots_view(visit, server, TOKEN)
    mine = page.locator(".shelf li", has_text=first)
    expect(visitor.get_by_text(first)).to_be_visible()
    press(mine, "Remove")
    expect(mine).to_have_count(0)
    press(visitor.locator(".shelf li", has_text=first), "Play")
    expect(visitor.get_by_role("alert")).to_contain_text("has been removed; choose another")
    expect(visitor.get_by_role("alert")).not_to_contain_text(first)

    page.get_by_role("link", name="Train", exact=True).click()
    page.get_by_label("As it was after").select_option(first)
    page.get_by_label("Name").fill("Mine")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_have_text("Saved “Mine (3)”.")
    expect(page.locator(".shelf li", has_text=third).locator("b")).to_have_text("Mine")
    expect(page.get_by_label("Against")).to_have_value(f"bot@{first}")
    with page.expect_download() as download:
        press(mine, "Download")
    assert download.value.suggested_filename == "bank-mine-3.zip"
    page.get_by_role("link", name="Train", exact=True).click()
    expect(page.get_by_label("As it was after")).to_have_value(first)


def test_a_double_click_rolls_back_once_and_a_missing_button_has_its_reason(studio, visit):
    server, shipped, (first, second, _) = studio
    for version in first, second:
        serve(server, version)
    page, sent = bots_view(visit, server, TOKEN), []
    page.on("request", lambda request: request.method == "PUT" and sent.append(request))
    reasons = "it is shipped with botsys", "it is what a roll back would serve", "it is in service"
    expect(page.get_by_text("Cannot be removed")).to_contain_text(reasons)
    stop_the_clock(page)
    page.get_by_text("Roll back to").click()
    expect(page.get_by_text("Roll back to “Shipped”")).to_be_visible()
    page.get_by_text("Roll back to").click(force=True)
    page.clock.run_for(1000)
    assert (len(sent), server.http.get("/v1/snapshots").json()["served"]) == (1, first)
    page.get_by_text("Roll back to").click()
    expect(page.get_by_text("Roll back")).to_have_count(0)
    assert server.http.get("/v1/snapshots").json()["served"] == shipped


def test_roll_backs_walk_back_and_what_they_need_cannot_be_removed(studio):
    server, shipped, (first, second, _) = studio

    def remove(version):
        return server.http.delete(f"/v1/snapshots/{version}", headers=ADMIN)

    for version in shipped, first, second:
        listing = serve(server, version)
    for version, reason in (second, "in service"), (first, "roll back"), (shipped, "shipped"):
        assert (remove(version).status_code, reason in remove(version).text) == (409, True)
    assert serve(server, listing["previous"])["previous"] == shipped
    assert serve(server, shipped)["previous"] is None
    assert remove(second).status_code == 200
    assert not (server.folder / "data/saved/bank/bot" / second).exists()


def test_a_downloaded_snapshot_can_be_evaluated(studio, botsys):
    server, _, (version, *_) = studio
    download = server.http.get(f"/v1/snapshots/{version}", headers=ADMIN)
    assert download.headers["Content-Disposition"].endswith("''bank-mine-3.zip")
    Path("mine.zip").write_bytes(download.content)
    played = botsys("evaluate", "--model", "mine.zip", "--bot", "easy", "--games", 9)
    assert "~easy" in played.stdout and "plays from mine.zip\n" in played.stderr


def test_temperaments_only_lean_a_q_table(studio, bank):
    server, _, (*_, version) = studio
    roster = Roster(bank)
    roster.sets["bot"] = ModelRegistry(server.folder / "data/saved").load("bank", "bot", version)
    for name in "bold", "cautious":
        lineup = [roster.get(name), roster.get("random")]
        assert play_match(bank, bank.setup(2), lineup, 1000).win_rates[0] > 0.65


def test_runs_spar_with_the_bot_in_service_and_old_ones_are_pruned(studio):
    server, _, (*_, version) = studio
    runs = server.folder / "data/runs"
    for day in range(1, 5):
        (runs / f"2020010{day}-000000-000000").mkdir()
    (runs / "mine").mkdir()
    serve(server, version)
    run = finished(server, {"learner": "qlearning", "episodes": 100, "opponents": ["bot"]})
    assert run["state"] == "finished", run["error"]
    assert ModelRegistry(runs / run["run"] / "rivals").published("bank", "bot") == version
    assert len([*runs.glob("2*")]) == RUNS_KEPT
    assert (runs / "mine").exists()


def test_rivals_play_from_the_folder_that_is_named(botsys):
    flags = "--opponents", "bot", "--rival-models", "."
    assert "has no 'bot' models" in botsys("train", *flags, status=1).stderr
