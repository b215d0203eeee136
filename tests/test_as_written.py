"""A Python game is taken as its author wrote it, and may go on changing."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from as_written import Card, Colour, Loop, Market, Noisy, Pile, Sticks, Take
from servers import client_for

import botsys as package
from botsys import BotsysError, Choice, load_bot
from botsys.encoder.data import plain
from botsys.learning.adaptation import adapted
from botsys.models.registry import ModelRegistry

TINY = {"generations": 1, "games": 24, "workers": 1, "model_family": "mlp"}
ROW = [Card(2, Colour.BLUE), Card(1, Colour.RED), Card(6, Colour.RED), Card(2, Colour.GREEN)]
STATE = {"row": ROW, "trump": Colour.RED, "taken": [[], []], "secret": 1}


def game_file(name):
    Path("game.py").write_text(
        f"import sys\nsys.path.append({str(Path(__file__).parent)!r})\nimport as_written\n"
        f"class Game(as_written.{name}): pass\n"
    )
    return "game.py"


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("botsys.training.examination.MOST_ENDING_GAMES", 24)
        patch.setattr("botsys.training.ending.calibration.AIMS", (0.5,))
        folder = tmp_path_factory.mktemp("market")
        package.train(
            Market, models=folder, generations=1, games=2400, workers=1, model_family="mlp"
        )
    return folder


def share(game, models, **more):
    return package.evaluate(game, models=models, opponents="random", games=400, workers=1, **more)


def test_a_bot_learns_which_card_a_number_stands_for_and_answers_with_the_games_move(market):
    assert share(Market, market)["win_rate"] > 0.7
    assert load_bot("bot", Market, market).act(STATE) == Take(2)


def test_a_client_sends_the_view_as_json_and_gets_its_own_move_back(market, botsys):
    moves = [{"slot": slot, "note": "mine"} for slot in range(4)]
    decision = {"kind": "choice", "name": "take", "moves": moves}
    state = {"view": plain(Market().observe(STATE, 0)), "seat": 0, "decision": decision}
    with client_for(game=[game_file("Market")], models=market) as client:

        def decide(**changes):
            return client.post("/v1/bots/bot/decide", json={"state": state | changes})

        answer = decide().json()
        assert answer["action"] == moves[2] and "Take(slot=2)" in answer["probabilities"]
        assert decide(view=state["view"] | {"trump": "MAUVE", "row": [7, [], "x"]}).is_success
        assert "seat: give the seat" in decide(seat=None).text
        assert "'trump'" in decide(view={"row": [], "taken": []}).text
        assert decide(view=state["view"] | {"row": [0] * 100_001}).status_code == 413


def test_house_rules_reach_the_constructor_at_a_table(market, botsys):
    def table(**rules):
        body = {"seats": [{"name": "Ann"}, {"bot": "bot"}], "rules": rules}
        return client.post("/v1/tables", json=body)

    with client_for(game=[game_file("Market")], models=market) as client:
        made = table(top=1, trump_factor=1).json()
        url, token = f"/v1/tables/{made['id']}", {"Authorization": f"Bearer {made['tokens'][0]}"}
        seen = client.post(f"{url}/start", headers=token).json()
        while seen["status"] == "playing":
            move = {"turn": seen["turn"], "action": "Take(slot=0)"}
            seen = client.post(f"{url}/moves", json=move, headers=token).json()
        assert (seen["scores"], seen["rules"]) == ([1, 1], {"top": 1, "trump_factor": 1})
        assert "a few words" in table(mode="../secret").text
        assert "it has top, trump_factor" in table(tpo=1).text


def test_house_rules_are_read_as_their_defaults_types_and_a_run_keeps_them(botsys):
    game = "--game", game_file("Market")
    botsys(
        "train",
        *game,
        "--rule",
        "top=1",
        "--rule",
        "trump-factor=1",
        "--generations",
        1,
        "--games",
        24,
        "--workers",
        1,
    )
    botsys("train", *game, "--resume", "--generations", 2, "--workers", 1)
    botsys("retrain", *game)
    played = botsys(
        "evaluate", *game, "--rule=top=1", "--rule=trump_factor=1", "--games", 9, "--json"
    )
    assert json.loads(played.stdout)["mean_score"] == 1 and "has changed" not in played.stderr
    assert "house rule top: " in botsys("check-game", *game, "--rule", "top=1.5", status=1).stderr
    asked = Market(top=3).with_rules({"open_deck": "no", "trump_factor": "2"}).constructor_rules
    assert asked == {"top": 3, "trump_factor": 2.0, "open_deck": False, "mode": "short"}


class Wider(Market):
    def observe(self, state, seat):
        return super().observe(state, seat) | {"cards left": len(state["row"]), "mood": "calm"}


class Narrower(Market):
    def observe(self, state, seat):
        return {"row": state["row"], "trump": state["trump"]}


def test_a_bot_outlives_a_new_field_and_training_goes_on_from_it(market, tmp_path, caplog):
    before = share(Market, market)["win_rate"]
    assert share(Wider, market)["win_rate"] == before
    assert "cannot see the new 'cards left', 'mood'" in caplog.text
    package.train(Wider, models=tmp_path, from_=market, **TINY)
    assert share(Wider, tmp_path)["win_rate"] > before - 0.04
    with pytest.raises(BotsysError, match="--from"):
        package.train(Market, models=tmp_path, resume=True, generations=2)


def test_a_bot_outlives_a_lost_field_and_new_rules(market, tmp_path, caplog):
    assert share(Narrower, market)["win_rate"] > 0.68
    assert "no longer shows 'taken'" in caplog.text
    package.train(Market, rule={"top": 9}, models=tmp_path, from_=market, **TINY)
    assert share(Market, tmp_path, rule={"top": 9})["win_rate"] > 0.68


@pytest.mark.parametrize("family", ["mlp", "logistic"])
def test_an_adapted_model_scores_as_it_did_with_lost_features_at_their_usual_values(family):
    from botsys.bots.catalog import trainers_of
    from botsys.learning.new_models import new_lookup, new_network
    from botsys.steps.table import StepTable

    game, rng = Market(), np.random.default_rng(0)
    states = game.start(
        game.setup(), rng.integers(2**60, size=40, dtype=np.uint64), np.full((40, 2), {})
    )
    picks = game.picks(states, 0, np.arange(40), np.zeros(40, int))
    trainer = trainers_of(game, "bot")[game.topics.index(picks.topic)]
    steps = StepTable.of_picks([(picks, picks.legal * 1.0, np.zeros(40, int))], trainer.columns)
    model = (new_network if family == "mlp" else new_lookup)(trainer, steps)
    model = replace(model, weights=rng.normal(0, 0.2, model.weights.shape))
    is_kept = np.array([not name.endswith((".worth", "= RED", "h)")) for name in game.features])
    order = rng.permutation(np.flatnonzero(is_kept))
    other = Market()
    other.features, other.record_layouts = ("new", *(game.features[at] for at in order)), ()
    heir = trainers_of(other, "bot")[game.topics.index(picks.topic)]
    usual = np.where(is_kept, picks.state, model.term_scaling.centres[1:])
    now = replace(picks, state=np.column_stack([rng.random(40), picks.state[:, order]]))
    expected = trainer.scores(model, replace(picks, state=usual))
    assert heir.scores(adapted(model, heir), now) == pytest.approx(expected)


def test_rules_that_return_the_next_state_need_no_observe(tmp_path):
    package.train(Sticks, models=tmp_path, generations=1, games=400, workers=1)
    bot = load_bot("instant", Sticks, tmp_path)
    assert [bot.act(Pile(left, 1)) for left in (5, 6, 7)] == [("take", n) for n in (1, 2, 3)]
    with pytest.raises(BotsysError, match="must define `observe`"):
        package.check_game(type("Hidden", (Sticks,), {"perfect_information": False}))


def test_a_state_that_cannot_be_copied_is_checked_trained_told_and_answered(botsys):
    game = "--game", game_file("Loop")
    assert "total: a number" in botsys("check-game", *game).stdout
    botsys("train", *game, "--generations", 1, "--games", 600, "--workers", 1)
    told = botsys(
        "evaluate", *game, "--opponents", "random", "--games", 2, "--verbose", "--analyze"
    )
    assert "(draw): yes" in told.stdout
    bot, state = load_bot("bot", Loop, "models"), Loop().deal([{}, {}], random.Random(0))
    assert sum(bot.act(state, seed) for seed in range(50)) > 30, "it draws with a total of 0"
    with pytest.raises(BotsysError, match=r"cannot copy the state.*which looking ahead needs"):
        package.check_game(type("Looking", (Loop,), {"perfect_information": True}))


def test_rules_that_use_the_global_generators_and_print_train_repeatably_and_quietly(
    tmp_path, capfd
):
    def version(workers):
        package.train(Noisy, models=tmp_path / str(workers), **TINY | {"workers": workers})
        return ModelRegistry(tmp_path / str(workers)).published("noisy", "bot")

    before = random.getstate(), repr(np.random.get_state())
    assert version(1) == version(2)
    load_bot("bot", Noisy, tmp_path / "1").act({"totals": [3, 4], "seat": 0}, seed=1)
    assert (random.getstate(), repr(np.random.get_state())) == before
    assert not capfd.readouterr().out


def test_a_choice_hands_back_the_very_move_and_refuses_what_is_no_list():
    moves = [Pile(1, 0), (1, 0), [1, 0]]
    decision = Choice("pick", moves)
    assert [decision.choices_for(move) for move in (Pile(1, 0), (1, 0), [1, 0])] == [
        (0,),
        (1,),
        (2,),
    ]
    assert decision.moves == moves and decision.action((2,)) is moves[2]
    for bad in "abc", 3, []:
        with pytest.raises(BotsysError, match="the decision 'pick'"):
            Choice("pick", bad)
