"""Other games in the page, with a board of their own and without."""

import re

import pytest
from browsing import assert_fits, is_asked, press, scores_shown, seat_link, table_of
from firefox import firefox
from playwright.sync_api import expect
from servers import wait_for
from tabletop import ANN, BEN, FOUR, LEDUC, RANDOM, ZOO, move, open_table


def sit_down_together(visit, server, game):
    host = visit(server.url)
    host.get_by_label("Game").select_option(game)
    expect(host.get_by_label("Rounds")).to_be_hidden()
    host.get_by_label("Your name").fill("Ann")
    press(host, "Open the table")
    guest = visit(host.get_by_label("Send them this link").input_value())
    guest.get_by_label("Your name").fill("Ben")
    press(guest, "Take a seat")
    expect(guest.locator(".standings")).to_be_visible()
    return host, guest


def turns(pages, server):
    """The page of whoever must move, and the table, until the game is over."""
    while (table := table_of(pages[0], server))["waiting_for"]:
        page = pages[table["waiting_for"][0]]
        assert is_asked(page)
        with page.expect_response("**/moves"):
            yield page, table
    for page in pages:
        expect(page.locator(".result")).to_be_visible()
        assert scores_shown(page) == sorted(table["scores"], reverse=True)
        assert_fits(page)


def test_two_people_play_the_card_game_with_every_kind_of_control(visit, parlour):
    pages, asked = sit_down_together(visit, parlour, "forts"), set()
    for page, _ in turns(pages, parlour):
        controls = page.locator(".decision")
        question = controls.locator("h2").inner_text()
        has_hired = question.startswith("Hire") and (page, question) in asked
        asked.add((page, question))
        if question.startswith("Bid"):
            controls.get_by_label("Number").fill("1")
        elif question.startswith("Discard"):
            controls.get_by_role("checkbox").first.check()
        elif question.startswith("Send") and controls.locator("select").count():
            controls.locator("select").first.select_option(label="Tower")
        controls.get_by_role("button").nth(-1 if has_hired else 0).click()  # The last is to pass.
    assert len({question for _, question in asked}) == 6
    ann, ben = (page.locator(".log").inner_text() for page in pages)
    assert "Ben makes a sealed bid" in ann
    assert "Ann discards 1" in ben
    assert "Tower" in ann
    assert "wins the bid" in ben
    assert ann.count("Ann makes a sealed bid (you chose 1)") == 1
    assert "You chose" not in ann

    pages[0].get_by_role("link", name="Replay").click()
    pages[0].get_by_label("Moment").press("Home")
    for _ in range(3):
        pages[0].get_by_label("Moment").press("ArrowRight")
    expect(pages[0].locator(".view")).to_contain_text("Round1Gold8")


def test_two_people_play_connect_four_on_its_board(visit, parlour):
    pages = sit_down_together(visit, parlour, FOUR)
    for page, table in turns(pages, parlour):
        page.get_by_label(f"Row 1, column {3 + table['waiting_for'][0]}").click()
    expect(pages[0].locator(".result")).to_have_text("You win")
    expect(pages[1].locator(".result")).to_have_text("Ann wins")
    expect(pages[1].get_by_label("Row 3, column 3: x").locator(".red")).to_be_visible()
    expect(pages[1].locator(".sides > span")).to_contain_text(["Ann is red", "You are yellow"])
    expect(pages[1].locator(".axis")).to_have_text("0123456")
    expect(pages[1].locator(".log")).to_contain_text("Ann plays x3")


def test_a_hint_marks_its_square_and_its_button(visit, parlour):
    url, tokens = open_table(parlour, ANN, RANDOM, game=FOUR)
    page = visit(seat_link(parlour.url, url, tokens[0]))
    hint = {"action": "x5", "answer": "x5", "probabilities": {"x1": 0.21, "x5": 0.79}}
    page.route("**/hint", lambda route: route.fulfill(json=hint))  # This server's bot is untrained.
    page.get_by_role("checkbox", name="Hints").check()
    expect(page.locator(".advice")).to_contain_text("choose x5It mixes its play: x5 79%, x1 21%")
    expect(page.locator(".square.hinted")).to_have_attribute("aria-label", "Row 6, column 5")
    expect(page.locator(".options .hinted")).to_have_text("x5")


def test_two_people_play_a_pettingzoo_environment(visit, parlour):
    pages = sit_down_together(visit, parlour, ZOO)
    for page, _ in turns(pages, parlour):
        page.locator(".square:enabled").first.click()
    expect(pages[1].locator(".result")).to_have_text("Ann wins")
    expect(pages[1].locator(".square .red")).to_have_count(4)


def hurry_pig(pages, server):
    """Play its long beginning through the API, until a seat has 60 points and the first moves."""
    table = table_of(pages[0], server)
    url = f"/v1/tables/{table['id']}"
    tokens = [page.evaluate("JSON.parse(localStorage['botsys.tables'])[0].token") for page in pages]
    while max(table["state"]["scores"]) < 60 or table["waiting_for"] != [0]:
        (seat,) = table["waiting_for"]
        is_enough = table["state"]["total"] >= 10 or max(table["state"]["scores"]) >= 60
        action = "hold" if is_enough else "roll"
        table = move(server, url, tokens[seat], table["turn"], action).json()
    for page in pages:
        page.reload()
    return table["turn"]


