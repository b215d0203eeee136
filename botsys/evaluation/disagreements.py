"""Find the positions in which a trained bot disagrees most with a rule bot's move."""

from dataclasses import dataclass

import numpy as np

from botsys.bots.trained import TrainedBot
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.play import Answers, play
from botsys.engine.rules import Setup
from botsys.evaluation.match import start_match
from botsys.evaluation.seating import against

GAMES, SHOWN = 60, 6


@dataclass(frozen=True)
class Disagreement:
    position: str
    """As the game describes it to the seat."""
    own: str
    theirs: str
    gap: float


@dataclass(frozen=True)
class Disagreements:
    picks: int
    differing: int
    widest: list[Disagreement]


def disagreements(game: Game, setup: Setup, bot: TrainedBot, rule: Bot, seed: int) -> Disagreements:
    """Play the two against each other, and have `bot` appraise each move that `rule` makes."""
    quick, differs, found = bot.without_search, list[bool](), dict[str, Disagreement]()
    names = [f"seat {seat}" for seat in range(setup.players)]

    def compare(answers: Answers) -> None:
        if batch.bots[answers.bot] is not rule or answers.picks.topic.dominant:
            return
        chances, gaps = quick.appraise(answers.picks)
        own, theirs = chances.argmax(axis=1), answers.choices
        gaps = gaps[np.arange(len(theirs)), theirs]
        differs.extend((gaps > 0).tolist())
        bar = sorted([0.0] * SHOWN + [each.gap for each in found.values()])[-SHOWN]
        for pick in np.flatnonzero(gaps > bar).tolist():
            states = answers.states[answers.rows[[pick]]]
            position = game.describe(states, int(answers.seats[pick]), names)
            options = answers.picks.options_of(pick)
            found[position] = Disagreement(
                position, options[own[pick]], options[theirs[pick]], float(gaps[pick])
            )

    lineup = against(game, setup, rule, quick)
    batch, _ = start_match(game, setup, lineup, seed, np.arange(GAMES))
    play(batch, compare)
    widest = sorted(found.values(), key=lambda each: -each.gap)[:SHOWN]
    return Disagreements(len(differs), sum(differs), widest)
