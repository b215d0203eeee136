"""Bots and a game's own states: `act`, `decide`, RuleBot and named strategies."""

import copy
import random
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from manual import blocks

import botsys
from botsys import BotsysError, RuleBot, load_bot
from botsys.bots.catalog import load_game
from botsys.bots.roster import Roster
from botsys.games.bank.request import SCHEMA

V1 = Path(__file__).parent / "fixtures" / "v1"


@dataclass
class Card:
    label: str
    features: tuple[int, ...]


class Asks(botsys.PlainGame):
    """Each seat is asked one decision about the cards, and the state keeps the answers."""

    players = range(2, 5)
    most_picks = 100  # Or random games would be played to find it, and land in `applied`.

    def __init__(self, ask=lambda cards: botsys.YesNo("d"), **strategies):
        self.ask, self.strategies, self.applied = ask, strategies, []
        assert self.features  # The games that are played to find them are not to be counted.
        self.applied.clear()

    def deal(self, loadouts, rng):
        cards = [Card("Wolf", (1,)), Card("Wolf", (1,)), Card("Bear", (2,))]
        return {"cards": cards, "answers": [], "luck": [rng.random() for _ in loadouts]}

    def decision(self, state):
        seat = len(state["answers"])
        return (seat, self.ask(state["cards"])) if seat < len(state["luck"]) else None

    def apply(self, state, action, rng):
        state["answers"].append(action)
        self.applied.append(action)

    def score(self, state, seat):
        return state["luck"][seat]

    def observe(self, state, seat):
        return {"seat": seat}


def dealt(game, players=2):
    return game.deal([{}] * players, random.Random(0))


# For each kind: the decision, a legal action and an illegal one, all from the state's cards.
KINDS = {
    "yes-no": (lambda c: botsys.YesNo("d"), lambda c: np.True_, lambda c: None),
    "choice": (lambda c: botsys.MultipleChoice("d", ["a", "b"]), lambda c: "b", lambda c: "z"),
    "integer": (lambda c: botsys.Integer("d", -5, 9000), lambda c: 4321, lambda c: 1.5),
    "candidate": (lambda c: botsys.CandidateChoice("d", c, False), lambda c: c[1], lambda c: None),
    "pass": (lambda c: botsys.CandidateChoice("d", c), lambda c: None, lambda c: "Wolf"),
    "subset": (lambda c: botsys.Subset("d", c), lambda c: [c[2], c[1]], lambda c: [c[2]] * 2),
    "full subset": (lambda c: botsys.Subset("d", c, 2, 2), lambda c: c[1:], lambda c: c),
    "assignment": (
        lambda c: botsys.Assignment("d", c, c[1:], may_skip=True),
        lambda c: [c[2], None, c[1]],
        lambda c: [c[2], c[2], None],
    ),
}


def identities(action):
    parts = action if isinstance(action, list) else [action]
    return [id(part) if isinstance(part, Card) else part for part in parts]


@pytest.mark.parametrize("kind", KINDS)
def test_a_rule_bot_is_asked_once_and_its_action_is_the_one_taken(kind):
    ask, legal, _ = KINDS[kind]
    seats = []

    def choose(state, seat, decision, rng):
        seats.append(seat)
        return legal(state["cards"])

    game = Asks(ask, rule=RuleBot(choose))
    state = dealt(game)
    before = copy.deepcopy(state)
    assert identities(load_bot("rule", game).act(state)) == identities(legal(state["cards"]))
    assert (state, seats, game.applied) == (before, [0], [])
    botsys.evaluate(game, bot="rule", opponents=["rule"], games=5)
    played = len(game.applied) // 2  # The match also plays some games to see whether they repeat.
    assert played >= 5 and Counter(seats[1:]) == {0: played, 1: played}
    assert game.applied == [legal(state["cards"])] * 2 * played


@pytest.mark.parametrize("kind", KINDS)
def test_a_rule_bots_illegal_action_is_named(kind):
    ask, _, illegal = KINDS[kind]
    game = Asks(ask, rule=RuleBot(lambda state, seat, decision, rng: illegal(state["cards"])))
    with pytest.raises(BotsysError, match=r"rule bot at .*test_acting.py, line \d+: .* not legal"):
        botsys.evaluate(game, bot="rule", games=2)


@pytest.mark.parametrize("kind", KINDS)
def test_decide_takes_a_decision_object_and_names_candidates_by_index(kind):
    game = Asks(KINDS[kind][0])
    cards, bot = dealt(game)["cards"], load_bot("random", game)
    decision = game.ask(cards)
    answer = bot.decide({"features": [0], "decision": decision}, seed=3)
    assert tuple(answer["probabilities"]) == decision.menu(()).options
    chosen = ()
    for pick in answer["picks"]:
        chosen, menu = decision.next_pick(chosen)
        chosen += (menu.options.index(pick["option"]),)
    offered = getattr(decision, "slots", None) or getattr(decision, "candidates", ())
    index = {id(card): number for number, card in enumerate(offered)}
    expected = identities(decision.action(decision.next_pick(chosen)[0]))
    assert identities(answer["action"]) == [index.get(each, each) for each in expected]


