"""What a run learns from the author's rule bots, and from tables of several sizes."""

import numpy as np
import pytest
from small_games import Keeping

import botsys
from botsys.engine.bot import RandomBot
from botsys.engine.play import play
from botsys.evaluation.match import sample_games

SHORT = {"generations": 2, "games": 240, "model_size": 32, "workers": 1}


def follow(state, seat, decision, rng):
    return "abcd"[state["sign"]]


class Maze(botsys.PlainGame):
    """Only a seat that follows twelve signs scores, which no random player ever does."""

    name = "maze"
    strategies = {"guide": botsys.RuleBot(follow)}  # noqa: RUF012

    def deal(self, loadouts, rng):
        return {"turn": 0, "sign": rng.randrange(4), "is_lost": [False, False]}

    def decision(self, state):
        return (state["turn"] % 2, botsys.Choice("door", [*"abcd"])) if state["turn"] < 24 else None

    def apply(self, state, door, rng):
        state["is_lost"][state["turn"] % 2] |= door != "abcd"[state["sign"]]
        state.update(turn=state["turn"] + 1, sign=rng.randrange(4))

    def score(self, state, seat):
        return int(not state["is_lost"][seat])

    def observe(self, state, seat):
        return {"sign": state["sign"]}


@pytest.mark.parametrize(("opponents", "score"), [({}, 1), ({"opponents": ["self"]}, 0)])
def test_the_rule_bots_in_the_pool_advise_where_results_teach_nothing(tmp_path, opponents, score):
    botsys.train(Maze, models=tmp_path, **SHORT, **opponents)
    result = botsys.evaluate(Maze, models=tmp_path, opponents=["guide"], games=50, workers=1)
    assert result["mean_score"] == pytest.approx(score, abs=0.1)


@pytest.mark.parametrize("is_whole", [True, False])
def test_a_rule_bot_advises_on_a_subset_as_it_would_answer(is_whole):
    def keep_gains(state, seat, decision, rng):
        return [card for card in decision.candidates if card.features[0] > 0]

    class Advised(RandomBot):
        def takes_whole_answers(self, topic):
            return is_whole

        def probabilities(self, picks):
            return botsys.RuleBot(keep_gains).advice(picks)

    game = Keeping()
    advised, own = (
        sample_games(game, range(50), b) for b in (Advised(), botsys.RuleBot(keep_gains))
    )
    assert game.scores(play(advised)).tolist() == game.scores(play(own)).tolist()


def test_a_rule_bot_has_no_advice_once_a_decision_has_left_its_plan():
    game, rule, advice = Keeping(), botsys.RuleBot(lambda *_: []), {True: [], False: []}

    def note(answers):
        begun = game.is_mid_decision(answers.states[answers.rows]).tolist()
        for is_begun, chances in zip(begun, rule.advice(answers.picks), strict=True):
            advice[is_begun].append(chances.sum())

    play(sample_games(game, range(20)), note)
    assert ({*advice[False]}, {*advice[True]}) == ({1}, {0})


def test_no_view_is_made_for_a_bot_that_reads_none(monkeypatch):
    game = Maze()
    batch = sample_games(game, range(5), game.strategies["guide"])
    monkeypatch.setattr(Maze, "observe", None)
    assert np.all(game.scores(play(batch)) == 1)


class Headcount(botsys.PlainGame):
    """Each seat scores by saying how many are at the table, which its view leaves out."""

    name, players, goal = "headcount", range(2, 6), "score"

    def deal(self, loadouts, rng):
        return {"seats": len(loadouts), "said": [], "noise": rng.random()}

    def decision(self, state):
        seat = len(state["said"])
        return (seat, botsys.Integer("count", 2, 5)) if seat < state["seats"] else None

    def apply(self, state, count, rng):
        state["said"].append(count)

    def score(self, state, seat):
        return int(state["said"][seat:][:1] == [state["seats"]])

    def observe(self, state, seat):
        return {"noise": state["noise"], "what": "count"}


def test_a_bot_plays_each_table_size_in_its_own_way(tmp_path):
    botsys.train(Headcount, models=tmp_path, **SHORT | {"games": 1500})
    for players in Headcount.players:
        result = botsys.evaluate(
            Headcount, models=tmp_path, num_players=players, games=20, workers=1
        )
        assert result["mean_score"] == 1
