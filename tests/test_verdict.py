"""What a run's verdict measures, and what it rests on."""

from dataclasses import replace

import pytest
from exported import roster_for

from botsys.bots.catalog import load_game
from botsys.bots.planning import trained_bot
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.evaluation.compare import Allowance
from botsys.training.ending.verdict import give_verdict, rivals_of


def test_it_meets_the_strongest_rival_at_each_table_and_reports_the_worst(bank):
    roster = Roster(bank)
    rivals = {name: roster.get(name) for name in ("threshold:5000", "bot", "threshold:20")}
    setups = [bank.setup(4), bank.setup(2)]
    verdict = give_verdict(bank, setups, roster.get("rookie"), rivals, None, Allowance(8000))
    assert [each.players for each in verdict.tables] == [4, 2]
    assert {each.yardstick for each in verdict.tables} == {"bot"}
    assert (verdict.players, verdict.standing) == (2, "weaker")
    assert "~bot with 2 players: it wins" in verdict.text
    assert [*rivals_of(roster)] == ["random", "threshold"]


@pytest.mark.parametrize(
    ("temperature", "standing", "advice"),
    [(100, "stronger", "more time should help"), (1, "unclear", "may add little")],
)
def test_it_never_rests_on_a_rival_that_loses_every_game(temperature, standing, advice):
    roster = Roster(pig := load_game("pig"))
    bot = roster.get("bot")
    halfway = replace(bot.models, version="g030-00000000")
    earlier = TrainedBot(bot.trainers, halfway, temperature=temperature)
    rivals = {"timid": roster.get("threshold:2")}
    verdict = give_verdict(pig, [pig.setup()], bot, rivals, earlier, Allowance(2000))
    assert verdict.tables[0].result > 0.98
    assert (verdict.yardstick, verdict.standing, verdict.beats_random) == ("bot@30", standing, True)
    assert verdict.result == verdict.gain.result < 0.98
    assert advice in verdict.text
    assert "--resume --minutes" in verdict.text


def test_it_measures_the_bot_with_its_search_in_games_that_differ(monkeypatch):
    roster = roster_for("board")
    game, instant = roster.game, roster.get("instant")
    bot, asked = trained_bot(game, roster.trainers, instant.models, 1), []
    answer = bot.probabilities
    monkeypatch.setattr(bot, "probabilities", lambda picks: asked.append(picks) or answer(picks))
    verdict = give_verdict(game, [game.setup()], bot, {"twin": instant}, None, Allowance(20))
    assert "~twin, with its search: it wins" in verdict.text
    assert "each began with 3 random moves" in verdict.text
    assert sum(map(len, asked)) > 3 * verdict.games


@pytest.mark.parametrize(("seconds", "rival"), [(None, "mcts:10"), (0, "random")])
def test_with_no_rival_it_meets_a_tree_search_if_one_fits_the_allowance(seconds, rival):
    roster = roster_for("board")
    game, allowance = roster.game, Allowance(4, seconds)
    verdict = give_verdict(game, [game.setup()], roster.get("instant"), {}, None, allowance)
    assert verdict.yardstick == rival
