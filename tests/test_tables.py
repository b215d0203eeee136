"""BANK's tables in process: the game that they run, its clock, its coach and its review."""

import random
import shutil
import threading
import time

import numpy as np
import pytest
from tabletop import (
    ANN,
    BEN,
    BOT,
    NEVER,
    OPEN,
    call,
    check_record,
    create,
    join,
    lobby_at,
    play_out,
)

from botsys.bots.catalog import load_game, trainers_of
from botsys.bots.roster import Roster
from botsys.engine.bot import Bot, yes_no
from botsys.models.registry import ModelRegistry
from botsys.server.tables import dealer
from botsys.server.tables.errors import ConflictError, NotSeatedError
from botsys.server.tables.lobby import Lobby
from botsys.server.tables.schemas import Move
from botsys.support.errors import BotsysError


def publish(registry, weigh, generation=1):
    """Put into service models whose weights are `weigh(shape)`."""
    trainers = trainers_of(load_game("bank"), "bot")
    models = {t.name: t.model(weigh(t.layout.shape)) for t in trainers if t.game == "bank"}
    version = registry.save("bank", "bot", models, generation)
    registry.publish("bank", "bot", version)
    return version


def bias(logit):
    def weigh(shape):
        weights = np.zeros(shape)
        weights[..., 0] = logit
        return weights

    return weigh


def test_a_worked_game_is_told_event_by_event(lobby, throw):
    throw((3, 4), (2, 2), (1, 2), (5, 5), (6, 1))
    table = create(lobby, ANN, {"bot": "~Threshold:100"}, rounds=1)
    play_out(lobby, table.id, table.tokens, lambda decision: "roll")
    record = lobby.record(table.id)
    told = [(e.type, e.seats, e.state["pot"]) for e in record.events]
    assert [each for each in told if each[0] not in ("asked", "called")] == [
        ("joined", [0], 0),
        ("rolled", [], 70),
        ("rolled", [], 74),
        ("rolled", [], 77),
        ("rolled", [], 154),
        ("banked", [1], 154),
        ("busted", [0], 154),
        ("round-ended", [], 154),
        ("finished", [1], 154),
    ]
    assert [seat.name for seat in record.table.seats] == ["Ann", "~threshold:100"]


