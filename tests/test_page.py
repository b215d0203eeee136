"""The page in a real browser. Any error on its console fails the test."""

import json
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import TOKEN, running

MARKUP = "<img src=x onerror=alert(1)>"
PATIENCE = 120_000


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with running(tmp_path_factory.mktemp("page")) as server:
        yield server


@pytest.fixture
def errors():
    errors = []
    yield errors
    assert not errors


@pytest.fixture
def visit(browser, server, errors):
    """Open the page as a new visitor, on a phone."""

    def visit(place="/"):
        phone = {"width": 390, "height": 800}
        page = browser.new_context(viewport=phone, reduced_motion="reduce").new_page()
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda r: r.url.startswith(server.url) or errors.append(r.url))
        page.add_init_script("localStorage.setItem('bank.fast', 'true')")
        page.goto(server.url + place)
        return page

    yield visit
    for context in browser.contexts:
        context.close()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def is_asked(page):
    """Wait until this player must call, or the game is over."""
    page.wait_for_selector(".call.bank[aria-disabled=false], .afterwards")
    return not page.locator(".afterwards").count()


def open_table(page, rounds, rival):
    page.get_by_label("Remove this seat").first.click()
    page.get_by_label("Who sits here").select_option(label=rival)
    page.get_by_label("Rounds").fill(str(rounds))
    press(page, "Open the table")
    page.wait_for_url("**/tables/*")


def table_of(page, server):
    return server.http.get(f"/v1{page.url.partition('#')[2]}").json()


def scores_shown(page):
    return [int(text.replace(",", "")) for text in page.locator(".score").all_inner_texts()]


def assert_fits(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_one_click_starts_a_game_that_a_reload_does_not_disturb(visit, server):
    page = visit()
    press(page, "Play three bots")
    assert is_asked(page)
    page.keyboard.press("b")
    page.keyboard.press("s")
    expect(page.get_by_role("heading", name="Round 2 of 10")).to_be_visible()
    assert is_asked(page)
    before = page.locator(".game").inner_text()
    page.reload()
    assert is_asked(page)
    assert page.locator(".game").inner_text() == before
    assert_fits(page)
    assert "plotly" not in page.content()

    pot = table_of(page, server)["state"]["pot"]
    expect(page.locator(".pot strong")).to_have_text(f"{pot:,}")
    page.get_by_role("button", name=f"Bank {pot}").click()
    expect(page.locator(".log li", has_text=re.compile(r"You.* bank"))).to_have_count(2)


def test_a_heads_up_game_to_its_end_with_coach_review_download_and_replay(visit, server):
    page = visit()
    open_table(page, 2, "~bot")
    page.get_by_role("checkbox", name="Coach").check()
    while is_asked(page):
        expect(page.locator(".coach:not(.past) li").first).to_contain_text("says")
        page.keyboard.press("b")
    table = table_of(page, server)
    scores = sorted((player["score"] for player in table["state"]["players"]), reverse=True)
    assert (table["status"], scores_shown(page)) == ("finished", scores)
    expect(page.locator(".review")).to_contain_text("of 2 calls")

    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert json.loads(Path(download.value.path()).read_text())["table"] == table

    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".log")).to_contain_text("Round 1")
    page.get_by_label("Moment").press("End")
    expect(page.get_by_role("heading", name="Game over")).to_be_visible()
    assert scores_shown(page) == scores


def test_two_people_play_by_link_through_a_restart_and_names_stay_text(visit, server, errors):
    host = visit(f"/?token={TOKEN}")
    host.get_by_label("Your name").fill(MARKUP)
    open_table(host, 1, "A friend")
    link = host.get_by_label("Send them this link").input_value()
    assert TOKEN not in link
    guest = visit(link.removeprefix(server.url))
    guest.get_by_label("Your name").fill("Ben")
    press(guest, "Take a seat")

    assert is_asked(host)
    assert is_asked(guest)
    host.keyboard.press("b")
    expect(host.locator(".hint")).to_contain_text("Waiting for Ben")
    expect(guest.locator(".standings li", has_text=MARKUP)).to_contain_text("called")
    assert scores_shown(guest) == [0, 0]

    assert not errors
    server.stop()
    server.start()
    guest.keyboard.press("b")
    expect(host.locator(".message")).to_contain_text("You and Ben tie")
    expect(guest.locator(".message")).to_contain_text(f"You and {MARKUP} tie")
    assert guest.locator("main img").count() == 0
    assert_fits(guest)
    errors[:] = [error for error in errors if "ERR_CONNECTION" not in str(error)]


def test_train_save_race_serve_roll_back_and_play_a_snapshot(visit, server):
    shipped = server.http.get("/v1/snapshots").json()["served"]
    page = visit("/#/train")
    expect(page.get_by_role("button", name="Start training")).to_be_disabled()
    page.get_by_label("admin token").fill(TOKEN)
    press(page, "Unlock")
    expect(page.get_by_role("button", name="Start training")).to_be_enabled()
    page.locator("[name=learner]").select_option("qlearning")
    page.get_by_label("Episodes").fill("1000000")
    page.get_by_label("Exploration").fill("0.2")
    page.get_by_label("~leader").check()
    press(page, "Start training")
    expect(page.locator(".chart .scatterlayer .trace")).to_have_count(4)
    press(page, "Stop")
    expect(page.locator(".pill")).to_have_text("Stopped")
    expect(page.locator(".figures")).to_contain_text("States learned")
    asked = server.http.get("/v1/training").json()["asked"]
    assert (asked["epsilon"], asked["opponents"]) == (0.2, ["leader"])
    assert_fits(page)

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
    version = server.http.get("/v1/snapshots").json()["served"]
    press(page, "Roll back")
    expect(mine).not_to_contain_text("Served as ~bot")
    assert server.http.get("/v1/snapshots").json()["served"] == shipped != version

    press(mine, "Play")
    assert is_asked(page)
    expect(page.locator(".standings")).to_contain_text(MARKUP)
    assert table_of(page, server)["seats"][1]["model_version"] == version
