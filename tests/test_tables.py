"""Tables in process: the game that they run, and what the database keeps."""

import random
import shutil
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from botsys.bots.catalog import load_game, trainers_of
from botsys.bots.roster import Roster
from botsys.engine.bot import Bot, yes_no
from botsys.games.bank import rules
from botsys.models.registry import ModelRegistry
from botsys.support.errors import BotsysError, NotFoundError
from botsys.tables import dealer, store
from botsys.tables.coach import advise, explain
from botsys.tables.errors import ConflictError, NotSeatedError, StoreError, TooManyTablesError
from botsys.tables.lobby import Lobby
from botsys.tables.review import calls_made, review
from botsys.tables.schemas import Move, NewTable
from botsys.tables.store import TableStore

FIXTURE = Path(__file__).parent / "fixtures/v1/tables.sqlite"
ANN, BEN, OPEN = {"name": "Ann"}, {"name": "Ben"}, {}
NEVER = {"bot": "threshold:1e16"}
DAY = 86_400


def lobby_at(path, registry=None):
    roster = Roster(load_game("bank"), registry)
    return Lobby(TableStore(path), lambda: roster)


@pytest.fixture
def lobby(tmp_path):
    return lobby_at(tmp_path / "tables.sqlite")


@pytest.fixture
def throw(monkeypatch):
    """Load the dice. The throws repeat once they run out."""

    def load(*throws):
        luck = {rules.dice(np.uint64(number)): number for number in range(36)}
        stream = iter(throws * 1000)
        monkeypatch.setattr(dealer.secrets, "randbits", lambda bits: luck[next(stream)])

    return load


@pytest.fixture
def skip_time(monkeypatch):
    def skip(seconds):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + seconds)

    return skip


def create(lobby, *seats, **options):
    return lobby.create(NewTable(seats=seats, **options))


def call(lobby, table, seat, what):
    turn = lobby.load(table.id).table.turn
    return lobby.move(table.id, table.tokens[seat], Move(turn=turn, call=what))


def play_out(lobby, table_id, tokens, choose=lambda: "bank"):
    while (now := lobby.load(table_id).table).waiting_for:
        lobby.move(table_id, tokens[now.waiting_for[0]], Move(turn=now.turn, call=choose()))
    return now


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


def check_record(record):
    """Score the game again from its dice and banks alone."""
    table, scores, pot, roll = record.table, [0] * len(record.table.seats), 0, 0
    assert [event.id for event in record.events] == list(range(1, table.last_event + 1))
    for event in record.events:
        if event.dice:
            safe = roll < table.rules.safe_rolls
            after = rules.pot_after(pot, *event.dice, safe, table.rules.seven_bonus)
            assert (after < 0) == (event.type == "busted")
            pot, roll = (pot if after < 0 else after), roll + 1
        for seat in event.seats if event.type == "banked" else ():
            scores[seat] += pot
        assert [player.score for player in event.state.players] == scores
        if event.type != "finished":
            assert (event.state.pot, event.state.roll) == (pot, roll)
        if event.type == "round-ended":
            pot = roll = 0
    if table.status == "finished":
        assert sum(event.type == "round-ended" for event in record.events) == table.state.rounds
        assert table.winners == [n for n, score in enumerate(scores) if score == max(scores)]


def test_a_worked_game_is_told_event_by_event(lobby, throw):
    throw((3, 4), (2, 2), (1, 2), (5, 5), (6, 1))
    table = create(lobby, ANN, {"bot": "~Threshold:100"}, rounds=1)
    play_out(lobby, table.id, table.tokens, lambda: "roll")
    record = lobby.record(table.id)
    told = [(e.type, e.seats, e.state.pot) for e in record.events]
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
    monkeypatch.setattr(dealer.secrets, "randbits", rng.getrandbits)
    kinds = [ANN, {"bot": "random"}, {"bot": "leader"}, {"bot": "bot"}, {"bot": "bold"}]
    house = {
        "safe_rolls": rng.choice([0, 1, 3]),
        "seven_bonus": rng.choice([0, 70]),
        "calls": ["sealed", "seat-order"][seed % 2],
    }
    table = create(lobby, *rng.choices(kinds, k=rng.choice([2, 3, 20])), rounds=3, rules=house)
    ended = play_out(lobby, table.id, table.tokens, lambda: rng.choice(["roll", "roll", "bank"]))
    assert ended.status == "finished"
    check_record(lobby.record(table.id))


def test_the_game_starts_when_the_last_open_seat_is_taken(lobby):
    table = create(lobby, OPEN, ANN, OPEN)
    assert (table.status, table.tokens[0], table.tokens[2]) == ("waiting", None, None)
    with pytest.raises(ConflictError, match="waiting"):
        lobby.move(table.id, table.tokens[1], Move(turn=1, call="bank"))
    assert [lobby.join(table.id, name).seat for name in ("Ben", "Cy")] == [0, 2]
    assert lobby.load(table.id).table.waiting_for == [0, 1, 2]
    with pytest.raises(ConflictError, match="taken"):
        lobby.join(table.id, "Di")


