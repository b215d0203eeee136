"""Check that resampling a game's hidden information leaves the mover's observation unchanged."""

import logging
import random
from typing import Any

from botsys.engine.game import Game
from botsys.engine.lookahead import Lookahead
from botsys.engine.play import Answers, play
from botsys.evaluation.match import sample_games
from botsys.support.errors import BotsysError

GAMES, DEALS = 12, 3

logger = logging.getLogger(__name__)


def check_secrecy(game: Game, look: Lookahead[Any], most_positions: int) -> None:
    positions = list[Any]()

    def keep(answers: Answers) -> None:
        positions.extend(look.positions(game.copy(answers.states, answers.rows)))

    play(sample_games(game, range(GAMES)), keep)
    is_dealt_again = False
    for position in positions[:: len(positions) // most_positions + 1]:
        seat, told = look.mover(position), _told(game, look, position)
        for seed in range(DEALS):
            sampled = look.determinize(position, seat, random.Random(seed))
            for what, again in _told(game, look, sampled).items():
                if again != told[what]:
                    raise BotsysError(
                        f"{what} changes when `resample` deals again for seat {seat}, from "
                        f"{told[what]!r} to {again!r}: either it gives a secret away, or "
                        "`resample` changes something that the seat knows"
                    )
        deals = (look.determinize(position, seat, random.Random(0)) for _ in range(2))
        first, second, real = (_ending(game, look, each) for each in (*deals, position))
        if first != second:
            raise BotsysError(
                "`resample` deals differently from one seed; draw only from its `rng`"
            )
        is_dealt_again |= first != real
    if positions and not is_dealt_again:
        logger.warning(
            "`resample` never changed how a game went, so bots may be seeing its secrets; "
            "if it has none, set `perfect_information = True` in its place"
        )


def _told(game: Game, look: Lookahead[Any], position: Any) -> dict[str, object]:
    (seen,) = look.views([position], [look.mover(position)]).tolist()
    features = (f"the feature {name!r}" for name in game.features)
    return {**dict(zip(features, seen, strict=True)), **look.question(position)}


def _ending(game: Game, look: Lookahead[Any], position: Any) -> list[object]:
    """The movers' views over a few random moves, then final scores. It mutates `position`."""
    rng, story = random.Random(0), list[object]()
    while look.mover(position) >= 0 and len(story) < 8:
        story.append(_told(game, look, position))
        look.advance(position, rng.choice(look.options(position)), rng.getrandbits(60))
    look.rollout(position, rng)
    return [*story, [*look.scores(position)]]
