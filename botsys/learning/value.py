"""The trainer of the value model, which says what a position is worth to a seat."""

from itertools import product

import numpy as np

from botsys.decisions.picks import Picks, Topic
from botsys.engine.rules import Rules, teams_of
from botsys.learning.imitation import annealed
from botsys.learning.losses import HUBER, LOGISTIC, Loss
from botsys.learning.optimisers import Optimiser, optimiser_for
from botsys.learning.options import FitOptions
from botsys.learning.trainer import COMPANIONS, Trainer
from botsys.models.encoded import EncodedModel, Options
from botsys.models.encoding_file import quantised
from botsys.models.model import Layout, Model
from botsys.models.valuation import Valuation
from botsys.steps.step import MOST_SEATS
from botsys.steps.table import StepTable
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

VALUE = Topic("value", "multiple-choice")
EXTRAS = ("own score", "lead", "own seat", "own next decision")
"""The value model's inputs after the game's features. The last is 1 + the topic that the seat is
asked next, or 0 if another seat, or chance, moves next."""
SCORE, SEAT, NEXT = -4, -2, -1
"""The indices of "own score", "own seat" and "own next decision" in a state vector."""


class PositionValueTrainer(Trainer):
    """Fits values to λ-returns (Sutton, 1988). Its steps are each seat's positions, in order."""

    kind = VALUE.kind
    model_set = COMPANIONS
    columns = (VALUE.name,)
    most_weights = 1_000_000

    def __init__(self, game: Rules) -> None:
        super().__init__(game)
        self.features, self._nexts = (*game.features, *EXTRAS), len(game.topics) + 1
        situations = product(range(game.players[-1]), range(self._nexts))
        regions = tuple(f"seat {seat}, next {topic}" for seat, topic in situations)
        self.layout = Layout(regions, self.features, self.columns)
        self.plain_terms, self.boards = len(self.features), game.board_layouts
        self.records, self._teams = game.record_layouts, teams_of(game)

    def applies_to(self, topic: Topic) -> bool:
        return False

    def expand(self, state: Floats) -> tuple[Ints, Floats]:
        regions = (state[:, SEAT] * self._nexts + state[:, NEXT]).astype(np.int64)
        return regions % len(self.layout.regions), state

    def states(self, seen: Floats, scores: Floats | None, seats: Ints, nexts: Ints) -> Floats:
        """Input vectors: each seat's view, then `EXTRAS`. Score and lead are 0 with no `scores`."""
        state = np.zeros((len(seen), len(self.features)))
        state[:, :SCORE], state[:, SEAT], state[:, NEXT] = seen, seats, nexts
        if scores is not None:
            own = np.arange(len(seats)), seats
            state[:, SCORE] = self._teams.pooled(scores)[own]
            state[:, SCORE + 1] = self._teams.margins(scores)[own]
        return state

    def picks(self, state: Floats) -> Picks:
        """Positions as picks with one option, which is how they are logged."""
        return Picks(VALUE, state, [self.columns], np.ones((1, 1), np.bool_))

    def values(self, model: Model, state: Floats) -> Floats:
        assert isinstance(model, EncodedModel)
        outputs = model.option_scores(*self.expand(state), _one_option_each(len(state)))
        return valuation_of(model).values(outputs, state[:, SCORE])

    def returns(
        self, model: Model, steps: StepTable, discount: float, trace_decay: float
    ) -> tuple[Floats, Floats]:
        """Each step's value, and its λ-return: what that seat's later steps say it was worth.

        Where a step's move was made to explore, its `playouts` holds the best move's value.
        """
        values, valuation = self.values(model, steps.state), valuation_of(model)
        in_hand = steps.state[:, SCORE] * (valuation.goal == "score")
        # In a duel both seats' steps form one chain, told from the first seat's side.
        signs = 1 - 2 * steps.state[:, SEAT] * valuation.is_duel
        sided = values * signs, in_hand, steps.rewards * signs, steps.playouts * signs
        chains = chains_of(steps, valuation)
        return values, signs * _lambda_returns(chains, *sided, discount, trace_decay)

    def regress(
        self, optimiser: Optimiser, state: Floats, targets: Floats, order: Ints, scale: float
    ) -> None:
        """Move these positions' values toward the targets."""
        valuation = valuation_of(optimiser.model)
        labels = valuation.labels(targets, state[:, SCORE])
        loss = Loss(LOGISTIC if valuation.goal == "win" else HUBER, labels)
        optimiser.fit(*self.expand(state), _one_option_each(len(state)), loss, order, scale)

    def fit(self, steps: StepTable, options: FitOptions) -> Model | None:
        """Fit `options.start` to the logged values, or to the rewards of steps that have none."""
        if not isinstance(options.start, EncodedModel):
            return None
        optimiser = optimiser_for(options.start)
        for part, scale in annealed(steps, options):
            targets = np.where(np.isnan(part.values), part.rewards, part.values)
            self.regress(optimiser, part.state, targets, np.arange(len(part)), scale)
        return quantised(optimiser.model, options.most_bytes)


VALUE_TRAINER = PositionValueTrainer.__name__


def valuation_of(model: Model) -> Valuation:
    assert isinstance(model, EncodedModel)
    assert model.valuation
    return model.valuation


def _one_option_each(count: int) -> Options:
    return Options(np.arange(count + 1), np.zeros(count, np.int64), np.empty((count, 0)))


def chains_of(steps: StepTable, valuation: Valuation) -> Ints:
    """Number each step's trajectory for λ-returns: its episode or, in a duel, its whole game."""
    episodes = steps.episodes // MOST_SEATS if valuation.is_duel else steps.episodes
    return np.unique(episodes, return_inverse=True)[1]


@kernel
def _lambda_returns(
    episodes: Ints,
    values: Floats,
    in_hand: Floats,
    rewards: Floats,
    forgone: Floats,
    discount: float,
    trace_decay: float,
) -> Floats:
    """`forgone` is NaN, except where a move was made to explore: there, the best move's value.

    The trace is cut at such a move: earlier steps bootstrap from `forgone` (Watkins, 1989).
    """
    returns, following = np.empty(len(values)), np.full(len(values), np.nan)
    for step in range(len(values) - 1, -1, -1):
        later = following[episodes[step]]
        later = rewards[step] if np.isnan(later) else later
        returns[step] = in_hand[step] + discount * (later - in_hand[step])
        blend = values[step] + trace_decay * (returns[step] - values[step])
        following[episodes[step]] = blend if np.isnan(forgone[step]) else forgone[step]
    return returns
