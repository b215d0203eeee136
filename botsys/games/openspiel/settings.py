"""How to train an OpenSpiel game, from what every game says about itself."""

from typing import Any

from botsys.engine.practice import Sparring
from botsys.games.openspiel.loading import in_full_view

EFFORT = 350_000
"""Games in a generation × their longest length × the actions, which is about what they cost."""
FEWEST_GAMES = 100

# Some one move is always best, so steps toward it need not shorten. Random play shows the learner
# the positions that it would never reach against itself.
_OPEN = {
    "generations": 22,
    "games": 1200,
    "steps_per_game": 2.5,
    "playouts": 2,
    "half_life": 200,
    "shrink": 0.0005,
    "matches": 6,
}
_OPEN_POOL = (Sparring(("self",)), Sparring(("random",)))

# Good play is mixed: plain steps would circle it, and a weak rival would teach exploitable habits.
_HIDDEN = {
    "generations": 50,
    "games": 3000,
    "steps_per_game": 2,
    "playouts": 1,
    "half_life": 30,
    "shrink": 0.002,
    "optimism": 1,
    "matches": 2,
}
_HIDDEN_POOL = (Sparring(("self",)),)


def training_for(game: Any) -> tuple[dict[str, Any], dict[str, tuple[Sparring, ...]]]:
    """The game's `training` and its `pools`."""
    settings, pool = (_OPEN, _OPEN_POOL) if in_full_view(game) else (_HIDDEN, _HIDDEN_POOL)
    length = game.max_game_length()
    affordable = EFFORT // (length * game.num_distinct_actions())
    sized = {
        "games": min(settings["games"], max(affordable, FEWEST_GAMES)),
        # The longer the game, the smaller one move's advantage, beside the noise of a playout.
        "learning_rate": min(11 * length**0.5, 80),
        "smoothing": min(length**2 / 8, 100),
    }
    return {**settings, **sized, "judge_games": 200}, {"bot": pool}
