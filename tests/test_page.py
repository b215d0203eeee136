"""Playing BANK in the page, alone and with friends."""

import json
import re
from pathlib import Path

import pytest
from browsing import (
    LAPTOP,
    MARKUP,
    PHONE,
    assert_fits,
    is_asked,
    press,
    scores_shown,
    seat_link,
    stop_the_clock,
    table_of,
)
from playwright.sync_api import expect
from servers import TOKEN, wait_for
from tabletop import ANN, BEN, BOT, NEVER, OPEN, bearer, open_table

BROKEN_WORDS = """() => {
    const broken = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        for (const word of walker.currentNode.data.matchAll(/[A-Za-z]+/g)) {
            const range = new Range();
            range.setStart(walker.currentNode, word.index);
            range.setEnd(walker.currentNode, word.index + word[0].length);
            const lines = new Set([...range.getClientRects()].map(({top}) => top));
            if (lines.size > 1) broken.push(word[0]);
        }
    }
    return broken;
}"""


def sit(visit, server, url, token, **options):
    return visit(seat_link(server.url, url, token), **options)


def test_one_click_starts_a_game_that_a_reload_does_not_disturb(visit, parlour):
    page = visit(parlour.url, is_paced=True)
    for meaning in "seven is a bust", "loses the pot", "later roll is risky", "Nobody sees who":
        expect(page.locator(".rules")).to_contain_text(meaning)
    press(page, "Play three bots")
    page.get_by_label("Fast").check()
    expect(page.get_by_role("button", name="1 in 6 to bust")).to_be_visible()
    page.keyboard.press("b")
    expect(page.locator(".log")).to_contain_text(re.compile("You.* bank"))
    page.reload()
    expect(page.get_by_role("heading", name="Round 2 of 10")).to_be_visible()
    expect(page.get_by_role("button", name="1 in 6 to bust")).to_be_visible()
    before = page.locator(".game").inner_text()
    page.reload()
    assert is_asked(page)
    assert page.locator(".game").inner_text() == before
    assert_fits(page)
    assert "plotly" not in page.content()

    pot = table_of(page, parlour)["state"]["pot"]
    expect(page.locator(".pot strong")).to_have_text(f"{pot:,}")
    page.get_by_role("button", name=f"Bank {pot}").click()
    expect(page.locator(".log li", has_text=re.compile(r"You.* bank"))).to_have_count(2)


@pytest.mark.parametrize("size", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_a_heads_up_game_with_coach_review_download_and_replay(visit, parlour, size):
    url, tokens = open_table(parlour, ANN, BOT, rounds=1)
    page = sit(visit, parlour, url, tokens[0], size=size)
    page.get_by_role("checkbox", name="Coach").check()
    expect(page.locator(".advice:not(.past)")).to_contain_text(re.compile(r"\d% if you bank"))
    page.evaluate("scrollTo(0, 0)")
    for part in ".felt", ".call-buttons", ".advice":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    tapped = page.locator(".call-buttons").bounding_box()
    page.keyboard.press("b")
    again = page.get_by_role("button", name="Play again").bounding_box()
    assert again["y"] > tapped["y"] + tapped["height"]

    table = parlour.http.get(url, headers=bearer(tokens[0])).json()
    assert scores_shown(page) == sorted(table["scores"], reverse=True)
    expect(page.locator(".review")).to_contain_text("1 call: ")
    with page.expect_download() as download:
        press(page, "Download")
    assert json.loads(Path(download.value.path()).read_text())["table"] == table

    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".log")).to_contain_text("Round 1")
    page.get_by_label("Moment").press("End")
    expect(page.get_by_role("heading", name="Game over")).to_be_visible()
    assert scores_shown(page) == sorted(table["scores"], reverse=True)


def test_a_larger_tables_review_is_an_estimate_that_blames_the_clock(visit, parlour):
    patient = {"bot": "threshold:75"}  # It passes any first roll's pot.
    options = {"rounds": 1, "turn_seconds": 1, "rules": {"safe_rolls": 20}}
    url, tokens = open_table(parlour, ANN, NEVER, patient, **options)
    wait_for(lambda: parlour.http.get(url).json()["status"] == "finished")
    review = sit(visit, parlour, url, tokens[0]).locator(".review")
    expect(review).to_contain_text("An estimate")
    expect(review).to_contain_text("Round 1: you ran out of time, which banked")
    expect(review).to_contain_text("No rival had banked yet. Rolling wins")


