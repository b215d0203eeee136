"""BANK's static page, opened from a file in a browser that is offline."""

import json
import re
import shutil
from pathlib import Path

import pytest
from browsing import LAPTOP, MARKUP, assert_fits, is_asked, press, scores_shown
from playwright.sync_api import expect

from botsys.cli import main
from botsys.export.site import MOST_BYTES

Q_RUN = Path(__file__).parent / "fixtures" / "v1" / "qlearning"
Q_TABLE = next(Q_RUN.glob("bank/bot/g002-*/QTableTrainer.model"))
SEEDED = "let seed = 1; Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647"
BLOCKED = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied'); }})"
FILL_STORAGE = """() => {
    for (let size = 2 ** 22; size >= 1; size /= 2) {
        try { for (;;) localStorage.setItem(localStorage.length, "x".repeat(size)); } catch {}
    }
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert main(["export", str(folder), "--format", "site"]) == 0
    return folder / "index.html"


@pytest.fixture
def offline(visit, site):
    def open_page(view="", *, script="", file=site, **options):
        def prepare(page):
            page.context.set_offline(True)
            page.add_init_script(f"{SEEDED}; {script}")

        return visit(f"{file.as_uri()}#/{view}", prepare=prepare, **options)

    return open_page


def go(page, view):
    page.get_by_role("link", name=view, exact=True).click()


def train(page, name, episodes=None):
    if episodes:
        page.get_by_label("Episodes").fill(str(episodes))
    press(page, "Start training")
    expect(page.get_by_role("status")).to_have_text("Finished")
    page.get_by_label("Name this agent").fill(name)
    press(page, "Save")


def download(page, folder):
    with page.expect_download() as arriving:
        press(page, "Download")
    arriving.value.save_as(file := folder / arriving.value.suggested_filename)
    return file


def open_file(page, file):
    page.locator("[type=file]").set_input_files(file)


def bank_to_the_end(page):
    while is_asked(page):
        page.keyboard.press("b")


def test_it_is_one_small_file(site):
    assert [*site.parent.iterdir()] == [site]
    assert site.stat().st_size <= MOST_BYTES == 500_000


def test_a_game_with_the_coach_outlasts_a_reload(offline):
    page = offline()
    assert_fits(page)
    expect(page.get_by_text("A friend")).to_have_count(0)
    page.get_by_label("Rounds").fill("2")
    page.get_by_label("Who sits here").last.select_option("shark")
    page.get_by_label("Calls").select_option("seat-order")
    press(page, "Open the table")
    page.get_by_role("checkbox", name="Coach").check()
    expect(page.locator(".advice")).to_contain_text(re.compile(r"\d%.* roll.*\d%.* bank"))
    assert_fits(page)

    shown = [page.locator(part).inner_text() for part in (".log", ".advice")]
    page.reload()
    for part, text in zip((".log", ".advice"), shown, strict=True):
        expect(page.locator(part)).to_have_text(text, use_inner_text=True)
    page.get_by_role("checkbox", name="Coach").uncheck()
    bank_to_the_end(page)
    record = page.locator(".log").inner_text()
    banked = sum(int(pot) for pot in re.findall(r"You.* bank (\d+)", record))
    assert page.locator(".mine .score").inner_text() == str(banked) != "0"
    expect(page.locator(".result")).to_contain_text(f"with {max(scores_shown(page)):,.0f}")

    press(page, "Play again")
    expect(page.locator(".felt h1")).to_have_text("Round 1 of 2")
    expect(page.locator(".standings")).to_contain_text("~shark")


def test_the_default_agent_beats_random_from_its_downloaded_file(offline, botsys, tmp_path):
    page = offline("train", size=LAPTOP)
    train(page, "First")
    episodes, states, win_rate, score = page.locator(".figures dd").all_inner_texts()
    assert episodes.startswith("20,000") and 100 < int(states.split()[0]) < 1008
    assert "last 100 games" in win_rate and "last 100 games" in score
    expect(page.get_by_label("Training log")).to_contain_text("Finished: 20,000 episodes")

    (tmp_path / "other.model").write_text("Downloads hold all kinds of things.")
    heads_up = "--num-players", 2, "--opponents", "random", "--games", 2000, "--workers", 1
    result = botsys("evaluate", "--model", download(page, tmp_path), *heads_up, "--json")
    low, high = json.loads(result.stdout)["win_rate_ci95"]
    assert low >= 0.8

    press(page, "Compare")
    page.get_by_label("Against").select_option("random")
    press(page, "Race")
    expect(page.locator(".race")).to_contain_text("First is stronger")
    raced = float(page.locator(".lane b").first.inner_text().rstrip("%")) / 100
    assert low - 0.03 < raced < high + 0.03


def test_an_agent_that_a_release_kept_in_the_browser_is_whole(offline, tmp_path):
    stored = Q_RUN.parents[1] / "v2" / "agent"
    kept = (stored / "local-storage.json").read_text(encoding="utf-8")
    page = offline("bots", script=f"Object.assign(localStorage, {kept})")
    expect(page.locator(".shelf:not(.named) b")).to_have_text("Veteran")
    files = download(page, tmp_path), stored / "bank-veteran.model"
    now, then = (json.loads(file.read_bytes())["coefficients"] for file in files)
    assert now == then
    open_file(page, files[1])
    expect(page.locator(".shelf:not(.named) b")).to_have_text(["Veteran (2)", "Veteran"])


def test_an_agent_of_any_name_is_kept_loaded_played_and_removed(offline, tmp_path):
    page = offline("train")
    train(page, f"../\u202e{MARKUP}", episodes=100)
    page.reload()
    expect(page.locator(".shelf b")).to_have_text(f"../ {MARKUP}")
    assert download(page, tmp_path).name == "bank-img-src-x-onerror-alert-1.model"

    press(page, "Load")
    expect(page.get_by_label("Start from")).not_to_have_value("")
    train(page, "W" * 40, episodes=50)
    expect(page.locator(".shelf small")).to_contain_text(["150 episodes", "100 episodes"])
    assert_fits(page)

    page.get_by_role("button", name="Play", exact=True).last.click()
    expect(page.locator(".standings")).to_contain_text(MARKUP)
    game = page.url
    go(page, "Bots")
    assert_fits(page)
    page.get_by_role("button", name="Remove").last.click()
    expect(page.locator(".shelf:not(.named) b")).to_have_text(["W" * 40])
    page.goto(game)
    expect(page.locator(".dead-end")).to_contain_text("no longer in this browser")


def test_an_unsaved_agent_its_typed_name_and_its_table_size_are_not_lost(offline):
    page = offline("train")
    name, titles = page.get_by_label("Name this agent"), page.locator(".shelf b")
    page.get_by_label("Players").fill("5")
    train(page, "Mine", episodes=100)
    press(page, "Start training")
    expect(page.get_by_role("status")).to_have_text("Finished")
    name.fill("mine")
    open_file(page, Q_TABLE)
    expect(titles).to_have_count(2)
    expect(name).to_have_value("mine")
    figures = page.locator(".figures").inner_text()
    page.reload()
    expect(page.locator(".figures")).to_have_text(figures, use_inner_text=True)
    press(page, "Save")
    expect(titles).to_have_text(["mine (2)", "QTableTrainer", "Mine"])
    about = f"100 episodes · {figures.split()[6]} states · 5 players"
    expect(page.locator(".shelf small").first).to_have_text(about)
    page.get_by_role("button", name="Remove").last.click()
    expect(titles).to_have_text(["mine (2)", "QTableTrainer"])

    page.reload()
    expect(page.get_by_label("Players")).to_have_value("2")
    expect(name).to_be_hidden()
    page.get_by_role("button", name="Load", exact=True).first.click()
    expect(page.get_by_label("Players")).to_have_value("5")
    train(page, "Further", episodes=50)
    expect(page.locator("[name=origin] :checked")).to_have_text("Further")
    expect(page.locator(".shelf small").first).to_have_text(re.compile("150 episodes .* 5 players"))


def test_a_trained_table_is_the_same_as_the_pages_bot_and_as_an_agent(offline, botsys, tmp_path):
    botsys("export", "out", "--format", "site", "--models", Q_RUN)
    page = offline("bots", file=tmp_path / "out" / "index.html")
    model = json.loads(Q_TABLE.read_text(encoding="utf-8"))
    faults = {
        "no whole .model file": json.dumps(model)[:5000],
        "no QTableTrainer model": "null",
        "another version": json.dumps(model | {"format": 3}),
        "values are damaged": json.dumps(model | {"coefficients": {}}),
        "too large": " " * 2_000_000,
    }
    for cause, text in faults.items():
        open_file(page, {"name": "a.model", "mimeType": "text/plain", "buffer": text.encode()})
        expect(page.get_by_role("alert")).to_contain_text(cause)
    (tmp_path / "notepad.model").write_text(
        json.dumps(model, indent=1), "utf-8-sig", newline="\r\n"
    )
    open_file(page, tmp_path / "notepad.model")
    back = json.loads(download(page, tmp_path).read_text(encoding="utf-8"))
    assert back | {"training": None} == model | {"training": None}

    page.get_by_label("Against").select_option("bot")
    expect(page.locator(".heatmaps h3")).to_have_text(["notepad", "~bot"])
    agent, bot = (each.inner_html() for each in page.locator(".habits").all())
    assert agent == bot


def test_with_storage_blocked_all_works_until_the_page_is_closed(offline):
    page = offline("train", script=BLOCKED)
    page.get_by_label("Episodes").fill("1000000")
    for partner in "~random", "~threshold":
        page.get_by_label(partner).uncheck()
    press(page, "Start training")
    expect(page.get_by_role("alert")).to_contain_text("at least one sparring partner")
    page.get_by_label("~expected-value").check()
    press(page, "Start training")
    press(page, "Stop")  # A page that froze would have finished first.
    expect(page.get_by_label("Training log")).to_contain_text(
        re.compile("~expected.*Stopped", re.S)
    )
    press(page, "Save")
    expect(page.locator(".shelf")).to_contain_text("full or blocked")
    press(page, "Play")
    assert is_asked(page)
    page.keyboard.press("b")
    expect(page.locator(".log")).to_contain_text(re.compile("You.* bank"))


def test_damaged_data_and_full_storage_are_named_and_cost_nothing_else(offline):
    page = offline("bots")
    open_file(page, Q_TABLE)
    expect(page.get_by_role("alert")).to_contain_text("Saved")
    (sound,) = [
        text for key, text in page.evaluate("({...localStorage})").items() if "agent" in key
    ]
    damaged = {
        "agent.1": sound[:-9],
        "agent.2": json.dumps(json.loads(sound) | {"values": [[1, None]]}),
        "agent.3": json.dumps(json.loads(sound) | {"format": 2}),
        "sitting.a": '{"format": 1, "seats": [null], "steps": 3}',
        "run.1": json.dumps({"format": 1, "agent": json.loads(sound), "reports": [None]}),
        "run.2": "[",
        "tables": "[null, 5]",
        "name": "7",
        "coach": "{",
    }
    for key, text in damaged.items():
        page.evaluate("([key, text]) => localStorage.setItem(`botsys.${key}`, text)", [key, text])
    page.reload()
    notes = ["states", "damaged", "damaged", "newer version"]
    expect(page.locator(".shelf:not(.named) small")).to_contain_text(notes)
    assert page.evaluate("localStorage.getItem('botsys.agent.3')") == damaged["agent.3"]

    page.evaluate(FILL_STORAGE)
    open_file(page, Q_TABLE)
    expect(page.locator(".shelf:not(.named) small")).to_contain_text(["full or blocked", *notes])
    page.evaluate("location.hash = '#/tables/a'")
    expect(page.locator(".dead-end")).to_contain_text("cannot read it")
    go(page, "Start a game")
    press(page, "Heads-up")
    assert is_asked(page)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--game", "pig"], "pig has no static page"),
        (["--game", Path(__file__).parents[1] / "examples" / "skirmish.toml"], "no static page"),
        (["--models", "nowhere"], "nowhere"),
    ],
)
def test_what_cannot_be_a_site_is_refused(botsys, tmp_path, flags, cause):
    assert cause in botsys("export", "out", "--format", "site", *flags, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_a_lone_model_file_plays_under_any_name_and_a_snapshots_file_as_before(botsys, tmp_path):
    match = "evaluate", "--games", 50, "--workers", 1, "--json", "--model"
    shutil.copy(Q_TABLE, "bank-mine (1).model.txt")
    assert botsys(*match, "bank-mine (1).model.txt").stdout == botsys(*match, Q_RUN).stdout

    snapshot = next(Q_RUN.with_name("shipped").glob("bank/bot/g*"))
    whole = botsys(*match, snapshot).stdout
    assert botsys(*match, snapshot / "ContinueTrainer.model").stdout == whole

    (tmp_path / "cut.model").write_bytes(Q_TABLE.read_bytes()[:900])
    assert "cut.model" in botsys(*match, "cut.model", status=1).stderr
