"""The page's Train and Bots views."""

import re
from zipfile import ZipFile

from browsing import MARKUP, assert_fits, is_asked, press, table_of
from playwright.sync_api import expect
from servers import ADMIN, TOKEN


def served(server):
    return server.http.get("/v1/snapshots").json()["served"]


def test_train_save_race_serve_roll_back_play_and_remove_a_snapshot(visit, serve):
    server = serve()
    shipped = served(server)
    page = visit(f"{server.url}/?token={TOKEN}#/train", is_paced=True)
    page.locator("[name=learner]").select_option("qlearning")
    page.get_by_label("Episodes").fill("1000000")
    page.get_by_label("Exploration").fill("0.2")
    page.get_by_label("Seed").fill("7")
    page.get_by_label("~leader").check()
    press(page, "Start training")
    expect(page.locator(".chart .scatterlayer .trace")).to_have_count(4)
    press(page, "Stop")
    expect(page.locator(".pill")).to_have_text("Stopped")
    expect(page.locator(".figures")).to_contain_text("States learned")
    expect(page.locator(".figures")).to_contain_text("Against ~threshold with 2 players")
    expect(page.locator(".settings")).to_contain_text("epsilon 0.2 · seed 7 · against leader")
    assert_fits(page)

    run = server.http.get("/v1/training").json()["run"]
    page.evaluate("() => { window.confirm = (question) => !(document.title = question) }")
    press(page, "Start training")
    expect(page).to_have_title(re.compile("a new run drops them"))
    assert server.http.get("/v1/training").json()["run"] == run
    page.reload()

    page.get_by_label("Name").fill(MARKUP)
    press(page, "Save")
    mine = page.locator(".shelf li", has_text=MARKUP)
    expect(page.locator(".heatmaplayer image")).to_have_count(4)
    page.get_by_label("Games").select_option("2000")
    press(page, "Race")
    expect(page.locator(".lane", has_text=MARKUP)).to_contain_text(re.compile(r"% \[.*%, .*%\]"))
    assert_fits(page)

    press(mine, "Serve")
    expect(mine).to_contain_text("Served as ~bot")
    expect(mine.get_by_role("button", name="Remove")).to_have_count(0)
    version = served(server)
    press(page, "Roll back to “Shipped”")
    expect(mine).not_to_contain_text("Served as ~bot")
    expect(page.get_by_text("Roll back")).to_have_count(0)
    assert served(server) == shipped != version
    with page.expect_download() as download:
        press(mine, "Download")
    assert f"{version}/levels.json" in ZipFile(download.value.path()).namelist()

    page.get_by_role("link", name="Train", exact=True).click()
    expect(page.get_by_text("This one is saved already")).to_be_visible()
    expect(page.get_by_role("button", name="Save")).to_be_disabled()
    page.get_by_role("link", name="Bots").click()
    press(mine, "Play")
    assert is_asked(page)
    expect(page.locator(".standings")).to_contain_text(MARKUP)
    assert table_of(page, server)["seats"][1]["model_version"] == version
    page.get_by_role("link", name="Bots").click()
    press(mine, "Remove")
    expect(mine).to_have_count(0)


