"""Each kind of decision: every path is legal, and its trainer can learn a rule of the state."""

import logging

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import botsys
from botsys import Assignment, Candidate, CandidateChoice, Integer, MultipleChoice, Subset, YesNo
from botsys.bots.roster import Roster
from botsys.engine.answer import answer
from botsys.engine.bot import RandomBot
from botsys.support.errors import BotsysError
from botsys.training.folders import RunFolders
from botsys.training.run import train

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
labels = st.sampled_from(["Wolf", "Wolf #2", "pass", "done", "skip"])
lists = st.lists(st.builds(Candidate, labels, st.tuples(st.integers(0, 3))), max_size=5)
seeds = st.integers(0, 2**32)


def at_random(decision, seed):
    result = answer(RandomBot(), decision, [0.0], seed)
    assert result == answer(RandomBot(), decision, [0.0], seed)
    for pick in result.picks:
        assert len(set(pick.menu.options)) == len(pick.menu.options) > 1
    return result.action


def all_actions(decision, chosen=()):
    menu = decision.menu(chosen)
    if menu is None:
        return [decision.action(chosen)]
    return [a for i in range(len(menu.options)) for a in all_actions(decision, (*chosen, i))]


@quick
@given(st.integers(-(10**18), 10**18), st.integers(-(10**18), 10**18), seeds)
def test_an_integer_is_in_its_range_and_its_picks_can_be_recovered(one, other, seed):
    decision = Integer("bid", min(one, other), max(one, other))
    number = at_random(decision, seed)
    assert decision.low <= number <= decision.high
    assert decision.action(decision.choices_for(number)) == number


@pytest.mark.parametrize("count", [1, 2, 16, 17, 300])
def test_every_integer_has_exactly_one_path(count):
    assert all_actions(Integer("bid", -5, count - 6)) == list(range(-5, count - 5))


@quick
@given(lists, seeds)
def test_a_candidate_is_handed_back_as_it_came(candidates, seed):
    action = at_random(CandidateChoice("play", candidates), seed)
    assert action is None or any(action is candidate for candidate in candidates)


@quick
@given(lists, st.integers(0, 5), st.integers(0, 5), seeds)
def test_a_subset_has_a_legal_size_and_no_candidate_twice(candidates, fewest, extra, seed):
    fewest = min(fewest, len(candidates))
    action = at_random(Subset("discard", candidates, fewest, fewest + extra), seed)
    assert fewest <= len(action) <= fewest + extra
    assert all(action.count(each) <= candidates.count(each) for each in action)


@quick
@given(lists, lists, st.integers(1, 3), seeds)
def test_an_assignment_overfills_no_slot(items, slots, capacity, seed):
    may_skip = len(items) > len(slots) * capacity
    action = at_random(Assignment("block", items, slots, capacity, may_skip), seed)
    assert len(action) == len(items)
    assert may_skip or None not in action
    assert all(action.count(slot) <= capacity * slots.count(slot) for slot in slots)


def test_every_subset_and_assignment_can_be_reached():
    a, b, c = (Candidate(label) for label in "abc")
    assert len({frozenset(each) for each in all_actions(Subset("s", [a, b, c], 1, 2))}) == 6
    assert len(all_actions(Assignment("a", [a, b], [a, b, c]))) == 6
    assert len(all_actions(Assignment("a", [a, b], [a, b, c], 2, may_skip=True))) == 16


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: MultipleChoice("x", []), "no legal move"),
        (lambda: MultipleChoice("x", "abc"), "list of strings"),
        (lambda: Integer("x", 3, 2), "no legal move"),
        (lambda: Integer("x", 0, 2.5), "whole number as `high`"),
        (lambda: Integer("x", 0, 10**19), "beyond"),
        (lambda: CandidateChoice("x", [], may_pass=False), "no legal move"),
        (lambda: CandidateChoice("x", ["Wolf"]), "label and features"),
        (lambda: CandidateChoice("x", [Candidate("a", [1]), Candidate("b")]), "0 and with 1"),
        (lambda: Subset("x", [Candidate("a")], fewest=2), "2 or more of 1"),
        (lambda: Assignment("x", [Candidate("a")], []), "1 items, and room for 0"),
    ],
)
def test_an_impossible_decision_is_refused_by_name(make, cause):
    with pytest.raises(BotsysError, match=f"'x' .*{cause}"):
        make()


SIZES = [Candidate(f"size {size}", (size,)) for size in (-2, -1, 1, 2)]
SMALL, _, _, LARGE = SIZES
LEFT, RIGHT = Candidate("left", (-1,)), Candidate("right", (1,))

# A decision, its trainer, and the right action when the wind is -1 and when it is 1.
PLANTED = {
    "yes/no": (YesNo("d"), botsys.YesNoTrainer, False, True),
    "multiple choice": (MultipleChoice("d", [*"abc"]), botsys.MultipleChoiceTrainer, "c", "a"),
    "integer": (Integer("d", 0, 6), botsys.IntegerTrainer, 2, 4),
    "candidate": (CandidateChoice("d", SIZES), botsys.CandidateChoiceTrainer, SMALL, LARGE),
    "pass": (CandidateChoice("d", SIZES), botsys.CandidateChoiceTrainer, None, LARGE),
    "subset": (Subset("d", SIZES), botsys.SubsetTrainer, SIZES[:2], SIZES[2:]),
    "assignment": (
        Assignment("d", [SMALL, LARGE], [LEFT, RIGHT], capacity=2),
        botsys.AssignmentTrainer,
        [RIGHT, LEFT],
        [LEFT, RIGHT],
    ),
}


