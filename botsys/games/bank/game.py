"""BANK as the framework sees it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

import numpy as np
from pydantic import ValidationError

from botsys.decisions.picks import Picks
from botsys.engine.analysis import Grid, Start
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import MAX_MOVES, Setup
from botsys.games.bank import baselines, heatmaps, narration, request, rules, view
from botsys.games.bank.house_rules import MAX_ROUNDS, USUAL_ROUNDS, HouseRules
from botsys.games.bank.outlook import BETWEEN_ROUNDS
from botsys.games.bank.presenter import BankPresenter
from botsys.games.bank.rules import ROUND, ROUNDS, SCORE, TABLE
from botsys.games.bank.solver.best_response import best_responses, uneven_starts
from botsys.games.bank.solver.grid import LEVEL
from botsys.games.bank.solver.perfect import Perfect
from botsys.games.bank.sprint import sprint
from botsys.games.bank.training import POOLS, TRAINING, scatter
from botsys.support.arrays import Bools, Floats, Ints, Keys, States
from botsys.support.errors import BotsysError, explain

OPTIONS = ("roll", "bank")
_BOTH_LEGAL = np.ones((1, 2), np.bool_)


class Bank(Game):
    name = "bank"
    features = view.FEATURES
    added_features = (0.0,)
    topics = view.TOPICS
    options = OPTIONS
    players = range(2, 21)
    usual_players = 4
    most_picks = MAX_MOVES
    strategies = MappingProxyType(
        {
            "random": baselines.Random,
            "threshold": baselines.Threshold,
            "expected-value": baselines.ExpectedValue,
            "leader": baselines.Leader,
            "perfect": Perfect,
        }
    )
    bots_file = Path(__file__).with_name("bots.toml")
    board_folder = Path(__file__).with_name("board")
    baselines = ("random", "threshold")
    pools = POOLS
    pauses = BETWEEN_ROUNDS
    bad_habit = "roll"
    state_schema = request.SCHEMA
    training = TRAINING

    def setup(
        self,
        players: int | None = None,
        rounds: int | None = None,
        rules: Mapping[str, Any] | None = None,
    ) -> Setup:
        rounds = USUAL_ROUNDS if rounds is None else rounds
        if not 1 <= rounds <= MAX_ROUNDS:
            raise BotsysError(f"bank takes 1 to {MAX_ROUNDS} rounds, not {rounds}")
        try:
            house_rules = HouseRules.model_validate(rules or {})
        except ValidationError as error:
            known = ", ".join(HouseRules.model_fields)
            raise BotsysError(f"house rule {explain(error)} (the rules: {known})") from error
        return Setup(super().setup(players).players, rounds, house_rules.model_dump())

    def start(self, setup: Setup, keys: Keys, loadouts: States) -> States:
        states = np.zeros((len(keys), setup.players + 1, 8), np.int64)
        table = states[:, TABLE]
        table[:, ROUND], table[:, ROUNDS] = 1, setup.rounds or USUAL_ROUNDS
        table[:, rules.SAFE_ROLLS] = setup.rules["safe_rolls"]
        table[:, rules.SEVEN_BONUS] = setup.rules["seven_bonus"]
        table[:, rules.SEALED] = setup.rules["calls"] == "sealed"
        return states

    def asked(self, states: States) -> Ints:
        return rules.asked(states)

    def picks(self, states: States, topic: int, rows: Ints, seats: Ints) -> Picks:
        return Picks(self.topics[topic], view.observe(states, rows, seats), (OPTIONS,), _BOTH_LEGAL)

    def blunders(self, picks: Picks) -> Bools:
        return view.blunders(picks.state)

    def moves(self, states: States) -> Ints:
        return rules.moves(states)

    def step(self, states: States, choices: Ints, luck: Keys) -> None:
        rules.step(states, choices, luck)

    def sprint(self, states: States, keys: Keys, bots: Sequence[Bot], seating: Ints) -> bool:
        return sprint(states, keys, bots, seating)

    def over(self, states: States) -> Bools:
        over: Bools = states[:, TABLE, ROUND] > states[:, TABLE, ROUNDS]
        return over

    def scores(self, states: States) -> Floats:
        return states[:, :TABLE, SCORE].astype(np.float64)

    def scatter(self, states: States, rng: np.random.Generator) -> None:
        scatter(states, rng)

    def describe(self, states: States, seat: int, names: Sequence[str]) -> str:
        return narration.describe(states, seat, names)

    def narrate(
        self, states: States, choices: Ints, luck: Keys, names: Sequence[str]
    ) -> Iterable[str]:
        return narration.narrate(states, choices, luck, names)

    @property
    def presenter(self) -> BankPresenter:
        return BankPresenter(self)

    def rounds(self, states: States) -> Ints:
        return states[:, TABLE, ROUND]

    def grids(self, setup: Setup, in_round: int) -> list[Grid]:
        return heatmaps.grids(self, setup, in_round)

    def exploits(self, bot: Bot, setup: Setup) -> tuple[float, list[Start]]:
        wins = best_responses(self, bot, setup)
        return float(wins[-1][LEVEL]), [*uneven_starts(wins, setup)]