@pytest.mark.parametrize("seed", range(12))
def test_any_game_can_be_scored_again_from_its_record(lobby, seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(dealer, "_luck", lambda: rng.getrandbits(64))
    kinds = [ANN, {"bot": "random"}, {"bot": "leader"}, BOT, {"bot": "bold"}]
    house = {
        "safe_rolls": rng.choice([0, 1, 3]),
        "seven_bonus": rng.choice([0, 70]),
        "calls": ["sealed", "seat-order"][seed % 2],
    }
    table = create(lobby, *rng.choices(kinds, k=rng.choice([2, 3, 20])), rounds=3, rules=house)
    ended = play_out(lobby, table.id, table.tokens, lambda _: rng.choice(["roll", "roll", "bank"]))
    assert ended.status == "finished"
    check_record(lobby.record(table.id))


def test_the_game_starts_when_the_last_open_seat_is_taken(lobby):
    table = create(lobby, OPEN, ANN, OPEN)
    assert (table.status, table.tokens[0], table.tokens[2]) == ("waiting", None, None)
    with pytest.raises(ConflictError, match="waiting"):
        lobby.move(table.id, table.tokens[1], Move(turn=1, call="bank"))
    assert [join(lobby, table, name).seat for name in ("Ben", "Cy")] == [0, 2]
    assert lobby.load(table.id).table.waiting_for == [0, 1, 2]
    with pytest.raises(ConflictError, match="taken"):
        join(lobby, table, "Di")


def test_a_bot_may_have_a_name_but_never_a_token(lobby):
    table = create(lobby, {"name": "Rex", "bot": "leader"}, ANN)
    assert (table.seats[0].name, table.tokens[0], table.waiting_for) == ("Rex", None, [1])


def test_nothing_public_tells_one_sealed_call_from_the_other(lobby, throw):
    throw((1, 2))
    seen = []
    for what in ("roll", "bank"):
        table = create(lobby, ANN, BEN, {"bot": f"threshold:{1 if what == 'bank' else 9}"})
        call(lobby, table, 0, what)
        record = lobby.record(table.id).model_dump(exclude={"table": {"id", "seats", "changed"}})
        seen.append(record)
    assert seen[0] == seen[1]
    assert [player["banked"] for player in call(lobby, table, 1, "roll").state["players"]] == [
        1,
        0,
        1,
    ]


def test_in_seat_order_later_seats_see_earlier_calls(lobby):
    table = create(lobby, ANN, BEN, rules={"calls": "seat-order"})
    with pytest.raises(ConflictError, match="no move"):
        call(lobby, table, 1, "bank")
    after = call(lobby, table, 0, "bank")
    assert (after.waiting_for, after.state["roll"], after.state["players"][0]["banked"]) == (
        [1],
        1,
        True,
    )


def test_a_repeat_is_harmless_and_a_changed_or_stale_move_is_refused(lobby):
    table = create(lobby, ANN, BEN)
    move = Move(turn=1, call="roll")
    first = lobby.move(table.id, table.tokens[0], move)
    assert lobby.move(table.id, table.tokens[0], move) == first
    with pytest.raises(ConflictError, match="no move"):
        lobby.move(table.id, table.tokens[0], Move(turn=1, call="bank"))
    revealed = lobby.move(table.id, table.tokens[1], move)
    assert lobby.move(table.id, table.tokens[1], move) == revealed
    for turn, cause in (1, "has moved on"), (3, "not been asked for yet"):
        with pytest.raises(ConflictError, match=cause):
            lobby.move(table.id, table.tokens[0], Move(turn=turn, call="bank"))
    later = call(lobby, table, 0, "bank")
    assert lobby.move(table.id, table.tokens[0], move) == later


def test_a_token_moves_one_seat_of_one_table_and_is_not_stored(lobby):
    table, other = create(lobby, ANN, NEVER), create(lobby, ANN, NEVER)
    with pytest.raises(NotSeatedError):
        lobby.move(table.id, other.tokens[0], Move(turn=1, call="bank"))
    assert table.tokens[0].encode() not in lobby.store.path.read_bytes()


def test_whoever_misses_the_deadline_banks(lobby, skip_time):
    table = create(lobby, ANN, BEN, turn_seconds=30)
    call(lobby, table, 0, "roll")
    skip_time(10 * 30)
    with pytest.raises(ConflictError, match="has moved on"):
        lobby.move(table.id, table.tokens[1], Move(turn=1, call="roll"))
    record = lobby.record(table.id)
    assert [e.seats for e in record.events if e.type in ("timed-out", "banked")] == [[1], [1]]
    assert record.table.waiting_for == [0]
    assert record.table.deadline > time.time()


def test_a_restart_during_a_timed_turn_gives_the_turn_back(lobby, skip_time):
    table = create(lobby, ANN, BEN, turn_seconds=30)
    call(lobby, table, 0, "roll")
    skip_time(300)
    restarted = lobby_at(lobby.store.path)
    restarted.load(table.id)
    record = restarted.record(table.id)
    assert (record.table.turn, record.table.waiting_for) == (1, [1])
    assert record.table.deadline == record.events[-1].deadline == restarted.opened + 30
    skip_time(31)
    assert restarted.load(table.id).table.state["players"][1]["banked"]


def test_the_clock_starts_later_the_more_there_is_to_show(lobby, throw):
    throw(*[(1, 2)] * 30, (3, 4))
    table = create(lobby, ANN, NEVER, turn_seconds=15)
    after = call(lobby, table, 0, "bank")
    assert table.deadline - table.changed == pytest.approx(15 + dealer.SECONDS_TO_SHOW, abs=0.1)
    assert after.deadline - after.changed == pytest.approx(15 + dealer.LONGEST_SHOW, abs=0.1)


def test_only_its_own_seat_sees_a_sealed_call(lobby):
    table = create(lobby, ANN, BEN)
    call(lobby, table, 0, "bank")
    ann, ben = (lobby.record(table.id, token) for token in table.tokens)
    assert (ann.table.you.answer, ann.table.you.decision) == ("bank", None)
    assert (ben.table.you.answer, ben.events[-1].own) == (None, None)


def test_a_thinking_bot_holds_no_lock_and_a_move_that_came_between_stands(lobby, monkeypatch):
    table = create(lobby, ANN, NEVER)
    thinking, done, refusals = threading.Event(), threading.Event(), []

    class Ponderer(Bot):
        def probabilities(self, picks):
            if not thinking.is_set():
                thinking.set()
                assert done.wait(60)
            return yes_no(np.zeros(1))

    def slow_move():
        with pytest.raises(ConflictError) as refusal:
            lobby.move(table.id, table.tokens[0], Move(turn=1, call="bank"))
        refusals.append(str(refusal.value))

    monkeypatch.setattr(lobby.roster("bank"), "get", lambda spec: Ponderer())
    thread = threading.Thread(target=slow_move)
    thread.start()
    assert thinking.wait(60)
    after = call(lobby, table, 0, "roll")
    done.set()
    thread.join()
    assert refusals == ["the game has moved on since you were asked"]
    assert lobby.load(table.id).table == after


@pytest.mark.parametrize("options", [{"rules": {"calls": "seat-order"}}, {}])
def test_a_bot_that_cannot_play_a_table_refuses_before_it_opens(lobby, options):
    seats = [OPEN, {"bot": "perfect"}] + ([] if options else [OPEN])
    with pytest.raises(BotsysError, match="perfect play is known"):
        create(lobby, *seats, **options)


def test_a_table_keeps_its_models_when_they_are_replaced_and_deleted(tmp_path, throw):
    throw((1, 2))
    registry, path = ModelRegistry(tmp_path / "models"), tmp_path / "tables.sqlite"
    eager = publish(registry, bias(50))
    old = create(lobby_at(path, registry), ANN, BOT, rules={"safe_rolls": 0})
    shutil.rmtree(registry.root)
    patient = publish(registry, bias(-50))
    lobby = lobby_at(path, registry)
    new = create(lobby, ANN, BOT, rules={"safe_rolls": 0})
    for table, version, banks in (old, eager, True), (new, patient, False):
        after = call(lobby, table, 0, "roll")
        assert (after.seats[1].model_version, after.state["players"][1]["banked"]) == (
            version,
            banks,
        )


def test_a_bot_keeps_its_temperament_when_its_definition_goes(lobby, tmp_path, throw):
    throw((1, 2))
    bots = tmp_path / "bots.toml"
    bots.write_text('[bank.eager]\nmodels = "bot"\nlean = { bank = 1000.0 }')
    before = Lobby(lobby.store, lambda name: Roster(load_game("bank"), None, bots))
    table = create(before, ANN, {"bot": "eager"}, rules={"safe_rolls": 0})
    assert call(lobby, table, 0, "roll").state["players"][1]["banked"]


def test_a_table_whose_features_are_gone_stops_and_can_still_be_read(lobby, caplog):
    table = create(lobby, ANN, BOT)
    for trainer in lobby.roster("bank").trainers:
        trainer.full_version = "99.1"
    with pytest.raises(ConflictError, match="~bot can no longer play"):
        call(lobby, table, 0, "roll")
    assert lobby.record(table.id).table.status == "stopped"
    assert "feature version" in caplog.text
