"""Solo, co-operative, partnership and stakes games: trained, judged and told by their own ends."""

import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from manual import ROOT
from odd_games import AllOrNothing, Alone, Calls, Crowds, OneAgainstTwo, Siege, right_call
from small_games import Throw

import botsys as package
from botsys import BotsysError
from botsys.bots.catalog import load_game
from botsys.engine.teams import Teams
from botsys.training.plan import make_plan

PARTNERS = ROOT / "examples" / "partners.py"
SHORT = {"generations": 2, "games": 1500, "workers": 1}


def test_teams_win_by_their_mean_and_a_seat_in_none_plays_alone():
    teams, scores = Teams(((1, 2),)), np.array([[3.0, 5, 0, 1], [2, 4, 0, 1]])
    assert teams.win_shares(scores).tolist() == [[1, 0, 0, 0], [0.5, 0.5, 0.5, 0]]
    assert teams.margins(scores)[0].tolist() == [1.25, 0.5, 0.5, -1.75]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(-2, 2)), min_size=1, max_size=7))
def test_partners_share_every_result_and_the_teams_share_one_win(seats):
    sides, scores = np.array(seats).T
    teams = Teams(tuple(tuple(np.flatnonzero(sides == side).tolist()) for side in range(4)))
    (shares,), firsts = teams.win_shares(scores[None] * 1.0), teams.firsts(len(seats))
    assert shares[firsts].sum() == pytest.approx(1)
    assert (
        teams.margins(scores[None] * 1.0)[0, firsts].sum() == pytest.approx(0) or len(firsts) == 1
    )
    assert (shares == shares[firsts][teams.of_seats(len(seats))]).all()


@pytest.mark.full_verdict
def test_a_solo_game_is_trained_compared_and_ranked_by_its_score(tmp_path, capsys):
    run = package.train(Alone, models=tmp_path, **SHORT)
    assert "scores 5" in capsys.readouterr().err
    assert run["verdict"]["result"] > 537
    report = tmp_path / "report.html"
    result = package.evaluate(Alone, models=tmp_path, games=400, workers=1, analyze=report)
    assert result["mean_score_ci95"][0] > 536
    assert result["lineup"][1]["mean_score"] == pytest.approx(520, abs=3)
    assert "%)" not in repr(result).splitlines()[-1]
    assert "<th>win share" not in report.read_text()
    ranking = package.tournament(Alone, ["random", "bot"], models=tmp_path, games=200, workers=1)
    assert [each["bot"] for each in ranking["standings"]] == ["~bot", "~random"]
    assert ranking.plots["win_rates"].data[0].x[0] > 536


def test_a_cooperative_bot_is_measured_with_itself_unless_partners_are_named(tmp_path):
    package.train(AllOrNothing, models=tmp_path, **SHORT | {"games": 4000})
    same = {"models": tmp_path, "games": 400, "workers": 1}
    own, random = package.evaluate(AllOrNothing, **same)["lineup"]
    assert own["mean_score"] > 0.9
    assert random["mean_score"] == pytest.approx(0.25, abs=0.07)
    paired = package.evaluate(AllOrNothing, opponents=["random"], **same)
    assert paired["mean_score"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("function", [package.check_game, package.train])
def test_a_cooperative_game_without_its_goal_is_refused_with_the_fix(function, botsys, tmp_path):
    class Forgotten(AllOrNothing):
        goal = "win"

    with pytest.raises(BotsysError, match=r'every game is a tie.*goal = "score"'):
        function(Forgotten)
    assert not [*tmp_path.iterdir()]


def test_one_bot_fills_a_team_and_takes_each_side_in_turn():
    class Seen(OneAgainstTwo):
        strategies = {"right": package.RuleBot(right_call)}  # noqa: RUF012

    result = package.evaluate(Seen, bot="right", games=2000, workers=1)
    assert (result["teams"], len(result["lineup"])) == ([[0], [1, 2]], 2)
    # Alone it ties only if both rivals guess right; as the pair, if the one does.
    assert result["win_rate"] == pytest.approx((0.875 + 0.75) / 2, abs=0.02)
    assert "as seats 1 + 2" in repr(result)
    with pytest.raises(BotsysError, match="do not fit a table of 2 teams"):
        package.evaluate(Seen, bot="right", opponents=["random", "right"])


@pytest.mark.parametrize(
    ("teams", "cause"), [(((0, 1), (1,)), "each seat once"), (((0, 5),), "seat 5")]
)
def test_unsound_teams_are_named(teams, cause):
    with pytest.raises(BotsysError, match=cause):
        package.check_game(type("Odd", (Calls,), {"teams": teams}))


@pytest.mark.parametrize("command", [package.check_game, package.evaluate])
@pytest.mark.parametrize(
    ("name", "value"), [("teams", ("red", "blue")), ("teams", (0, 1)), ("goal", "scores")]
)
def test_a_misspelt_goal_or_teams_is_refused(command, name, value):
    keywords = {"bot": "random", "games": 10} if command is package.evaluate else {}
    with pytest.raises(BotsysError, match=f"`{name}` must"):
        command(type("Odd", (Calls,), {name: value}), **keywords)


def test_the_partnership_example_is_seated_told_and_ranked_by_teams(botsys):
    game = "--game", PARTNERS, "--workers", 1
    told = botsys("evaluate", *game, "--bot", "loyal", "--games", 1, "--verbose").stdout
    assert "~loyal #1, ~random #1, ~loyal #2, ~random #2" in told
    assert told.count("(play): ") == 32, "forced cards are told too"
    assert "#2 won." in told or "A tie" in told
    ranked = json.loads(
        botsys("tournament", "random", "loyal", *game, "--games", 100, "--json").stdout
    )
    assert (ranked["players"], ranked["standings"][0]["bot"]) == (4, "~loyal")
    assert sum(each["win_rate"] for each in ranked["standings"]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "goal", "teams"),
    [
        ("euchre", "score", ((0, 2), (1, 3))),
        ("kuhn_poker(players=4)", "score", ()),
        ("tic_tac_toe", "win", ()),
    ],
)
def test_openspiels_goals_and_teams_are_read_from_the_game(name, goal, teams):
    game = load_game(f"openspiel:{name}")
    assert (game.plays_for, game.teams) == (goal, teams)


