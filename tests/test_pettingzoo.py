import json
import sys
from itertools import product

import gymnasium
import numpy as np
import pettingzoo
import pytest
from environments import HideAndSeek, Ladder, Solo
from gymnasium import spaces
from servers import client_for

import botsys
from botsys.bots.catalog import load_game
from botsys.engine.bot import RandomBot
from botsys.engine.play import play
from botsys.evaluation.checks.conformance import check_game
from botsys.evaluation.checks.repeatability import check_repeats
from botsys.evaluation.match import sample_games
from botsys.support.errors import BotsysError

LADDER = "pettingzoo:environments"


def returns_of(env, actions):
    """By PettingZoo's own loop."""
    env.reset()
    returns, actions = dict.fromkeys(env.possible_agents, 0), iter(actions)
    for agent in env.agent_iter():
        _, reward, is_terminated, is_truncated, _ = env.last()
        returns[agent] += reward
        env.step(None if is_terminated or is_truncated else next(actions))
    return [*returns.values()]


def test_scores_are_the_returns_of_pettingzoos_own_loop_though_agents_leave_or_are_cut_off():
    game, taken = load_game(LADDER), [[] for _ in range(60)]

    def watch(answers):
        for pick, number in enumerate(answers.games[answers.rows]):
            taken[number].append(int(answers.picks.options_of(pick)[answers.choices[pick]]))

    final = play(sample_games(game, range(60)), watch)
    assert game.scores(final).tolist() == [returns_of(Ladder(), own) for own in taken]
    assert len({*map(len, taken)}) > 5 and game.scores(final).max() == 3
    assert game.plays_for == "score"
    assert all(game.show(p.state, 2).startswith("return so far") for p in final)


