"""One bot in every seat, on games that differ."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from botsys.decisions.picks import Picks, Topic
from botsys.engine.bot import Bot
from botsys.engine.game import Game
from botsys.engine.play import Batch, Transition, pick_limit, play
from botsys.engine.rules import Goal, Setup, final_scores
from botsys.evaluation.match import repeats, start_match
from botsys.evaluation.openings import games_differ, opening_length
from botsys.evaluation.seating import places_at, places_of_seats, teams_at
from botsys.support.arrays import Bools, Floats, Ints, States

PROBED_GAMES = 64


class Endings(NamedTuple):
    """Finished games. `shares` and `scores` are (games, seats), and partners have the same."""

    deals: Ints
    shares: Floats
    scores: Floats
    stalled: Bools

    def results(self, goal: Goal) -> Floats:
        return self.shares if goal == "win" else self.scores


@dataclass(frozen=True)
class SelfPlay:
    """A table with one bot in every seat.

    A deal is a game's number. It sets the luck, the opening, and which side experiments test.
    """

    game: Game
    setup: Setup
    bot: Bot
    seed: object
    is_luckless: bool
    """Whether the bot would play the same few games again and again."""
    opening: int

    @classmethod
    def of(cls, game: Game, setup: Setup, bot: Bot, seed: object) -> "SelfPlay":
        pick_limit(game, setup)  # Cached on the game here, so that workers need not find it again.
        places = places_at(game, setup)
        is_luckless = repeats(game, setup, [bot] * places)
        # A game with one coin toss has few distinct games too, but an opening would skew them.
        # So look for luck with a bot that never varies.
        if is_luckless:
            lineup = [_Likeliest(bot)] * places
            probe, _ = start_match(game, setup, lineup, "luck", np.arange(PROBED_GAMES))
            is_luckless = not games_differ(probe, 1)
        # A random move is a handicap, so each side must make as many.
        opening = opening_length(game, setup, step=places) if is_luckless else 0
        return cls(game, setup, bot, seed, is_luckless, opening)

    @property
    def goal(self) -> Goal:
        return self.game.plays_for

    @property
    def teams(self) -> list[list[int]]:
        """The seats of each side. A seat with no partner is a side by itself."""
        return teams_at(self.game, self.setup).at(self.setup.players)

    @property
    def is_one_game(self) -> bool:
        """Whether every deal is the same, since the game is too short for an opening."""
        return self.is_luckless and not self.opening

    def afresh(self, purpose: str) -> "SelfPlay":
        """The same table, on other luck."""
        return replace(self, seed=(self.seed, purpose))

    def start(self, deals: Ints, follow: Callable[[Transition], None] | None = None) -> Batch:
        """Start these deals, and play their random openings, whose moves go to `follow`."""
        lineup = [self.bot] * len(self.teams)
        table = self.game, self.setup, lineup, self.seed
        return start_match(*table, self._numbers(deals), self.opening, follow)[0]

    def tested_seats(self, deals: Ints) -> Bools:
        """(games, seats): the seats of the side under test. The sides take turns, deal by deal."""
        is_tested: Bools = places_of_seats(self.game, self.setup, self._numbers(deals)) == 0
        return is_tested

    def play(self, deals: Ints) -> Endings:
        return self.endings(deals, play(self.start(deals)))

    def endings(self, deals: Ints, final: States) -> Endings:
        game = self.game
        scores = teams_at(game, self.setup).pooled(final_scores(game, final))
        return Endings(deals, game.win_shares(final), scores, ~game.over(final))

    def _numbers(self, deals: Ints) -> Ints:
        """The match's game number for each deal, chosen so that every deal has its own opening.

        A match plays each opening once for each seating, which in self-play would repeat a game.
        """
        return deals * len(self.teams) + deals % len(self.teams)


class _Likeliest(Bot):
    """Plays another bot's likeliest move, so that only the game's luck can make games differ."""

    def __init__(self, bot: Bot) -> None:
        self.bot, self.loadout = bot, bot.loadout

    def takes_whole_answers(self, topic: Topic) -> bool:
        return self.bot.takes_whole_answers(topic)

    def probabilities(self, picks: Picks) -> Floats:
        chances = self.bot.probabilities(picks)
        certain = np.zeros_like(chances)
        certain[np.arange(len(picks)), chances.argmax(axis=1)] = 1
        return certain