def test_a_bot_may_have_a_name_but_never_a_token(lobby):
    table = create(lobby, {"name": "Rex", "bot": "leader"}, ANN)
    assert (table.seats[0].name, table.tokens[0], table.waiting_for) == ("Rex", None, [1])


def test_nothing_public_tells_one_sealed_call_from_the_other(lobby, throw):
    throw((1, 2))
    seen = []
    for what in ("roll", "bank"):
        table = create(lobby, ANN, BEN, {"bot": f"threshold:{1 if what == 'bank' else 9}"})
        call(lobby, table, 0, what)
        record = lobby.record(table.id).model_dump(exclude={"table": {"id", "seats"}})
        seen.append(record)
    assert seen[0] == seen[1]
    assert [player.banked for player in call(lobby, table, 1, "roll").state.players] == [1, 0, 1]


def test_in_seat_order_later_seats_see_earlier_calls(lobby):
    table = create(lobby, ANN, BEN, rules={"calls": "seat-order"})
    with pytest.raises(ConflictError, match="no call"):
        call(lobby, table, 1, "bank")
    after = call(lobby, table, 0, "bank")
    assert (after.waiting_for, after.state.roll, after.state.players[0].banked) == ([1], 1, True)


def test_a_repeat_is_harmless_and_a_changed_or_stale_move_is_refused(lobby):
    table = create(lobby, ANN, BEN)
    move = Move(turn=1, call="roll")
    first = lobby.move(table.id, table.tokens[0], move)
    assert lobby.move(table.id, table.tokens[0], move) == first
    with pytest.raises(ConflictError, match="no call"):
        lobby.move(table.id, table.tokens[0], Move(turn=1, call="bank"))
    revealed = lobby.move(table.id, table.tokens[1], move)
    assert lobby.move(table.id, table.tokens[1], move) == revealed
    for turn in (1, 3):
        with pytest.raises(ConflictError, match="this is turn 2"):
            lobby.move(table.id, table.tokens[0], Move(turn=turn, call="bank"))


def test_a_token_moves_one_seat_of_one_table_and_is_not_stored(lobby):
    table, other = create(lobby, ANN, NEVER), create(lobby, ANN, NEVER)
    with pytest.raises(NotSeatedError):
        lobby.move(table.id, other.tokens[0], Move(turn=1, call="bank"))
    assert table.tokens[0].encode() not in lobby.store.path.read_bytes()


def test_whoever_misses_the_deadline_banks(lobby, skip_time):
    table = create(lobby, ANN, BEN, turn_seconds=30)
    call(lobby, table, 0, "roll")
    skip_time(10 * 30)
    with pytest.raises(ConflictError, match="this is turn 2"):
        lobby.move(table.id, table.tokens[1], Move(turn=1, call="roll"))
    record = lobby.record(table.id)
    assert [e.seats for e in record.events if e.type in ("timed-out", "banked")] == [[1], [1]]
    assert record.table.waiting_for == [0]
    assert record.table.deadline > time.time()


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

    monkeypatch.setattr(lobby.roster(), "get", lambda spec: Ponderer())
    thread = threading.Thread(target=slow_move)
    thread.start()
    assert thinking.wait(60)
    after = call(lobby, table, 0, "roll")
    done.set()
    thread.join()
    assert refusals == ["this is turn 2, not turn 1"]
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
    old = create(lobby_at(path, registry), ANN, {"bot": "bot"}, rules={"safe_rolls": 0})
    shutil.rmtree(registry.root)
    patient = publish(registry, bias(-50))
    lobby = lobby_at(path, registry)
    new = create(lobby, ANN, {"bot": "bot"}, rules={"safe_rolls": 0})
    for table, version, banks in (old, eager, True), (new, patient, False):
        after = call(lobby, table, 0, "roll")
        assert (after.seats[1].model_version, after.state.players[1].banked) == (version, banks)


def test_a_table_whose_features_are_gone_says_so_and_can_still_be_read(lobby):
    table = create(lobby, ANN, {"bot": "bot"})
    for trainer in lobby.roster().trainers:
        trainer.full_version = "99.1"
    with pytest.raises(ConflictError, match=r"~bot can no longer play.*feature version"):
        call(lobby, table, 0, "roll")
    assert lobby.record(table.id).table.waiting_for == [0]


def test_idle_tables_expire_and_take_their_events_and_models_along(lobby, skip_time):
    idle, used = create(lobby, ANN, {"bot": "bot"}), create(lobby, ANN, BEN)
    finished = create(lobby, NEVER, NEVER)
    skip_time(store.IDLE_DAYS * DAY - 60)
    call(lobby, used, 0, "roll")
    skip_time(120)
    with pytest.raises(NotFoundError, match="expired"):
        lobby.load(idle.id)
    kept = {used.id, finished.id, create(lobby, ANN, BEN).id}
    with closing(sqlite3.connect(lobby.store.path)) as db:
        assert {each for (each,) in db.execute("SELECT table_id FROM events")} == kept
        assert not db.execute("SELECT * FROM model_sets").fetchall()


