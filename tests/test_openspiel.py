import io
import random
import subprocess
import sys

import numpy as np
import pyspiel
import pytest

from botsys import load_bot
from botsys.adapters.openspiel.lookahead import SOUND_RESAMPLERS, has_sound_resampler
from botsys.bots.catalog import load_game, trainers_of
from botsys.bots.roster import Roster
from botsys.cli import main
from botsys.engine.bot import RandomBot
from botsys.engine.play import play
from botsys.evaluation.match import play_match, start_match
from botsys.export.ports import can_be_ported
from botsys.export.samples import requests
from botsys.models.registry import ModelRegistry
from botsys.support.errors import BotsysError
from botsys.training.learners.online_settings import OnlineSettings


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
        ("hex(board_size=31)", "too large"),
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


def test_a_wide_game_lists_its_legal_actions_and_describes_them_by_their_words():
    game, batch = dealt("dou_dizhu", 6)
    columns, taken = game.wide.features, [[] for _ in range(6)]

    def watch(answers):
        for pick, state in enumerate(answers.states["state"][answers.rows]):
            legal, choice = state.legal_actions(), answers.choices[pick]
            assert answers.picks.options_of(pick) == tuple(f"action {each}" for each in legal)
            threes = answers.picks.candidates[pick, choice, columns.index("count of '3'")]
            assert threes == state.action_to_string(legal[choice]).count("3")
            taken[answers.games[answers.rows[pick]]].append(legal[choice])

    for state, own in zip(play(batch, watch)["state"], taken, strict=True):
        assert state.history()[-len(own) :] == own
    assert len(trainers_of(game)[0].layout.columns) < 600 and not can_be_ported(game)
    with pytest.raises(BotsysError, match="no module could play it"):
        next(requests(game, trainers_of(game, "bot")[:1], random.Random(0)))

    bot, state = load_bot("random", game), dealt("dou_dizhu", 1)[1].states["state"][0]
    while not state.is_terminal():
        action = bot.act(state, seed=0)
        assert action in state.legal_actions()
        state.apply_action(action)


def test_a_long_history_is_folded_by_its_cards_and_shows_the_latest():
    game, batch = dealt("hearts(pass_cards=false)", 1)
    for _ in range(31):
        choice = batch.states["state"][0].legal_actions()[0]
        game.step(batch.states, np.full((1, 4), choice), batch.keys)
    played, picks = batch.states["state"][0].history(), game.picks_of(batch.states, 0)
    seen = [name for name, on in zip(game.features, picks.state[0], strict=True) if on]
    places = [int(name.split()[-1]) for name in seen if "] at " in name]
    assert len(game.features) < 1000 and len(places) == 4 and not can_be_ported(game)
    assert (
        len({(place - card) % 52 for place, card in zip(places, played[::-1], strict=False)}) == 1
    )


def test_many_features_get_a_narrower_network():
    assert [OnlineSettings().hyperparameters(0, size).width for size in (200, 5000)] == [128, 48]


def replayed(spiel, history):
    state = spiel.new_initial_state()
    for action in history:
        if action not in state.legal_actions():
            return None
        state.apply_action(action)
    return state


def lookalikes(state, rng):
    """States that the mover cannot tell from this one: one action differs, or two are swapped."""
    spiel, history, seat = state.get_game(), state.history(), state.current_player()
    seen = state.information_state_tensor(seat)
    for place in rng.sample(range(len(history)), min(len(history), 4)):
        for other in replayed(spiel, history[:place]).legal_actions():
            changed = [*history[:place], other, *history[place + 1 :]]
            if other in history[place + 1 :] and rng.random() < 0.8:
                changed[history.index(other, place + 1)] = history[place]
            twin = replayed(spiel, changed) if changed != history else None
            if twin and twin.current_player() == seat:
                yield from [twin] * (twin.information_state_tensor(seat) == seen)


@pytest.mark.parametrize("name", SOUND_RESAMPLERS)
def test_a_trusted_resampler_deals_alike_from_all_states_that_look_alike(name):
    spiel, rng, compared = pyspiel.load_game(name, SOUND_RESAMPLERS[name]), random.Random(0), 0
    assert has_sound_resampler(spiel)

    def dealt_again(state):
        return state.resample_from_infostate(state.current_player(), random.Random(1).random)

    for _ in range(60):
        state, asked = spiel.new_initial_state(), []
        while not state.is_terminal():
            asked += [] if state.is_chance_node() else [state.clone()]
            state.apply_action(rng.choice(state.legal_actions()))
        real = rng.choice(asked)
        imagined, seat = dealt_again(real), real.current_player()
        assert imagined.information_state_tensor(seat) == real.information_state_tensor(seat)
        for twin in lookalikes(real, rng):
            assert dealt_again(twin).history() == imagined.history()
            compared += 1
    assert compared >= 10


@pytest.mark.parametrize("name", ["euchre", "blackjack", "bargaining(prob_end=0.2)"])
def test_no_bot_looks_ahead_through_a_resampler_that_is_not_trusted(name, botsys):
    refusal = botsys("evaluate", "--game", f"openspiel:{name}", "--bot", "mcts:2", status=1)
    assert "unknown bot 'mcts'" in refusal.stderr


def test_poker_for_three_does_not_end_the_process():
    game = "openspiel:universal_poker(numPlayers=3,blind=100 100 0,stack=1200 1200 1200)"
    program = f"import botsys; botsys.evaluate({game!r}, bot='random', games=9, workers=1)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
