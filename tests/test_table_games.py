"""Any game at a table: what it is given with no code of its own, and what stays secret."""

import random
import re
from dataclasses import replace
from functools import partial

import pytest
from small_games import Coin, Keeping, Noughts
from tabletop import (
    ANN,
    BEN,
    FORTS,
    FOUR,
    KNAVES,
    PARTNERS,
    RANDOM,
    TALLY,
    any_action,
    call,
    create,
    play_out,
)

from botsys.engine.presenter import Presenter
from botsys.games.pig.game import Pig
from botsys.server.tables import dealer
from botsys.server.tables.errors import ConflictError
from botsys.server.tables.result import note_result
from botsys.server.tables.schemas import NewTable
from botsys.support.errors import BotsysError


class BarePig(Pig):
    """A game written for batches, with no presenter of its own."""

    presenter = property(Presenter)


GAMES = [FORTS, KNAVES, Keeping, "pig", BarePig, FOUR, "openspiel:leduc_poker", "openspiel:catch"]
GAMES += ["openspiel:dou_dizhu", "pettingzoo:environments", "gymnasium:Blackjack-v1"]


@pytest.mark.parametrize("game", GAMES, ids=lambda game: getattr(game, "name", game))
def test_a_game_is_played_to_its_end_from_what_its_seats_are_told(lobby_for, game):
    lobby, rng = lobby_for(game), random.Random(1)
    players = lobby.roster(None).game.usual_players
    table = create(lobby, *[ANN, RANDOM, BEN, RANDOM][:players])
    hint = lobby.dealer(lobby.load(table.id)).hint(table.waiting_for[0])
    assert hint.fallback or not hint.probabilities
    call(lobby, table, table.waiting_for[0], hint.action)

    restarted = lobby_for(game)
    ended = play_out(restarted, table.id, table.tokens, partial(any_action, rng=rng))
    assert (ended.status, len(ended.scores)) == ("finished", players)
    assert ended.winners == [
        n for n, score in enumerate(ended.scores) if score == max(ended.scores)
    ]


@pytest.mark.parametrize("game", [FORTS, "pig", FOUR], ids=lambda game: getattr(game, "name", game))
def test_a_missed_turn_is_played_for_its_seat(lobby_for, skip_time, game):
    lobby = lobby_for(game)
    table = create(lobby, ANN, BEN, turn_seconds=15)
    skip_time(60)
    lobby.load(table.id)
    late, then = lobby.record(table.id, after=table.last_event).events[:2]
    assert (late.type, late.seats) == ("timed-out", table.waiting_for)
    assert (then.type, then.seats) == ("held" if game == "pig" else "moved", table.waiting_for)


def sent_to(lobby, table, seat):
    """All that a seat, or with None a watcher, can fetch."""
    record = lobby.record(table.id, None if seat is None else table.tokens[seat])
    return record.model_dump(exclude={"table": {"id", "changed"}})


def test_neither_a_rival_nor_a_watcher_can_tell_one_sealed_bid_from_another(lobby_for, monkeypatch):
    monkeypatch.setattr(dealer.secrets, "randbits", lambda bits: 7)
    lobby, seen = lobby_for(FORTS), []
    for bid in 0, 5:
        table = create(lobby, ANN, BEN)
        for seat, action in (0, False), (1, False), (0, bid):
            call(lobby, table, seat, action)
        seen.append([sent_to(lobby, table, seat) for seat in (0, 1, None)])
    assert [one == other for one, other in zip(*seen, strict=True)] == [False, True, True]


def test_nobody_is_ever_sent_a_card_in_anothers_hand_or_the_luck(lobby_for):
    lobby = lobby_for(KNAVES)
    table = create(lobby, ANN, BEN, ANN, BEN)
    while (saved := lobby.load(table.id)).table.waiting_for:
        hands = lobby.dealer(saved).states[0].state.hands
        for seat in 0, 1, None:
            words = set(re.findall(r"\w+", str(sent_to(lobby, table, seat))))
            assert {card for hand in hands for card in hand} & words == set(
                hands[seat] if seat is not None else ()
            )
            assert not words & {
                str(saved.history.key),
                *(str(key) for _, key in saved.history.steps),
            }
        (mover,) = saved.table.waiting_for
        call(lobby, table, mover, saved.own[mover].decision["options"][0])
    # Forced cards were asked for too. Skipping them would show who had no choice.
    assert saved.table.turn == 32


def test_an_openspiel_seat_learns_nothing_of_the_others_card(lobby_for):
    lobby, by_own_card = lobby_for("openspiel:kuhn_poker"), {}
    while len(by_own_card.get(0, ())) < 2:
        table = create(lobby, ANN, BEN)
        call(lobby, table, 0, "Pass")
        own, other = lobby.dealer(lobby.load(table.id)).states["state"][0].history()[:2]
        by_own_card.setdefault(own, {})[other] = [sent_to(lobby, table, seat) for seat in (0, None)]
    assert by_own_card[0][1] == by_own_card[0][2]
    assert by_own_card[0][1][0]["table"]["you"]["view"]["text"] == "0p"


def test_a_move_is_told_only_if_the_game_announces_it_or_hides_nothing(lobby_for):
    told = []
    for game, action in (Coin, True), (Noughts, "4"), (FORTS, True):
        lobby = lobby_for(game)
        table = create(lobby, ANN, BEN)
        call(lobby, table, 0, action)
        told.append(lobby.record(table.id).events[-2].text)
    assert told == [None, "chooses 4 (mark)", "draws a new hand"]


