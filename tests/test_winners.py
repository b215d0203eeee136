"""Who has won, where the top score alone does not say."""

import pytest

import botsys


class DefectTrainer(botsys.YesNoTrainer):
    decision = "defect"


class Sides(botsys.PlainGame):
    """The agent's side wins 70% of games as four loyal seats, and 50% as two spies."""

    trainers = (DefectTrainer,)
    players = range(5, 6)
    strategies = {"loyal": botsys.RuleBot(lambda *_: False)}  # noqa: RUF012

    def deal(self, loadouts, rng):
        spy, agent = rng.sample(range(5), 2)
        return {"spy": spy, "agent": agent, "won": None}

    def decision(self, state):
        return (state["agent"], botsys.YesNo("defect")) if state["won"] is None else None

    def apply(self, state, defect, rng):
        spies = [state["spy"], state["agent"]] if defect else [state["spy"]]
        loyal = [seat for seat in range(5) if seat not in spies]
        state["won"] = spies if rng.random() < (0.5 if defect else 0.3) else loyal

    def score(self, state, seat):
        return int(seat in state["won"])

    def observe(self, state, seat):
        return {"is agent": seat == state["agent"], "is spy": seat == state["spy"]}


class Fixed(Sides):
    """Every game ends with these scores and winners."""

    players = range(3, 4)

    def __init__(self, points, won, teams=()):
        self.points, self.won, self.teams = points, won, teams
        super().__init__()

    def deal(self, loadouts, rng):
        return {"spy": 0, "agent": 1, "won": None}

    def score(self, state, seat):
        return self.points[seat]

    def winners(self, state):
        return self.won


def first_game(game):
    """Each seat's or team's win share."""
    result = botsys.evaluate(game, bot="random", games=1, workers=1)
    return [place["win_rate"] for place in result["lineup"]]


def test_a_bot_prefers_the_side_that_wins_more_often_to_the_smaller_one(tmp_path):
    game = type("Untaught", (Sides,), {"strategies": {}})()
    botsys.train(game, models=tmp_path, generations=4, games=1000, workers=1, seed=1)
    asked = {"features": [1, 0], "decision": botsys.YesNo("defect")}
    assert botsys.load_bot("bot", game, tmp_path).decide(asked)["probabilities"]["no"] > 0.5


def test_each_of_a_side_wins_in_full_and_that_is_no_tie():
    result = botsys.evaluate(Sides, bot="loyal", opponents=["loyal"], games=1000, workers=1)
    assert result["win_rate"] == pytest.approx(0.8 * 0.7 + 0.2 * 0.3, abs=0.05)
    assert (result["win_rate"], result["tie_rate"]) == (result["mean_score"], 0)


def test_a_tie_on_points_is_still_split():
    class Points(Fixed):
        def deal(self, loadouts, rng):
            return super().deal(loadouts, rng) | {"top": rng.randint(1, 3)}

        def score(self, state, seat):
            return state["top"] * (seat < 2)

    assert first_game(Points(None, None)) == [0.5, 0.5, 0]


@pytest.mark.parametrize(
    ("points", "won", "teams", "shares"),
    [
        ((5, 5, 2), [1], (), [0, 1, 0]),
        ((9, 5, 2), {1, 2}, (), [0, 1, 1]),
        ((9, 5, 2), [], (), [1 / 3] * 3),
        ((9, 5, 2), range(3), (), [1 / 3] * 3),
        ((9, 5, 2), [2], ((1, 2),), [0, 1]),
    ],
)
def test_winners_overrules_the_scores(points, won, teams, shares):
    assert first_game(Fixed(points, won, teams)) == pytest.approx(shares)


@pytest.mark.parametrize("won", [1, [3], ["north"], [True, False, False]])
def test_winners_that_are_no_seats_are_refused(won):
    with pytest.raises(botsys.BotsysError, match="`winners` must return a list of seats from 0"):
        first_game(Fixed((1, 2, 3), won))
