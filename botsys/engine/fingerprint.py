"""Digests of how a game behaves in seeded random play, to notice that it has changed.

The rules and the features get separate digests. Wording, such as `show` or a decision's text, is in
neither. A change that random play never meets is not noticed.
"""

import hashlib
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from botsys.engine.bot import RandomBot
from botsys.engine.game import Game
from botsys.engine.luck import derive_seed, game_keys
from botsys.engine.play import Answers, Batch, play
from botsys.engine.rules import Setup
from botsys.support.arrays import Floats

FORMAT = 1
"""Raise it whenever an unchanged game would get other digests."""
GAMES, MOST_BATCHES, ENOUGH_PICKS = 8, 8, 500
LONGEST_GAME = 1000
"""In picks. A longer one is scored as it stands."""


class FeatureDigest(NamedTuple):
    values: str
    ranks: str
    """A digest of the values' ranks, which does not change if the feature is shifted or scaled."""


class Fingerprint(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    """Fingerprints of different formats cannot be compared."""
    library: str | None = None
    """The game's `rules_library`."""
    rules: dict[str, str]
    """A digest each of the `decisions` asked, the `options` offered, and the final `scores`."""
    features: dict[str, FeatureDigest]
    """By feature name. Comparable only if `rules` match, since only then were the games alike."""

    def changed_rules(self, now: "Fingerprint") -> list[str]:
        return [part for part, digest in self.rules.items() if now.rules.get(part) != digest]


def fingerprint_of(game: Game, setup: Setup | None = None) -> Fingerprint | None:
    """`setup` defaults to the usual one. None if a seed does not repeat a game, or play raises."""
    setup = setup or game.setup()
    known, key = vars(game).setdefault("_fingerprints", {}), str(vars(setup))
    if key not in known:
        try:
            known[key] = _measure(game, setup)
        except Exception:  # Such a fault is reported by `check-game`, or by the play that meets it.
            known[key] = None
    found: Fingerprint | None = known[key]
    return found


def _measure(game: Game, setup: Setup) -> Fingerprint | None:
    record, again = _Record(game, setup), _Record(game, setup)
    record.play(0)
    again.play(0)
    if record.fingerprint() != again.fingerprint():
        return None
    for batch in range(1, MOST_BATCHES):
        if len(record.picks) < ENOUGH_PICKS:
            record.play(batch)
    return record.fingerprint()


class _Pick(NamedTuple):
    game: int
    decision: tuple[int, str, str]
    """The seat that is asked, and the decision's name and kind."""
    options: list[str]
    features: Floats
    candidates: Floats | None


class _Record:
    """What happened in some random games."""

    def __init__(self, game: Game, setup: Setup) -> None:
        self._game, self._setup = game, setup
        self.picks: list[_Pick] = []
        self._endings: list[Any] = [game.plays_for]

    def play(self, batch: int) -> None:
        game, bot, numbers = self._game, RandomBot(), batch * GAMES + np.arange(GAMES)
        keys = game_keys(derive_seed("fingerprint"), numbers)
        seating = np.zeros((GAMES, self._setup.players), np.int64)
        states = game.start(self._setup, keys, np.array([bot.loadout], dtype=object)[seating])

        def watch(answers: Answers) -> None:
            picks = answers.picks
            for at, number in enumerate(numbers[answers.games[answers.rows]].tolist()):
                legal = np.flatnonzero(picks.legal[min(at, len(picks.legal) - 1)])
                names, rows = picks.options_of(at), picks.candidates
                self.picks.append(
                    _Pick(
                        number,
                        (int(answers.seats[at]), picks.topic.name, picks.topic.kind),
                        [str(names[option]) for option in legal],
                        picks.state[at].copy(),
                        None if rows is None else rows[min(at, len(rows) - 1)][legal],
                    )
                )

        limit = min(game.most_picks or LONGEST_GAME, LONGEST_GAME)
        final = play(Batch(game, states, keys, [bot], seating, limit), watch)
        winners = game.win_shares(final) > 0
        self._endings += [_rounded(game.scores(final)).tolist(), winners.tolist()]

    def fingerprint(self) -> Fingerprint:
        picks = sorted(self.picks, key=lambda pick: pick.game)
        seen = np.array([pick.features for pick in picks]).reshape(-1, len(self._game.features))
        columns = dict(zip(self._game.features, seen.T, strict=True))
        candidates = defaultdict[tuple[str, int], list[Floats]](list)
        for pick in picks:
            # A Choice's columns follow from its options and its view, which have digests already.
            if pick.candidates is not None and pick.decision[2] != "choice":
                candidates[pick.decision[1], pick.candidates.shape[1]].append(pick.candidates)
        for (decision, width), rows in candidates.items():
            for place, column in enumerate(np.concatenate(rows).T, start=1):
                columns[f"column {place} of {width} in the options of {decision}"] = column
        rules = {
            "decisions": [(pick.game, *pick.decision) for pick in picks],
            "options": [pick.options for pick in picks],
            "scores": self._endings,
        }
        return Fingerprint(
            library=self._game.rules_library,
            rules={part: _digest(repr(facts).encode()) for part, facts in rules.items()},
            features={name: _feature_digest(column) for name, column in columns.items()},
        )


def _rounded(numbers: Floats) -> Floats:
    """Round to 20 significant bits, so that floating-point noise does not change a digest."""
    fractions, exponents = np.frexp(np.asarray(numbers, np.float64))
    rounded: Floats = np.ldexp(np.round(fractions * 2**20), exponents - 20) + 0.0
    return rounded


def _feature_digest(column: Floats) -> FeatureDigest:
    values = _rounded(column)
    ranks = np.unique(values, return_inverse=True)[1]
    return FeatureDigest(*(_digest(each.astype("<f8").tobytes()) for each in (values, ranks)))


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=4).hexdigest()
