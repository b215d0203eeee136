"""Whom BANK's learners practise against, and the settings that suit it."""

from botsys.engine.practice import Sparring

_LENGTHS = (10, 10, 10, 10, 10, 10, 15, 20)
_SMALL, _LARGE = (3, 4, 4, 4, 5), (6, 7, 8, 10, 13, 17, 20)
_CROWD = ("threshold:60..1200", "threshold:100..400", "leader:1..300", "random:0.05..0.5", "self")

POOLS = {
    # Heads-up it mostly meets itself: whatever it learns from weak rivals, others can exploit.
    "bot": (
        Sparring(("self",), (2,), 10, _LENGTHS),
        Sparring(("past",), (2,), 1, _LENGTHS),
        Sparring(("threshold:60..1200", "leader", "random"), (2,), 1, _LENGTHS),
        Sparring(("self",), _SMALL, 1, _LENGTHS),
        Sparring(("threshold:120..200",), _SMALL, 1, _LENGTHS),
        Sparring(("random",), _SMALL, 1, _LENGTHS),
        Sparring(("leader:1..400", "threshold:150..800"), _SMALL, 2, _LENGTHS),
        Sparring(_CROWD, _SMALL, 2, _LENGTHS),
        Sparring(_CROWD, _LARGE, 3, _LENGTHS),
    ),
    "shark": (
        Sparring(("threshold:60..400",), (2,), 10, _LENGTHS),
        Sparring(("bot",), (2,), 6, _LENGTHS),
        Sparring(("self", "leader", "random", "threshold:400..1200"), (2,), 2, _LENGTHS),
        Sparring(("threshold:80..300",), _SMALL, 1, _LENGTHS),
        Sparring((*_CROWD, "bot"), _SMALL, 2, _LENGTHS),
        Sparring(_CROWD, _LARGE, 2, _LENGTHS),
    ),
}

TRAINING = {
    "generations": 40,
    "games": 6000,
    "curriculum": "fixed",  # It measures a little better here than the learned one.
    "matches": 16,
    "scattered": 0.6,  # From level scores good players wait for each other, and little happens.
    "steps_per_game": 1.4,
    "playouts": 12,
    # Mixed play circles its equilibrium. Small, steady steps that look far ahead damp that.
    "learning_rate": 5,
    "half_life": 1000,
    "optimism": 4,
    "shrink": 0.0015,
    "smoothing": 3,
    "judge_games": 2000,
}
