"""BANK's coach: its sentences are true, its call fits its numbers, and it is worth following."""

import json
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest
from browsing import program
from claims import CLAIMS, Position, check, random_position
from tabletop import ANN, BEN, BOT, call, create

from botsys.bots.roster import Roster
from botsys.engine.bot import Bot, yes_no
from botsys.engine.presenter import Company
from botsys.games.bank import chances, phrases
from botsys.games.bank.baselines import Threshold
from botsys.games.bank.chances import Chances, estimate
from botsys.games.bank.coach import advice_from, advise
from botsys.games.bank.house_rules import HouseRules
from botsys.games.bank.phrases import facts_of, sentence
from botsys.games.bank.request import restore
from botsys.games.bank.solver.perfect import Perfect
from botsys.games.bank.view import LEAD, POT
from botsys.models.registry import ModelRegistry

TESTS, BANK_FOLDER = Path(__file__).parent, Path(phrases.__file__).parent
MIX = {"roll": 0.8, "bank": 0.2}


class Wavering(Bot):
    """Banks half the time once that puts it ahead."""

    takes_dominant = True

    def probabilities(self, picks):
        return yes_no(0.5 * (picks.state[:, LEAD] + picks.state[:, POT] > 0))


def position(scores, pot, *, banked=(), rounds=1, roll=4, seat=0, **rules):
    players = [{"score": score, "banked": n in banked} for n, score in enumerate(scores)]
    state = {"round": 1, "rounds": rounds, "roll": roll, "pot": pot, "players": players}
    return Position(state, seat, HouseRules(**rules))


def states_at(at):
    (restored,) = restore([at.state | {"seat": at.seat}], at.rules)
    return restored.states


def all_like(bot, at):
    return Company(bot, [bot] * len(at.state["players"]))


def random_cases(count):
    """Each is a position, the win shares of a few playouts, and a drawn call."""
    rng, luck = random.Random(1), np.random.default_rng(1)
    for _ in range(count):
        shares = (luck.random((2, 40)) < luck.random((2, 1))) / luck.choice([1, 1, 2, 3], 40)
        yield random_position(rng), shares, rng.choice(["roll", "bank"])


def advice_for(at, shares, drawn):
    return advice_from(facts_of(states_at(at)[0], at.seat), Chances.of(shares), drawn, MIX)


def test_every_sentence_is_true_of_its_position_and_every_phrase_gets_said(monkeypatch):
    book, said, claimed = phrases._BOOK["phrases"], set(), set()

    def noting(phrase, facts, say=phrases.say):
        said.add((phrase, next(c for c, _ in book[phrase] if phrases._hold(c, facts))))
        return say(phrase, facts)

    monkeypatch.setattr(phrases, "say", noting)
    monkeypatch.setattr("botsys.games.bank.coach.say", noting)
    for number, (at, shares, drawn) in enumerate(random_cases(2000)):
        advice, at = (
            advice_for(at, shares, drawn),
            at._replace(joined=number % (len(at.still_in) + 1)),
        )
        facts = facts_of(states_at(at)[0], at.seat) | {"joined": at.joined}
        reasons = [*advice.reasons, *phrases.reasons_for(drawn, facts)]
        for text in advice.situation, sentence("rivals_then", facts), *(r.about for r in reasons):
            claimed |= check(text, at)
        verb = f"bank {at.pot:,}" if advice.call == "bank" else "roll"
        assert advice.headline == (f"Close call: {verb}" if advice.close else f"Better to {verb}")
        assert advice.reasons[0].weight == (1 if advice.call == "bank" else -1)
    assert said == {(name, conditions) for name in book for conditions, _ in book[name]}
    assert claimed == set(CLAIMS)


@pytest.mark.parametrize(
    "text",
    [
        "Banking 88 still leaves you 52 behind, with two rounds to go.",
        "Banking 88 still leaves you 53 behind, with one round to go.",
        "Banking 88 puts you 53 ahead, with two rounds to go.",
        "You are 141 behind, and your rival has banked",
        "Lateness says roll.",
    ],
)
def test_the_checker_lets_no_falsehood_through(text):
    at = position([0, 141], 88, rounds=3)
    check("Banking 88 still leaves you 53 behind, with two rounds to go.", at)
    with pytest.raises(AssertionError):
        check(text, at)


