"""People come and go."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from tabletop import ANN, BEN, BOT, NEVER, OPEN, call, create, join, play_out, stored_ids

from botsys.server.tables import seating
from botsys.server.tables.errors import ConflictError, NotAllowedError, NotSeatedError
from botsys.server.tables.rematch import play_again
from botsys.server.tables.schemas import Guest, Move
from botsys.server.tables.seating import ABSENT_SECONDS
from botsys.support.errors import BotsysError

SECRET = "a secret of the guest's own"


def names(table):
    return [seat.name for seat in table.seats]


def test_joining_with_ones_own_token_is_safe_to_repeat(lobby):
    table = create(lobby, ANN, OPEN, OPEN)
    with ThreadPoolExecutor(4) as pool:
        tickets = [*pool.map(lambda _: join(lobby, table, "Ben", SECRET), range(4))]
    assert {(ticket.seat, ticket.token) for ticket in tickets} == {(1, SECRET)}
    join(lobby, table, "Cy")
    assert join(lobby, table, "Ben", SECRET).seat == 1
    assert names(lobby.load(table.id).table) == ["Ann", "Ben", "Cy"]


def test_the_host_starts_without_a_friend_and_everyone_moves_up(lobby):
    table = create(lobby, OPEN, ANN, OPEN, {"bot": "bold"}, BEN, rounds=1)
    ann, ben = table.tokens[1], table.tokens[4]
    with pytest.raises(NotAllowedError):
        lobby.start_early(table.id, ben)
    started = lobby.start_early(table.id, ann)
    assert (names(started), started.host) == (["Ann", "~bold", "Ben"], 0)
    assert lobby.start_early(table.id, ann) == started
    assert lobby.record(table.id, ben).table.you.seat == 2
    assert lobby.dealer(lobby.load(table.id)).bots.at(1).lean == {"bank": -2.5}
    assert len(play_out(lobby, table.id, [ann, None, ben]).scores) == 3


def test_a_table_too_small_to_start_gives_its_open_seat_to_a_bot(lobby):
    table = create(lobby, ANN, OPEN)
    with pytest.raises(ConflictError, match="give the open seats to bots"):
        lobby.start_early(table.id, table.tokens[0])
    started = lobby.give_to_bot(table.id, table.tokens[0], 1, "bot")
    assert (names(started), started.waiting_for) == (["Ann", "~bot"], [0])
    assert call(lobby, table, 0, "roll").turn == 2


def test_a_bot_stands_in_for_a_friend_until_they_come_back(lobby, throw):
    throw((1, 2))
    table = create(lobby, ANN, BEN)
    call(lobby, table, 0, "roll")
    after = lobby.give_to_bot(table.id, table.tokens[0], 1, NEVER["bot"])
    assert (after.turn, after.waiting_for, after.seats[1].is_stand_in) == (2, [0], True)
    with pytest.raises(ConflictError, match="no move"):
        lobby.move(table.id, table.tokens[1], Move(turn=2, call="bank"))
    join(lobby, table, "Whoever", table.tokens[1])
    back = call(lobby, table, 0, "roll")
    assert (names(back), back.seats[1].bot, back.waiting_for) == (["Ann", "Ben"], None, [1])


def test_changing_seats_cannot_fill_the_disk(lobby, monkeypatch):
    monkeypatch.setattr(seating, "MOST_SEAT_CHANGES", 4)
    table = create(lobby, ANN, BEN)
    lobby.give_to_bot(table.id, table.tokens[1], 1, "random")
    join(lobby, table, "Ben", table.tokens[1])
    with pytest.raises(ConflictError, match="only 4 times"):
        lobby.give_to_bot(table.id, table.tokens[1], 1, "random")


def test_a_guest_may_replace_the_host_only_after_a_long_wait(lobby, skip_time):
    table = create(lobby, ANN, BEN, {"name": "Cy"})
    call(lobby, table, 1, "roll")
    with pytest.raises(NotAllowedError, match="only the host"):
        lobby.give_to_bot(table.id, table.tokens[1], 0, "bot")
    skip_time(ABSENT_SECONDS)
    with pytest.raises(NotAllowedError):  # Ben has called, and holds nobody up.
        lobby.give_to_bot(table.id, table.tokens[2], 1, "bot")
    assert lobby.give_to_bot(table.id, table.tokens[1], 0, "bot").host == 1


def test_when_the_last_person_leaves_the_bots_finish(lobby):
    table = create(lobby, ANN, BOT, rounds=2)
    with pytest.raises(BotsysError, match="unknown bot"):
        lobby.give_to_bot(table.id, table.tokens[0], 0, "nobody")
    assert lobby.give_to_bot(table.id, table.tokens[0], 0, "leader").status == "finished"


def test_all_who_ask_to_play_again_meet_at_one_table(lobby):
    table = create(lobby, ANN, {"name": "Rex", "bot": "leader"}, BEN, rounds=1, turn_seconds=60)
    ann, _, ben = table.tokens
    with pytest.raises(ConflictError, match="not over"):
        play_again(lobby, table.id, ann)
    play_out(lobby, table.id, table.tokens)
    with ThreadPoolExecutor(4) as pool:
        tickets = [
            *pool.map(lambda token: play_again(lobby, table.id, token), [ben, ann, ben, ann])
        ]
    next_id = lobby.load(table.id).table.rematch
    assert [(each.table, each.seat) for each in tickets] == [(next_id, 2), (next_id, 0)] * 2
    again = lobby.load(next_id).table
    assert (names(again), again.rounds, again.turn_seconds) == (["Ann", "Rex", "Ben"], 1, 60)
    assert play_out(lobby, next_id, table.tokens).status == "finished"
    assert stored_ids(lobby) == {table.id, next_id}


@pytest.fixture
def ended(lobby):
    table = create(lobby, ANN, BEN, {"name": "Cy"}, rounds=1)
    play_out(lobby, table.id, table.tokens)
    return table


def test_a_rematch_holds_its_players_seats_and_keeps_its_host(lobby, ended):
    ann, ben, cy = ended.tokens
    again = lobby.load(play_again(lobby, ended.id, cy).table).table
    assert (again.host, again.held, again.first_table) == (0, [0, 1], ended.id)
    with pytest.raises(ConflictError, match="held for Ann, Ben"):
        join(lobby, again, "Watcher")
    play_again(lobby, ended.id, ann)
    assert lobby.give_to_bot(again.id, ann, 1, "bot").status == "playing"
    assert play_again(lobby, ended.id, ben).seat == 1
    assert not lobby.load(again.id).table.seats[1].bot


def test_whoever_a_rematch_starts_without_has_their_old_seat_in_the_next(lobby, ended):
    ann, ben, cy = ended.tokens
    second = play_again(lobby, ended.id, ann).table
    play_again(lobby, ended.id, cy)
    lobby.start_early(second, ann)
    assert (play_again(lobby, ended.id, ben).seat, lobby.record(second, ben).table.next_seat) == (
        None,
        "held",
    )
    play_out(lobby, second, [ann, cy])
    ticket = play_again(lobby, ended.id, ben)
    third = lobby.load(ticket.table).table
    assert (ticket.seat, names(third), third.held) == (1, ["Ann", "Ben", "Cy"], [0, 2])


def test_a_latecomer_may_have_the_seat_that_was_meant_for_them_in_the_next_game(lobby):
    table = create(lobby, ANN, OPEN, OPEN, BOT, rounds=1)
    lobby.start_early(table.id, table.tokens[0])
    with pytest.raises(ConflictError, match="taken"):
        join(lobby, table, "Ben")
    ben = lobby.join(table.id, Guest(name="Ben", or_next_game=True)).token
    play_out(lobby, table.id, table.tokens)
    assert names(lobby.load(play_again(lobby, table.id, ben).table).table) == ["Ann", "Ben", "~bot"]


def test_a_reopened_seat_goes_on_with_its_turn_under_a_new_token(lobby):
    table = create(lobby, ANN, BEN, BOT, rounds=1)
    ann, lost, _ = table.tokens
    with pytest.raises(NotAllowedError):
        lobby.reopen(table.id, lost, 0)
    with pytest.raises(ConflictError, match="your own seat"):
        lobby.reopen(table.id, ann, 0)
    lobby.reopen(table.id, ann, 1)
    assert lobby.reopen(table.id, ann, 2).reopened == [1, 2]
    assert lobby.give_to_bot(table.id, ann, 2, "bot").reopened == [1]
    with pytest.raises(NotSeatedError):
        lobby.move(table.id, lost, Move(turn=1, call="bank"))
    ben = join(lobby, table, "Ben").token
    assert play_out(lobby, table.id, [ann, ben]).status == "finished"
