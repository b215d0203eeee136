"""Use the value model to evaluate positions and the afterstates of options."""

from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from botsys.decisions.picks import Picks
from botsys.engine.game import Game
from botsys.engine.lookahead import OVER, Afterstates, Lookahead
from botsys.engine.rules import Rules, teams_of
from botsys.learning.value import EXTRAS, PositionValueTrainer, valuation_of
from botsys.models.model import Model
from botsys.models.valuation import Valuation
from botsys.support.arrays import Floats, States


class Found(NamedTuple):
    """The result of a search: the option to play, and whether it is a proven win."""

    option: int
    is_sure_win: bool = False


class Rated(NamedTuple):
    """Each field has a row for each afterstate."""

    values: Floats
    """The value to the seat that made the move. Exact where the game is over."""
    states: Floats
    """The value model's input vectors."""


@dataclass(frozen=True)
class Critic:
    """A value model, with the game and the trainer that make its inputs."""

    game: Game
    trainer: PositionValueTrainer
    model: Model

    @property
    def valuation(self) -> Valuation:
        return valuation_of(self.model)

    def rate(self, look: Lookahead[Any], afterstates: Afterstates[Any]) -> Rated:
        states = afterstate_features(look, self.trainer, self.valuation, afterstates)
        values = self.trainer.values(self.model, states)
        if len(over := np.flatnonzero(afterstates.movers == OVER)):
            ended = look.batch([afterstates.positions[at] for at in over.tolist()])
            values[over] = stakes(self.game, ended)[np.arange(len(over)), afterstates.seats[over]]
        return Rated(values, states)

    def values(self, picks: Picks) -> Floats:
        """Each position's value to the seat to move, for a model trained on such positions."""
        return self.trainer.values(
            self.model, decision_features(self.game, self.trainer, self.valuation, picks)
        )


def stakes(game: Rules, ended: States) -> Floats:
    """(games, seats): exact values of finished games: the score, or 2 × win share - 1.

    Unlike a training reward, a win's value has no part for the margin.
    """
    if game.plays_for == "score":
        return teams_of(game).pooled(game.scores(ended))
    return 2 * game.win_shares(ended) - 1


def afterstate_features(
    look: Lookahead[Any],
    trainer: PositionValueTrainer,
    valuation: Valuation,
    afterstates: Afterstates[Any],
) -> Floats:
    """The value model's input for each afterstate. A finished game's view is left as zeros."""
    positions, seats = afterstates.positions, afterstates.seats
    live = afterstates.movers != OVER
    if live.all():
        seen = look.views(positions, seats.tolist())
    else:
        seen = np.zeros((len(seats), len(trainer.features) - len(EXTRAS)))
        if live.any():
            seen[live] = look.views([*compress(positions, live)], seats[live].tolist())
    nexts = (afterstates.movers == seats).astype(np.int64)
    for again in np.flatnonzero(nexts).tolist():
        nexts[again] += look.topic(positions[again])
    scores = np.array([*map(look.scores, positions)], float) if valuation.running else None
    return trainer.states(seen, scores, seats, nexts)


def decision_features(
    game: Game, trainer: PositionValueTrainer, valuation: Valuation, picks: Picks
) -> Floats:
    """The value model's state vectors for the positions that these picks were asked in."""
    assert picks.origin
    states, rows, seats, _ = picks.origin
    own = states[rows]
    scores = game.scores(own) if valuation.running else None
    topics = game.asked(own)[np.arange(len(rows)), seats]
    return trainer.states(picks.state, scores, seats, topics + 1)
