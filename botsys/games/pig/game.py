"""Pig as the framework sees it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from types import MappingProxyType

import numpy as np

from botsys.decisions.picks import Picks, Topic
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.practice import Sparring
from botsys.engine.rules import MAX_MOVES, Setup
from botsys.games.pig import baselines, narration, request, rules
from botsys.games.pig.presenter import PigPresenter
from botsys.games.pig.rules import GOAL, HOLD, THROWS, TURN, TURN_TOTAL
from botsys.games.pig.solver import solve
from botsys.support.arrays import Bools, Floats, Ints, Keys, States

OPTIONS = ("roll", "hold")
_BOTH_LEGAL = np.ones((1, 2), np.bool_)


class Pig(Game):
    name = "pig"
    features = rules.FEATURES
    topics = (Topic("hold", "yes-no"),)
    options = OPTIONS
    state_schema = request.SCHEMA
    batch_size = 8192
    most_picks = MAX_MOVES
    strategies = MappingProxyType({"threshold": baselines.Threshold, "perfect": baselines.Perfect})
    bots_file = Path(__file__).with_name("bots.toml")
    board_folder = Path(__file__).with_name("board")
    baselines = ("random", "threshold")
    # Weaker rivals would teach it to hold too early.
    pools = MappingProxyType({"bot": (Sparring(("self",)),)})
    # Advantages are small and best play is not mixed: take long steps, and hardly shrink.
    training = MappingProxyType(
        {"games": 3000, "playouts": 24, "learning_rate": 100, "shrink": 0.0002, "judge_games": 4000}
    )

    def start(self, setup: Setup, keys: Keys, loadouts: States) -> States:
        return np.zeros((len(keys), THROWS + 1), np.int64)

    def asked(self, states: States) -> Ints:
        return rules.asked(states)

    def picks(self, states: States, topic: int, rows: Ints, seats: Ints) -> Picks:
        return Picks(
            self.topics[topic], rules.observe(states, rows, seats), (OPTIONS,), _BOTH_LEGAL
        )

    def moves(self, states: States) -> Ints:
        # Numbered within the turn, so that holding and rolling on meet the same dice later.
        moves: Ints = states[:, TURN] * GOAL + states[:, THROWS]
        return moves

    def step(self, states: States, choices: Ints, luck: Keys) -> None:
        rules.step(states, choices, luck)

    def over(self, states: States) -> Bools:
        over: Bools = np.maximum(states[:, 0], states[:, 1]) >= GOAL
        return over

    def scores(self, states: States) -> Floats:
        return states[:, :2].astype(np.float64)

    def scatter(self, states: States, rng: np.random.Generator) -> None:
        """Start at any scores, and deeper into a turn than a timid learner would get."""
        states[:, :2] = rng.integers(GOAL - 2, size=(len(states), 2))
        states[:, TURN_TOTAL] = rng.integers(2, np.minimum(GOAL - states[:, 0], GOAL // 2))

    def narrate(
        self, states: States, choices: Ints, luck: Keys, names: Sequence[str]
    ) -> Iterable[str]:
        return narration.narrate(states, choices, luck, names)

    @property
    def presenter(self) -> PigPresenter:
        return PigPresenter(self)

    def exploits(self, bot: Bot, setup: Setup) -> tuple[float, tuple[()]]:
        """The best response's win share, averaged over going first and going second."""
        score, _, total = grid = np.indices((GOAL, GOAL, GOAL))
        asked = (total > 0) & (score + total < GOAL)
        states = request.states_at(grid[:, asked].T)
        rows, habit = np.arange(len(states)), np.zeros(asked.shape)
        habit[asked] = bot.probabilities(self.picks(states, 0, rows, np.zeros_like(rows)))[:, HOLD]
        wins, _ = solve(habit)
        going_first, bot_going_first = wins[:, 0, 0, 0]
        return float(going_first + 1 - bot_going_first) / 2, ()
