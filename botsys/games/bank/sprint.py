"""Whole games between trained bots in one compiled loop, when nobody is watching.

It calls the same rules, view, features and luck as the engine's loop and plays the very same games,
which a test holds it to. It is faster because a game stays in the processor's cache to its end.
"""

from collections.abc import Sequence

import numpy as np

from botsys.bots.trained import TrainedBot
from botsys.decisions.picks import Topic
from botsys.engine.bot import Bot
from botsys.engine.luck import fraction, mix
from botsys.games.bank import features, rules, view
from botsys.models.model import Model
from botsys.support.arrays import Floats, Ints, Keys
from botsys.support.compiled import kernel


def sprint(
    topics: Sequence[Topic], states: Ints, keys: Keys, bots: Sequence[Bot], seating: Ints
) -> bool:
    weights = np.zeros((len(bots), len(topics), len(features.REGIONS), len(features.TERMS)))
    for index, bot in enumerate(bots):
        if type(bot) is not TrainedBot or bot.lean or bot.temperature != 1:
            return False
        for topic in (rules.BANK_NOW, rules.CONTINUE):
            trainer = bot.trainer_for(topics[topic])
            if trainer is None or trainer.expand is not features.expand:
                return False
            model = bot.models.models[trainer.name]
            if model.greedy or type(model) is not Model:
                return False
            weights[index, topic] = model.weights[:, 0]
    _play(states, keys, seating, weights)
    return True


@kernel
def _play(states: Ints, keys: Keys, seating: Ints, weights: Floats) -> None:
    seats = seating.shape[1]
    topics, choices = np.empty((1, seats), np.int64), np.empty((1, seats), np.int64)
    seen, terms = np.empty((1, len(view.FEATURES))), np.empty((1, len(features.TERMS)))
    for game in range(len(states)):
        while not rules.is_over(states, game):
            luck = mix(keys[game], rules.move(states, game))
            rules.ask(states, game, topics, 0)
            for seat in range(seats):
                choices[0, seat] = rules.ROLL_ON
                if topics[0, seat] > rules.SAFE_ROLL:
                    view.look(states, game, seat, seen, 0)
                    region, log_odds = features.describe(seen, terms, 0), 0.0
                    for term in range(len(features.TERMS)):
                        weight = weights[seating[game, seat], topics[0, seat], region, term]
                        log_odds += weight * terms[0, term]
                    # As `draw` would: bank once the fraction passes the chance of rolling on.
                    choices[0, seat] = fraction(luck, seat) * (1 + np.exp(log_odds)) >= 1
            rules.advance(states, game, choices, 0, luck)
