"""Playtests of small games with planted faults, whose sizes are known."""

import json
import re
from pathlib import Path
from types import MappingProxyType

import numpy as np
import pytest
from browsing import assert_fits
from manual import blocks

import botsys as api
from botsys.bots.catalog import load_game, trainers_of
from botsys.bots.roster import Roster
from botsys.evaluation.playtest import study
from botsys.evaluation.playtest.budget import Budget
from botsys.evaluation.playtest.claims import RISK, measured_gap
from botsys.evaluation.playtest.report import Report
from botsys.models.registry import ModelRegistry
from botsys.support.workers import in_process

HOSTILE = "<img src=x onerror=alert(1)> [bold]"


class PickTrainer(api.MultipleChoiceTrainer):
    decision, options = "pick", ("left", "right", "dragon", "pebble", "crown")


class Planted(api.PlainGame):
    """Each seat picks a card, and each point of worth adds 8 points to its chance of winning.

    Left or right is worth 1, and the seat sees which. The dragon, worth 3, is there half the time.
    Only a favoured seat is offered the crown, so winners take it, but it is worth no more than 1.
    """

    name, trainers = "planted", (PickTrainer,)
    edge, extras = 0.07, ("dragon", "pebble", "crown")

    def deal(self, loadouts, rng):
        hands = [{"left": (left := rng.randint(0, 1)), "right": 1 - left} for _ in loadouts]
        favoured = rng.randrange(2)
        for seat, hand in enumerate(hands):
            cards = {"pebble": -1}
            cards |= {"dragon": 3} if rng.random() < 0.5 else {}
            cards |= {"crown": 1} if seat == favoured else {}
            hand |= {card: worth for card, worth in cards.items() if card in self.extras}
        chance = 0.5 + self.edge + (0.1 if favoured == 0 else -0.1)
        chance += sum(
            sign * own.get("edge", 0) for sign, own in zip((1, -1), loadouts, strict=True)
        )
        return {"hands": hands, "chance": chance, "seat": 0, "winner": None}

    def decision(self, state):
        if state["seat"] < 2:
            return state["seat"], api.MultipleChoice("pick", [*state["hands"][state["seat"]]])
        return None

    def apply(self, state, card, rng):
        state["chance"] += (0.08, -0.08)[state["seat"]] * state["hands"][state["seat"]][card]
        state["seat"] += 1
        if state["seat"] == 2:
            state["winner"] = int(rng.random() > state["chance"])

    def score(self, state, seat):
        return int(state["winner"] == seat)

    def observe(self, state, seat):
        return {"left": state["hands"][seat]["left"]}


class Fair(Planted):
    edge, extras = 0, ()


class Best(api.Bot):
    """The legal option that `worth(name, features)` rates highest."""

    def __init__(self, worth):
        self.worth = worth

    def probabilities(self, picks):
        chances = np.zeros((len(picks), picks.legal.shape[1]))
        for pick, seen in enumerate(picks.state):
            legal, names = (
                np.flatnonzero(picks.legal[pick % len(picks.legal)]),
                picks.options_of(pick),
            )
            chances[pick, max(legal, key=lambda place: self.worth(names[place], seen))] = 1
        return chances


def card_worth(name, seen):
    return {"left": seen[0], "right": 1 - seen[0], "dragon": 3, "pebble": -1, "crown": 1.01}[name]


def played(game, bot, games, seed=0, bots=None, seconds=None):
    roster, shown = Roster(game, ModelRegistry(Path("no models")), bots), []
    roster.bots["bot"] = bot
    budget = Budget(games, seconds, in_process, shown.append)
    done = study.playtest(roster, game.setup(), game.players, seed, budget)
    assert sum(shown) == pytest.approx(1)
    return done


def fields_of(*arguments, **keywords):
    return Report(played(*arguments, **keywords), {}).fields


def kinds(result):
    return [finding["kind"] for finding in result["findings"]]


def by_name(result):
    return {each["option"]: each for each in result["options"]}


def test_planted_faults_are_found_with_their_sizes():
    result = fields_of(Planted(), Best(card_worth), 12_000)
    assert kinds(result) == ["seat", "always right", "never right"]
    assert re.match(
        r"The first seat wins 5[678]\.\d% \(5.*% to 5.*%\)", result["findings"][0]["text"]
    )
    assert result["seat_win_rates"] == pytest.approx([0.57, 0.43], abs=0.012)
    assert (result["games"], result["tie_rate"], result["mean_decisions"]) == (12_000, 0, 2)
    dragon, pebble, *_ = result["options"]
    assert (dragon["option"], dragon["take_rate"], pebble["option"]) == ("dragon", 1, "pebble")
    assert dragon["loss_without"] == pytest.approx(0.5 * 0.08 * (3 - 1), abs=0.015)
    assert pebble["loss_without"] == pebble["taken"] == 0
    assert pebble["loss_if_forced"] == pytest.approx(0.08 * (2 + 1), abs=0.025)
    crown = by_name(result)["crown"]
    assert crown["taken"] > 1000
    assert (crown["verdict"], crown["loss_without"]) == ("unclear", 0)


