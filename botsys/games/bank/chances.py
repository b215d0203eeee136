"""The chance of winning after each call (roll or bank), estimated by playouts to the end."""

import numpy as np
from pydantic import BaseModel, Field

from botsys.engine.bot import Bot
from botsys.engine.deadline import give_way
from botsys.engine.game import Game
from botsys.engine.luck import derive_seed, game_keys
from botsys.engine.play import Batch, play
from botsys.engine.presenter import Company
from botsys.games.bank import rules
from botsys.games.bank.baselines import Threshold
from botsys.games.bank.phrases import Call
from botsys.games.bank.rules import BANK, POT, ROLL, ROLL_ON, ROUND, ROUNDS, SCORE, TABLE
from botsys.support.arrays import Bools, Floats, Ints

MOST_PLAYOUTS, FEWEST_PLAYOUTS = 2000, 100
"""Playouts for each call. A long game at a large table gets fewer, so as to take no longer."""
MOST_WORK = 2000 * 4 * 10 * 9
"""The budget of an estimate, in playouts × seats × rolls. It covers the usual game in full."""
SECOND_LOOK = 3
"""How many times more playouts are added when a gap would matter, but may be noise."""
STANDARD_ERRORS = 3
"""The margin of error. It is wide, since a game has dozens of calls to test."""
SLIGHT = 0.08
"""A gap in log-odds that is not worth a thought: 2 points at even chances."""
_RISKY_ROLLS = 6
_LEAST_POT, _SPREAD = 75, 5.75
"""With no history, a person is taken to bank between _LEAST_POT and _SPREAD times that."""
_HABITS = 3
"""How many threshold bots stand in for a person. In half the playouts the adviser does instead."""


class Chances(BaseModel):
    """What comes of each call, if the adviser then plays the seat."""

    win_chances: dict[Call, float] = Field(description="The win share: a tie splits the win")
    outright_chances: dict[Call, float] = Field(description="Of winning alone")
    tie_chances: dict[Call, float] = Field(description="Of sharing the win")
    margin: float = Field(description="How far luck may have moved the gap in `win_chances`")

    @staticmethod
    def of(shares: Floats) -> "Chances":
        """From each playout's win share, (2, playouts), where a column shares its dice."""

        def by_call(values: Floats | Bools) -> dict[Call, float]:
            return {"roll": float(values[ROLL_ON].mean()), "bank": float(values[BANK].mean())}

        # A made-up pair with the largest gap keeps a small, unanimous sample from looking certain.
        gaps = np.append(shares[BANK] - shares[ROLL_ON], 1)
        return Chances(
            win_chances=by_call(shares),
            outright_chances=by_call(shares == 1),
            tie_chances=by_call((shares > 0) & (shares < 1)),
            margin=float(STANDARD_ERRORS * gaps.std() / np.sqrt(len(gaps))),
        )

    @property
    def gap(self) -> float:
        return abs(self.win_chances["bank"] - self.win_chances["roll"])

    @property
    def mean(self) -> float:
        return sum(self.win_chances.values()) / 2

    @property
    def matters(self) -> bool:
        return self.gap > SLIGHT * self.mean * (1 - self.mean)

    @property
    def better(self) -> Call | None:
        return max(self.win_chances, key=self.win_chances.__getitem__) if self.gap else None

    @property
    def clearly_better(self) -> Call | None:
        return self.better if self.matters and self.gap > self.margin else None


def estimate(game: Game, company: Company, state: Ints, seat: int) -> Chances:
    """Both calls' chances in one game's `state`. It seeds the dice, so review and coach agree."""
    seed = derive_seed("playouts", seat, *state[TABLE, [ROUND, ROLL, POT]].tolist())
    games = playouts_for(state)
    shares = play_out(game, company, state, seat, seed, range(games))
    if (first := Chances.of(shares)).matters and not first.clearly_better:
        more = play_out(game, company, state, seat, seed, range(games, games + SECOND_LOOK * games))
        shares = np.hstack([shares, more])
    is_safe = state[TABLE, ROLL] < state[TABLE, rules.SAFE_ROLLS]
    if is_safe and Chances.of(shares).better == "bank":  # A safe roll is never worse than banking.
        shares[ROLL_ON] = shares[BANK]
    return Chances.of(shares)


def playouts_for(state: Ints) -> int:
    return min(max(MOST_WORK // length_of(state), FEWEST_PLAYOUTS), MOST_PLAYOUTS)


def length_of(state: Ints) -> int:
    """Roughly how many rolls the seats have left to call on, in all."""
    table = state[TABLE]
    rounds_left = table[ROUNDS] - table[ROUND] + 1
    return int((len(state) - 1) * rounds_left * (table[rules.SAFE_ROLLS] + _RISKY_ROLLS))


def play_out(
    game: Game, company: Company, state: Ints, seat: int, seed: int, games: range
) -> Floats:
    """(2, games): the seat's win share after rolling and after banking.

    The rivals' calls on this roll are drawn too, since a state holds no sealed call.
    """
    give_way()
    rng = np.random.default_rng([seed, games.start])
    bots, seating = _seated(company, state, seat, len(games), rng)
    states, seating = np.repeat(state[None], 2 * len(games), axis=0), np.vstack([seating, seating])
    keys = np.tile(game_keys(seed, np.array(games)), 2)
    opening = np.full(seating.shape, -1)
    opening[:, seat] = np.repeat([ROLL_ON, BANK], len(games))
    # The first move goes by itself, since games are much quicker with nothing to overrule.
    play(Batch(game, states, keys, bots, seating, most_picks=1), opening=opening)
    play(Batch(game, states, keys, bots, seating))
    return game.win_shares(states)[:, seat].reshape(2, -1)


def _seated(
    company: Company, state: Ints, seat: int, games: int, rng: np.random.Generator
) -> tuple[list[Bot], Ints]:
    """The bots and the seating for playouts. Rival bots play as themselves, unless they search.

    People get a mix of styles: advice that took every rival for the adviser would lose to most.
    """
    adviser, bots = company.adviser, list[Bot]()
    seating = np.empty((games, len(company.seats)), np.int64)
    draws, scores = rng.integers(2 * _HABITS, size=seating.shape), state[:TABLE, SCORE].tolist()
    for other, bot in enumerate(company.seats):
        if other == seat or (bot and bot.searches):
            styles = [adviser]
        else:
            styles = [bot] if bot else [*_habits_of(state, other), *[adviser] * _HABITS]
        for style in styles:
            bots += [] if style in bots else [style]
        # People with the same non-zero score have probably played alike, so they share a style.
        drawn = draws[:, scores.index(scores[other]) if scores[other] else other]
        seating[:, other] = np.take([bots.index(style) for style in styles], drawn % len(styles))
    return bots, seating


def _habits_of(state: Ints, seat: int) -> list[Threshold]:
    """Threshold bots for a person, between the highest pot they passed and the lowest banked."""
    so_far = state[None].copy()
    rules.remember(so_far, 0, seat, state[seat, rules.BANKED_AT], state[seat, rules.PASSED])
    banked, passed = so_far[0, seat, [rules.LOWEST_BANKED, rules.HIGHEST_PASSED]].tolist()
    high = banked or _SPREAD * max(passed, _LEAST_POT)
    pots = np.geomspace(max(passed, high / _SPREAD), high, 2 * _HABITS + 1)[1::2]
    return [Threshold(pot) for pot in pots.tolist()]