@pytest.mark.parametrize(
    ("game", "action", "square", "mark"),
    [
        (Noughts, "5", [1, 2], "1"),
        (FOUR, "x3", [5, 3], "x"),
        ("openspiel:othello", "d3", [2, 3], "x"),
        ("openspiel:go(board_size=5)", "B a1", [4, 0], "X"),
    ],
)
def test_a_board_is_drawn_and_its_squares_stand_for_moves(lobby_for, game, action, square, mark):
    lobby = lobby_for(game)
    table = create(lobby, ANN, BEN)
    decision = lobby.record(table.id, table.tokens[0]).table.model_dump(mode="json")["you"][
        "decision"
    ]
    assert {"square": square, "action": action} in decision["squares"]
    marks = call(lobby, table, 0, action).state["boards"][0]["marks"]
    assert marks[square[0]][square[1]] == mark


@pytest.mark.parametrize("action", [[0, 0], [3], [-1], 0, "0", None, True, [None]])
def test_an_illegal_action_is_refused_and_changes_nothing(lobby_for, action):
    lobby = lobby_for(Keeping)
    table = create(lobby, ANN, BEN)
    with pytest.raises(BotsysError, match="not legal in the decision 'keep'"):
        call(lobby, table, 0, action)
    assert lobby.load(table.id).table.last_event == table.last_event


class Upended(Noughts):
    def apply(self, marks, square, rng):
        super().apply(marks, 8 - int(square), rng)


class Misere(Noughts):
    def score(self, marks, seat):
        return -super().score(marks, seat)


class Renumbered(Noughts):
    version = 2


class Reworded(Noughts):
    def decision(self, marks):
        asked = super().decision(marks)
        return asked and (asked[0], replace(asked[1], text="Where to?"))

    def show(self, marks, seat):
        return f"The board is {marks}"

    def observe(self, marks, seat):
        return {**super().observe(marks, seat), "free": marks.count(0)}


@pytest.mark.parametrize("changed", [Upended, Misere, Renumbered])
def test_under_other_rules_a_table_stops_until_its_own_are_back(lobby_for, changed):
    table = create(lobby_for(Noughts), ANN, BEN)
    call(lobby_for(Noughts), table, 0, "0")
    for _ in range(2):
        restarted = lobby_for(changed)
        assert restarted.is_due(restarted.record(table.id).table), "reading it is enough"
        shown = restarted.load(table.id).seen_by(None)
        assert (shown.status, shown.waiting_for) == ("stopped", [])
        assert "rules of noughts have changed" in shown.fault
    with pytest.raises(ConflictError, match="rules of noughts have changed"):
        call(restarted, table, 1, "4")
    assert call(lobby_for(Noughts), table, 1, "4").waiting_for == [0]


def test_a_table_goes_on_when_only_the_way_it_is_shown_has_changed(lobby_for):
    table = create(lobby_for(Noughts), ANN, BEN)
    call(lobby_for(Noughts), table, 0, "0")
    assert call(lobby_for(Reworded), table, 1, "4").waiting_for == [0]
    you = lobby_for(Reworded).record(table.id, table.tokens[0]).table.you
    assert you.view["text"] == "The board is [1, 0, 0, 0, 2, 0, 0, 0, 0]"


def test_a_hint_cannot_be_worked_out_from_what_a_rival_knows(lobby_for):
    """These tables differ only in their tokens, and an untrained bot draws any of nine squares."""
    lobby, hints = lobby_for(Noughts), set()
    for _ in range(20):
        table = lobby.create(NewTable(seats=[ANN, BEN]), "same-id")
        first, again = (lobby.dealer(lobby.load(table.id)).hint(0).action for _ in range(2))
        assert first == again
        hints.add(first)
        lobby.store.delete(table.id)
    assert len(hints) > 1


def test_a_search_is_left_for_later_and_any_process_can_take_it_up(lobby_for):
    table = create(lobby_for(Noughts), {"bot": "mcts:20"}, ANN)
    assert (table.thinking, table.waiting_for) == ([0], [])
    one, other = lobby_for(Noughts).store, lobby_for(Noughts).store
    assert [one.claim(table, 600), other.claim(table, 600)] == [True, False]
    one.release(table)
    assert other.claim(table, 600)
    after = lobby_for(Noughts).think(table.id)
    assert (after.thinking, after.waiting_for) == ([], [1])


def test_a_teams_score_is_its_total_unless_each_seat_has_that_already(lobby_for):
    partners = lobby_for(PARTNERS)
    table = create(partners, *[RANDOM] * 4)
    assert table.team_scores == [sum(table.scores[::2]), sum(table.scores[1::2])]
    high, low = {"bot": "high"}, {"bot": "low"}
    assert create(lobby_for(TALLY), high, low, high, low).team_scores == [18, 2]

    saved = partners.load(table.id)
    states = partners.dealer(saved).states
    for points, totals, is_tie in (
        ([1, -2, 1, -2], [2, -4], False),
        ([0, 2, -1, -3], [-1] * 2, True),
    ):
        states[0].state.points = points
        note_result(saved.table, partners.roster(None).game, states)
        assert (saved.table.team_scores, saved.table.is_tie) == (totals, is_tie)


def test_pigs_events_add_up_to_its_scores(lobby_for):
    lobby = lobby_for("pig")
    table, scores, total = create(lobby, {"bot": "threshold"}, RANDOM), [0, 0], 0
    for event in lobby.record(table.id).events[:-1]:
        if event.type == "held":
            scores[event.seats[0]] += total
        total = total + event.dice[0] if event.type == "rolled" else 0
        assert (event.type == "busted") == (event.dice == [1])
        assert event.state["scores"] == scores
    assert scores == table.scores
