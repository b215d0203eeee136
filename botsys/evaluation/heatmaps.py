"""A bot's probability of taking an option, over the 2-D grids of positions that its game offers."""

from dataclasses import dataclass

from botsys.engine.analysis import Axis, Grid
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.rules import Setup


@dataclass(frozen=True)
class Heatmap:
    """Plain data, which orjson and pydantic write as it is."""

    title: str
    option: str
    x: Axis
    y: Axis
    chances: list[list[float]]
    """A row for each y value, with the option's chance at each x value."""
    trainer: str | None
    """The trainer whose model answers, if one does."""


def heatmaps(game: Game, bot: Bot, setup: Setup, in_round: int = 1) -> list[Heatmap]:
    """One for each of the game's grids in this round. A game without grids has none."""
    return [_heatmap(grid, bot) for grid in game.grids(setup, in_round)]


def _heatmap(grid: Grid, bot: Bot) -> Heatmap:
    picks = grid.picks
    chances = bot.probabilities(picks)[:, picks.options_of(0).index(grid.option)]
    rows = chances.round(3).reshape(len(grid.y.values), len(grid.x.values)).tolist()
    return Heatmap(grid.title, grid.option, grid.x, grid.y, rows, bot.source(picks.topic).trainer)