def test_waiting_at_level_scores_is_what_perfect_play_does(bank):
    pots = [3, 20, 88, 250, 1000, 30_000]
    level = [position([40, 40], pot, rounds=rounds) for pot in pots for rounds in (1, 2)]
    assert {bank.presenter.ask(Perfect(), states_at(at), 0, 0).chances[1] for at in level} == {0}


def test_the_call_never_has_the_lower_chance_however_close(bank, monkeypatch):
    monkeypatch.setattr(chances, "MOST_PLAYOUTS", 200)
    rng, kinds = random.Random(2), set()
    for key in range(80):
        at = random_position(rng, most_seats=4, most_rounds=2)
        advice = advise(bank, all_like(Wavering(), at), states_at(at), at.seat, key)
        assert advice.win_chances[advice.call] == max(advice.win_chances.values()), at
        assert advice.call == "roll" or not at.is_safe
        kinds.add((advice.call, advice.close))
    assert len(kinds) == 4


@pytest.mark.parametrize(
    ("at", "shares", "wins", "ties"),
    [
        (position([0, 50], 88, banked=[1]), [5 / 6, 1], [5 / 6, 1], [0, 0]),
        (position([0, 0], 88), [5 / 6, 1 / 2], [5 / 6, 0], [0, 1]),  # The rival banks now.
        # The others have rolled, and will bank the next pot.
        (position([0] * 3, 88, seat=2, calls="seat-order"), [1 / 3, 1 / 6], [0, 1 / 6], [1, 0]),
    ],
)
def test_the_chances_are_those_worked_out_by_hand(bank, at, shares, wins, ties):
    found = estimate(bank, all_like(Threshold(80), at), states_at(at)[0], at.seat)
    assert [*found.win_chances.values()] == pytest.approx(shares, abs=0.03)
    assert [*found.outright_chances.values()] == pytest.approx(wins, abs=0.03)
    assert [*found.tie_chances.values()] == pytest.approx(ties, abs=0.03)


@pytest.mark.parametrize(("chance", "playouts"), [(0.5, 100), (0.25, 2000), (0.02, 100)])
def test_luck_alone_hardly_ever_makes_one_call_clearly_better(chance, playouts):
    luck = np.random.default_rng(4)
    tries = [Chances.of(1.0 * (luck.random((2, playouts)) < chance)) for _ in range(1000)]
    assert sum(bool(each.clearly_better) for each in tries) <= 8


def test_bots_play_on_as_themselves_and_a_person_in_several_styles(bank):
    at, never = position([0, 0], 400), Threshold(1e16)

    def after_banking(rival):
        found = estimate(bank, Company(never, [None, rival]), states_at(at)[0], 0)
        return found.win_chances["bank"]

    assert (after_banking(never), after_banking(Threshold(80))) == (1, 0.5)
    assert after_banking(None) == pytest.approx(0.75, abs=0.03)


def test_people_play_on_by_the_pots_that_they_have_shown_and_alike_if_they_are_tied():
    at, never = position([0, 150, 150, 0, 0], 90, rounds=3), Threshold(1e16)
    at.state["round"] = 2
    for player in at.state["players"][1:3]:
        player["history"] = [{"banked_at": 150, "passed": 120}]
    at.state["players"][4]["history"] = [{"passed": 900}]
    company, rng = Company(never, [None] * 5), np.random.default_rng(0)
    bots, seating = chances._seated(company, states_at(at)[0], 0, 200, rng)
    _, one, tied, unknown, bold = np.array([round(bot.setting) for bot in bots])[seating].T
    assert {*one} == {125, 134, 145, 1e16}
    assert np.array_equal(one, tied)
    assert {*unknown} == {100, 180, 322, 1e16}
    assert bold.min() > 900
    assert not np.array_equal(unknown == 1e16, bold == 1e16), "nobody chose a score of 0"


