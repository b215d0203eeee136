"""Play one game of a match, and tell it as it happens."""

from collections.abc import Callable, Sequence

import numpy as np

from botsys.engine.game import Game, playable
from botsys.engine.play import Answers, Batch, Transition, play
from botsys.engine.rules import teams_of
from botsys.evaluation.wording import listed
from botsys.support.arrays import States


def narrator(
    game: Game, names: Sequence[str], say: Callable[[str], None], *, with_secrets: bool
) -> Callable[[Transition], None]:
    narrate = game.narrate_secrets if with_secrets else game.narrate

    def follow(move: Transition) -> None:
        for line in narrate(move.states, move.choices, move.luck, names):
            say(line)

    return follow


def tell(
    batch: Batch,
    names: Sequence[str],
    say: Callable[[str], None],
    watch: Callable[[Answers], None] | None = None,
    *,
    with_secrets: bool = False,
) -> States:
    """Play a batch of one game, saying each line of its story. `names` goes by seat."""
    game = playable(batch.game)
    final = play(batch, watch, follow=narrator(game, names, say, with_secrets=with_secrets))
    if not game.over(final)[0]:
        say(f"The game stalled, and is scored as it stands after {batch.most_picks:,} moves.")
    scores, teams = game.scores(final), teams_of(game)
    say("Final scores")
    width = max(map(len, names))
    for seat in np.argsort(-scores[0], kind="stable"):
        say(f"  {names[seat]:<{width}} {scores[0, seat]:>7,.15g}")
    if game.plays_for == "win":
        (shares,) = game.win_shares(final)
        best = (team for team in teams.at(len(names)) if shares[team[0]] == shares.max())
        winners = [listed([names[seat] for seat in team]) for team in best]
        between = ", and " if teams.members else " and "
        is_tie = len(winners) > 1 and shares.max() < 1
        say(f"A tie between {between.join(winners)}." if is_tie else f"{listed(winners)} won.")
    return final
