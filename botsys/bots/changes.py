"""Decide whether what was learned from a game still applies to the game as it is now."""

import logging
from collections.abc import Sequence

from botsys.engine.fingerprint import FORMAT, Fingerprint, fingerprint_of
from botsys.engine.game import Game
from botsys.engine.spec import GameSpec
from botsys.models.registry import ModelSet
from botsys.support.errors import BotsysError

MOST_NAMED = 4

logger = logging.getLogger(__name__)


def check_models(game: GameSpec, models: ModelSet, *, may_refuse: bool = True) -> None:
    """Models of another `version` of the game are left to their trainers, who know of it."""
    versions = {model.feature_version.partition(".")[0] for model in models.models.values()}
    if versions == {str(game.version)}:
        check_game_unchanged(game, models.fingerprint, str(models.folder), may_refuse=may_refuse)


def check_game_unchanged(
    game: GameSpec, then: Fingerprint | None, source: str, *, may_refuse: bool = True
) -> None:
    """Say what has changed since `source` was made, and refuse it if it would misread the game.

    A bot can play under retuned rules, if less well. It cannot when a number means another thing.
    """
    if then is None or then.format != FORMAT or not isinstance(game, Game):
        return
    if (now := fingerprint_of(game)) is None:
        logger.warning("%s may have changed since %s was made; run check-game", game.name, source)
        return
    change, is_misread = _compare(then, now)
    if not change:
        return
    message = f"{game.name} has changed since {source} was made: {change}"
    if not may_refuse or not (is_misread or then.library):
        logger.warning("%s. The bot may play less well until it is trained again", message)
    elif then.library:
        raise BotsysError(
            f"{message}. It was made with {then.library}, and this is {now.library}: "
            "install that version, or train again"
        )
    else:
        raise BotsysError(
            f"{message}, so the models would misread it. Undo that change, or train again: "
            "--from starts from these models"
        )


def _compare(then: Fingerprint, now: Fingerprint) -> tuple[str, bool]:
    """The change in words, and whether a feature has a new meaning under the same rules."""
    parts, is_misread = then.changed_rules(now), False
    changes = [f"its rules give other {' and '.join(parts)}"] if parts else []
    if {*parts} <= {"scores"}:  # The same games were played, so the features can be compared.
        pairs = {n: (old, now.features[n]) for n, old in then.features.items() if n in now.features}
        differing = [name for name, (old, new) in pairs.items() if old != new]
        reordered = [name for name in differing if pairs[name][0].ranks != pairs[name][1].ranks]
        is_misread = bool(reordered) and not parts
        if differing:
            changes.append(f"the same positions give other values of {_some(differing)}")
    if removed := [name for name in then.features if name not in now.features]:
        changes.append(f"it no longer shows {_some(removed)}")
    if added := [name for name in now.features if name not in then.features]:
        changes.append(f"the models cannot see the new {_some(added)}")
    return "; ".join(changes), is_misread


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(map(repr, names[:MOST_NAMED])) + more
