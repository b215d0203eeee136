"""Decide whether what was learned from a game still applies to the game as it is now."""

import logging
import re
from collections.abc import Iterator, Sequence

from botsys.bots.catalog import trainers_of
from botsys.engine.fingerprint import FORMAT, Fingerprint, fingerprint_of
from botsys.engine.game import Game
from botsys.engine.spec import GameSpec
from botsys.learning.trainer import COMPANIONS
from botsys.models.registry import ModelSet
from botsys.support.errors import BotsysError

MOST_NAMED = 4
_FIELD_END = re.compile(r"\[|\.| = | has | \(length\)")

logger = logging.getLogger(__name__)


def check_models(game: GameSpec, models: ModelSet, *, may_refuse: bool = True) -> None:
    """Warn or raise if the game has changed since these models were trained.

    Models of another `version` of the game are skipped: their trainers check the feature version.
    """
    versions = {model.feature_version.partition(".")[0] for model in models.models.values()}
    if versions == {str(game.version)}:
        check_game_unchanged(game, models.fingerprint, str(models.folder), may_refuse=may_refuse)
        if changes := [*_unseen(game, models)]:
            logger.warning(
                f"{game.name} has changed since {models.folder} was made: {'; '.join(changes)}. "
                "The bot plays on, and `train --from` goes on from it"
            )


def _unseen(game: GameSpec, models: ModelSet) -> Iterator[str]:
    """Describe the features, options and decisions that differ between the game and the models."""
    trainers, added, removed = trainers_of(game), dict[str, None](), dict[str, None]()
    for trainer in trainers:
        if (model := models.models.get(trainer.name)) and trainer.model_set != COMPANIONS:
            then, now = model.layout, trainer.at_version(model.feature_version).layout
            added |= _lacking(now.terms, then.terms) | _lacking(now.columns, then.columns)
            removed |= _lacking(then.terms, now.terms)
    upgrades = game.features[len(game.features) - len(game.added_features) :]
    if new := [name for name in added if name not in upgrades]:
        yield f"the models cannot see the new {_some(new)}"
    if removed:
        yield f"it no longer shows {_some([*removed])}"
    if idle := sorted(models.models.keys() - {trainer.name for trainer in trainers}):
        yield f"no decision is left for {_some(idle)}"


def _lacking(names: Sequence[str], others: Sequence[str]) -> dict[str, None]:
    """The `names` missing from `others`. If every `hand[i]` is missing, it gives just `hand`."""
    known, lacking = {*others}, dict[str, None]()
    fields = {_FIELD_END.split(name)[0] for name in others} if known != {*names} else known
    for name in names:
        if name not in known and " × " not in name:
            field = _FIELD_END.split(name)[0]
            lacking[name if field in fields else field] = None
    return lacking


def check_game_unchanged(
    game: GameSpec, then: Fingerprint | None, source: str, *, may_refuse: bool = True
) -> None:
    """Say what has changed since `source` was made, and refuse it if it would misread the game.

    A bot can play under retuned rules, if less well, but not once a feature has changed meaning.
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
    return "; ".join(changes), is_misread


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(map(repr, names[:MOST_NAMED])) + more
