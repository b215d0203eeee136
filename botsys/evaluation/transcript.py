"""Play one game of a match, and tell it as it happens."""

from collections.abc import Callable, Sequence

import numpy as np

from botsys.engine.play import Batch, Transition, play


def tell(batch: Batch, names: Sequence[str], say: Callable[[str], None]) -> None:
    """Play a batch of one game, saying each line of its story. `names` goes by seat."""
    game = batch.game

    def follow(move: Transition) -> None:
        for line in game.narrate(move.states, move.choices, move.luck, names):
            say(line)

    final = play(batch, follow=follow)
    scores, shares = game.scores(final)[0], game.win_shares(final)[0]
    say("Final scores")
    width = max(map(len, names))
    for seat in np.argsort(-scores, kind="stable"):
        say(f"  {names[seat]:<{width}} {scores[seat]:>7,.15g}")
    winners = [name for name, share in zip(names, shares, strict=True) if share == shares.max()]
    say(f"{winners[0]} won." if len(winners) == 1 else f"A tie between {' and '.join(winners)}.")