def test_two_people_play_pig_with_hints(visit, parlour):
    pages = sit_down_together(visit, parlour, "pig")
    start = hurry_pig(pages, parlour)
    pages[0].get_by_role("checkbox", name="Hints").check()
    for page, table in turns(pages, parlour):
        if page is pages[0] and table["turn"] < start + 4:
            expect(page.locator(".advice:not(.past)")).to_contain_text(re.compile("choose [RH]o"))
        expect(page.locator(".pot strong")).to_have_text(str(table["state"]["total"]))
        page.keyboard.press("h" if table["state"]["total"] >= 20 else "r")
    expect(pages[0].get_by_role("heading", name="Game over")).to_be_visible()


def test_a_card_game_shows_its_hand_names_and_tricks_and_a_watcher_only_the_log(visit, parlour):
    url, tokens = open_table(parlour, {"name": "JD"}, RANDOM, RANDOM, RANDOM, game="partners")
    player = visit(seat_link(parlour.url, url, tokens[0]))
    expect(player.locator(".player h3")).to_have_text(
        ["JD you", "~random 1", "~random 2 partner", "~random 3"]
    )
    hand = player.locator(".wide", has_text="Hand").locator(".face")
    expect(hand).to_have_text([re.compile(r"^(10|[7-9JQKA])[♣♦♥♠]$")] * 8)
    card = player.locator(".playable").first.inner_text()
    player.locator(".playable").first.click()
    expect(hand).to_have_count(7)
    player.get_by_text("Rules", exact=True).click()
    expect(player.locator(".prose")).to_contain_text("Spades are trumps")
    assert_fits(player)

    watcher = visit(player.url)
    expect(watcher.locator(".log")).to_contain_text(re.compile(f"JD (plays|leads) {card}"))
    expect(watcher.locator(".log .gain")).to_contain_text(re.compile(r"^(JD|~random \d) takes the"))
    expect(watcher.locator(".view")).to_have_text("Only the players see what is on this table.")
    assert player.locator(".log").inner_text().count(f"s {card}") == 1


def test_a_bare_state_is_drawn_as_panels_and_cards_under_the_tables_house_rules(visit, parlour):
    page = visit(parlour.url)
    page.get_by_label("Game").select_option("market")
    expect(page.locator(".prose li")).to_have_text(["Buy a card.", "Or take <b>coins</b>."])
    assert "secret" not in parlour.http.get("/v1/games").text
    page.get_by_label("Who sits here").first.select_option("random")
    page.get_by_label("Income").fill("7")
    press(page, "Open the table")
    expect(page.locator(".log .gain")).to_have_text("Player opens the market")
    expect(page.locator(".shown > .facts")).to_contain_text("To movePlayer")
    press(page, "coins")
    expect(page.locator(".player.own")).to_contain_text("Coins10")
    page.locator(".playable", has=page.locator(".place", has_text="2")).click()
    expect(page.locator(".log")).to_contain_text("Player chooses buy 2")
    expect(page.locator(".player.own .tile")).to_contain_text("Cost")
    assert_fits(page)


def test_gems_and_leduc_can_be_followed(visit, parlour):
    url, tokens = open_table(parlour, ANN, BEN, game="gems")
    page = visit(seat_link(parlour.url, url, tokens[0]))
    expect(page.locator(".rows .tile")).to_have_count(12)
    press(page, "take white, blue, green")
    expect(page.locator(".latest")).to_contain_text("Ann takes white, blue, green")
    expect(page.locator(".player.own").get_by_label("1 blue")).to_be_visible()
    assert_fits(page)

    url, tokens = open_table(parlour, ANN, BEN, game=LEDUC)
    page.goto(seat_link(parlour.url, url, tokens[0]))
    expect(page.locator(".view")).to_contain_text(re.compile("Your card[JQK][♠♥]Table card–Pot2"))
    move(parlour, url, tokens[0], 1, "Raise")
    move(parlour, url, tokens[1], 2, "Call")
    expect(page.locator(".latest li")).to_contain_text(
        ["Ann raises to 3", "Ben calls", "The table card is"]
    )


def test_a_game_for_scores_is_reported_by_teams(visit, parlour):
    url, tokens = open_table(
        parlour, ANN, {"bot": "low"}, {"bot": "high"}, {"bot": "low"}, game="tally"
    )
    page = visit(seat_link(parlour.url, url, tokens[0]))
    expect(page.locator(".facts")).to_contain_text("Numbers named")
    page.get_by_label("Number").fill("4")
    press(page, "Confirm")
    expect(page.locator(".result")).to_have_text(
        "You and ~high score 13; ~low 1 and ~low 2 score 2"
    )
    expect(page.locator(".standings li", has_text="~high")).to_contain_text("team 1")

    page.get_by_role("link", name="Bots").click()
    page.get_by_label("This bot").select_option("high")
    page.get_by_label("Against").select_option("low")
    press(page, "Race")
    expect(page.locator(".race")).to_contain_text("~high is stronger")
    expect(page.locator(".race")).to_contain_text("Games began with random moves")
    # One of each side's two numbers is then random, and 4.5 on average.
    means = [*map(float, page.locator(".lane b").all_text_contents())]
    assert means == pytest.approx([9 + 4.5, 1 + 4.5], abs=0.3)


def test_a_guest_in_firefox_joins_and_plays_to_the_end(parlour, tmp_path):
    url, (token, _) = open_table(parlour, ANN, {}, rounds=1, rules={"safe_rolls": 1})
    with firefox(tmp_path) as tab:
        tab.goto(f"{parlour.url}/#{url.removeprefix('/v1')}")
        tab.click(".invitation form .primary")
        tab.click(".call.stop[aria-disabled=false]")
        wait_for(lambda: "You chose bank. Waiting for Ann." in tab.text(".hint"))
        pot = move(parlour, url, token, 1, "bank").json()["state"]["pot"]
        assert wait_for(lambda: tab.text(".result")) == f"You and Ann tie with {pot}"
