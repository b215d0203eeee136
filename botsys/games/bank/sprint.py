"""Games that nobody is watching, in one compiled loop.

It calls the same rules, view, features and luck as the engine's loop and plays the very same games,
which a test holds it to. It is faster because a game stays in the processor's cache to its end.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from botsys.bots.trained import TrainedBot
from botsys.bots.weakened import Weakened
from botsys.engine.bot import Bot
from botsys.engine.luck import fraction, mix
from botsys.games.bank import features, habits, rules, view
from botsys.games.bank.baselines import LEADER, Baseline, chance_of_banking
from botsys.games.bank.rules import BANK, BANK_NOW, CONTINUE, ROLL_ON, SAFE_ROLL, TABLE
from botsys.models.model import Model
from botsys.support.arrays import Floats, Ints, Keys
from botsys.support.compiled import kernel

MODEL, HABIT_MODEL = LEADER + 1, LEADER + 2
_WAYS = {features.expand: MODEL, habits.expand: HABIT_MODEL}
_GREEDY = 1e300
_FAINT, _FAINT_CHANCE = -4, 0.02
"""Log-odds that are below the one make a chance that is below the other."""


class Player(NamedTuple):
    """A bot as the kernel sees it."""

    way: int
    """One of the baselines' rules, or the features that its models weigh."""
    setting: float = 0.0
    first: int = 0
    """Where its rows of weights start: for each region, one for each of the two topics."""
    lean: float = 0.0
    sharpness: float = 1.0
    slack: float = 0.0
    blunders: bool = True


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
    """False if a bot is neither a baseline nor logistic on the newest features."""
    rows = [np.empty((0, len(habits.TERMS)))]
    players = [_player(bot, rows) for bot in bots]
    if not all(players):
        return False
    opening = np.empty((0, 0), np.int64) if opening is None else opening
    _play(states, keys, seating, opening, one_round, np.array(players, _PLAYER), np.vstack(rows))
    return True


def _player(bot: Bot, rows: list[Floats]) -> Player | None:
    """Also adds its weights to `rows`."""
    if isinstance(bot, Baseline):
        return Player(bot.rule, bot.setting)
    if type(bot) is Weakened:
        player = _player(bot.bot, rows)
        return player and player._replace(slack=bot.slack, blunders=False)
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
    first, own = sum(map(len, rows)), np.zeros((2 * regions, len(habits.TERMS)))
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
    seen, terms = np.empty((seats, len(view.FEATURES))), np.empty((seats, len(habits.TERMS)))
    asked, regions = np.empty(seats + 1, np.int64), np.empty(seats, np.int64)
    seated = np.empty(seats, players.dtype)
    for game in range(len(states)):
        is_opening = len(opening) > 0
        for seat in range(seats):
            seated[seat] = players[seating[game, seat]]
        while not rules.is_over(states, game):
            luck, count = mix(keys[game], rules.move(states, game)), 0
            rules.ask(states, game, topics, 0)
            for seat in range(seats):
                choices[0, seat], asked[count] = ROLL_ON, seat
                count += topics[0, seat] >= SAFE_ROLL + (seated[seat].way >= MODEL)
            # With a pass for each stage, the processor works on several seats at once.
            for pick in range(count):
                view.look(states, game, asked[pick], seen, pick)
            for pick in range(count):
                way = seated[asked[pick]].way
                if way >= MODEL:
                    regions[pick] = features.describe(seen, terms, pick)
                if way == HABIT_MODEL:
                    regions[pick] = habits.add_habits(seen, terms, pick, regions[pick])
            for pick in range(count):
                seat = asked[pick]
                player, drawn = seated[seat], fraction(luck, seat)
                if player.way < MODEL:
                    chance = chance_of_banking(player.way, player.setting, seen, pick)
                else:
                    row = player.first + 2 * regions[pick] + topics[0, seat] - BANK_NOW
                    log_odds = _dot(weights, row, terms, pick, 0, len(features.TERMS))
                    if player.way == HABIT_MODEL:
                        first, last = len(features.TERMS), len(habits.TERMS)
                        log_odds += _dot(weights, row, terms, pick, first, last)
                    chance = _tempered(player, log_odds, 1 - drawn)
                    if not player.blunders:
                        chance = 0.0 if view.is_blunder(seen, pick, BANK) else chance
                        chance = 1.0 if view.is_blunder(seen, pick, ROLL_ON) else chance
                choices[0, seat] = drawn >= 1 - chance  # As `draw` would.
            for seat in range(seats * is_opening):
                if opening[game, seat] >= 0:
                    choices[0, seat] = opening[game, seat]
            rules.advance(states, game, choices, 0, luck)
            is_opening = False
            if one_round and states[game, TABLE, rules.ROLL] == 0:
                break


@kernel
def _dot(weights: Floats, row: int, terms: Floats, pick: int, first: int, last: int) -> float:
    total = 0.0
    for term in range(first, last):
        total += weights[np.uint64(row), term] * terms[pick, term]
    return total


@kernel
def _tempered(player: Player, log_odds: float, needed: float) -> float:
    """The chance of banking by `TrainedBot` and `Weakened`, or 0 if it is surely below `needed`."""
    tempered = (log_odds + player.lean) * player.sharpness
    if (tempered < _FAINT) & (needed > _FAINT_CHANCE) & (player.slack <= abs(log_odds)):
        return 0.0
    rarer = np.exp(-abs(tempered))
    if player.slack:
        rarer = max(rarer, 1 - abs(log_odds) / player.slack)
    return float((1 if tempered > 0 else rarer) / (1 + rarer))
