"""Matches that would repeat a few games start from random openings."""

import numpy as np
import pytest
from small_games import Gamble, Keeping, Noughts, Throw

import botsys as package
from botsys.bots.planning import MctsBot
from botsys.evaluation.match import Match, play_match, start_match

FIRST = package.RuleBot(lambda state, seat, decision, rng: decision.options[0])
LAST = package.RuleBot(lambda state, seat, decision, rng: decision.options[-1])


class Habits(Noughts):
    strategies = {"habit": FIRST, "other": LAST}  # noqa: RUF012


class Rocks(Throw):
    goal = "win"
    strategies = {"habit": FIRST, "other": LAST}  # noqa: RUF012


class Rolls(Gamble):
    strategies = {"habit": package.RuleBot(lambda *_: True)}  # noqa: RUF012


@pytest.mark.parametrize(
    ("game", "rival", "opening"),
    [(Habits, "habit", 3), (Habits, "other", 3), (Habits, "random", 0), (Rolls, "habit", 0)],
)
def test_evaluate_opens_at_random_only_if_games_would_repeat(game, rival, opening):
    result = package.evaluate(game, bot="habit", opponents=rival, games=20, workers=1)
    assert result["opening"] == opening
    assert ("each began with 3 random moves" in str(result)) == bool(opening)


def test_every_seating_plays_each_opening_and_the_openings_differ():
    game = Habits()
    batch, _ = start_match(game, game.setup(), [FIRST, LAST], 0, np.arange(100), opening=3)
    boards = [tuple(position.state) for position in batch.states]
    assert boards[::2] == boards[1::2]
    assert len({*boards}) > 40
    assert {board.count(0) for board in boards} == {6}


def test_a_tournament_opens_only_the_tables_that_need_it():
    result = package.tournament(Habits, ["habit", "other", "random"], games=40, workers=1)
    assert result["opened_tables"] == 1
    assert "At 1 table, games began with random moves" in str(result)


def test_a_search_needs_openings_only_if_it_does_not_vary():
    game, steady = Habits(), package.RuleBot(FIRST.choose)
    steady.searches = True
    assert Match(game, game.setup(), [steady, LAST]).opening == 3
    assert Match(game, game.setup(), [MctsBot(game, 10), LAST]).opening == 0


def test_an_opening_never_stops_within_a_decision():
    class Fixed(Keeping):
        def deal(self, loadouts, rng):
            return self.from_json([3, 2, 1, -1, -2])

    game, keep_all = Fixed(), package.RuleBot(lambda state, *_: state["cards"])
    outcome = play_match(game, game.setup(), [keep_all, keep_all], 40)
    assert outcome.opening
    assert len(np.unique(outcome.scores)) > 3


def test_a_game_too_short_to_open_counts_each_seating_once():
    result = package.evaluate(Rocks, bot="habit", opponents="other", games=200, workers=1)
    assert (result["opening"], result["win_rate"]) == (0, 1)
    assert result["win_rate_ci95"][0] < 0.5
    assert "the same 2 games over and over" in str(result)


def test_the_games_that_are_told_are_those_that_are_counted(capsys):
    result = package.evaluate(Habits, bot="habit", opponents="other", workers=1, verbose=True)
    told = capsys.readouterr().out
    assert told.count("at random") == 3 * result["games"]
    assert told.count("~other won.") == round(result["loss_rate"] * result["games"])
