"""The page when connections fail."""

import re
import sqlite3
from contextlib import closing

from browsing import is_asked, proxied, seat_link
from playwright.sync_api import expect
from tabletop import ANN, BEN, NEVER, move, open_table

RISKY = {"safe_rolls": 1}
"""The page rolls nothing by itself."""


def test_a_timed_turn_survives_a_restart_behind_nginx(visit, serve, tmp_path):
    server = serve()
    url, tokens = open_table(server, ANN, BEN, rounds=1, rules=RISKY, turn_seconds=600)
    with proxied(server, tmp_path) as nginx:
        ann = visit(seat_link(f"{nginx}/plain", url, tokens[0]))
        ben = visit(seat_link(f"{nginx}/sockets", url, tokens[1]))
        assert is_asked(ann)
        assert is_asked(ben)
        replayer = visit(ben.url)
        expect(replayer.locator(".hint")).to_contain_text("watching")
        server.stop()
        # Let the turn run out while the server is down.
        with closing(sqlite3.connect(tmp_path / "data/tables.sqlite")) as db, db:
            db.execute("UPDATE tables SET saved = json_set(saved, '$.table.deadline', 1)")

        with ann.expect_response(lambda answer: "moves" in answer.url and answer.status == 502):
            ann.keyboard.press("b")
        expect(ann.locator(".hint")).to_contain_text("Reconnecting… Your move will be sent.")
        ben.get_by_role("checkbox", name="Coach").check()
        replayer.goto(f"{ben.url}/replay")
        expect(replayer.locator(".dead-end")).to_contain_text("Reconnecting…")
        server.start()

        expect(ann.locator(".hint")).to_contain_text("You chose bank. Waiting for Ben.")
        expect(ben.locator(".advice:not(.past)")).to_contain_text("if you bank")
        expect(replayer.get_by_label("Moment")).to_be_visible()
        assert is_asked(ben)
        ben.keyboard.press("b")
        for page in ann, ben:
            expect(page.locator(".result")).to_contain_text("tie")
            assert "out of time" not in page.locator(".log").inner_text()


def test_a_stalled_socket_and_a_hanging_move_are_noticed(visit, parlour):
    url, tokens = open_table(parlour, ANN, BEN, rounds=1, rules=RISKY)

    def stall(page):
        page.clock.install()
        page.route_web_socket("**/bell", lambda socket: None)
        page.route("**/moves", lambda route: None, times=1)

    page = visit(seat_link(parlour.url, url, tokens[0]), prepare=stall)
    assert is_asked(page)
    page.clock.run_for(2_000)  # Its first looks, from before the socket was open, are over.
    move(parlour, url, tokens[1], 1, "bank")
    page.clock.fast_forward(15_000)
    expect(page.locator(".standings li", has_text="Ben")).to_contain_text("called")

    with page.expect_request("**/moves"):
        page.keyboard.press("b")
    expect(page.locator(".hint")).to_contain_text("Sending…")
    page.clock.fast_forward(8_000)
    expect(page.locator(".result")).to_contain_text("You and Ben tie")


def test_the_clock_is_full_when_the_player_can_act_however_long_the_bots_played(visit, parlour):
    bots = [{"bot": f"threshold:{pot}"} for pot in range(10, 200, 10)]
    rules = {"safe_rolls": 20, "seven_bonus": 7}
    url, tokens = open_table(parlour, ANN, *bots, rounds=2, rules=rules, turn_seconds=60)

    def prepare(page):
        page.clock.install()
        page.add_init_script("localStorage.setItem('botsys.rollSafe', false)")

    page = visit(seat_link(parlour.url, url, tokens[0]), is_paced=True, prepare=prepare)
    assert is_asked(page)
    page.keyboard.press("b")
    expect(page.locator(".log")).to_contain_text(
        re.compile("You(,| and| bank)")
    )  # Bots may bank too.
    page.route("**/record*", lambda route: None)  # An answer would set the page's clock right.
    while not page.get_by_text("Your turn.").count():
        page.clock.run_for(200)
    assert int(page.get_by_role("timer").inner_text().split()[0]) >= 58


def test_seven_tabs_of_one_browser_can_all_move(visit, parlour):
    tables = [open_table(parlour, ANN, NEVER, rounds=1, rules=RISKY) for _ in range(7)]
    links = [seat_link(parlour.url, url, tokens[0]) for url, tokens in tables]
    pages = [visit(links[0])]
    for link in links[1:]:
        assert is_asked(pages[-1])
        pages.append(pages[0].context.new_page())
        pages[-1].goto(link)
    assert is_asked(pages[-1])
    for page in pages:
        page.keyboard.press("b")
    for page in pages:
        expect(page.locator(".result")).to_contain_text("You win")