def test_a_fair_game_gives_no_finding():
    found = [played(Fair(), Best(card_worth), 400, seed).findings for seed in range(20)]
    assert sum(map(bool, found)) <= 1


@pytest.mark.parametrize(
    ("games", "up", "down"), [(30, 0.3, 0.3), (200, 0.02, 0), (400, 0.2, 0.05)]
)
def test_intervals_of_paired_games_hold_their_truth(games, up, down):
    samples = np.random.default_rng(0).choice(
        [1.0, -1, 0], (1500, games), p=[up, down, 1 - up - down]
    )
    gaps = [measured_gap("win", sample, sample, 1) for sample in samples]
    assert 0.94 < np.mean([gap.usual.low <= up - down <= gap.usual.high for gap in gaps]) < 0.998
    assert np.mean([gap.side_of(up - down) != 0 for gap in gaps]) <= 2 * RISK


def test_a_bot_that_plays_badly_is_found_out():
    class WithRule(Fair):
        extras, strategies = ("dragon",), MappingProxyType({"rule": Best(card_worth)})

    timid = Best(lambda name, seen: -1 if name == "dragon" else card_worth(name, seen))
    result = fields_of(WithRule(), timid, 6000)
    assert kinds(result) == ["misjudged", "no skill", "weak bot"]
    assert by_name(result)["dragon"]["loss_if_forced"] == pytest.approx(-0.08, abs=0.02)


def test_with_no_time_a_few_games_are_played_and_nothing_is_claimed():
    result = fields_of(Planted(), Best(card_worth), 100_000, seconds=0)
    assert (result["games"], result["experiment_games"], result["findings"]) == (2, 1, [])


def test_variants_are_compared_on_the_same_luck():
    class Levelled(Planted):
        edge = 0.04

    usual, *others = (
        played(game(), Best(card_worth), 2000) for game in (Planted, Levelled, Planted)
    )
    report = Report(usual, dict(zip(["edge=0.04", "edge=0.07"], others, strict=True)))
    changed, same = report.fields["variants"]
    (change,) = [each for each in changed["changes"] if each["is_clear"]]
    assert change["figure"] == "the win share of the first seat"
    assert change["change"] == pytest.approx(-0.03, abs=0.01)
    assert np.ptp(change["change_ci95"]) < 0.02  # On separate luck it would be 0.06 wide.
    assert {each["change"] for each in same["changes"]} == {0}


def test_a_variants_bot_that_is_badly_trained_is_told_before_the_changes(tmp_path):
    game, registry = load_game("pig"), ModelRegistry(tmp_path)
    blank = {t.name: t.model(np.zeros(t.layout.shape)) for t in trainers_of(game, "bot")}
    registry.publish("pig", "bot", registry.save("pig", "bot", blank, 0))
    rest = game.setup(), [2], 0, Budget(400, None, in_process, lambda done: None)
    usual = study.playtest(Roster(game), *rest)
    variant = study.playtest(Roster(game, registry), *rest, usual)
    findings = Report(usual, {"new": variant}).findings[len(usual.findings) :]
    assert [each.kind for each in findings[:2]] == ["weak bot", "change"]
    assert "the bot of the usual rules" in [each["rival"] for each in variant.fields["skill"]]


def test_loadouts_meet_each_other(tmp_path):
    bots = tmp_path / "bots.toml"
    decks = {"heavy": 0.2, "light": 0, "spare": 0}
    bots.write_text(
        "".join(f'[planted.{n}]\nmodels = "bot"\nloadout.edge = {e}\n' for n, e in decks.items())
    )
    result = fields_of(Fair(), Best(card_worth), 4000, bots=bots)
    (duel,) = result["loadouts"]
    assert (duel["loadout"], duel["against"], kinds(result)) == ("~heavy", "~light", ["loadout"])
    assert duel["win_rate"] == pytest.approx(0.7, abs=0.04)