def test_the_form_asks_for_minutes_or_a_count_and_calls_no_untrained_bot_trained(visit, parlour):
    asked = []

    def refuse(route):
        if route.request.method != "POST":
            return route.fallback()
        asked.append(route.request.post_data_json)
        return route.fulfill(status=409, json={"detail": f"refused {len(asked)}"})

    def start():
        refusal = f"refused {len(asked) + 1}"
        press(page, "Start training")
        expect(page.get_by_text(refusal)).to_be_visible()
        return {
            key: asked[-1][key] for key in asked[-1].keys() & {"minutes", "generations", "games"}
        }

    page = visit(f"{parlour.url}/?token={TOKEN}#/train")
    page.route("**/v1/training", refuse)
    assert start() == {"generations": 15, "games": 4000}
    page.get_by_label("Minutes").fill("0.5")
    assert start() == {"minutes": 0.5}
    page.locator(".game-picker select").select_option("knaves")
    expect(page.get_by_label("~leader")).to_have_count(0)
    assert start() == {"minutes": 3}
    expect(page.get_by_role("checkbox", name="~bot")).to_have_count(0)
    page.get_by_label("Games in each").fill("50")
    assert start() == {"games": 50}
    both = {"game": "knaves", "minutes": 1, "games": 50}
    assert "not both" in parlour.http.post("/v1/training", json=both, headers=ADMIN).text

    page.get_by_role("link", name="Bots").click()
    expect(page.locator(".named li", has_text="Not trained yet").locator("b")).to_have_text(
        ["~bot", "~instant"]
    )
    page.get_by_role("link", name="Play").click()
    expect(page.locator(".seats")).to_contain_text("Not trained yet")
    untrained = parlour.http.get("/v1/bots?game=knaves").json()
    page.route("**/v1/bots?game=bank", lambda route: route.fulfill(json=untrained))
    page.locator(".game-picker select").select_option("bank")
    expect(page.locator(".hero")).to_contain_text("The bots are not trained yet")


def test_only_the_token_unlocks_the_page_and_it_can_be_locked(visit, parlour):
    page = visit(f"{parlour.url}/#/train")
    start = page.get_by_role("button", name="Start training")
    for token in "anything", TOKEN:
        expect(start).to_be_disabled()
        page.get_by_label("admin token").fill(token)
        press(page, "Unlock")
        if token != TOKEN:
            expect(page.get_by_text("That admin token is wrong")).to_be_visible()
    expect(start).to_be_enabled()
    press(page, "Lock")
    expect(start).to_be_disabled()


def test_the_token_unlocks_a_browser_that_blocks_storage(visit, parlour):
    def block(page):
        for storage in "localStorage", "sessionStorage":
            denial = "{get() { throw new Error('denied'); }}"
            page.add_init_script(f"Object.defineProperty(window, '{storage}', {denial})")

    page = visit(f"{parlour.url}/?token={TOKEN}#/train", prepare=block)
    expect(page.locator(".unlocked, .dead-end")).to_contain_text("You may train")
    press(page, "Lock")
    expect(page.get_by_role("button", name="Start training")).to_be_disabled()


def test_a_race_tells_its_ties_and_a_new_choice_clears_it(visit, parlour):
    page = visit(f"{parlour.url}/#/bots")
    ours, theirs = page.get_by_label("This bot"), page.get_by_label("Against")
    expect(theirs).to_have_value("rookie")
    ours.select_option("threshold")
    theirs.select_option("threshold")
    expect(page.locator(".race")).to_have_text("These two are the same bot.")
    press(page, "Race")
    expect(page.locator(".race")).to_contain_text("Every game was a tie")
    theirs.select_option("leader")
    expect(page.locator(".race")).to_be_empty()


def test_a_failed_run_says_why_and_a_held_back_or_pruned_snapshot_is_not_offered(visit, parlour):
    def snapshot(generation, published):
        figures = {"games": 100 * generation, "model_bytes": 1, "states_learned": None}
        about = {"generation": generation, "version": f"g00{generation}-00000000"}
        return {**figures, **about, "win_rates": {}, "published": published}

    run = parlour.http.get("/v1/training", headers=ADMIN).json() | {
        "state": "failed",
        "run": "1",
        "game": "bank",
        "asked": {"learner": "self-play"},
        "error": "the disk is full",
        "metrics": [snapshot(1, True), snapshot(2, False), snapshot(3, True)],
    }
    listed = [{"version": each["version"], "origin": "run"} for each in run["metrics"][:2]]

    def prepare(page):
        page.route("**/v1/training", lambda route: route.fulfill(json=run))
        page.route("**/v1/snapshots?*", lambda route: route.fulfill(json={"snapshots": listed}))

    page = visit(f"{parlour.url}/?token={TOKEN}#/train", prepare=prepare)
    expect(page.get_by_role("alert").filter(has_text="the disk is full")).to_be_visible()
    expect(page.get_by_label("As it was after")).to_have_value("g001-00000000")
