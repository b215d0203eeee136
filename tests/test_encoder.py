"""The encoder, on generated views and on the shapes that games have."""

import enum
import json
import pickle
import random
from collections import namedtuple
from dataclasses import dataclass, make_dataclass
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from botsys import BotsysError
from botsys.encoder.choices import MoveEncoder
from botsys.encoder.data import DEEPEST, MOST_VALUES, plain
from botsys.encoder.explanation import explain_view
from botsys.encoder.fitting import Sample
from botsys.encoder.move import Move
from botsys.encoder.pointers import Offer
from botsys.encoder.seats import Probe, fields_by_seat
from botsys.encoder.views import ViewEncoder
from botsys.support.copying import deep_copy

Suit = enum.Enum("Suit", {"HEARTS": "♥", "SPADES": "♠", "CLUBS": "♣"})


@dataclass(frozen=True)
class Card:
    rank: int
    suit: Suit


@dataclass
class Unit:
    kind: object
    health: object
    load: object


class Buy(NamedTuple):
    slot: object


class Sell(NamedTuple):
    slot: object


DECK = [Card(rank, suit) for rank in range(1, 5) for suit in Suit]
SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(0, 3),
    st.integers(),
    st.floats(),
    st.text("ab1", max_size=2),
    st.sampled_from(Suit),
)
HASHABLE = st.one_of(SCALARS.filter(lambda each: each == each), st.sampled_from(DECK))
DATA = st.recursive(
    SCALARS | st.sampled_from(DECK) | st.sets(HASHABLE, max_size=5),
    lambda inner: st.one_of(
        st.lists(inner, max_size=5),
        st.tuples(inner, inner),
        st.dictionaries(st.sampled_from(["a", "b", "type", 0, 1, Suit.HEARTS]), inner, max_size=4),
        st.builds(Unit, inner, inner, inner),
        st.builds(Buy, inner),
    ),
    max_leaves=12,
)


def fitted(views, by_seat=(), players=2):
    samples = [
        Sample(plain(view, typed=True), at, at % players, players) for at, view in enumerate(views)
    ]
    return ViewEncoder.fit(samples, by_seat, is_state=False, is_made=False)


def read(encoder, view, seat=0, players=2):
    (row,) = encoder.rows([view], np.array([[seat, players]]))
    return {name: number for name, number in zip(encoder.features, row, strict=True) if number}


def reordered(value):
    """An equal value, whose dicts and sets go through their members in another order."""
    if isinstance(value, dict):
        return {key: reordered(each) for key, each in reversed(value.items())}
    if isinstance(value, set):
        return dict.fromkeys([*value][::-1]).keys()
    if isinstance(value, Unit):
        return Unit(*map(reordered, vars(value).values()))
    return type(value)(map(reordered, value)) if type(value) in (list, tuple) else value


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(DATA, min_size=1, max_size=4), st.lists(DATA, max_size=3))
def test_any_plain_data_is_read_whatever_its_order_or_its_company(known, strange):
    encoder, views = fitted(known * 3), known + strange
    viewers = np.array([[0, 2]] * len(views))
    rows = encoder.rows(views, viewers)
    assert rows.shape == (len(views), len({*encoder.features})) and np.isfinite(rows).all()
    assert (encoder.rows([*map(reordered, views)], viewers) == rows).all()
    assert (np.vstack([encoder.rows([view], viewers[:1]) for view in views]) == rows).all()
    assert (pickle.loads(pickle.dumps(encoder)).rows(deep_copy(views), viewers) == rows).all()
    assert all(each.how for each in explain_view(encoder))


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.lists(DATA, min_size=1, max_size=5), DATA, DATA)
def test_any_plain_data_is_a_move(moves, view, strange):
    known = [*map(Move.of, moves)]
    samples = [Sample(move, game, 0, 1) for move in known for game in range(2)]
    encoder = MoveEncoder.fit(samples, [Offer(Sample(plain(view), 0, 0, 1), known)], ())
    rows = encoder.rows([[*known, Move.of(strange)]], [view], np.array([[0, 1]]))
    assert rows.shape == (len(moves) + 1, len(encoder.features)) and np.isfinite(rows).all()


