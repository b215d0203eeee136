"""Bots that look ahead: what they find, what they must not see, and how they are asked."""

import copy
import random
import shutil
import time
from functools import cache
from types import SimpleNamespace

import numpy as np
import pyspiel
import pytest
from manual import ROOT
from servers import client_for
from small_games import Coin, Gamble, Keeping, Noughts, Toss

import botsys
from botsys import BotsysError, load_bot
from botsys.bots.catalog import load_game
from botsys.evaluation.compare import Allowance
from botsys.evaluation.estimates import Estimate
from botsys.library.lineup import roster_of
from botsys.models.registry import ModelRegistry
from botsys.models.search_file import SearchPlan
from botsys.support.workers import in_process
from botsys.training.ending import search_trial
from botsys.training.ending.search_trial import choose_search

KNAVES = ROOT / "examples" / "knaves.py"
TTT = "openspiel:tic_tac_toe"


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A bot of a game, after so short a run that its search must do the work."""
    folder = tmp_path_factory.mktemp("search")
    (folder / "bots.toml").write_text('["*".searcher]\nmodels = "bot"\nsearch = 300\n')

    @cache
    def train(game):
        botsys.train(game, models=folder, generations=1, games=100, workers=1)

    def bot(game, name="searcher"):
        train(game)
        return load_bot(name, game, folder, bots=folder / "bots.toml")

    bot.folder = folder
    return bot


def marks(text):
    return Noughts().from_json(text)


@pytest.mark.parametrize("name", ["searcher", "mcts:2000"])
@pytest.mark.parametrize(
    ("board", "right"), [("xx.oo....", "2"), ("xx..o....", "2"), ("x...o...x", "1357")]
)
def test_a_search_wins_blocks_and_sees_forks(trained, name, board, right):
    bot = trained(Noughts, name)
    assert {bot.act(marks(board), seed) for seed in range(3)} <= set(right)


@pytest.mark.parametrize("name", ["searcher", "mcts:600"])
def test_a_search_weighs_luck_for_the_last_of_three_seats(trained, name):
    bot = trained(Gamble, name)
    assert all(bot.act({"totals": [12, 3, 10], "seat": 2}, seed) for seed in range(4))
    assert not any(bot.act({"totals": [2, 3, 4], "seat": 2}, seed) for seed in range(4))


def test_a_search_makes_a_decision_of_several_picks(trained):
    state = Keeping().from_json([3, -2, 1]) | {"kept": [3]}
    for name in ("searcher", "mcts:300"):
        assert sorted(card.label for card in trained(Keeping, name).act(state, 1)) == ["1", "3"]


@pytest.mark.parametrize("name", ["searcher", "mcts:30", "instant"])
def test_a_move_does_not_depend_on_hidden_cards(trained, name):
    game, bot, rng = load_game(KNAVES), trained(KNAVES, name), random.Random(0)
    table = game.deal([{}] * 4, rng)
    for seed in range(9):
        other = copy.deepcopy(table)
        game.resample(other, table.seat, rng)
        assert other.hands != table.hands
        card = bot.act(table, seed)
        assert bot.act(other, seed) == card
        game.apply(table, card, rng)


@pytest.mark.parametrize("game", [Coin, Toss])
@pytest.mark.parametrize("name", ["searcher", "mcts:8"])
def test_a_search_knows_neither_a_hidden_coin_nor_one_to_be_tossed(trained, game, name):
    trained(game)
    files = {"models": trained.folder, "bots": trained.folder / "bots.toml"}
    result = botsys.evaluate(game, bot=name, games=120, workers=1, **files)
    assert result["mean_score"] == pytest.approx(0.5, abs=0.15)


def test_that_test_would_catch_a_bot_that_saw_the_coin():
    class Careless(Coin):
        perfect_information = True

    assert botsys.evaluate(Careless, bot="mcts:30", games=60, workers=1)["mean_score"] > 0.7


def test_in_poker_the_policy_answers_alone(tmp_path):
    game = "openspiel:kuhn_poker"
    botsys.train(game, models=tmp_path, generations=10, games=130, workers=1)
    chances = load_bot("bot", game, tmp_path).decide({"history": [0, 1]})["probabilities"]
    assert 0 < min(chances.values()) < max(chances.values()) < 1


@pytest.mark.parametrize(
    ("leads", "chosen"),
    [((0.1, 0.1), "mcts"), ((0.1, -0.1), "minimax"), ((-0.1, 0.1), "mcts"), ((-0.1, -0.1), "none")],
)
def test_bot_searches_in_the_way_that_wins_most(trained, monkeypatch, leads, chosen):
    trained(Noughts)
    found = (SimpleNamespace(effect=Estimate.around(lead, 0.05)) for lead in leads)
    monkeypatch.setattr("botsys.training.ending.search_trial.compare", lambda *_: next(found))
    monkeypatch.setattr("botsys.training.ending.search_trial._affordable", lambda *_: 500)
    instant = roster_of(Noughts, trained.folder, None, None).get("instant")
    assert choose_search(instant, Noughts().setup(), Allowance(9), in_process).search == chosen


@pytest.mark.parametrize(
    ("gain", "reach", "agreement", "chosen"),
    [
        (-0.05, 0.4, 0.9, "policy-rollouts"),
        (-0.05, 0.4, 0.5, "rollouts"),
        (-0.5, 0.4, 0.9, "none"),
        (0.0, 0.05, 0.9, "none"),
    ],
)
def test_rollouts_are_dropped_once_a_match_can_tell_that_they_gain_nothing(
    trained, monkeypatch, gain, reach, agreement, chosen
):
    trained(KNAVES)
    found = SimpleNamespace(effect=Estimate.around(gain, reach))
    monkeypatch.setattr(search_trial, "compare", lambda *_: found)
    monkeypatch.setattr(search_trial, "_affordable", lambda *_: 500)
    monkeypatch.setattr(search_trial, "_agreement_with_policy", lambda *_: agreement)
    instant = roster_of(KNAVES, trained.folder, None, None).get("instant")
    assert choose_search(instant, instant.game.setup(), Allowance(9), in_process).search == chosen


@pytest.mark.parametrize("doubts", [0, 1])
def test_rollouts_are_timed_only_where_the_bot_has_a_choice_to_make(trained, monkeypatch, doubts):
    trained(KNAVES)
    instant = roster_of(KNAVES, trained.folder, None, None).get("instant")
    picks = search_trial._picks_of_a_game(instant, instant.game.setup())
    unsure, timed = picks[1 : 1 + doubts], []

    def merits(own):
        lead = 0 if any(own is each for each in unsure) else 100
        return -lead * np.arange(own.legal.shape[1], dtype=float)[None]

    monkeypatch.setattr(instant, "merits", merits)
    monkeypatch.setattr(search_trial, "_picks_of_a_game", lambda *_: picks)
    monkeypatch.setattr(search_trial, "_affordable", lambda *given: timed.extend(given[2]))
    assert choose_search(instant, instant.game.setup(), Allowance(9), in_process).search == "none"
    assert [*map(id, timed)] == [*map(id, unsure)]


def test_a_search_gets_the_largest_budget_whose_rounds_fit_the_time(monkeypatch):
    clock = SimpleNamespace(now=0.0)

    def searcher(bot, search, budget):
        def probabilities(picks):
            clock.now += round_seconds * -(-budget // 200)

        return SimpleNamespace(probabilities=probabilities)

    monkeypatch.setattr(search_trial, "MOST_SECONDS", 0.04)
    monkeypatch.setattr(search_trial, "SearchBot", searcher)
    monkeypatch.setattr(search_trial, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    bot = SimpleNamespace(look=SimpleNamespace(cpu_seconds=lambda: clock.now))
    round_seconds = 0.005
    assert 1000 < search_trial._affordable(bot, "rollouts", [None]) <= 1600
    round_seconds = 0.06
    assert search_trial._affordable(bot, "rollouts", [None]) == 0


def test_a_snapshot_says_how_bot_searches_and_publish_keeps_that(trained, botsys, tmp_path):
    trained(TTT)
    source = shutil.copytree(trained.folder, tmp_path / "source")
    snapshot = roster_of(TTT, source, None, None).get("instant").models.folder
    SearchPlan(search="mcts", budget=77).write(snapshot)
    botsys("publish", source, "--game", TTT, "--models", "served")
    bot = roster_of(TTT, "served", None, None).get("bot")
    assert (bot.search, bot.budget) == ("mcts", 77)
    SearchPlan(search="none", budget=0).write(snapshot)
    assert not roster_of(TTT, source, None, None).get("bot").searches


def test_mcts_needs_no_training_and_a_game_that_says_what_it_hides():
    assert botsys.evaluate(TTT, bot="mcts:100", games=40, workers=1)["win_rate"] > 0.85
    with pytest.raises(BotsysError, match="unknown bot 'mcts'"):
        load_bot("mcts", ROOT / "examples" / "forts.py")
    with pytest.raises(BotsysError, match="1 to 1,000,000 simulations"):
        load_bot("mcts:0", TTT)


def test_a_deadline_cuts_a_search_short_and_says_so():
    bot, state = load_bot("mcts:1000000", "openspiel:connect_four"), {"history": [3, 3]}
    started = time.monotonic()
    answer = bot.decide(state, deadline_ms=20)
    assert answer["cut_short"] and answer["looked_ahead"]
    assert answer["action"] in range(7)
    assert time.monotonic() - started < 10, "the whole search would take minutes"
    assert not load_bot("mcts:5", "openspiel:connect_four").decide(state)["cut_short"]


def test_requests_carry_a_history_or_features(trained, tmp_path):
    trained(TTT)
    snapshot = ModelRegistry(trained.folder).load(load_game(TTT).slug, "bot").folder
    SearchPlan(search="minimax", budget=500).write(snapshot)
    state = pyspiel.load_game("tic_tac_toe").new_initial_state()
    for action in (0, 3, 1, 4):
        state.apply_action(action)
    game = load_game(TTT)
    decision = {"kind": "multiple-choice", "options": game.actions[5:]}
    features = {"features": [*state.observation_tensor(), 0], "decision": decision}
    with client_for(game=[TTT], models=trained.folder, data=tmp_path) as http:

        def ask(state, **more):
            return http.post("/v1/bots/bot/decide", json={"state": state, **more})

        searched = ask({"history": state.history()}, deadline_ms=60_000).json()
        assert (searched["action"], searched["trainer"]) == (2, "PositionValueTrainer")
        alone = ask(features).json()
        assert alone["trainer"] == "MoveTrainer"
        assert (searched["looked_ahead"], alone["looked_ahead"]) == (True, False)
        assert "history" in http.get("/openapi.json").text
        for history, cause in [
            ([0, 0], "state.history: at its place 1, 0 is not legal"),
            ([0, 3, 1, 4, 2], "the game is over"),
            (["a"], "state.history.0"),
        ]:
            refused = ask({"history": history})
            assert (refused.status_code, cause in refused.text) == (422, True), refused.text
        many = {"states": [{"history": []}] * 101}
        assert http.post("/v1/bots/bot/decide-batch", json=many).status_code == 413


def test_a_python_game_takes_its_state_as_json(trained):
    assert trained(Noughts).decide({"position": "xx.oo...."})["action"] == "2"
    kept = load_bot("mcts:300", Keeping).decide({"position": [3, -2, 1]}, seed=1)
    assert sorted(kept["action"]) == [0, 2]
    with pytest.raises(BotsysError, match=r"state.position: .*nine squares"):
        trained(Noughts).decide({"position": "x"})
    with pytest.raises(BotsysError, match="defines no `from_json`"):
        load_bot("random", Gamble).decide({"position": {}})


class Peeking(Coin):
    def observe(self, state, seat):
        return {"seat": seat, "hunch": [0, state["coins"][seat]]}


class Telling(Coin):
    def decision(self, state):
        asked = super().decision(state)
        return asked and (asked[0], botsys.YesNo("guess", text=f"Is it {state['coins']}?"))


class Forgetful(Coin):
    def resample(self, state, seat, rng):
        state["said"] = []


class Unseeded(Coin):
    def resample(self, state, seat, rng):
        super().resample(state, seat, random.Random())


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (Peeking, r"the feature 'hunch\[1\]' changes"),
        (Telling, "the decision changes"),
        (Forgetful, "the seat to move changes"),
        (Unseeded, "draw only from its `rng`"),
    ],
)
def test_check_game_finds_what_leaks_and_what_resample_forgets(game, cause):
    with pytest.raises(BotsysError, match=cause):
        botsys.check_game(game)


def test_check_game_passes_a_sound_resample_and_warns_of_one_that_deals_nothing(caplog):
    class Idle(Coin):
        def resample(self, state, seat, rng):
            pass

    assert any("resample" in check for check in botsys.check_game(KNAVES)["passed"])
    assert "never changed" not in caplog.text
    botsys.check_game(Idle)
    assert "never changed how a game went" in caplog.text