def test_the_one_click_heads_up_game_is_not_one_that_good_play_ties(visit, parlour):
    page = visit(parlour.url)
    press(page, "Heads-up")
    assert is_asked(page)
    bots = [seat["bot"] or "bot" for seat in table_of(page, parlour)["seats"]]
    race = parlour.http.post("/v1/races", json={"bots": bots, "games": 200}).json()
    assert race["results"][0]["tie_rate"] < 0.05


def test_the_coach_tells_ties_from_wins_and_its_game_gets_a_clean_review(visit, parlour):
    url, tokens = open_table(parlour, ANN, BOT, rounds=1, rules={"safe_rolls": 1})
    page = sit(visit, parlour, url, tokens[0])
    page.get_by_role("checkbox", name="Coach").check()
    expect(page.locator(".chances")).to_have_text(
        re.compile(r"Rolling wins \d% and ties (9\d|100)% of games; .* (4\d|5\d)% if you roll")
    )
    while is_asked(page):
        page.keyboard.press(page.locator(".advice:not(.past) h2 span").get_attribute("class")[0])
    expect(page.locator(".review")).to_contain_text("no clear mistake")


def test_the_coach_knows_that_an_earlier_seat_has_already_rolled(visit, parlour):
    rules = {"calls": "seat-order", "safe_rolls": 1}
    url, tokens = open_table(parlour, NEVER, ANN, rounds=1, rules=rules)
    page = sit(visit, parlour, url, tokens[1])
    page.get_by_role("checkbox", name="Coach").check()
    expect(page.locator(".reasons")).to_contain_text(re.compile(r"ahead in the last round\."))
    expect(page.locator(".reasons")).not_to_contain_text("banks too")


def test_a_replay_plays_on_from_where_it_was_moved_to(visit, parlour):
    url, _ = open_table(parlour, *[{"bot": "threshold:1"}] * 2, rounds=9, rules={"safe_rolls": 1})
    page = visit(f"{parlour.url}/#{url.removeprefix('/v1')}/replay", prepare=stop_the_clock)
    moment = page.get_by_label("Moment")
    moment.fill("14")  # Each round is a roll and a bank. The first roll is still in the air.
    press(page, "Play")
    expect(page.get_by_role("heading", name="Round 8 of 9")).to_be_visible()
    page.clock.run_for(20_000)
    expect(page.get_by_role("heading", name="Game over")).to_be_visible()
    expect(page.locator(".log li", has_text=" bank ")).to_have_count(9)
    expect(page.locator(".log h3")).to_have_count(9)


def test_a_scoreless_game_says_why_waiting_is_right(visit, parlour):
    url, tokens = open_table(parlour, ANN, NEVER, rounds=2, rules={"safe_rolls": 1})
    page = sit(visit, parlour, url, tokens[0])
    while is_asked(page):
        is_second_round = page.get_by_role("heading", name="Round 2 of 2").count() > 0
        assert page.locator(".why-wait").is_visible() == is_second_round
        page.keyboard.press("r")
    expect(page.locator(".review")).to_contain_text("Why 0–0? At level scores, whoever banks first")


def test_friends_join_by_link_play_and_play_again_together(visit, parlour):
    host = visit(f"{parlour.url}/?token={TOKEN}")
    host.get_by_label("Your name").fill(MARKUP)
    host.get_by_label("Remove this seat").last.click()
    host.get_by_label("Rounds").fill("1")
    press(host, "Open the table")
    link = host.get_by_label("Send them this link").input_value()
    assert TOKEN not in link
    guest = visit(f"{link}.")
    guest.get_by_label("Your name").fill("Ben")
    press(guest, "Take a seat")

    for page in host, guest:
        expect(page.get_by_role("button", name="1 in 6 to bust")).to_be_visible()
    expect(host).to_have_title("● Your turn · BANK")
    host.keyboard.press("b")
    expect(host.locator(".hint")).to_contain_text("You chose bank. Waiting for Ben.")
    expect(host).to_have_title("Play · BANK")
    expect(guest.locator(".standings li", has_text=MARKUP)).to_contain_text("called")
    assert scores_shown(guest) == [0, 0]
    watcher = visit(f"{link}?x=1")
    expect(watcher.locator(".hint")).to_contain_text("This table is full; you are watching")

    guest.keyboard.press("b")
    expect(host.locator(".result")).to_contain_text("You and Ben tie")
    expect(guest.locator(".result")).to_contain_text(f"You and {MARKUP} tie")
    expect(guest.locator(".mark")).to_have_text(["tie", "tie"])
    assert guest.locator("main img").count() == 0
    assert_fits(guest)
    press(guest, "Play again")
    expect(host.locator(".banner")).to_contain_text("Press Play again to join them")
    press(host, "Play again")
    for page in host, guest:
        expect(page.get_by_role("heading", name="Round 1 of 1")).to_be_visible()
    assert host.url == guest.url != link


