"""The review of a finished game of BANK."""

import random

import pytest
from claims import Position, check
from tabletop import ANN, BEN, call, create, join, play_out

from botsys.games.bank import chances, review
from botsys.games.bank.house_rules import HouseRules
from botsys.games.bank.review import Review
from botsys.server.tables.errors import ConflictError
from botsys.server.tables.schemas import Move

EAGER = {"bot": "threshold:1"}


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    monkeypatch.setattr(review, "MOST_SECONDS", float("inf"))


def reviewed(lobby, table):
    return Review(**lobby.review(table.id))


def in_order(calls, seat):
    own = (each for each in calls if each.seat == seat)
    return sorted(own, key=lambda each: (each.state["round"], each.state["roll"]))


@pytest.mark.parametrize("rivals", [1, 2])
def test_it_finds_the_call_that_threw_the_game_away(lobby, throw, rivals):
    throw((1, 2), (1, 2), (1, 2), (3, 4))
    table = create(lobby, ANN, *[EAGER] * rivals, rounds=1)
    with pytest.raises(ConflictError, match="finished"):
        lobby.review(table.id)
    play_out(lobby, table.id, table.tokens, lambda decision: "roll")
    found = reviewed(lobby, table)
    (slip,) = found.calls
    assert (found.choices, slip.close) == ([1] * (1 + rivals), False)
    assert slip.cost == pytest.approx(1 / 6, abs=slip.margin)
    assert slip.rivals.endswith("rival had already banked.")
    assert slip.reasons[0].about == "Banking 9 wins the game by 6."
    assert reviewed(lobby, table) == found


@pytest.mark.parametrize(
    ("rivals", "rules"),
    [
        ([{"bot": "easy"}], {}),
        ([{"bot": "shark"}, BEN], {"safe_rolls": 0}),
        ([BEN, {"bot": "cautious"}, BEN], {"calls": "seat-order", "safe_rolls": 2}),
    ],
)
def test_it_finds_what_the_coach_said_and_so_no_mistake_in_its_advice(
    lobby, monkeypatch, rivals, rules
):
    """~shark and people are played out by their habits. Ben is away in rounds 3 and 5."""
    rng, advised = random.Random(1), {}
    monkeypatch.setattr("botsys.server.tables.dealer._luck", lambda: rng.getrandbits(64))
    monkeypatch.setattr(chances, "MOST_PLAYOUTS", 100)
    table = create(lobby, *rivals, ANN, rounds=5, rules=rules)
    ann, ben = len(rivals), rivals.index(BEN) if BEN in rivals else None
    while (now := lobby.load(table.id).table).waiting_for:
        seat, when = now.waiting_for[0], (now.state["round"], now.state["roll"])
        if ben is not None and now.seats[ben].is_stand_in != (when[0] in (3, 5)):
            if now.seats[ben].is_stand_in:
                join(lobby, table, "Ben", table.tokens[ben])
            else:
                lobby.give_to_bot(table.id, table.tokens[ben], ben, "bold")
        elif seat == ann:
            advised[when] = lobby.coach(table.id, table.tokens[ann])
            call(lobby, table, ann, advised[when]["call"])
        else:
            call(lobby, table, seat, "bank" if now.state["pot"] > 40 else "roll")

    found = reviewed(lobby, table)
    own = in_order(found.calls, ann)
    assert {each.state["round"] for each in own} == {1, 2, 4, 5} | ({3} if ben is None else set())
    for each in own:
        advice = advised[each.state["round"], each.state["roll"]]
        assert each.cost == 0
        assert (each.outright_chances, each.margin) == (
            advice["outright_chances"],
            advice["margin"],
        )


def test_a_timeout_and_a_stand_in_are_told_from_a_persons_call(lobby, throw, skip_time):
    throw((1, 2))
    table = create(lobby, ANN, BEN, rounds=2, turn_seconds=5, rules={"safe_rolls": 0})
    call(lobby, table, 1, "bank")
    skip_time(60)
    lobby.give_to_bot(table.id, table.tokens[1], 1, "threshold:1")
    call(lobby, table, 0, "bank")
    found = reviewed(lobby, table)
    by = [[each.by for each in in_order(found.calls, seat)] for seat in (0, 1)]
    assert (by, found.choices) == ([["clock", "person"], ["person"]], [2, 2])


@pytest.mark.parametrize("calls", ["sealed", "seat-order"])
@pytest.mark.parametrize("seats", [2, 3, 5])
def test_it_tells_each_call_as_it_was_made_in_true_sentences(lobby, monkeypatch, seats, calls):
    rng, rules, made = random.Random(seats), HouseRules(safe_rolls=1, calls=calls), {}
    monkeypatch.setattr("botsys.server.tables.dealer._luck", lambda: rng.getrandbits(64))
    monkeypatch.setattr(chances, "MOST_PLAYOUTS", 50)
    table = create(lobby, *[ANN] * seats, rounds=3, rules=rules.model_dump())
    while (now := lobby.load(table.id).table).waiting_for:
        seat, what = now.waiting_for[0], rng.choice(["roll", "roll", "bank"])
        made[now.state["round"], now.state["roll"], seat] = now.state, what
        lobby.move(table.id, table.tokens[seat], Move(turn=now.turn, action=what))

    found = reviewed(lobby, table)
    assert len(found.calls) == sum(found.choices) > 0
    for each in found.calls:
        when = each.state["round"], each.state["roll"]
        assert (each.state, each.call) == made[*when, each.seat]
        unseen = [n for n, player in enumerate(each.state["players"]) if not player["banked"]]
        joined = sum(made[*when, n][1] == "bank" for n in unseen if n != each.seat)
        for sentence in each.rivals, *(reason.about for reason in each.reasons):
            check(sentence, Position(each.state, each.seat, rules, joined))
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
