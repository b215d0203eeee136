"""What a table makes of a game's views, boards and words."""

import numpy as np
import pytest
from market import Market
from small_games import Noughts
from tabletop import ANN, BEN, FOUR, KNAVES, PARTNERS, call, create

import botsys
from botsys.bots.catalog import load_game
from botsys.engine.bot import Bot
from botsys.engine.presenter import as_keys
from botsys.server.tables.hints import hint_for


class Drop(botsys.PlainGame):
    """Pieces fall into columns 1 to 5. Each seat sees its own apart from the other's."""

    name = "drop"
    perfect_information = True
    trainers = (type("DropTrainer", (botsys.MultipleChoiceTrainer,), {"options": (*"12345",)}),)

    def deal(self, loadouts, rng):
        return [[] for _ in range(5)]

    def decision(self, columns):
        free = [str(at + 1) for at, column in enumerate(columns) if len(column) < 3]
        return (sum(map(len, columns)) % 2, botsys.MultipleChoice("drop", free)) if free else None

    def apply(self, columns, name, rng):
        columns[int(name) - 1].append(sum(map(len, columns)) % 2)

    def score(self, columns, seat):
        return columns[2].count(seat)

    def observe(self, columns, seat):
        def layer(owner):
            return [[int(each[row : row + 1] == [owner]) for each in columns] for row in (2, 1, 0)]

        return {"mine": layer(seat), "theirs": layer(1 - seat)}


class InPlanes(Drop):
    def observe(self, columns, seat):
        mine, theirs = map(np.array, super().observe(columns, seat).values())
        return {"planes": np.array([mine, theirs, 1 - mine - theirs, np.full_like(mine, seat)])}


class Signed(Drop):
    perfect_information = False

    def observe(self, columns, seat):
        return {"board": np.subtract(*super().observe(columns, seat).values())}


@pytest.mark.parametrize("game", [Drop, InPlanes, Signed])
def test_each_sides_layer_is_drawn_on_one_board_in_the_same_colours_for_all(lobby_for, game):
    lobby = lobby_for(game)
    table = create(lobby, ANN, BEN)
    for seat, column in enumerate("24"):
        call(lobby, table, seat, column)
    for token in table.tokens:
        view = lobby.record(table.id, token).table.you.view
        (board,) = view["boards"]
        assert [board["sides"].get(mark) for mark in board["marks"][2]] == [None, 0, None, 1, None]
        assert (board["rows"], board["columns"], view["shown"]) == (None, [*"12345"], {})
    taps = lobby.record(table.id, table.tokens[0]).table.you.decision["squares"]
    assert taps[:2] == [{"square": [2, 0], "action": "1"}, {"square": [1, 1], "action": "2"}]


@pytest.mark.parametrize(
    ("game", "names"),
    [
        (Noughts, {"squares": [[*"012"], [*"345"], [*"678"]]}),
        (FOUR, {"rows": None, "columns": [*"0123456"], "sides": {"x": 0, "o": 1}}),
        ("openspiel:tic_tac_toe", {"rows": [*"012"], "columns": [*"012"]}),
        ("openspiel:breakthrough", {"rows": [*"87654321"], "columns": [*"abcdefgh"]}),
    ],
)
def test_a_board_has_the_coordinates_that_its_moves_use(lobby_for, game, names):
    assert create(lobby_for(game), ANN, BEN).state["boards"][0].items() >= names.items()


def test_a_seat_that_is_counted_from_the_viewer_is_given_no_name(lobby_for):
    class Turned(Market):
        def observe(self, stalls, seat):
            return {"to move": stalls.to_move, "mover after me": (stalls.to_move - seat) % 3}

    shown = create(lobby_for(Turned), ANN, BEN, ANN).state["shown"]
    assert shown == {"to move": "{seat 0}", "mover after me": 0}


@pytest.mark.parametrize(
    ("game", "is_told"),
    [("liars_dice", True), ("phantom_ttt", False), ("first_sealed_auction", False)],
)
def test_an_openspiel_move_is_told_only_if_every_seat_sees_it(lobby_for, game, is_told):
    lobby = lobby_for(f"openspiel:{game}")
    table = create(lobby, ANN, BEN)
    move = lobby.record(table.id, table.tokens[0]).table.you.decision["options"][0]
    call(lobby, table, 0, move)
    assert lobby.record(table.id).events[-2].text == (f"plays {move}" if is_told else None)


def test_what_leduc_tells_agrees_with_its_returns(lobby_for):
    lobby = lobby_for("openspiel:leduc_poker")
    for _ in range(12):
        table = create(lobby, ANN, BEN)
        for seat, move in (0, "Raise"), (1, "Call"), (0, "Call"), (1, "Call"):
            scores = call(lobby, table, seat, move).scores
        said = [event.text for event in lobby.record(table.id).events if event.text]
        assert [*said[:2], *said[3:5]] == ["raises to 3", "calls", "checks", "checks"]
        public, *own = ("JQK".index(line[-2]) for line in (said[2], *said[5:]))
        first, second = ((rank == public, rank) for rank in own)
        assert scores[0] == 3 * ((first > second) - (first < second))


def test_a_hint_is_the_likeliest_move_and_counts_equal_cards_together():
    class Hiring(Noughts):
        trainers = ()

        def decision(self, marks):
            cards = [botsys.Candidate(label) for label in ("Ogre", "Imp", "Ogre")]
            return None if any(marks) else (0, botsys.CandidateChoice("hire", cards))

        def apply(self, marks, card, rng):
            marks[0] = 1

    class Mixing(Bot):
        def probabilities(self, picks):
            return np.array([[0.3, 0.05, 0.3, 0.35]])

    presenter = (game := Hiring()).presenter
    states = presenter.start(game.setup(), 0, [{}, {}])
    hints = [hint_for(presenter, Mixing(), states, 0, key, 1) for key in range(20)]
    assert {hint.action for hint in hints} <= {0, 2}
    assert hints[0].probabilities["pass"] == 0.35


def test_rules_and_seats_reach_people_in_words():
    game = load_game(PARTNERS)
    assert game.rules_text.startswith("Knaves for two partnerships")
    assert game.rules_text.endswith(load_game(KNAVES).rules_text)
    states = game.start(game.setup(), as_keys(1), np.array([[{}] * 4]))
    assert "you and Cy: 0" in game.describe(states, 0, ["Ann", "Ben", "Cy", "Di"])
