"""Requests and the answers that Python gives them, against which a port can be tested."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from botsys.bots.decider import Decider
from botsys.bots.planning import MctsBot
from botsys.bots.roster import Roster
from botsys.bots.trained import TrainedBot
from botsys.engine.game import playable
from botsys.export.ports import can_be_ported
from botsys.export.samples import requests, state_vectors
from botsys.export.transcripts import transcripts
from botsys.learning.trainer import COMPANIONS
from botsys.learning.value import PositionValueTrainer, valuation_of
from botsys.models.model import Model
from botsys.support.errors import BotsysError

FOR_EACH_BOT = 100
MOST_TRIES = 50
"""The sample states that may be tried for each decision wanted, since the game refuses some."""


def vectors(roster: Roster, names: Sequence[str], count: int = FOR_EACH_BOT) -> dict[str, Any]:
    """`count` decisions for each bot, as many values for the first, and a few whole games."""
    game, bots = roster.spec, {name: roster.get(name) for name in names}
    deciding = [name for name in names if not isinstance(bots[name], MctsBot)]
    decisions = [d for name in deciding for d in islice(_decisions(roster, name, count), count)]
    bot, values = bots[names[0]], list[dict[str, Any]]()
    if isinstance(bot, TrainedBot):
        for critic in (each for each in bot.trainers if isinstance(each, PositionValueTrainer)):
            values += islice(_values(roster, critic, bot.models.models[critic.name]), count)
    games = [*transcripts(game, bots)] if can_be_ported(game) else []
    lists = {"decisions": decisions, "values": values, "games": games}
    return {"format": 1, "game": game.name} | lists


def _decisions(roster: Roster, name: str, count: int) -> Iterator[dict[str, Any]]:
    decider, rng = Decider(roster, name), random.Random(name)
    trainers = [each for each in roster.trainers if each.model_set not in ("*", COMPANIONS)]
    for state in islice(requests(roster.spec, trainers, rng), count * MOST_TRIES):
        request: dict[str, Any] = {"seed": rng.getrandbits(32), "state": state}
        with suppress(BotsysError):
            yield {"bot": name, "request": request, "answer": decider.decide(**request)}


def _values(roster: Roster, critic: PositionValueTrainer, model: Model) -> Iterator[dict[str, Any]]:
    game, rng = playable(roster.spec), random.Random(0)
    nexts = [None, *(topic.name for topic in game.topics)]
    seen, players = state_vectors(game, game.features).tolist(), game.usual_players
    while True:
        features, seat = rng.choice(seen), rng.randrange(players)
        topic = rng.randrange(not valuation_of(model).picks_moves, len(nexts))
        scores = [rng.randint(0, 20) for _ in range(players)]
        known = np.array([scores], np.float64) if valuation_of(model).running else None
        state = critic.states(np.array([features]), known, np.array([seat]), np.array([topic]))
        position = {"seat": seat, "features": features, "next": nexts[topic], "scores": scores}
        yield {"position": position, "value": critic.values(model, state).item()}
