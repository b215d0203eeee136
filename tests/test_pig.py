import json

import numpy as np
import pytest

from botsys.engine.bot import RandomBot
from botsys.engine.luck import game_keys
from botsys.engine.play import Batch, play
from botsys.games.pig.baselines import Perfect, Threshold
from botsys.games.pig.game import Pig
from botsys.games.pig.rules import HOLD, ROLL, TURN_TOTAL
from botsys.games.pig.solver import solve

PIG = Pig()


def move(states, choice, face):
    PIG.step(states, np.full((1, 2), choice), np.array([face - 1], np.uint64))
    return states[0, :2].tolist(), states[0, TURN_TOTAL], PIG.asked(states)[0].tolist()


def new_game():
    return PIG.start(PIG.setup(), np.zeros(1, np.uint64), np.empty((1, 2), object))


def finish(bots, games, watch=None):
    """Final states, and the first bot's win share with the seats alternated."""
    seating = np.tile([[0, 1], [1, 0]], (games // 2, 1))
    states = play(
        Batch.start(PIG, PIG.setup(), game_keys(3, np.arange(games)), bots, seating), watch
    )
    return states, PIG.win_shares(states)[seating == 0].mean()


def test_a_worked_game():
    states = new_game()
    assert move(states, HOLD, 4) == ([0, 0], 4, [0, -1]), "the first throw is not a choice"
    assert move(states, ROLL, 6) == ([0, 0], 10, [0, -1])
    assert move(states, HOLD, 1) == ([10, 0], 0, [-1, -1])
    assert move(states, ROLL, 5) == ([10, 0], 5, [-1, 0])
    assert move(states, ROLL, 1) == ([10, 0], 0, [-1, -1])
    for _ in range(14):
        move(states, ROLL, 6)
    assert not PIG.over(states)[0]
    assert move(states, ROLL, 6) == ([100, 0], 0, [-1, -1]), "reaching the goal wins at once"
    assert move(states, ROLL, 6) == ([100, 0], 0, [-1, -1])
    assert PIG.win_shares(states).tolist() == [[1, 0]]


@pytest.mark.parametrize("bot", [Threshold(0), Threshold(1000), RandomBot()])
def test_every_game_ends_with_one_winner(bot):
    states, _ = finish([bot, bot], 500)
    assert ((PIG.scores(states) >= 100).sum(axis=1) == 1).all()


def test_no_move_of_a_game_shares_its_luck():
    moves = []

    def watch(answers):
        numbers = PIG.moves(answers.states)[answers.rows]
        moves.extend(zip(answers.games[answers.rows], numbers, strict=True))

    finish([Threshold(1000), RandomBot()], 50, watch)
    assert len(set(moves)) == len(moves) > 1000


def test_the_first_player_wins_as_published():
    wins, _ = solve(None)
    assert wins[:, 0, 0, 0] == pytest.approx(0.5306, abs=5e-5)


def test_hold_at_20_against_perfect_play():
    assert finish([Threshold(), Perfect()], 100_000)[1] == pytest.approx(0.460, abs=0.006)


def test_best_responses():
    assert PIG.exploits(Perfect(), PIG.setup())[0] == pytest.approx(0.5, abs=1e-6)
    assert PIG.exploits(Threshold(), PIG.setup())[0] > 0.545, "perfect play wins only 54%"


def test_the_best_response_wins_as_often_in_play():
    _, holds = solve(np.full((100, 100, 100), 0.5))

    class BestResponse(Perfect):
        def probabilities(self, picks):
            return np.eye(2)[holds[0][tuple(picks.state.T.astype(int))].astype(int)]

    _, played = finish([BestResponse(), RandomBot()], 40_000)
    assert PIG.exploits(RandomBot(), PIG.setup())[0] == pytest.approx(played, abs=0.005)


def test_a_short_run_learns_more_than_hold_at_20(botsys):
    pig = ("--game", "pig", "--models", "run")
    botsys("train", *pig, "--generations", 10, "--games", 1500, "--playouts", 16, "--workers", 1)
    learned = json.loads(botsys("exploitability", *pig, "--json").stdout)["best_response_win_rate"]
    assert 0.5 < learned < PIG.exploits(Threshold(), PIG.setup())[0]


def test_decisions_over_http(parlour):
    http = parlour.http

    def decide(score, rival_score, turn_total):
        state = {"score": score, "rival_score": rival_score, "turn_total": turn_total}
        return http.post("/v1/bots/perfect/decide", json={"game": "pig", "state": state})

    assert decide(0, 0, 25).json()["action"] == "hold"
    assert decide(0, 99, 25).json()["action"] == "roll"
    for position, cause in (
        ((90, 0, 10), "already won"),
        ((0, 100, 5), "rival_score"),
        ((0, 0, 0), "turn_total"),
    ):
        refused = decide(*position)
        assert refused.status_code == 422
        assert cause in refused.text
