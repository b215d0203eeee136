"""Friends in the page: who is late, lost, doubled or gone, and how a game's end is told."""

from browsing import assert_fits, is_asked, press, seat_link, tapped_at
from playwright.sync_api import expect
from tabletop import ANN, BEN, FOUR, OPEN, RANDOM, bearer, move, open_table

CY = {"name": "Cy"}
SHORT = {"rounds": 1, "rules": {"safe_rolls": 1}}


def bank_at_once(server, url, tokens):
    for token in tokens:
        assert move(server, url, token, 1, "bank").status_code == 200


def questions_to(page, answer):
    """From now on the page's questions get this answer, and are noted."""
    page.evaluate("a => { asked = []; confirm = (text) => (asked.push(text), a); }", answer)
    return lambda: " ".join(page.evaluate("asked"))


def test_a_rematch_holds_the_seats_keeps_its_host_and_loses_nobody(visit, parlour):
    url, tokens = open_table(parlour, ANN, BEN, CY, **SHORT)
    bank_at_once(parlour, url, tokens)
    ann, cy = (visit(seat_link(parlour.url, url, tokens[seat])) for seat in (0, 2))
    watcher = visit(f"{parlour.url}/#{url.removeprefix('/v1')}")

    def ben_plays_again(url):
        ticket = parlour.http.post(f"{url}/rematch", headers=bearer(tokens[1])).json()
        return f"/v1/tables/{ticket['table']}"

    cancelled = ben_plays_again(url)
    expect(cy.locator(".banner")).to_contain_text("Ben wants another game")
    assert parlour.http.delete(cancelled, headers=bearer(tokens[0])).status_code == 204
    expect(cy.locator(".banner")).to_be_hidden()

    second = ben_plays_again(url)
    watcher.get_by_role("link", name="Watch").click()
    expect(watcher.locator(".room")).to_contain_text("seats are held for Ann and Cy")
    assert not watcher.get_by_role("button", name="Take a seat").count()
    ann.goto(watcher.url)
    press(ann, "Take your seat")
    press(ann, "Start without them")
    expect(cy.locator(".banner")).to_contain_text("The next game began without you")
    cy.get_by_role("link", name="Watch").click()
    expect(cy.locator(".banner")).to_contain_text("You have a seat in the next")

    bank_at_once(parlour, second, tokens[:2])
    ben_plays_again(second)
    for page in ann, cy:
        press(page, "Play again")
    expect(cy.locator(".hint")).to_contain_text("Your turn.")
    expect(cy.locator(".standings .name")).to_have_text(["Ann", "Ben", "Cy"])


def test_the_host_reopens_seats_for_a_friend_who_is_doubled_lost_or_late(visit, parlour):
    url, tokens = open_table(parlour, ANN, BEN, BEN, OPEN, game="partners")
    host, friend = (visit(seat_link(parlour.url, url, token)) for token in tokens[:2])
    rows = host.locator(".sitting li")
    expect(rows.nth(2)).to_contain_text("team 1, your partner")
    rows.nth(2).get_by_text("Reopen").click()
    expect(rows.nth(2)).to_contain_text("Open seat")
    for seat in 2, 3:
        rows.nth(seat).get_by_text("Give to a bot").click()

    host.get_by_text("Seats", exact=True).click()
    expect(host.locator(".standings li").nth(2)).to_contain_text("untrained")
    rows.nth(1).get_by_text("Reopen").click()
    rows.nth(3).get_by_text("Reopen").click()
    expect(host.get_by_label("Send them this link")).to_have_value(host.url)
    friend.get_by_label("Your name").fill("Benny")
    friend.get_by_text("Sit here").last.click()
    expect(host.locator(".log")).to_contain_text("Benny sits down")
    expect(friend.locator(".view")).to_contain_text("Hand")
    expect(friend.locator(".standings .mine")).to_contain_text("Bennyyou, team 2")
    for page in host, friend:
        assert_fits(page)


