"""The positions behind BANK's heatmaps: pot against lead, when the next roll is risky."""

import numpy as np

from botsys.engine.analysis import Axis, Grid
from botsys.engine.game import Game
from botsys.engine.rules import Setup
from botsys.games.bank import rules
from botsys.games.bank.rules import TABLE
from botsys.support.errors import BotsysError

POTS = Axis("pot", tuple(range(20, 501, 10)))
LEADS = Axis("lead", tuple(range(-400, 401, 20)))
RIVALS_APART = 50
"""The lead is over the best rival. Each further one trails the one before by this much."""
RIVALS_HISTORY = 150, 140
"""Each rival's lowest bank and highest pass after round 1, for bots that read history."""


def grids(game: Game, setup: Setup, in_round: int) -> list[Grid]:
    if not 1 <= in_round <= (setup.rounds or 0):
        raise BotsysError(f"round must be from 1 to {setup.rounds}, not {in_round}")
    return [
        _grid(game, setup, in_round, "Rivals still in", rivals_banked=False),
        _grid(game, setup, in_round, "Every rival has banked", rivals_banked=True),
    ]


def _grid(game: Game, setup: Setup, in_round: int, title: str, *, rivals_banked: bool) -> Grid:
    pots, leads = (cells.ravel() for cells in np.meshgrid(POTS.values, LEADS.values))
    rows = np.arange(len(pots))
    first = game.start(setup, np.zeros(1, np.uint64), np.full((1, setup.players), {}))
    for rival in range(1, setup.players) if in_round > 1 else ():
        rules.remember(first, 0, rival, *RIVALS_HISTORY)
    states = first.repeat(len(rows), axis=0)
    table, rivals = states[:, TABLE], states[:, 1:TABLE]
    table[:, rules.ROUND], table[:, rules.POT] = in_round, pots
    table[:, rules.ROLL] = table[:, rules.SAFE_ROLLS] + 3
    best = RIVALS_APART * setup.players - min(LEADS.values)
    states[:, 0, rules.SCORE] = best + leads
    rivals[:, :, rules.SCORE] = best - RIVALS_APART * np.arange(setup.players - 1)
    rivals[:, :, rules.BANKED] = rivals_banked
    topic = int(game.asked(states)[0, 0])
    return Grid(title, "bank", POTS, LEADS, game.picks(states, topic, rows, np.zeros_like(rows)))