def test_a_lost_answer_a_second_tab_and_another_device_all_keep_one_seat(visit, parlour):
    url, _ = open_table(parlour, ANN, OPEN, OPEN)
    guest = visit(f"{parlour.url}/#{url.removeprefix('/v1')}")
    second_tab = guest.context.new_page()
    second_tab.goto(guest.url)
    with second_tab.expect_request("**/seats"):
        held = []
        second_tab.route("**/seats", lambda route: held.append(route), times=1)
        press(second_tab, "Take a seat")
    guest.route("**/seats", lambda route: (route.fetch(), route.abort()), times=1)
    with guest.expect_response("**/seats"):
        press(guest, "Take a seat")
    with second_tab.expect_response("**/seats"):
        held[0].continue_()
    expect(second_tab.locator(".sitting li").nth(1)).to_contain_text("you")

    guest.get_by_text("Play on another device").click()
    phone = visit(guest.get_by_label("Your seat's own link").input_value())
    expect(phone.locator(".sitting li").nth(1)).to_contain_text("you")
    assert phone.url == guest.url
    assert [seat["name"] for seat in parlour.http.get(url).json()["seats"]] == [
        "Ann",
        "Player",
        None,
    ]


def test_the_host_starts_early_replaces_a_friend_and_ends_the_table(visit, parlour):
    url, tokens = open_table(parlour, ANN, OPEN, OPEN, BEN, rules={"safe_rolls": 1}, rounds=100)
    host = sit(visit, parlour, url, tokens[0], prepare=lambda page: page.clock.install())
    friend = sit(visit, parlour, url, tokens[3])
    expect(friend.locator(".people")).to_contain_text("or when Ann starts it")
    host.get_by_role("button", name="Give to a bot").first.click()
    expect(host.locator(".sitting")).to_contain_text("~bot")
    press(host, "Start without them")
    expect(friend.locator(".standings li")).to_have_count(3)

    assert is_asked(host)
    host.keyboard.press("b")
    expect(host.locator(".hint")).to_contain_text("Waiting for Ben")
    host.route("**/record*", lambda route: None)  # An answer would set the page's clock right.
    host.clock.fast_forward(21_000)
    press(host, "Let a bot play for Ben")
    expect(friend.locator(".banner")).to_contain_text("~bot is playing your seat")
    press(friend, "Take it back")
    expect(friend.locator(".banner")).to_be_hidden()

    host.unroute("**/record*")
    host.reload()
    host.get_by_text("Seats", exact=True).click()
    press(host, "End the table")
    expect(friend.locator(".dead-end")).to_contain_text("its host ended it")


def test_your_games_are_all_listed_and_can_be_removed(visit, parlour):
    tickets = [
        {"id": f"t{n}", "seat": 0, "token": "x", "rivals": "Ben", "result": None} for n in range(6)
    ]
    page = visit(parlour.url)
    page.evaluate("text => localStorage.setItem('bank.tables', text)", json.dumps(tickets))
    page.reload()  # That is how the first release kept them.
    expect(page.locator(".recent li")).to_have_count(6)
    page.get_by_label("Remove from this list").nth(4).click()
    expect(page.locator(".recent li")).to_have_count(5)
    page.reload()
    expect(page.locator(".recent li")).to_have_count(5)
    assert not page.locator("[href$=t4]").count()


def test_large_text_breaks_no_word_on_a_narrow_screen(visit, parlour):
    url, tokens = open_table(parlour, ANN, BOT, NEVER)
    waiting, (token, _) = open_table(parlour, ANN, OPEN)
    page = visit(f"{parlour.url}/?token={TOKEN}")
    page.add_style_tag(content="html { font-size: 200% }")
    page.evaluate("localStorage.setItem('botsys.coach', true)")
    screens = {
        f"{parlour.url}/#/": ".lobby",
        seat_link(parlour.url, url, tokens[0]): ".reasons",
        seat_link(parlour.url, waiting, token): ".room",
        f"{parlour.url}/#/train": ".partners",
        f"{parlour.url}/#/bots": ".shelf",
    }
    for address, landmark in screens.items():
        page.goto(address)
        page.wait_for_selector(landmark)
        assert page.evaluate("getComputedStyle(document.body).fontSize") == "32px"
        assert page.evaluate(BROKEN_WORDS) == [], address
        assert_fits(page)
