"""What each option of a pick is worth: play the game out from there, on the same dice."""

import numpy as np

from botsys.decisions.picks import Picks
from botsys.engine.luck import game_keys
from botsys.engine.play import Batch, play
from botsys.support.arrays import Floats, Ints
from botsys.training.playouts.forecast import Forecast
from botsys.training.playouts.legs import play_leg
from botsys.training.playouts.reservoir import Sample

MOST_OPTIONS = 4
"""The most options played out for a pick: the action, and a sample that favours likely ones."""


def play_out(
    batch: Batch,
    sample: Sample,
    picks: Picks,
    chances: Floats,
    repeats: int,
    forecast: Forecast | None,
    horizon: int,
    rng: np.random.Generator,
) -> Floats:
    """(picks, options): the deciding seat's mean payoff, or NaN for an option left unplayed."""
    game = batch.game
    lots = rng.standard_exponential(chances.shape) / (chances + 1 / chances.shape[1])
    lots = np.where(picks.legal, lots, np.inf)
    lots[np.arange(len(lots)), sample.choices] = -1
    tried = (lots.argsort(axis=1).argsort(axis=1) < MOST_OPTIONS) & picks.legal
    tried_picks, tried_options = np.nonzero(tried)

    pick, option = np.repeat(tried_picks, repeats), np.repeat(tried_options, repeats)
    repeat = np.tile(np.arange(repeats), len(tried_picks))
    keys = game_keys(int(rng.integers(2**63)), pick * repeats + repeat)
    payoffs = np.empty(len(pick))
    batches = -(-len(pick) // (4 * game.batch_size))
    for part in np.array_split(np.arange(len(pick)), batches) if batches else ():
        rows, seats = np.arange(len(part)), sample.seats[pick[part]]
        seating = batch.seating[sample.games[pick[part]]]
        opening = np.full(seating.shape, -1)
        opening[rows, seats] = option[part]
        states = game.copy(sample.states, pick[part])
        playouts = Batch(game, states, keys[part], batch.bots, seating, batch.most_picks)
        payoffs[part] = _payoffs(playouts, opening, seats, forecast, horizon)

    results = np.full(chances.shape, np.nan)
    if repeats:
        results[tried] = payoffs.reshape(-1, repeats).mean(axis=1)
    return results


def _payoffs(
    batch: Batch, opening: Ints, seats: Ints, forecast: Forecast | None, horizon: int
) -> Floats:
    if forecast:
        for leg in range(horizon):
            play_leg(batch, forecast.pauses, None if leg else opening)
    final = batch.states if forecast else play(batch, opening=opening)
    payoffs, over = np.empty(len(final)), batch.game.over(final) | (not forecast)
    payoffs[over] = batch.game.payoffs(final[over])[np.arange(over.sum()), seats[over]]
    if forecast:
        payoffs[~over] = forecast.payoffs(final, np.flatnonzero(~over), seats[~over])
    return payoffs
