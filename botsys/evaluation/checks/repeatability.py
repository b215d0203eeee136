"""Check that a seed repeats a game: again, in copies, and in another process."""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from botsys.adapters.plain.diagnosis import place_of, why_copies_differ, why_games_differ
from botsys.adapters.plain.game import PlainGame
from botsys.engine.game import Game
from botsys.engine.play import Answers, play
from botsys.evaluation.match import sample_games
from botsys.support.authors import placing_errors
from botsys.support.errors import BotsysError
from botsys.support.workers import Workers

REPLAYED_GAMES, COPIES = 12, 12

Transcripts = dict[int, list[Any]]
"""For each game, all that its seats saw and chose, then its scores."""


def check_elsewhere(game: Game, usual: Transcripts, workers: Workers) -> None:
    if (elsewhere := next(workers(_transcripts, [(game, range(REPLAYED_GAMES))]))) != usual:
        difference = _first_difference(game, usual, elsewhere)
        raise BotsysError(
            f"a seed plays differently in another process{difference}"
            "; the order of a set differs between processes, so use a list, or sort it"
        )


def check_repeats(game: Game) -> Transcripts:
    before = random.getstate(), repr(np.random.get_state())
    usual = _transcripts(game, range(REPLAYED_GAMES))
    if before != (random.getstate(), repr(np.random.get_state())):
        raise BotsysError(
            "unseeded randomness: the rules draw from the `random` or `numpy.random` module where "
            "botsys cannot seed it; draw luck only in calls that are given an `rng`, and from that"
        )
    backwards = _transcripts(game, range(REPLAYED_GAMES)[::-1])
    if backwards != usual or _transcripts(game, [1]) != {1: usual[1]}:
        cause = _cause(why_games_differ, game) or (
            "there is unseeded randomness, or state shared between games; draw only from the `rng` "
            "that each call is given, and keep all that changes in the state, not in a global, "
            "a class attribute or a default argument"
        )
        raise BotsysError(f"the same seed gave two different games: {cause}")
    return usual


def _cause(find: Callable[[PlainGame[Any], int], str | None], game: Game) -> str | None:
    with suppress(Exception):  # Rules that are at fault may fail here too, in any way.
        return find(game, game.usual_players) if isinstance(game, PlainGame) else None
    return None


def _first_difference(game: Game, own: Transcripts, other: Transcripts) -> str:
    pairs = (pair for number in own for pair in zip(own[number], other[number], strict=False))
    mine, theirs = next(pair for pair in pairs if pair[0] != pair[1])
    if not (isinstance(game, PlainGame) and isinstance(mine, tuple) and isinstance(theirs, tuple)):
        return ""
    if mine[0] == theirs[0]:
        return f": {place_of(game, 'decision')} lists its options in another order"
    field = game.features[np.argmax(np.not_equal(mine[0], theirs[0]))]
    return f": {place_of(game, 'deal')} or {place_of(game, 'apply')} gives another {field!r}"


def check_copies(game: Game, usual: Transcripts) -> None:
    """Finish copies of games in progress. They must end as the originals then do."""
    batch = sample_games(game, range(REPLAYED_GAMES))
    endings: list[tuple[int, list[float]]] = []
    lots = random.Random(0)

    def finish_copies(answers: Answers) -> None:
        if lots.random() * sum(map(len, usual.values())) < COPIES * len(answers.rows):
            rows = answers.rows.repeat(2)
            games = answers.games[rows]
            states = game.copy(answers.states, rows)
            copies = replace(batch, states=states, keys=batch.keys[games])
            scores = game.scores(play(replace(copies, seating=batch.seating[games])))
            endings.extend(zip(games.tolist(), scores.tolist(), strict=True))

    def fault() -> str:
        return _cause(why_copies_differ, game) or (
            "state is shared between copies, or lost in copying: a copy does not play as its "
            "original does; let `clone` (or a batched game's `copy`) copy every list, dict and "
            "object inside"
        )

    # Outside the `try`, so that a state that cannot be copied raises its own error.
    game.copy(batch.states, np.arange(1))
    try:
        originals = placing_errors(_transcripts)(game, range(REPLAYED_GAMES), finish_copies)
    except BotsysError as error:
        raise BotsysError(f"{fault()} ({error})") from error
    if originals != usual or any(scores != usual[number][-1] for number, scores in endings):
        raise BotsysError(fault())


def _transcripts(
    game: Game, numbers: Sequence[int], also: Callable[[Answers], None] = lambda answers: None
) -> Transcripts:
    transcripts: Transcripts = {number: [] for number in numbers}

    def write(answers: Answers) -> None:
        picks = answers.picks
        for pick, place in enumerate(answers.games[answers.rows]):
            said = picks.options_of(pick)[answers.choices[pick]]
            transcripts[numbers[place]].append((picks.state[pick].tolist(), said))
        also(answers)

    final = play(sample_games(game, numbers), write)
    for number, scores in zip(numbers, game.scores(final).tolist(), strict=True):
        transcripts[number].append(scores)
    return transcripts
