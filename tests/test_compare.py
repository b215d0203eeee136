"""Comparing two bots within an allowance."""

from types import SimpleNamespace

import numpy as np
import pytest
from odd_games import Alone

import botsys as package
from botsys.bots.catalog import load_game
from botsys.bots.roster import Roster
from botsys.engine.bot import RandomBot
from botsys.evaluation.compare import Allowance, compare
from botsys.support.workers import in_process


@pytest.fixture(scope="module")
def pig():
    return Roster(load_game("pig"))


def duel(roster, a, b, allowance, *more, **options):
    game = roster.game
    return compare(game, game.setup(), roster.get(a), roster.get(b), allowance, *more, **options)


def test_it_stops_once_it_knows_unless_it_is_told_not_to(pig):
    early = duel(pig, "random", "threshold", Allowance(2000))
    whole = duel(pig, "threshold", "random", Allowance(2000), stop_early=False)
    assert (early.standing, whole.standing) == ("weaker", "stronger")
    assert early.outcome.games <= 64 < whole.outcome.games == 2000
    assert early.lead.low < -whole.lead.mean < early.lead.high


def test_repeated_looks_seldom_tell_equal_bots_apart(bank):
    """Stopping at the first plain 95% interval that excludes 50% would do so one time in five."""
    a, b, setup = Roster(bank).get("random"), Roster(bank).get("random"), bank.setup(2, 2)
    standings = [compare(bank, setup, a, b, Allowance(1024), seed).standing for seed in range(200)]
    assert standings.count("unclear") >= 186


def test_in_a_solo_game_both_play_the_same_deals():
    game = Alone()
    same = compare(game, game.setup(), RandomBot(), RandomBot(), Allowance(40))
    assert (same.lead, same.standing, same.outcome.games) == ((0, 0, 0), "unclear", 40)
    always = package.RuleBot(lambda *_: True)
    assert compare(game, game.setup(), always, RandomBot(), Allowance(1)).standing == "unclear"


@pytest.mark.parametrize(("each", "seconds"), [(2, 7), (2, 0), (0.01, 7)])
@pytest.mark.parametrize("cores", [1, 3])
def test_the_clock_is_overrun_by_one_game_at_most(monkeypatch, each, seconds, cores):
    """The clock is a made-up one, which only a deal moves. Every job starts at the same moment."""
    clock, ends = SimpleNamespace(now=0.0, is_running=False), []

    class Slow(Alone):
        def deal(self, loadouts, rng):
            clock.now += clock.is_running * each / 2
            return super().deal(loadouts, rng)

    def side_by_side(function, jobs):
        for job in jobs:
            clock.now, clock.is_running = 0.0, True
            yield from in_process(function, [job])
            ends.append(clock.now)

    for module in "compare", "match":
        fake = SimpleNamespace(time=lambda: clock.now)
        monkeypatch.setattr(f"botsys.evaluation.{module}.time", fake)
    side_by_side.count = cores
    game, bots = Slow(), (RandomBot(), RandomBot())
    allowance = Allowance(10**6, seconds)
    outcome = compare(
        game, game.setup(), *bots, allowance, 0, side_by_side, stop_early=False
    ).outcome
    assert len(ends) == cores
    assert seconds <= min(ends) <= max(ends) <= seconds + 1.001 * each
    assert len(np.unique(outcome.numbers)) == outcome.games == round(sum(ends) / each)


def test_a_share_divides_both_games_and_seconds():
    assert Allowance(100, 8).share(0.25) == Allowance(25, 2)
    assert Allowance(1).share(0.1) == Allowance(1)


@pytest.mark.parametrize(("seconds", "stalled"), [(None, 0), (0, 1)])
def test_a_game_that_drags_on_past_the_time_is_stopped_and_counted(seconds, stalled):
    class Waiting(package.PlainGame):
        """Random play ends within 100 turns, so waiting 1,000 is long, but short of a stall."""

        perfect_information = True

        def deal(self, loadouts, rng):
            return {"waits": 0, "steps": 0}

        def decision(self, state):
            is_over = state["steps"] == 35 or state["waits"] == 1000
            return None if is_over else (sum(state.values()) % 2, package.YesNo("wait"))

        def apply(self, state, waits, rng):
            state["waits" if waits else "steps"] += 1

        def score(self, state, seat):
            return seat

    game, waiter = (
        Waiting(),
        package.RuleBot(lambda state, seat, decision, rng: rng.random() < 0.99),
    )
    assert (
        compare(game, game.setup(), waiter, waiter, Allowance(1, seconds)).outcome.stalled
        == stalled
    )