def hands(rng):
    return {"hand": rng.sample(DECK, rng.randint(0, 7)), "trump": rng.choice([*Suit, None])}


def test_a_hand_is_counted_by_card_and_by_field_and_its_json_reads_the_same():
    encoder = fitted([hands(random.Random(seed)) for seed in range(60)])
    view = {"hand": [Card(4, Suit.CLUBS), Card(1, Suit.CLUBS)], "trump": Suit.HEARTS}
    seen = read(encoder, view)
    assert seen["hand has Card(rank=4, suit=CLUBS)"] == seen["trump = HEARTS"] == 1
    assert (seen["hand[*].suit = CLUBS"], seen["hand[*].rank"], seen["hand (length)"]) == (2, 5, 2)
    by_value = json.dumps(view, default=lambda each: getattr(each, "value", None) or vars(each))
    for as_json in json.dumps(plain(view)), by_value:
        assert read(encoder, json.loads(as_json)) == seen


def test_a_gap_in_a_list_takes_nothing_from_its_sum():
    rng = random.Random(0)
    encoder = fitted([{"bids": rng.choices([None, 2.5, 7], k=count % 9)} for count in range(60)])
    assert read(encoder, {"bids": [7, None, 2.5]})["bids[*]"] == 9.5


def test_a_move_that_is_a_numbered_enum_keeps_its_name_in_json():
    moves = [*map(Move.of, enum.IntEnum("Bid", "LOW HIGH"))]
    encoder = MoveEncoder.fit([Sample(move, 0, 0, 1) for move in moves], [], ())
    assert encoder.names_from_json([Move.of(2), Move.of(3)]) == ("HIGH", "3")


def test_strings_that_were_never_sampled_are_mostly_told_apart():
    encoder = fitted(
        [
            {"deck": random.Random(n).choices(["copper", "silver", "estate"], k=n % 9)}
            for n in range(20)
        ]
    )
    seen = {(*read(encoder, {"deck": [card]}),) for card in ("gold", "duchy", "province", "hex")}
    assert len(seen) > 2


def test_rows_of_cards_share_weights_and_marks_make_a_board():
    def view(rng):
        cards = [[Unit(rng.choice("ab"), rng.random(), 1) for _ in range(4)] for _ in range(3)]
        return {"market": cards, "cells": rng.choices([None, "0", "1"], k=42)}

    encoder = fitted([view(random.Random(seed)) for seed in range(20)])
    ((records, _),), ((_, *board),) = (each.shape for each in encoder.records), encoder.boards
    assert (records, board) == (12, [3, 6, 7])
    own = {"market": [], "cells": ["1"]}
    assert "cells[0] = (me)" in read(encoder, own, seat=1)
    assert "cells[0] = (me+1)" in read(encoder, own, seat=0)


def test_only_lists_in_the_order_of_the_seats_are_turned():
    def view(gold, pot, seat):
        return {"gold": gold, "turned": gold[seat:] + gold[:seat], "pot": pot, "phase": "bid"}

    rng, probes = random.Random(0), []
    for seat in [0, 1] * 30:
        gold, pot = [rng.randrange(9), rng.randrange(9)], [1, 1]
        richer = [each + (at == seat) for at, each in enumerate(gold)]
        after = view(richer, rng.choice([[2, 1], [1, 2]]), seat)
        probes.append(Probe(seat, 2, view(gold, pot, seat), after, view(gold, pot, 1 - seat)))
    by_seat = {*fields_by_seat(probes)}
    assert by_seat == {("gold",)}
    seen = read(fitted([probe.before for probe in probes], by_seat), view([3, 5], [1, 1], 1), 1)
    assert (seen["gold[me]"], seen["gold[me+1]"], seen["turned[0]"]) == (5, 3, 5)