def test_a_rule_bots_luck_follows_the_seed():
    choose = RuleBot(lambda state, seat, decision, rng: rng.randrange(10**6))
    game = Asks(lambda cards: botsys.Integer("d", 0, 10**6), rule=choose)
    for seed in 1, 1, 2:
        botsys.evaluate(game, bot="rule", opponents=["rule"], games=4, seed=seed)
    first, again, other = np.reshape(game.applied, (3, 8)).tolist()
    assert first == again
    assert len({*first, *other}) == 16


def test_a_rule_bot_needs_a_state_and_its_faults_have_a_line():
    bot = load_bot("rule", game := Asks(rule=RuleBot(lambda state, *_: state["crads"])))
    with pytest.raises(BotsysError, match="cannot answer from features alone"):
        bot.decide({"features": [0], "decision": botsys.YesNo("d")})
    with pytest.raises(BotsysError, match=r"test_acting.py, line \d+: KeyError: 'crads'"):
        bot.act(dealt(game))


class Leans(botsys.Bot):
    def __init__(self, chance):
        self.chance, self.origins = chance, []

    def probabilities(self, picks):
        self.origins.append(picks.origin)
        return np.tile([1 - self.chance, self.chance], (len(picks), 1))


def test_every_strategy_is_a_bot_and_a_bots_file_may_name_more(tmp_path):
    game, bots = Asks(Never=Leans(0), leans=Leans), tmp_path / "bots.toml"
    bots.write_text(
        '["*".always]\nstrategy = "leans"\nsetting = 1\n'
        '["*".armed]\nstrategy = "Never"\nloadout = { deck = "wolves" }'
    )
    actions = [
        load_bot(n, game, bots=bots).act(dealt(game)) for n in ("never", "leans:1", "always")
    ]
    assert actions == [False, True, True]
    roster = Roster(game, bots_file=bots)
    assert roster.names() == ["random", "always", "armed", "never"]
    assert [roster.get(name).loadout for name in ("armed", "never")] == [{"deck": "wolves"}, {}]
    for name, fault in ("leans", "needs a setting"), ("never:2", "takes no setting"):
        with pytest.raises(BotsysError, match=fault):
            roster.get(name)
    with pytest.raises(BotsysError, match=r"write botsys.RuleBot\(function\)"):
        load_bot("rule", Asks(rule=lambda state, seat, decision, rng: True))


@pytest.mark.parametrize("players", [2, 3, 4])
def test_act_shows_the_bot_the_game_at_its_table_size(players):
    game = Asks(spy=(spy := Leans(1)))
    state = dealt(game, players)
    state["answers"].append(True)
    load_bot("spy", game).act(state)
    [origin] = spy.origins
    assert (game.asked(origin.states)[0] >= 0).tolist() == [False, True, False, False][:players]
    assert origin.states[0].state is state


def test_act_takes_a_forced_move_and_refuses_a_finished_game():
    game = Asks(lambda cards: botsys.Subset("d", cards[:1], fewest=1))
    state, bot = dealt(game), load_bot("random", game)
    assert bot.act(state)[0] is state["cards"][0]
    with pytest.raises(BotsysError, match="the game is over"):
        bot.act(state | {"answers": [[], []]})


def test_act_draws_from_the_chances_that_decide_gives():
    game = load_game(V1 / "games" / "forts.py")
    bot, state, rng = load_bot("bot", game, V1 / "logistic"), dealt(game), random.Random(0)
    while game.decision(state)[1].name != "bid":
        game.apply(state, bot.act(state, seed=0), rng)
    seat, bid = game.decision(state)
    features = [*game.observe(state, seat).values()]
    chances = bot.decide({"features": features, "decision": bid})["probabilities"]
    drawn = [str(bot.act(state, seed=seed)) for seed in range(1000)]
    assert {bid: drawn.count(bid) / 1000 for bid in chances} == pytest.approx(chances, abs=0.05)
    assert drawn[:20] == [str(bot.act(state, seed=seed)) for seed in range(20)]


def test_act_in_bank_pig_and_a_batched_game(tmp_path):
    assert [load_bot(f"threshold:{n}").act(SCHEMA.example) for n in (142, 143)] == ["bank", "roll"]
    pig = {"score": 0, "rival_score": 0, "turn_total": 25}
    assert load_bot("threshold", "pig").act(pig) == "hold"
    (tmp_path / "twenty.py").write_text(blocks("your-own-game.md", "python")[-1])
    bot = load_bot("random", tmp_path / "twenty.py")
    assert {bot.act(np.array([3, 4, 0, 0]), seed) for seed in range(20)} == {"no", "yes"}
    with pytest.raises(BotsysError, match="but 0 do"):
        bot.act(np.array([3, 4, 2, 0]))


def test_act_in_openspiel():
    pyspiel = pytest.importorskip("pyspiel")
    bot = load_bot("random", "openspiel:tic_tac_toe")
    state = pyspiel.load_game("tic_tac_toe").new_initial_state().child(4).child(0)
    assert {bot.act(state, seed=seed) for seed in range(100)} == {1, 2, 3, 5, 6, 7, 8}
    assert state.history() == [4, 0]
    undealt = pyspiel.load_game("kuhn_poker").new_initial_state()
    with pytest.raises(BotsysError, match="a pyspiel state of tic_tac_toe"):
        bot.act(undealt)
    with pytest.raises(BotsysError, match="chance moves next"):
        load_bot("random", "openspiel:kuhn_poker(players=2)").act(undealt)