def test_a_bot_of_an_instance_learns_acts_on_an_observation_and_keeps_to_its_mask(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.chdir(tmp_path)
    for name in "BOOTSTRAP_PICKS", "SURVEYED_PICKS":
        monkeypatch.setattr(f"botsys.training.plan.{name}", 300)
    env, seen = Ladder(climbers=1, rounds=3), {"height": 0, "round": 0}
    botsys.train(env, generations=1, games=300, workers=1)
    bot = botsys.load_bot("bot", env, "models")
    caplog.clear()
    assert bot.act(seen | {"action_mask": [1, 1, 1]}, seed=0) == 1
    assert bot.act({"observation": seen, "action_mask": [1, 0, 0]}) == -1
    assert not caplog.text
    assert bot.act(seen, seed=0) == 1 and "mask in `info`" in caplog.text


@pytest.mark.parametrize(
    ("observation", "reason"),
    [
        (None, "not None"),
        ({"height": 9, "round": 0}, "height is a Discrete"),
        ({"height": 1}, "round is a Box"),
        ({"height": 1, "round": None}, "round is a Box"),
        ("high", "does not fit"),
        ({"height": 1, "round": 0, "action_mask": [1, 1]}, "mask does not fit"),
        ({"height": 1, "round": 0, "action_mask": [0, 0, 0]}, "allows nothing"),
    ],
)
def test_an_observation_that_is_none_of_the_games_is_refused(observation, reason):
    with pytest.raises(BotsysError, match=reason):
        botsys.load_bot("random", Ladder()).act(observation)


def test_a_board_has_its_planes_first_and_a_client_sends_its_observation(tmp_path):
    name, env = "pettingzoo:connect_four_v3", pettingzoo.make("aec", "classic/connect_four-v3")
    game = load_game(env)
    assert (game.name, game.plays_for, game.board_layouts) == (name, "win", [(0, 2, 6, 7)])
    env.reset()
    for column in 0, 0, 0, 0, 0, 0, 3:
        env.step(column)
    seen = env.last()[0]
    view = game.observe(game.from_json(seen), 0)
    assert view["observation"][1, 5].tolist() == [1, 0, 0, 1, 0, 0, 0]

    sent = {key: array.tolist() for key, array in seen.items()}
    with client_for(game=[name], data=tmp_path) as client:

        def decide(observation):
            body = {"state": {"observation": observation}}
            return client.post("/v1/bots/random/decide", json=body)

        answer = decide(sent).json()
        assert answer["action"] in range(1, 7) and [*answer["probabilities"]] == [*"123456"]
        assert "lacks its 'action_mask'" in decide(sent["observation"]).text


def test_agents_with_different_spaces_who_choose_at_once():
    game = load_game(HideAndSeek())
    assert list(check_game(game)) and game.plays_for == "win"
    bot = botsys.load_bot("random", game)
    assert {bot.act(0, seed) for seed in range(20)} == {0, 1}
    assert bot.act([0, 1]) in spaces.MultiDiscrete([2, 3])
    assert bot.act({"observation": 0, "agent": "hider"}) in (0, 1)
    with pytest.raises(BotsysError, match="one of hider, seeker"):
        bot.act(7)


def test_an_action_of_several_parts_is_built_and_masked_as_its_space_does():
    actions = spaces.Dict(
        a=spaces.Tuple([spaces.Discrete(3, start=1), spaces.MultiBinary(2)]),
        b=spaces.MultiDiscrete([2, 2]),
    )
    mask = {"a": ([1, 0, 1], [2, 1]), "b": ([0, 1], [1, 1])}
    game, offered = load_game(Solo(actions=actions, mask=mask)), set()
    play(sample_games(game, range(30), RandomBot()), lambda a: offered.update(a.picks.options[0]))
    assert offered == {*map(" ".join, product("13", "01", "1", "1", "01"))}


def test_a_seed_repeats_a_game_whether_its_environment_is_new_or_used_again():
    game = load_game(Solo())
    finished = play(sample_games(game, range(3)))
    shown = [game.show(each.state, 0) for each in finished]
    assert len({str(each) for each in check_repeats(game).values()}) > 1
    assert shown == [game.show(each.state, 0) for each in finished]


def test_rules_reach_the_environments_keywords(botsys):
    assert load_game(LADDER, {"climbers": "2"}).usual_players == 2
    blackjack = load_game("gymnasium:Blackjack-v1", {"sab": "false", "natural": "true"})
    assert blackjack.setup().rules == {"natural": True, "sab": False}
    assert 1.5 in blackjack.scores(play(sample_games(blackjack, range(300))))

    arguments = "evaluate", "--game", "gymnasium:CartPole-v1", "--bot", "random", "--games", 20
    cut_off = botsys(*arguments, "--rule", "max_episode_steps=3", "--json", "--workers", 1)
    assert json.loads(cut_off.stdout)["mean_score"] == 3
    assert "it has sutton_barto_reward" in botsys(*arguments, "--rule", "g=1", status=1).stderr
    with pytest.raises(BotsysError, match="cannot make gymnasium:FrozenLake-v1 with"):
        load_game("gymnasium:FrozenLake-v1", {"map_name": "5x5"})


def test_an_instance_keeps_its_wrappers_and_is_left_as_it_is():
    env = gymnasium.wrappers.TransformReward(gymnasium.make("CartPole-v1"), lambda reward: -reward)
    env.reset(seed=0)
    before, game = env.unwrapped.state.copy(), load_game(env)
    assert game.name == "gymnasium:CartPole-v1"
    assert game.scores(play(sample_games(game, range(5)))).max() < 0
    assert np.array_equal(env.unwrapped.state, before)


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("gymnasium:Pendulum-v1", "actions are continuous"),
        ("gymnasium:CartPole", "did you mean CartPole-v"),
        ("gymnasium:nowhere:Mine-v0", "no module 'nowhere'"),
        ("gymnasium", "such as CartPole-v1"),
        ("pettingzoo:tictactoe_v2", "did you mean tictactoe_v3"),
        ("pettingzoo:pong_v3", "needs another package"),
        ("pettingzoo:json", "must define `env"),
        (Solo(observations=spaces.Text(5)), "no fixed size"),
        (Solo(observations=spaces.Box(0, 255, (210, 160, 3))), "100,800 features"),
        (Solo(actions=spaces.MultiBinary(200)), "the limit is 8,192"),
        (gymnasium.make_vec("CartPole-v1"), "give one Env"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_refusal_gives_its_reason(game, reason):
    with pytest.raises(BotsysError, match=reason):
        load_game(game)


def test_without_the_extra_it_says_so(monkeypatch):
    for name in "sources", "game":
        monkeypatch.delitem(sys.modules, f"botsys.adapters.pettingzoo.{name}", raising=False)
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(BotsysError, match="`pettingzoo` extra"):
        load_game("pettingzoo:tictactoe_v3")