def test_what_cannot_be_read_is_named():
    views = [
        {"id": f"game {n}", "rng": random.Random(), "table": [[*range(99)]], "n": n}
        for n in range(30)
    ]
    encoder = fitted(views)
    assert encoder.features == ("n",)
    assert {each.field for each in explain_view(encoder) if each.is_left_out} == {*views[0]} - {"n"}


def test_a_number_in_a_move_points_at_the_card_that_it_numbers():
    rng = random.Random(0)
    views = [{"hand": rng.sample(DECK, rng.randint(1, 5)), "row": DECK[:8]} for _ in range(40)]
    offers = [
        Offer(
            Sample(plain(view), game, 0, 1),
            [Move.of(kind(at)) for kind in (Buy, Sell) for at in range(len(view["hand"]))],
        )
        for game, view in enumerate(views)
    ]
    samples = [Sample(move, game, 0, 1) for game, own in enumerate(offers) for move in own.moves]
    encoder = MoveEncoder.fit(samples, offers, ())
    view, moves = {"hand": [DECK[0], Card(4, Suit.SPADES)]}, [Move.of(Sell(1)), Move.of(Buy(1))]
    sell, buy = encoder.rows([moves], [view], np.array([[0, 1]]))
    assert sell[encoder.features.index("Sell hand[move.slot].rank")] == 4
    assert (sell != buy).any() and not any("row" in name for name in encoder.features)
    as_json = [Move.of(json.loads(json.dumps(move.data))) for move in moves]
    assert encoder.names_from_json(as_json) == ("Sell(slot=1)", "Buy(slot=1)")
    buys = [Offer(view, moves[: len(moves) // 2]) for view, moves in offers]
    encoder = MoveEncoder.fit([each for each in samples if "Buy" in each.value.name], buys, ())
    typed, untyped = encoder.rows([[moves[1], Move.of({"slot": 1})]], [view], np.array([[0, 1]]))
    assert (typed == untyped).all() and untyped[encoder.features.index("Buy hand[move.slot].rank")]


def test_a_view_past_the_limits_is_refused():
    deep = []
    for _ in range(DEEPEST + 1):
        deep = [deep]
    with pytest.raises(BotsysError, match=f"at most {DEEPEST} deep"):
        fitted([deep])
    with pytest.raises(BotsysError, match=f"at most {MOST_VALUES:,} values"):
        fitted([{"all": range(10**12)}])
    with pytest.raises(BotsysError, match=f"at most {MOST_VALUES:,} values"):
        read(fitted([{"hand": ["a"]}, {"hand": []}]), {"hand": ["a"] * (MOST_VALUES + 1)})


def test_a_copy_shares_only_what_cannot_change_and_keeps_what_was_shared_within():
    @dataclass(frozen=True)
    class Pile:
        cards: list

    hand, dice = [DECK[0]], random.Random(1)
    state = {
        "hands": [hand, hand],
        "pile": Pile([1]),
        "dice": dice,
        "unit": Unit({1}, ([2],), None),
    }
    state["unit"].load = state
    copy = deep_copy(state)
    assert copy["hands"][0] is copy["hands"][1] is not hand and copy["hands"][0][0] is DECK[0]
    assert copy["pile"].cards is not state["pile"].cards and copy["unit"].load is copy
    assert copy["unit"].kind is not state["unit"].kind
    assert copy["unit"].health[0] is not state["unit"].health[0]
    assert copy["dice"].random() == dice.random()


def test_moves_that_are_equal_in_python_but_of_other_classes_stay_apart():
    gold, wood = (namedtuple(name, "count")(1) for name in ("Gold", "Wood"))
    give = make_dataclass("Give", ["goods"], frozen=True)
    for wrap in lambda g: g, lambda g: ("give", g), lambda g: ("give", (g,)), give, lambda g: [g]:
        names = [Move.of(wrap(goods)).name for goods in (gold, wood, gold)]
        assert ["Gold" in name for name in names] == [True, False, True]