class Steps(api.PlainGame):
    """No luck: the seats take turns to add 1 to 6 to their own score, and may not be copied."""

    players, trainers, turns = range(2, 3), (), 4

    def deal(self, loadouts, rng):
        return {"scores": [0] * len(loadouts), "turn": 0}

    def decision(self, state):
        seats = len(state["scores"])
        if state["turn"] < self.turns * seats:
            return state["turn"] % seats, self.ask(state["turn"] // seats)
        return None

    def ask(self, turn):
        return api.MultipleChoice("add", [*"123456"])

    def apply(self, state, action, rng):
        state["scores"][state["turn"] % len(state["scores"])] += self.gain(action, state, rng)
        state["turn"] += 1

    def gain(self, action, state, rng):
        return int(action)

    def score(self, state, seat):
        return state["scores"][seat]

    def observe(self, state, seat):
        return {"turn": state["turn"]}

    def clone(self, state):
        raise AssertionError("it was copied")


HIGHEST = Best(lambda name, seen: int(name))


def test_a_game_without_luck_opens_at_random_and_alike_for_each_seat():
    result = fields_of(Steps(), HIGHEST, 1000)
    assert (result["opening"], result["mean_decisions"]) == (4, 8)
    assert "seat" not in kinds(result)
    assert result["tie_rate"] == pytest.approx(146 / 6**4, abs=0.03)  # Two dice against two.
    assert by_name(result)["6"]["offered"] == 4 * 1000
    assert "from the very start is a tie" in " ".join(result["summary"])


def test_one_game_over_and_over_proves_nothing():
    class Short(Steps):
        turns = 1

        def gain(self, action, state, rng):
            return int(action) + (state["turn"] == 0)

    result = fields_of(Short(), HIGHEST, 1000)
    assert (result["games"], result["seat_win_rates"], result["findings"]) == (1, [1, 0], [])
    assert "is won by the first seat" in " ".join(result["summary"])


def test_each_table_size_and_team_is_measured():
    class Teams(Steps):
        players, usual_players, teams, turns = range(3, 5), 4, ((0, 2), (1, 3)), 1

        def gain(self, action, state, rng):
            return int(action) + rng.random() + 20 * (state["turn"] == 3)

    result = fields_of(Teams(), HIGHEST, 400)
    three, four = result["tables"]
    assert (three["players"], four["seat_win_rates"]) == (3, [0, 1, 0, 1])
    assert three["seat_win_rates"] == pytest.approx([0.5] * 3, abs=0.15)
    assert "The team in seats 1 + 3 wins 100.0%" in result["findings"][0]["text"]


def test_sides_that_are_dealt_in_secret_are_told_apart_by_size():
    class Traitor(Steps):
        players, turns = range(3, 4), 1

        def gain(self, action, state, rng):
            state["traitor"], state["is_caught"] = rng.randrange(3), rng.random() < 0.7
            return rng.random()

        def winners(self, state):
            return [seat for seat in range(3) if (seat != state["traitor"]) == state["is_caught"]]

    result = fields_of(Traitor(), HIGHEST, 800)
    rates = {each["size"]: each["rate"] for each in result["winning_sides"]}
    assert rates == pytest.approx({1: 0.3, 2: 0.7}, abs=0.05)
    assert (result["tie_rate"], "seat" in kinds(result)) == (0, False)


def test_an_early_lead_that_holds_is_found():
    class Runaway(Steps):
        def gain(self, action, state, rng):
            return int(action) + rng.random() * (1000 if state["turn"] < 2 else 1)

    result = fields_of(Runaway(), HIGHEST, 400)
    assert "decided early" in kinds(result)
    assert [each["win_rate"] for each in result["leaders"]] == pytest.approx([1] * 3, abs=0.01)


def test_stalls_and_forced_moves_are_counted():
    class Waiting(Steps):
        turns, most_picks = 8, 10

        def ask(self, turn):
            return api.MultipleChoice("add", ["1", "2", "3"] if turn else ["1"])

        def gain(self, action, state, rng):
            return int(action) + rng.random()

        def observe(self, state, seat):
            return {"score": state["scores"][seat]}

    result = fields_of(Waiting(), HIGHEST, 40)
    assert (result["stalled"], "stalls" in kinds(result)) == (40, True)
    assert (result["mean_decisions"], result["mean_forced_moves"]) == (10, 2)
    assert result["options_histogram"] == [(3, 400)]


class Draft(Steps):
    """One seat keeps two of four cards, two of which are alike."""

    players, turns = range(1, 2), 1
    worths = MappingProxyType({"wolf": 5, "fox": 2, "rat": 1})

    def ask(self, turn):
        cards = [api.Candidate(n, (self.worths[n],)) for n in ("wolf", "fox", "wolf", "rat")]
        return api.Subset("keep", cards, most=2)

    def gain(self, action, state, rng):
        return sum(card.features[0] for card in action) + rng.random()


class WholeDraft(Best):
    """It weighs whole subsets, which are named by the cards' places."""

    def takes_whole_answers(self, topic):
        return True


@pytest.mark.parametrize(
    "bot",
    [
        Best(lambda name, seen: Draft.worths.get(name.partition(" ")[0], 0)),
        WholeDraft(
            lambda name, seen: sum((5, 2, 5, 1)[int(n) - 1] for n in re.findall(r"\d", name))
        ),
    ],
)
def test_a_ban_covers_every_copy_of_a_card_in_a_subset(bot):
    result = fields_of(Draft(), bot, 200)
    options = by_name(result)
    assert (options.keys(), result["mean_decisions"]) == (Draft.worths.keys(), 1)
    assert (options["wolf"]["offered"], options["wolf"]["taken"]) == (200, 200)
    assert options["wolf"]["loss_without"] == pytest.approx(10 - 3, abs=0.15)
    assert result["seat_mean_scores"] == pytest.approx([10.5], abs=0.1)


def test_the_best_of_thousands_of_options_is_found_and_shown_as_text(tmp_path, visit):
    class Bazaar(Steps):
        turns = 1

        def deal(self, loadouts, rng):
            return super().deal(loadouts, rng) | {"cards": rng.sample(range(3000), 8)}

        def decision(self, state):
            cards = [*(f"card {n}" for n in state["cards"]), HOSTILE * 3]
            return (state["turn"], api.MultipleChoice("buy", cards)) if state["turn"] < 2 else None

        def gain(self, action, state, rng):
            return rng.random() + (HOSTILE in action)

    report = Report(played(Bazaar(), Best(lambda name, seen: len(name)), 500), {})
    result = report.fields
    assert (result["distinct_options"] > 2000, len(result["options"]) < 400) == (True, True)
    assert (kinds(result), result["options"][0]["option"]) == (["always right"], HOSTILE * 3)
    report.write(tmp_path / "playtest.html", 0)
    page = visit((tmp_path / "playtest.html").as_uri())
    page.locator("#Length .barlayer .point").last.wait_for()
    assert HOSTILE in page.inner_text("#Findings")
    assert not page.locator("img").count()
    assert_fits(page)


def test_pigs_first_seat_wins_what_its_solver_says(botsys, monkeypatch):
    monkeypatch.setattr(study, "MOST_WATCHED", 200)
    monkeypatch.setattr(study, "MOST_DEALS", 200)
    flags = "--game pig --models shipped --workers 1 --json"
    result = json.loads(botsys("playtest", *flags.split()).stdout)
    low, high = result["seat_win_rates_ci95"][0]
    assert low < 0.5306 < high
    assert (round(result["seat_win_rates"][0], 2), kinds(result)) == (0.53, ["seat"])
    assert Path(result["report"]).samefile("playtest.html")


def test_the_docs_find_a_card_that_is_too_strong_and_mend_it(botsys, monkeypatch):
    def train(game, minutes, **flags):
        """By games and not by the clock, so that a busy machine trains the same bots."""
        assert minutes == 0.25
        return api.train(game, generations=2, games=500, **flags)

    monkeypatch.setattr("botsys.library.playtesting.train", train)
    Path("joust.py").write_text(blocks("playtest.md", "python")[0], encoding="utf-8")
    first, second = blocks("playtest.md", "sh")
    assert second.startswith(first.strip())  # So it does all that the first does.
    printed = botsys(*second.split()[1:], "--games", 800, "--workers", 1).stdout
    for line in "".join(blocks("playtest.md", "text")).splitlines():
        assert re.search(r"[\d.]+".join(map(re.escape, re.split(r"\d+\.\d", line))), printed), (
            printed
        )
    assert sorted(each.name for each in Path("playtest-models").iterdir()) == ["1", "2"]
    assert '<section id="Changes">' in Path("playtest.html").read_text(encoding="utf-8")


def test_no_result_depends_on_the_workers(tmp_path):
    keywords = {"models": "shipped", "num_rounds": 1, "games": 40, "report": tmp_path / "a.html"}
    one, two = (api.playtest("bank", num_players=3, workers=n, **keywords) for n in (1, 2))
    assert one == two
    assert "<table>" in one._repr_html_()
    assert [*one.plots] == ["seats", "options", "decisions", "options_a_decision"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--compare safe_rolls", "NAME=VALUE"),
        ("--compare safe_rolls=2 safe_rols=4", "safe_rols"),
        ("--report .", "is a folder"),
        ("--report notes/a.html", "notes"),
        ("--models nowhere", "nowhere"),
    ],
)
def test_bad_input_is_refused_before_anything_is_trained(botsys, flags, cause):
    Path("notes").touch()
    assert cause in botsys("playtest", *flags.split(), status=1).stderr
    assert [*Path().iterdir()] == [Path("notes")]
