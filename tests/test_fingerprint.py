"""A game's fingerprint changes with its rules or its features, and with nothing else."""

import random

import pytest
from small_games import Gamble, Keeping

import botsys
from botsys.bots.catalog import load_game
from botsys.engine.fingerprint import fingerprint_of

USUAL = fingerprint_of(Gamble())


def changed(**methods):
    return type("Changed", (Gamble,), methods)()


def seeing(change):
    return changed(observe=lambda self, state, seat: change(Gamble.observe(self, state, seat)))


def test_wording_and_the_order_of_features_change_nothing():
    def decision(self, state):
        asked = Gamble.decision(self, state)
        return asked and (asked[0], botsys.YesNo("roll", text="Feeling lucky?"))

    assert fingerprint_of(changed(decision=decision, show=lambda *_: "A die")) == USUAL
    assert fingerprint_of(seeing(lambda seen: dict(reversed(seen.items())))) == USUAL


def test_reversed_scores_change_the_rules_alone():
    now = fingerprint_of(changed(score=lambda self, state, seat: -state["totals"][seat]))
    assert (USUAL.changed_rules(now), now.features) == (["scores"], USUAL.features)


def test_a_changed_feature_changes_its_own_digest_alone():
    now = fingerprint_of(seeing(lambda seen: seen | {"own": -seen["own"]}))
    assert now.rules == USUAL.rules
    assert [name for name in now.features if now.features[name] != USUAL.features[name]] == ["own"]


def test_the_features_of_candidates_count():
    class Doubled(Keeping):
        def decision(self, state):
            cards = [botsys.Candidate(c.label, (2 * c.features[0],)) for c in state["cards"]]
            return super().decision(state | {"cards": cards})

        def score(self, state, seat):
            return super().score(state, seat) / 2

    then, now = fingerprint_of(Keeping()), fingerprint_of(Doubled())
    assert now.rules == then.rules and now.features != then.features


def test_house_rules_count(bank):
    other = fingerprint_of(bank, bank.setup(rules={"safe_rolls": 1}))
    assert fingerprint_of(bank).changed_rules(other)


def test_a_game_that_no_seed_repeats_has_none():
    dice = random.Random()
    unseeded = changed(apply=lambda self, state, roll, _: Gamble.apply(self, state, roll, dice))
    assert fingerprint_of(unseeded) is None


@pytest.mark.parametrize(
    ("game", "digests"),
    [
        ("bank", "583760ed 9fe30572 15f31349 7a1c9314"),
        (Gamble, "fbde0c03 f553eef3 adfdaa1a d8df65d5"),
        (Keeping, "1c75d269 205744ae 06573f78 f9ead049"),
    ],
)
def test_an_unchanged_game_keeps_its_digests(game, digests):
    """Stored models and tables hold these. If they must change, raise the format."""
    found = fingerprint_of(load_game(game))
    assert [*found.rules.values(), [*found.features.values()][-1].values] == digests.split()
