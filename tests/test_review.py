"""The review of a finished game of BANK."""

import random

import pytest
from claims import Position, check
from tabletop import ANN, BEN, call, create, lobby_at, play_out

from botsys.games.bank import chances, review
from botsys.games.bank.house_rules import HouseRules
from botsys.games.bank.review import Review
from botsys.models.registry import ModelRegistry
from botsys.tables.errors import ConflictError
from botsys.tables.schemas import Move

EAGER = {"bot": "threshold:1"}


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    monkeypatch.setattr(review, "MOST_SECONDS", float("inf"))


def reviewed(lobby, table):
    return Review(**lobby.review(table.id))


def in_order(calls, seat):
    own = (each for each in calls if each.seat == seat)
    return sorted(own, key=lambda each: (each.state["round"], each.state["roll"]))


def test_the_solver_finds_the_call_that_threw_the_game_away_and_needs_no_model(tmp_path, throw):
    throw((1, 2), (1, 2), (1, 2), (3, 4))
    lobby = lobby_at(tmp_path / "tables.sqlite", ModelRegistry(tmp_path / "none"))
    table = create(lobby, ANN, EAGER, rounds=1)
    with pytest.raises(ConflictError, match="finished"):
        lobby.review(table.id)
    play_out(lobby, table.id, table.tokens, lambda decision: "roll")
    found = reviewed(lobby, table)
    assert (found.estimated, found.choices, len(found.calls)) == (False, [1, 1], 4)
    first, second, third = in_order(found.calls, 0)
    assert first.cost == second.cost == pytest.approx(0, abs=0.005)
    assert third.win_chances == pytest.approx({"roll": 5 / 6, "bank": 1}, abs=0.005)
    assert third.cost == pytest.approx(1 / 6, abs=0.005)
    assert first.rivals == "The rival was still in, and banked on that roll."
    assert third.rivals == "The rival had already banked."
    assert third.reasons[0].about == "Banking 9 wins the game by 6."


def test_playouts_find_it_at_a_larger_table(lobby, throw):
    throw((1, 2), (1, 2), (1, 2), (3, 4))
    table = create(lobby, ANN, EAGER, EAGER, rounds=1)
    play_out(lobby, table.id, table.tokens, lambda decision: "roll")
    found = reviewed(lobby, table)
    (slip,) = in_order(found.calls, 0)
    assert (found.estimated, slip.close) == (True, False)
    assert slip.cost == pytest.approx(1 / 6, abs=slip.margin)
    assert reviewed(lobby, table) == found


def test_a_timeout_and_a_stand_in_are_told_from_a_persons_call(lobby, throw, skip_time):
    throw((1, 2))
    table = create(lobby, ANN, BEN, rounds=2, turn_seconds=5, rules={"safe_rolls": 0})
    call(lobby, table, 1, "bank")
    skip_time(60)
    lobby.give_to_bot(table.id, table.tokens[1], 1, "threshold:1")
    call(lobby, table, 0, "bank")
    calls = reviewed(lobby, table).calls
    by = [[each.by for each in in_order(calls, seat)] for seat in (0, 1)]
    assert by == [["clock", "person"], ["person", "bot"]]


@pytest.mark.parametrize("calls", ["sealed", "seat-order"])
@pytest.mark.parametrize("seats", [2, 3, 5])
def test_it_tells_each_call_as_it_was_made_in_true_sentences(lobby, monkeypatch, seats, calls):
    rng, rules, made = random.Random(seats), HouseRules(safe_rolls=1, calls=calls), {}
    monkeypatch.setattr("botsys.tables.dealer._luck", lambda: rng.getrandbits(64))
    monkeypatch.setattr(chances, "MOST_PLAYOUTS", 50)
    table = create(lobby, *[ANN] * seats, rounds=3, rules=rules.model_dump())
    while (now := lobby.load(table.id).table).waiting_for:
        seat, what = now.waiting_for[0], rng.choice(["roll", "roll", "bank"])
        made[now.state["round"], now.state["roll"], seat] = now.state, what
        lobby.move(table.id, table.tokens[seat], Move(turn=now.turn, action=what))

    found = reviewed(lobby, table)
    assert len(found.calls) == (sum(found.choices) if found.estimated else len(made)) > 0
    for each in found.calls:
        when = each.state["round"], each.state["roll"]
        assert (each.state, each.call) == made[*when, each.seat]
        unseen = [n for n, player in enumerate(each.state["players"]) if not player["banked"]]
        joined = sum(made[*when, n][1] == "bank" for n in unseen if n != each.seat)
        for sentence in each.rivals, *(reason.about for reason in each.reasons):
            check(sentence, Position(each.state, each.seat, rules, joined))
        if found.estimated:
            shortfall = max(each.win_chances.values()) - each.win_chances[each.call]
            assert each.cost == (0 if each.close else shortfall)
            assert each.cost == 0 or each.cost > each.margin


def test_a_huge_game_gets_a_bounded_review_of_its_peoples_calls(lobby, monkeypatch):
    work = []

    def counting(game, company, state, seat, seed, games, play_out=chances.play_out):
        work.append(len(games) * chances.length_of(state))
        return play_out(game, company, state, seat, seed, games[:2])

    monkeypatch.setattr(chances, "play_out", counting)
    table = create(lobby, ANN, *[EAGER] * 19, rounds=100)
    play_out(lobby, table.id, table.tokens)
    found = reviewed(lobby, table)
    assert found.choices == [100] * 20
    assert 0 < len(found.calls) < 100
    assert {each.by for each in found.calls} == {"person"}
    assert sum(work) <= (1 + chances.SECOND_LOOK) * review.MOST_REVIEW_WORK
    monkeypatch.setattr(review, "MOST_SECONDS", -1)
    assert reviewed(lobby, table).calls == []