class Planted(botsys.PlainGame):
    """One player, one decision, and a wind that says which answer is right."""

    name = "planted"
    players = range(1, 2)

    def __init__(self, asked, base, merit):
        names = dict.fromkeys(("candidate_features", "item_features", "slot_features"), ("size",))
        self.trainers = [type("PlantedTrainer", (base,), {"options": (*"abc",), **names})]
        self.asked_for, self.merit = asked, merit
        super().__init__()

    def deal(self, loadouts, rng):
        return {"wind": rng.choice([-1, 1]), "merit": None}

    def decision(self, state):
        return (0, self.asked_for) if state["merit"] is None else None

    def apply(self, state, action, rng):
        state["merit"] = self.merit(state["wind"], action)

    def score(self, state, seat):
        return state["merit"]

    def observe(self, state, seat):
        return {"wind": state["wind"]}


def trained(game, tmp_path, **more):
    folders = RunFolders.of(game, tmp_path, None)
    asked = {"generations": 8, "games": 150, "playouts": 1, "matches": 1, "judge_games": 1}
    train(folders, {**asked, "learning_rate": 60, **more})
    return Roster(game, folders.registry).get("bot")


@pytest.mark.parametrize("kind", PLANTED)
def test_a_trainer_recovers_a_planted_rule(kind, tmp_path):
    decision, base, *right = PLANTED[kind]

    def merit(wind, action):
        return (sorted(action, key=SIZES.index) if kind == "subset" else action) == right[wind > 0]

    bot = trained(Planted(decision, base, merit), tmp_path)
    for wind in (-1, 1):
        hits = [merit(wind, answer(bot, decision, [wind], seed).action) for seed in range(100)]
        assert sum(hits) >= 80, wind


def test_a_huge_range_is_learned_too(tmp_path):
    decision = Integer("d", 0, 10**6)

    def merit(wind, number):
        return 1 - abs(number / 10**6 - (0.5 + wind / 4))

    bot = trained(Planted(decision, botsys.IntegerTrainer, merit), tmp_path)
    for wind in (-1, 1):
        assert sum(merit(wind, answer(bot, decision, [wind], s).action) for s in range(50)) > 45


class Crosswind(Planted):
    def deal(self, loadouts, rng):
        return {"wind": (rng.choice([-1, 1]), rng.choice([-1, 1])), "merit": None}

    def observe(self, state, seat):
        return dict(zip(("north", "east"), state["wind"], strict=True))


@pytest.mark.parametrize(
    ("pairwise", "family", "learns"),
    [(False, "logistic", False), (True, "logistic", True), (False, "mlp", True)],
)
def test_exclusive_or_needs_pairwise_terms_or_a_hidden_layer(pairwise, family, learns, tmp_path):
    base = type("Base", (botsys.YesNoTrainer,), {"pairwise": pairwise})
    game = Crosswind(YesNo("d"), base, lambda wind, yes: yes == (wind[0] != wind[1]))
    bot = trained(game, tmp_path, model_family=family, generations=2)
    winds = [(north, east) for north in (-1, 1) for east in (-1, 1)]
    chances = [answer(bot, YesNo("d"), w, 0).picks[0].probabilities[w[0] != w[1]] for w in winds]
    assert (min(chances) > 0.8) == learns


def test_a_trainer_without_steps_is_skipped_and_its_decision_falls_back(tmp_path, caplog):
    game = Planted(YesNo("d"), botsys.YesNoTrainer, lambda wind, yes: yes)
    game.trainers.append(type("IdleTrainer", (botsys.IntegerTrainer,), {}))
    with caplog.at_level(logging.WARNING):
        bot = trained(game, tmp_path, generations=1)
    assert caplog.text.count("IdleTrainer is skipped: it has no steps") == 1
    assert bot.source(Integer("other", 0, 3).topic).fallback
    assert {answer(bot, Integer("other", 0, 3), [1], s).action for s in range(40)} == {0, 1, 2, 3}


def test_a_trainer_with_one_class_is_skipped(tmp_path, caplog):
    game = Planted(YesNo("d"), botsys.YesNoTrainer, lambda wind, yes: yes)
    with caplog.at_level(logging.WARNING), pytest.raises(BotsysError, match="no trainer could"):
        trained(game, tmp_path, preset="gemp", playouts=0)
    assert "PlantedTrainer is skipped: its steps have one class only" in caplog.text


def test_candidates_of_the_wrong_width_never_reach_a_model(tmp_path):
    game = Planted(CandidateChoice("d", SIZES), botsys.CandidateChoiceTrainer, lambda *_: 1)
    bot = trained(game, tmp_path, generations=0)
    with pytest.raises(BotsysError, match="do not have the features that PlantedTrainer names"):
        answer(bot, CandidateChoice("d", [Candidate("wide", (1, 2, 3))]), [1], 0)
