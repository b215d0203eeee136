"""How a game ended, as people count it."""

from functools import lru_cache

import numpy as np

from botsys.engine.game import Game
from botsys.engine.play import random_games
from botsys.engine.rules import teams_of
from botsys.server.tables.schemas import Table
from botsys.support.arrays import Floats, States


def note_result(table: Table, game: Game, states: States) -> None:
    scores, shares = game.scores(states), game.win_shares(states)[0]
    table.scores = scores[0].tolist()
    table.winners = np.flatnonzero(shares == shares.max()).tolist()
    # Sides that were dealt in secret win in full, where those who tie split one win.
    sides = [team for team in teams_of(game).at(len(shares)) if team[0] in table.winners]
    table.is_tie = len(sides) > 1 and bool(shares.max() < 1)
    if table.teams:
        is_even = len({*map(len, table.teams)}) == 1
        is_shared = _partners_agree(game, scores) and _always_agree(game, len(shares))
        pool = np.sum if is_even and not is_shared else np.mean
        table.team_scores = [float(pool(scores[0, team])) for team in table.teams]


def _partners_agree(game: Game, scores: Floats) -> bool:
    return np.allclose(teams_of(game).pooled(scores), scores)


@lru_cache(maxsize=256)
def _always_agree(game: Game, players: int) -> bool:
    """Whether a seat's score is already its team's, so that a sum would count it twice."""
    return _partners_agree(game, game.scores(random_games(game, game.setup(players))[0]))