def test_a_call_too_close_to_tell_has_equal_chances_and_is_drawn_as_the_bot_draws_it():
    at, shares = position([0, 9], 88, rounds=5), np.eye(2).repeat(50, axis=1)
    shares[1, 0] = 1
    for drawn in MIX:
        advice = advice_for(at, shares, drawn)
        assert (advice.call, advice.win_chances) == (drawn, {"roll": 0.505, "bank": 0.505})
    shares[1, :3] = 1
    assert {advice_for(at, shares, drawn).headline for drawn in MIX} == {"Close call: bank 88"}


def test_advice_is_the_same_when_asked_again_whatever_a_rival_has_sealed(lobby, throw):
    throw((5, 6))
    table = create(lobby, ANN, BEN, BOT, rounds=2, rules={"safe_rolls": 0})
    before = lobby.dealer(lobby.load(table.id)).coach(0)
    call(lobby, table, 1, "bank")
    throw((3, 4))
    assert lobby.dealer(lobby.load(table.id)).coach(0) == before
    assert before["situation"] == "You are level for the lead, and two rivals are still in"
    assert sum(before["probabilities"].values()) == pytest.approx(1)


@pytest.mark.parametrize("rivals", [("bot", 3), ("threshold", 3)])
def test_following_the_headline_does_within_two_points_of_the_bot(bank, monkeypatch, rivals):
    """With the release's models, since a few games must not hang on the shipped weights."""
    monkeypatch.syspath_prepend(TESTS.parent / "benchmarks")
    from coach import Rivals, follow

    roster = Roster(bank, ModelRegistry(TESTS / "fixtures/v1/shipped"))
    _, gain, _ = follow(roster, Rivals(*rivals), games=8, rounds=3)
    assert gain.low > -0.02


def in_node(script, cases):
    """Map the cases through the body of an async function, with the coach's modules in scope."""
    source = f"""
        import {{ readFileSync }} from "node:fs";
        import * as coach from "{(BANK_FOLDER / "js/coach.js").as_uri()}";
        import {{ factsOf }} from "{(BANK_FOLDER / "js/phrases.js").as_uri()}";
        const [book, cases] = JSON.parse(readFileSync(0, "utf8")), answers = [];
        for (const [game, ...rest] of cases) answers.push(await (async () => {{ {script} }})());
        console.log(JSON.stringify(answers));"""
    games = [
        [at.state | {"seat": at.seat, "rules": at.rules.model_dump()}, *rest] for at, *rest in cases
    ]
    command = [program("node"), "--input-type=module", "--eval", source]
    given = json.dumps([phrases._BOOK, games])
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_javascript_gives_the_same_advice_from_the_same_playouts():
    cases = [*random_cases(800)]
    script = f"""
        const chances = coach.chancesOf(rest[0]);
        return coach.adviceFrom(book, factsOf(game, game.seat), chances, rest[1], {MIX});"""
    answers = in_node(script, [(at, shares.T.tolist(), drawn) for at, shares, drawn in cases])
    for case, answer in zip(cases, answers, strict=True):
        expected = advice_for(*case).model_dump()
        figures = {key: pytest.approx(expected[key]) for key in Chances.model_fields}
        assert answer == expected | figures


def test_javascripts_playouts_agree_with_pythons_and_repeat(bank):
    rng = random.Random(3)
    positions = [random_position(rng, most_seats=4, most_rounds=2) for _ in range(16)]
    script = """
        const bankChance = (game, seat) => 0.5 * (factsOf(game, seat).after > 0);
        const players = game.players.map(() => (game) => Number(game.pot >= 40));
        const options = { book, bankChance, players, key: rest[0] };
        const ask = () => coach.advise(game, game.seat, options);
        return [await ask(), await ask()];"""
    answers = in_node(script, [(at, key) for key, at in enumerate(positions)])
    for at, (answer, again) in zip(positions, answers, strict=True):
        expected = advise(
            bank,
            Company(Wavering(), [Threshold(40)] * len(at.state["players"])),
            states_at(at),
            at.seat,
            0,
        )
        assert answer == again
        for key in "win_chances", "outright_chances", "tie_chances":
            assert answer[key] == pytest.approx(getattr(expected, key), abs=0.06), at
        assert answer["probabilities"] == expected.probabilities or at.is_safe
