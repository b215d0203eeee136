"""Games that nobody is watching, in one compiled loop.

It calls the same rules, view, features and luck as the engine's loop and plays the very same games,
which a test holds it to. It is faster because a game stays in the processor's cache to its end.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import carray

from botsys.bots.trained import TrainedBot
from botsys.bots.weakened import Weakened, handicap_at
from botsys.engine.bot import Bot
from botsys.engine.luck import fraction, mix
from botsys.games.bank import features, habits, rules, view
from botsys.games.bank.baselines import LEADER, Baseline, chance_of_banking
from botsys.games.bank.rules import BANK, BANK_NOW, CONTINUE, ROLL_ON, SAFE_ROLL, TABLE
from botsys.models.model import Model
from botsys.support.arrays import Floats, Ints, Keys
from botsys.support.compiled import kernel, on_stack

MODEL, HABIT_MODEL = LEADER + 1, LEADER + 2
_WAYS = {features.expand: MODEL, habits.expand: HABIT_MODEL}
_SEEN, _TERMS = len(view.FEATURES), len(habits.TERMS)
_GREEDY = 1e300
NO_HABIT = -1
_HABITS = {None: NO_HABIT, "roll": ROLL_ON, "bank": BANK}
_SLICES = 1024
with np.errstate(divide="ignore"):
    _BARS = np.log(np.linspace(1, 0, _SLICES + 1) / np.linspace(0, 1, _SLICES + 1))
"""For evenly spaced draws from 0 to 1, the log-odds above which that draw means banking."""


class Player(NamedTuple):
    """A bot as the kernel sees it."""

    way: int
    """A baseline's rule, or MODEL or HABIT_MODEL for a logistic model on those features."""
    setting: float = 0.0
    first: int = 0
    """Where its rows of weights start: for each region, one for each of the two topics."""
    lean: float = 0.0
    sharpness: float = 1.0
    slack: float = 0.0
    blunders: bool = True
    lapse: float = 0.0
    habit: int = NO_HABIT


_PLAYER = np.dtype([*Player.__annotations__.items()], align=True)


def sprint(
    states: Ints,
    keys: Keys,
    bots: Sequence[Bot],
    seating: Ints,
    opening: Ints | None = None,
    *,
    one_round: bool = False,
) -> bool:
    """Play in place. False if a bot is neither a baseline nor logistic on the newest features."""
    rows = [np.empty((0, _TERMS))]
    players = [_player(bot, seating.shape[1], rows) for bot in bots]
    if not all(players):
        return False
    opening = np.empty((0, 0), np.int64) if opening is None else opening
    _play(states, keys, seating, opening, one_round, np.array(players, _PLAYER), np.vstack(rows))
    return True


def _player(bot: Bot, seats: int, rows: list[Floats]) -> Player | None:
    """The bot as a `Player`, or None if the kernel cannot play it. Adds its weights to `rows`."""
    if isinstance(bot, Baseline):
        return Player(bot.rule, bot.setting)
    if type(bot) is Weakened:
        player = _player(bot.bot, seats, rows)
        slack, lapse, habit = handicap_at(bot.level.in_play, seats)
        if not player or habit not in _HABITS:
            return None
        return player._replace(slack=slack, blunders=False, lapse=lapse, habit=_HABITS[habit])
    if type(bot) is not TrainedBot:
        return None
    models, kinds = [], set()
    for topic in BANK_NOW, CONTINUE:
        if not (trainer := bot.trainer_for(view.TOPICS[topic])):
            return None
        models.append(model := bot.models.models[trainer.name])
        kinds.add((type(model), _WAYS.get(trainer.expand), model.greedy))
    family, way, greedy = kinds.pop()
    if kinds or family is not Model or way is None:
        return None
    regions, _, terms = model.layout.shape
    first, own = sum(map(len, rows)), np.zeros((2 * regions, _TERMS))
    own[::2, :terms], own[1::2, :terms] = (each.weights[:, 0] for each in models)
    rows.append(own)
    lean = bot.lean.get("bank", 0) - bot.lean.get("roll", 0)
    sharpness = _GREEDY if greedy or not bot.temperature else 1 / bot.temperature
    return Player(way, 0, first, lean, sharpness, blunders=not bot.guard)