def test_leaving_last_and_opening_anothers_link_are_asked_about_first(visit, parlour):
    url, tokens = open_table(parlour, ANN, OPEN)
    page = visit(seat_link(parlour.url, url, tokens[0]))
    asked = questions_to(page, answer=True)
    press(page, "Leave it to a bot")
    expect(page.locator(".banner")).to_contain_text("~bot is playing your seat")
    assert "the only one here" in asked()
    expect(page.locator(".room")).not_to_contain_text("undefined")

    ben = parlour.http.post(f"{url}/seats", json=BEN).json()["token"]
    press(page, "Take it back")
    expect(page.locator(".banner")).to_be_hidden()
    asked = questions_to(page, answer=False)
    page.goto(seat_link(parlour.url, url, ben))
    expect(page.locator(".standings .mine")).to_contain_text("Ann")
    assert "You play as Ann here, and this link is for Ben's seat" in asked()

    parlour.http.put(f"{url}/seats/1", json={}, headers=bearer(ben))
    expect(page.locator(".standings")).to_contain_text("played by ~bot")
    page.get_by_text("Seats", exact=True).click()
    press(page, "Leave it to a bot")
    assert "the bots would finish the game at once" in asked()
    assert parlour.http.get(url).json()["status"] == "playing"


def test_a_move_whose_answer_is_lost_is_not_sent_again_once_it_has_counted(visit, parlour):
    url, tokens = open_table(parlour, ANN, RANDOM, game=FOUR)
    page, held, sent = visit(seat_link(parlour.url, url, tokens[0])), [], []
    page.clock.install()
    page.on("request", lambda r: r.url.endswith("moves") and sent.append(r.post_data_json["turn"]))
    page.route("**/moves", lambda route: (route.fetch(), held.append(route)), times=1)
    for moves in 2, 4:
        page.locator(".square:enabled").first.click()
        expect(page.locator(".square .piece")).to_have_count(moves)
    held[0].abort()
    page.clock.run_for(3000)
    page.locator(".square:enabled").first.click()
    expect(page.locator(".square .piece")).to_have_count(6)
    assert sent == [1, 2, 3]
    expect(page.locator("#notice")).to_be_empty()


def test_a_double_tap_makes_one_move_and_a_time_out_says_what_was_chosen(visit, parlour):
    url, tokens = open_table(parlour, ANN, RANDOM, game=FOUR)

    def prepare(page):
        page.clock.install()
        page.add_init_script(tapped_at("performance.now()"))

    page = visit(seat_link(parlour.url, url, tokens[0]), prepare=prepare)
    assert is_asked(page)
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))
    page.locator(".square:enabled").first.click()
    expect(page.locator(".square .piece")).to_have_count(2)
    page.clock.run_for(400)
    assert not page.locator(".square:enabled, .decision button").count()
    page.clock.resume()
    assert is_asked(page)

    url, tokens = open_table(parlour, ANN, RANDOM, turn_seconds=1, **SHORT)
    page.goto(seat_link(parlour.url, url, tokens[0]))
    expect(page.locator(".log")).to_contain_text(
        "You ran out of time, so “bank” was chosen for you"
    )


def test_teams_are_shown_when_seating_and_ranked_by_their_totals(visit, parlour):
    page = visit(parlour.url)
    page.get_by_label("Game").select_option("partners")
    expect(page.locator(".side")).to_have_text(["Other team.", "Your partner.", "Other team."])
    expect(page.locator(".seats")).to_contain_text("Not trained yet")

    url, tokens = open_table(parlour, ANN, RANDOM, RANDOM, RANDOM, game="partners")
    parlour.http.put(f"{url}/seats/0", json={"bot": "random"}, headers=bearer(tokens[0]))

    def ending(**result):
        def answer(route):
            record = route.fetch().json()
            route.fulfill(json=record | {"table": record["table"] | result})

        page.goto(parlour.url)
        page.route("**/record*", answer)
        page.goto(seat_link(parlour.url, url, tokens[0]))

    ending(scores=[-2, 3, 3, -6], team_scores=[1, -3], winners=[0, 2], is_tie=False)
    expect(page.locator(".result")).to_have_text("You and ~random 2 win with 1")
    expect(page.locator(".standings li")).to_contain_text(
        ["Team 11", "winner", "winner", "Team 2-3", "~random 1", "~random 3"]
    )
    ending(scores=[0, 0, 0, 0], team_scores=[0, 0], winners=[0, 1, 2, 3], is_tie=True)
    expect(page.locator(".result")).to_have_text("A draw")
    expect(page.locator(".mark")).to_have_text(["draw"] * 4)
    page.unroute_all(behavior="ignoreErrors")
