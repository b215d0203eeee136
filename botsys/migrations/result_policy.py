"""Model format 2's `WithResults` policies, which see what each option does to the scores."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from botsys.bots.instant import InstantBot
from botsys.decisions.picks import Picks, Topic
from botsys.engine.lookahead import Lookahead
from botsys.engine.rules import teams_of
from botsys.engine.teams import Teams
from botsys.learning.companion import Companion
from botsys.learning.trainer import Trainer
from botsys.support.arrays import Floats

RESULT_COLUMNS = ("own gain", "rivals' gain", "moves again")


class ResultTrainer(Companion):
    suffix = "WithResults"

    def own_columns(self) -> Sequence[str]:
        return *self.plain.layout.columns, *RESULT_COLUMNS

    def widths(self) -> tuple[int, ...]:
        """An option with no features of its own comes with `RESULT_COLUMNS` alone."""
        return len(self.layout.columns), len(RESULT_COLUMNS)


class ResultBot(InstantBot):
    def looking_trainer(self, topic: Topic) -> Trainer | None:
        return self.companion_for(topic, ResultTrainer)

    def looked_merits(self, trainer: Trainer, picks: Picks) -> Floats:
        results = _result_columns(self.look, teams_of(self.game), picks)
        if picks.candidates is not None:
            own = np.broadcast_to(picks.candidates, (len(picks), *picks.candidates.shape[1:]))
            results = np.concatenate([own, results], axis=2)
        return trainer.scores(self.models.models[trainer.name], replace(picks, candidates=results))


def _result_columns(look: Lookahead[Any], teams: Teams, picks: Picks) -> Floats:
    """(picks, options, RESULT_COLUMNS): what each option does, in a sampled deal."""
    assert picks.origin
    positions, keys = look.determinized(picks.origin)
    results = look.afterstates(positions, keys)
    before = np.array([*map(look.scores, positions)], float)[results.parents]
    gains = np.array([*map(look.scores, results.positions)], float) - before
    movers = np.arange(len(gains)), results.seats
    own = teams.pooled(gains)[movers]
    rivals = own - teams.margins(gains)[movers]
    columns = np.zeros((len(picks), picks.legal.shape[1], len(RESULT_COLUMNS)))
    again = results.movers == results.seats
    columns[results.parents, results.options] = np.column_stack([own, rivals, again])
    return columns