@kernel
def _play(
    states: Ints,
    keys: Keys,
    seating: Ints,
    opening: Ints,
    one_round: bool,
    players: np.ndarray,
    weights: Floats,
) -> None:
    seats = seating.shape[1]
    topics, choices = np.empty((1, seats), np.int64), np.empty((1, seats), np.int64)
    seen, terms = carray(on_stack(_SEEN), (1, _SEEN)), carray(on_stack(_TERMS), (1, _TERMS))
    seated = np.empty(seats, players.dtype)
    for game in range(len(states)):
        is_opening = len(opening) > 0
        for seat in range(seats):
            seated[seat] = players[seating[game, seat]]
        while not rules.is_over(states, game):
            luck = mix(keys[game], rules.move(states, game))
            rules.ask(states, game, topics, 0)
            for seat in range(seats):
                player, topic, choices[0, seat] = seated[seat], topics[0, seat], ROLL_ON
                if topic < SAFE_ROLL + (player.way >= MODEL):
                    continue
                drawn = fraction(luck, seat)
                view.look(states, game, seat, seen, 0)
                if player.way < MODEL:
                    banks = drawn >= 1 - chance_of_banking(player.way, player.setting, seen, 0)
                else:
                    first = player.first + topic - BANK_NOW
                    # Each branch calls `describe` itself, so more terms stay in registers.
                    if player.way == MODEL:
                        region = features.describe(seen, terms, 0)
                        log_odds = _dot(weights, first + 2 * region, terms, len(features.TERMS))
                    else:
                        region = features.describe(seen, terms, 0)
                        region = habits.add_habits(seen, terms, 0, region)
                        log_odds = _dot(weights, first + 2 * region, terms, _TERMS)
                    banks = _banks(player, log_odds, drawn)
                    if player.lapse:
                        banks = drawn >= _chance_of_rolling(player, log_odds, seen)
                    elif not player.blunders:
                        banks &= not view.is_blunder(seen, 0, BANK)
                        banks |= view.is_blunder(seen, 0, ROLL_ON)
                choices[0, seat] = banks  # As `draw` would.
            for seat in range(seats * is_opening):
                if opening[game, seat] >= 0:
                    choices[0, seat] = opening[game, seat]
            rules.advance(states, game, choices, 0, luck)
            is_opening = False
            if one_round and states[game, TABLE, rules.ROLL] == 0:
                break


@kernel
def _dot(weights: Floats, row: int, terms: Floats, count: int) -> float:
    total = 0.0
    for term in range(count):
        total += weights[np.uint64(row), term] * terms[0, term]
    return total


@kernel
def _chance_of_rolling(player: Player, log_odds: float, seen: Floats) -> float:
    """`Weakened`'s chance of rolling, for a level with lapses: deliberately bad calls."""
    rarer = max(np.exp(-abs(log_odds) * player.sharpness), 1 - abs(log_odds) / player.slack)
    rolls = (rarer if log_odds > 0 else 1) / (1 + rarer)
    by_habit = 1.0 * (player.habit == ROLL_ON)
    if view.is_blunder(seen, 0, BANK):
        rolls = by_habit = 1.0
    if view.is_blunder(seen, 0, ROLL_ON):
        rolls = by_habit = 0.0
    lapsed = 1.0 * (log_odds >= 0) if player.habit == NO_HABIT else by_habit
    return float((1 - player.lapse) * rolls + player.lapse * lapsed)


@kernel
def _banks(player: Player, log_odds: float, drawn: float) -> bool:
    """Whether the draw banks, as `TrainedBot` or `Weakened` would. `_BARS` mostly saves `exp`."""
    log_odds += player.lean
    tempered, place = log_odds * player.sharpness, np.uint64(drawn * _SLICES)
    is_close = (tempered <= _BARS[place]) & (tempered >= _BARS[place + np.uint64(1)])
    if not (is_close | (abs(log_odds) < player.slack) | (player.slack < 0)):
        return bool(tempered > _BARS[place])
    rarer = np.exp(-abs(tempered))
    if player.slack:
        rarer = max(rarer, 1 - abs(log_odds) / player.slack)
    return bool(drawn >= (rarer if tempered > 0 else 1) / (1 + rarer))
