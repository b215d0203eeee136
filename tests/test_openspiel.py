import io
import sys

import numpy as np
import pytest

from botsys.bots.catalog import load_game, trainers_of
from botsys.bots.roster import Roster
from botsys.cli import main
from botsys.engine.bot import RandomBot
from botsys.engine.play import play
from botsys.evaluation.match import play_match, start_match
from botsys.models.registry import ModelRegistry


def dealt(name, games):
    game = load_game(f"openspiel:{name}")
    setup = game.setup()
    return game, start_match(game, setup, [RandomBot()] * setup.players, 0, np.arange(games))[0]


def test_a_seat_sees_its_own_card_and_not_its_rivals():
    game, batch = dealt("kuhn_poker", 60)
    seen = game.picks(batch.states, 0, np.arange(60), np.zeros(60, np.int64)).state
    deals = [tuple(state.history()) for state in batch.states["state"]]
    views = {(own, tuple(row)) for (own, _), row in zip(deals, seen, strict=True)}
    assert len(set(deals)) == 6
    assert len(views) == len({view for _, view in views}) == 3


def test_payoffs_are_linear_in_returns():
    game, batch = dealt("kuhn_poker", 60)
    final = play(batch)
    assert set(game.scores(final).flat) == {-2, -1, 1, 2}
    assert game.payoffs(final) == pytest.approx(0.5 + game.scores(final) / 4)
    assert game.win_shares(final) == pytest.approx(game.payoffs(final))


def test_parameters_have_one_spelling_and_set_the_table():
    game = load_game("openspiel:connect_four( rows = 5, columns=6 )")
    assert game.name == "openspiel:connect_four(columns=6,rows=5)"
    assert (len(game.actions), len(game.features)) == (6, 3 * 5 * 6 + 1)
    assert load_game("openspiel:kuhn_poker(players=3)").setup().players == 3
    assert load_game("openspiel:kuhn_poker()").name == "openspiel:kuhn_poker"


def test_only_small_games_get_pairwise_terms():
    small, large = (load_game(f"openspiel:{name}") for name in ("tic_tac_toe", "connect_four"))
    assert "tensor[0, 0, 0] × seat" in trainers_of(small)[0].layout.terms
    assert trainers_of(large)[0].layout.terms == ("bias", *large.features)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("goofspiel", "simultaneous"),
        ("goofspiel(num_cards=4)", "simultaneous_game(game=goofspiel(num_cards=4))"),
        ("mfg_garnet", "not turn-based"),
        ("cribbage", "no observation or information-state tensor"),
        ("negotiation", "its own dice"),
        ("hex(board_size=19)", "too large"),
        ("tic_tac_to", "did you mean tic_tac_toe"),
        ("", "write one as"),
        ("kuhn_poker(players=3", "write one as"),
        ("kuhn_poker(seats=3)", "no parameter 'seats'"),
        ("kuhn_poker(players=two)", "must be like 2"),
        ("misere(game=nothing())", "no game 'nothing'"),
        ("connect_four(rows=0)", "nothing to play"),
    ],
)
def test_a_refusal_gives_its_reason_and_nothing_else(name, reason, capfd):
    assert main(["check-game", "--game", f"openspiel:{name}"]) == 1
    [line] = capfd.readouterr().err.splitlines()
    assert reason in line


def test_the_legend_explains_every_move_whose_name_does_not():
    game, batch = dealt("oware", 1)
    game.step(batch.states, np.zeros((1, 2), np.int64), batch.keys)
    legend = game.describe(batch.states, 1, ["one", "two"]).splitlines()[-1]
    assert legend == ", ".join(f"action {n} is {house}" for n, house in enumerate("abcdef"))


def test_the_way_round_simultaneous_moves_works():
    game, batch = dealt("turn_based_simultaneous_game(game=goofspiel(num_cards=4))", 10)
    assert game.over(play(batch)).all()


def test_without_the_extra_it_says_so(botsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    assert "`openspiel` extra" in botsys("train", "--game", "openspiel:pig", status=1).stderr


def test_a_short_run_learns_tic_tac_toe_and_can_be_played(botsys, tmp_path, monkeypatch):
    name = "openspiel:tic_tac_toe"
    botsys("train", "--game", name, "--generations", 3, "--games", 400, "--workers", 1)
    game = load_game(name)
    roster = Roster(game, ModelRegistry(tmp_path / "models"))
    outcome = play_match(game, game.setup(), [roster.get("bot"), roster.get("random")], 500)
    assert outcome.interval()[0] > 0.7

    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    assert "..." in botsys("play", "--game", name, "--models", "models", "--seed", 0).stdout
