"""Models and logs notice that their game has changed."""

import json
import shutil
from pathlib import Path

import pytest
from servers import ADMIN, client_for
from small_games import Gamble

import botsys as package
from botsys import BotsysError, load_bot
from botsys.adapters.openspiel.lookahead import SpielLookahead

TINY = {"generations": 0, "games": 20, "workers": 1}
ATTACK = {"kind": "yes-no", "name": "attack"}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    package.train(Gamble, models=(folder := tmp_path_factory.mktemp("gamble")), **TINY)
    return folder


@pytest.fixture
def warnings(caplog):
    return lambda: " ".join(each.message for each in caplog.records if each.levelname == "WARNING")


def changed(**methods):
    return type("Changed", (Gamble,), methods)()


def with_own(change):
    def observe(self, state, seat):
        return Gamble.observe(self, state, seat) | {"own": change(state["totals"], seat)}

    return changed(observe=observe)


def test_a_feature_with_a_new_meaning_is_refused_by_name_but_can_be_trained_from(trained, tmp_path):
    game = with_own(lambda totals, seat: totals[seat - 1])
    with pytest.raises(BotsysError, match=r"other values of 'own'.*--from"):
        load_bot("bot", game, trained)
    with pytest.raises(BotsysError, match="other values of 'own'"):
        package.train(game, models=shutil.copytree(trained, tmp_path / "same"), resume=True)
    package.train(game, models=tmp_path / "new", from_=trained, **TINY)
    load_bot("bot", game, tmp_path / "new")


@pytest.mark.parametrize(
    ("game", "change"),
    [
        (changed(score=lambda self, state, seat: min(state["totals"][seat], 5)), "other scores"),
        (changed(deal=lambda *_: {"totals": [38, 38, 38], "seat": 0}), "other decisions"),
        (with_own(lambda totals, seat: totals[seat] + 1), "other values of 'own'"),
    ],
)
def test_a_bot_plays_on_under_retuned_rules_and_says_what_changed(trained, warnings, game, change):
    assert load_bot("bot", game, trained).act(game.deal([{}] * 3, None), 0) in (True, False)
    assert change in warnings()


def test_new_wording_is_no_change(trained, warnings):
    load_bot("bot", changed(show=lambda *_: "A die"), trained)
    assert not warnings()


def test_openspiel_tensors_that_changed_their_meaning_are_refused(botsys, monkeypatch):
    """As Connect Four's did between two versions, the planes here change places."""
    game = "--game", "openspiel:tic_tac_toe"
    botsys("train", *game, "--generations", 0, "--games", 20, "--workers", 1)
    botsys("publish", "models", "--models", "prod", *game)
    views, order = SpielLookahead.views, [*range(9, 27), *range(9), 27]
    monkeypatch.setattr(SpielLookahead, "views", lambda *given: views(*given)[:, order])
    monkeypatch.setattr("pyspiel.__version__", "9.9")
    for command in ["evaluate", "--models", "prod"], ["export", "out"], ["retrain"]:
        refusal = botsys(*command, *game, status=1).stderr
        assert "'tensor[0, 0, 0]'" in refusal and "this is OpenSpiel 9.9" in refusal


def declare(features, decision='kind = "yes-no"'):
    text = f'name = "duel"\nfeatures = {json.dumps(features)}\n[decisions.attack]\n{decision}\n'
    Path("duel.toml").write_text(text)


def post(episodes):
    body = {"episodes": [{"id": at, "moves": moves} for at, moves in enumerate(episodes)]}
    with client_for(game=["duel.toml"]) as client:
        assert client.post("/v1/episodes", json=body, headers=ADMIN).is_success


def move(features, action, reward, decision=ATTACK, **more):
    state = {"features": features, "decision": decision}
    return {"state": state, "action": action, "reward": reward, **more}


def chances(features, decision=ATTACK):
    bot = load_bot("bot", "duel.toml", "models")
    return bot.decide({"features": features, "decision": decision})["probabilities"]


@pytest.fixture
def retrain(botsys):
    return lambda status=0: botsys("retrain", "--game", "duel.toml", status=status).stderr


@pytest.fixture
def posted(retrain):
    """Attacking pays if `mine` is greater than `theirs`."""
    declare(["mine", "theirs"])
    cases = [(a, b, attack) for a in range(10) for b in range(10) for attack in (True, False)]
    post([[move([a, b], attack, int(attack == (a > b)))] for a, b, attack in cases])
    retrain()


@pytest.mark.parametrize("has_names", [True, False])
def test_steps_are_read_by_their_features_names(posted, retrain, has_names):
    if not has_names:  # As an earlier release logged them.
        Path("data/duel-attack-trainer.names.json").unlink(missing_ok=True)
        log = Path("data/duel-attack-trainer.jsonl")
        steps = map(json.loads, log.read_text().splitlines())
        log.write_text("".join(json.dumps(step | {"namesKey": None}) + "\n" for step in steps))
    declare(["theirs", "mine"])
    for _ in range(2):
        retrain()
        assert chances([1, 9])["yes"] > 0.9 > 0.1 > chances([9, 1])["yes"]


def test_steps_outlive_a_removed_or_renamed_feature_but_lack_an_added_one(posted, retrain):
    declare(["theirs"])
    retrain()
    assert chances([0])["yes"] > 0.5 > chances([9])["yes"]
    declare(["own", "theirs"])
    assert "'mine' is read as 'own'" in retrain()
    assert chances([9, 1])["yes"] > 0.9
    declare(["mine", "theirs", "gold"])
    assert "200 of its lines not used: they were logged without the feature 'gold'" in retrain(1)


def test_candidates_are_read_by_their_features_names(retrain):
    cards = [{"label": "dear", "features": [1, 0]}, {"label": "strong", "features": [0, 1]}]
    asked = {"kind": "candidate", "name": "attack", "candidates": cards, "may_pass": False}
    declare(["x"], 'kind = "candidate"\ncandidate_features = ["cost", "power"]')
    post([[move([0], at % 2, at % 2, asked)] for at in range(100)])
    declare(["x"], 'kind = "candidate"\ncandidate_features = ["power", "cost"]')
    retrain()
    first, second = chances([0], asked).values()
    assert first > 0.9 > second, "the first card's numbers now say that it has the power"


def test_a_decision_whose_log_is_missing_keeps_its_model(retrain):
    declare(["x"], 'kind = "yes-no"\n[decisions.flee]\nkind = "yes-no"')
    flee = ATTACK | {"name": "flee"}
    post([[move([0], a, int(a)), move([0], a, int(a), flee)] for a in [True, False] * 50])
    retrain()
    Path("data/duel-flee-trainer.jsonl").unlink()
    assert "duel-flee-trainer.jsonl is missing" in retrain()
    assert chances([0], flee)["yes"] > 0.9


def logged_rewards():
    lines = Path("data/duel-attack-trainer.jsonl").read_text().splitlines()
    return [json.loads(line)["reward"] for line in lines]


@pytest.mark.parametrize(
    ("rewards", "seats", "results"),
    [
        ([0, 0, 7], [None] * 3, [7, 7, 7]),
        ([1, 0, 1, 0], [None] * 4, [1, 0, 1, 0]),
        ([0, 0, -1, 1], [0, 1, 0, 1], [-1, 1, -1, 1]),
        ([0, 1], ["north", "south"], [0, 1]),
    ],
)
def test_a_reward_on_the_last_move_alone_is_the_result(retrain, rewards, seats, results):
    declare(["x"])
    post([[move([0], True, paid, seat=seat) for paid, seat in zip(rewards, seats, strict=True)]])
    assert logged_rewards() == results