def test_at_the_cap_only_a_finished_table_makes_way(lobby, monkeypatch):
    monkeypatch.setattr(store, "MAX_TABLES", 2)
    playing, finished = create(lobby, ANN, BEN), create(lobby, NEVER, NEVER)
    create(lobby, ANN, BEN)
    with pytest.raises(NotFoundError):
        lobby.load(finished.id)
    with pytest.raises(TooManyTablesError):
        create(lobby, ANN, BEN)
    assert call(lobby, playing, 0, "bank").waiting_for == [1]


def test_a_newer_or_damaged_database_is_refused_by_name_and_left_alone(tmp_path):
    newer, damaged = tmp_path / "newer.sqlite", tmp_path / "damaged.sqlite"
    with closing(sqlite3.connect(newer)) as db:
        db.execute(f"PRAGMA user_version = {store.FORMAT + 1}")
    damaged.write_bytes(b"not a database" * 100)
    for path, cause in (newer, "is newer"), (damaged, "not a database"):
        before = path.read_bytes()
        with pytest.raises(StoreError, match=f"{path.name}.*{cause}"):
            create(lobby_at(path), ANN, BEN)
        assert path.read_bytes() == before


def test_the_coach_gives_the_bots_own_chances_and_reasons_that_add_up(tmp_path, throw):
    throw((3, 4))
    registry = ModelRegistry(tmp_path / "models")
    publish(registry, lambda shape: np.random.default_rng(1).normal(size=shape) / 4)
    lobby = lobby_at(tmp_path / "tables.sqlite", registry)
    bot, table = lobby.roster().get("bot"), create(lobby, ANN, NEVER, rules={"safe_rolls": 2})
    safe = advise(bot, lobby.load(table.id), 0)
    assert (safe.call, safe.situation, safe.reasons) == ("roll", "the next roll is safe", [])

    call(lobby, table, 0, "roll")
    saved = lobby.load(table.id)
    advice, picks = advise(bot, saved, 0), dealer.picks_of(saved.states, 0)
    trainer = bot.trainer_for(picks.topic)
    _, reasons = explain(trainer, bot.models.models[trainer.name], picks)
    odds = advice.probabilities["bank"] / advice.probabilities["roll"]
    assert sum(reason.weight for reason in reasons) == pytest.approx(np.log(odds))
    assert advice.reasons == sorted(reasons, key=lambda reason: -abs(reason.weight))[:3]
    assert advice.situation in trainer.layout.regions


def test_the_review_finds_the_call_that_threw_the_game_away(lobby, throw):
    throw((1, 2), (1, 2), (1, 2), (3, 4))
    table = create(lobby, ANN, {"bot": "threshold:1"}, rounds=1)
    with pytest.raises(ConflictError, match="finished"):
        review(lobby.record(table.id))
    play_out(lobby, table.id, table.tokens, lambda: "roll")
    record = lobby.record(table.id)
    made = [(seat, state.pot, what) for seat, state, what in calls_made(record)]
    assert made == [(0, 3, "roll"), (1, 3, "bank"), (0, 6, "roll"), (0, 9, "roll")]
    first, second, third = sorted(
        (each for each in review(record).calls if each.seat == 0), key=lambda each: each.state.roll
    )
    assert first.cost == second.cost == pytest.approx(0, abs=0.005)
    assert third.win_chances == pytest.approx({"roll": 5 / 6, "bank": 1}, abs=0.005)
    assert third.cost == pytest.approx(1 / 6, abs=0.005)


def test_the_first_format_still_opens_replays_and_plays_on(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 0.0)  # Before its tables expired.
    lobby = lobby_at(Path(shutil.copy(FIXTURE, tmp_path)), ModelRegistry(tmp_path))
    finished, unfinished = lobby.record("finished"), lobby.record("unfinished")
    assert (finished.table.status, unfinished.table.waiting_for) == ("finished", [1])
    assert play_out(lobby, "unfinished", ["ann", "ben"]).status == "finished"
    check_record(finished)
    check_record(lobby.record("unfinished"))


def write_fixture(path=FIXTURE):
    """`python tests/test_tables.py` writes the fixture of a format that is not yet released."""
    path.unlink(missing_ok=True)
    lobby = lobby_at(path)
    ids_and_tokens = iter(["finished", "unfinished", "ann", "ben"])
    dealer.secrets.token_urlsafe = lambda size: next(ids_and_tokens)
    create(lobby, {"bot": "leader"}, {"bot": "threshold:100"}, rounds=2)
    table = create(lobby, ANN, BEN, {"bot": "bold"}, {"bot": "threshold"}, rounds=2)
    for seat in 0, 1, 0:
        call(lobby, table, seat, "roll")


if __name__ == "__main__":
    write_fixture()