def test_catch_can_be_evaluated_and_played(botsys, monkeypatch):
    game = "--game", "openspiel:catch"
    done = botsys("evaluate", *game, "--bot", "mcts:300", "--games", 6, "--json", "--workers", 1)
    assert json.loads(done.stdout)["mean_score"] > 0.5
    monkeypatch.setattr("sys.stdin", io.StringIO("2\n" * 10))
    told = botsys("play", *game, "--seed", 1).stdout
    assert "Final scores" in told
    assert "won" not in told


def test_a_bot_that_wins_more_chips_in_fewer_hands_is_rated_higher():
    class Stakes(Calls):
        """Calling loses a chip nine times in twelve, and wins six otherwise."""

        goal = "score"
        strategies = {  # noqa: RUF012
            "caller": package.RuleBot(lambda *_: True),
            "folder": package.RuleBot(lambda *_: False),
        }

        def score(self, state, seat):
            won = [
                c * (6 if d[0] < 3 else -1)
                for c, d in zip(*map(state.get, ("calls", "dice")), strict=True)
            ]
            return won[seat] - won[1 - seat]

    first, second = package.tournament(Stakes, ["folder", "caller"], games=1000, workers=1)[
        "standings"
    ]
    assert (first["bot"], first["win_rate"] < 0.3) == ("~caller", True)
    assert first["rating"] > second["rating"]


def test_a_run_covers_every_table_size(tmp_path):
    package.train(Crowds, models=tmp_path, **SHORT | {"games": 6000, "generations": 3})
    for players in (2, 5):
        result = package.evaluate(
            Crowds, models=tmp_path, num_players=players, games=300, workers=1
        )
        assert result["mean_score"] > 0.8


def test_a_game_that_can_be_waited_out_gets_no_table_and_one_replayed_on_a_tie_does():
    class Replayed(Throw):
        def apply(self, hands, hand, rng):
            super().apply(hands, hand, rng)
            if hands[1:] == hands[:1]:
                hands.clear()

    siege, replayed = (make_plan(game, game.setup(), None, None) for game in (Siege(), Replayed()))
    assert (siege.algorithm, replayed.algorithm) == ("ppo", "hedge")


@pytest.mark.parametrize("more", [{"games": 400}, {"games": 40, "playouts": 1}])
def test_a_game_that_stalls_is_scored_as_it_stands_and_counted(tmp_path, caplog, more):
    class Waiting(Siege):
        strategies = {"waiter": package.RuleBot(lambda *_: False)}  # noqa: RUF012

    class Short(Waiting):
        most_picks = 12

    run = package.train(Short, models=tmp_path, generations=2, workers=1, **more)
    stalled = run["history"][-1]["stalled"]
    assert stalled
    assert f"{stalled:,} of " in caplog.text
    result = package.evaluate(Waiting, bot="waiter", opponents=["waiter"], games=5, workers=1)
    assert (result["stalled"], result["tie_rate"]) == (5, 1)
