"""Random games, recorded pick by pick. js/vectors.js replays them to find where a port differs."""

import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import cycle, islice
from typing import Any

import numpy as np

from botsys.adapters.plain.game import PlainGame
from botsys.adapters.plain.house_rules import as_json
from botsys.engine.answer import act
from botsys.engine.bot import Bot
from botsys.engine.rules import NOT_ASKED
from botsys.export.ports import PortableGame, own_state_in
from botsys.support.arrays import Floats, States

GAMES, MOST_PICKS = 4, 400
BOTS_MOVES = 3
"""The positions in each game at which the bots' moves are recorded. All would take minutes."""
_FIRST = np.zeros(1, np.int64)


def transcripts(
    game: PortableGame, bots: Mapping[str, Bot], games: int = GAMES, bots_moves: int = BOTS_MOVES
) -> Iterator[dict[str, Any]]:
    rng, sizes = random.Random(0), dict.fromkeys([game.usual_players, *game.players])
    house_rules = {name: as_json(value) for name, value in game.constructor_rules.items()}
    for players in islice(cycle(sizes), games):
        seed = rng.getrandbits(32)
        length = sum(1 for _ in _played(game, players, seed))
        asked = rng.sample(range(length), min(bots_moves, length))
        steps = []
        for at, (states, luck, choice) in enumerate(_played(game, players, seed)):
            steps.append(step := _position(game, states, luck))
            if step["seat"] is not None:
                step |= {"seed": luck, "choice": choice}
                if at in asked and _can_be_repeated(game, states):
                    step["bots"] = _moves(game, bots, states, luck, players)
        yield {"players": players, "seed": seed, "house_rules": house_rules, "steps": steps}


def _played(game: PortableGame, players: int, seed: int) -> Iterator[tuple[States, int, int]]:
    """Each position of a game, the luck of its pick, and which of the legal options is taken."""
    rng, loadouts = random.Random(seed), np.full((1, players), Bot.loadout, object)
    states = game.start(game.setup(players), np.array([seed], np.uint64), loadouts)
    for _ in range(MOST_PICKS):
        if game.over(states)[0]:
            yield states, 0, 0
            return
        seat, topic = _asked(game, states)
        legal = np.flatnonzero(game.picks(states, topic, _FIRST, _FIRST + seat).legal[0])
        luck, choice = rng.getrandbits(32), rng.randrange(len(legal))
        yield states, luck, choice
        game.step(states, np.full((1, players), legal[choice]), np.array([luck], np.uint64))


def _asked(game: PortableGame, states: States) -> tuple[int, int]:
    (topics,) = game.asked(states)
    seat = int(np.argmax(topics != NOT_ASKED))
    return seat, int(topics[seat])


def _position(game: PortableGame, states: States, luck: int) -> dict[str, Any]:
    scores = game.scores(states)[0].tolist()
    if game.over(states)[0]:
        return {"seat": None, "scores": scores, "win_shares": game.win_shares(states)[0].tolist()}
    seat, topic = _asked(game, states)
    picks = game.picks(states, topic, _FIRST, _FIRST + seat)
    legal = np.flatnonzero(picks.legal[0]).tolist()
    step = {"seat": seat, "scores": scores, "topic": topic, "features": _sparse(picks.state[0])}
    step["options"] = [picks.options_of(0)[option] for option in legal]
    if picks.candidates is not None:
        step["rows"] = [*map(_sparse, picks.candidates[0, legal])]
    if isinstance(game, PlainGame) and (look := game.look_ahead) and not look.is_open:
        dealt = look.determinize(states[0], seat, random.Random(luck))
        with suppress(Exception):  # `observe` need only work for the seat that decides.
            step["resampled"] = _sparse(look.views([dealt], [(seat + 1) % len(scores)])[0])
    return step


def _can_be_repeated(game: PortableGame, states: States) -> bool:
    """Whether a port could reproduce the bots' moves in this position.

    It cannot in mid-decision, since `act` starts a decision afresh, nor where OpenSpiel resamples
    hidden information with its own generator.
    """
    is_dealt_by_library = not isinstance(game, PlainGame) and game.look_ahead is not None
    is_open = bool(game.look_ahead and game.look_ahead.is_open)
    return not game.is_mid_decision(states)[0] and (is_open or not is_dealt_by_library)


def _moves(
    game: PortableGame, bots: Mapping[str, Bot], states: States, seed: int, players: int
) -> dict[str, list[str]]:
    """The options that each bot picks."""
    state = own_state_in(game, states)
    answers = {name: act(bot, game, state, seed, players) for name, bot in bots.items()}
    return {name: [p.menu.options[p.choice] for p in own.picks] for name, own in answers.items()}


def _sparse(row: Floats) -> dict[str, float]:
    """The row's non-zero numbers, by index."""
    return {str(place): float(row[place]) for place in np.flatnonzero(row)}
