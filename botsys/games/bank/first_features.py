"""Version 1 of BANK's features, for the models that have it: fewer regions, and fewer terms."""

from itertools import product

import numpy as np

from botsys.games.bank import features, habits
from botsys.games.bank.features import describe
from botsys.games.bank.habits import add_habits, habit_of
from botsys.learning.kinds import YesNoTrainer
from botsys.support.arrays import Floats, Ints
from botsys.support.compiled import kernel

_MERGED = [
    f"{table.removesuffix(' with rivals tied')}, "
    f"{stage if stage == 'last round' else 'more rounds to come'}, {standing}"
    for (table, stage), standing in product(features.SITUATIONS, features.STANDINGS)
]
REGIONS, TERMS = tuple(dict.fromkeys(_MERGED)), features.TERMS
_REGION_OF = np.array([REGIONS.index(name) for name in _MERGED])

_HABITS = habits.HABITS[: habits.YET_TO_BANK]
HABIT_REGIONS = tuple(f"{region}, rival {habit}" for region, habit in product(REGIONS, _HABITS))
HABIT_TERMS = habits.TERMS[: habits.TERMS.index("rival is due") + 1]


@kernel
def expand(state: Floats) -> tuple[Ints, Floats]:
    regions, terms = np.empty(len(state), np.int64), np.empty((len(state), len(TERMS)))
    for pick in range(len(state)):
        regions[pick] = _REGION_OF[describe(state, terms, pick)]
    return regions, terms


@kernel
def expand_with_habits(state: Floats) -> tuple[Ints, Floats]:
    regions, terms = np.empty(len(state), np.int64), np.empty((len(state), len(habits.TERMS)))
    for pick in range(len(state)):
        region = describe(state, terms, pick)
        add_habits(state, terms, pick, region)
        regions[pick] = _REGION_OF[region] * len(_HABITS) + habit_of(state, pick)
    return regions, terms[:, : len(HABIT_TERMS)].copy()


class FirstTrainer(YesNoTrainer):
    yes = "bank"
    regions, terms = REGIONS, TERMS
    expand = staticmethod(expand)


class FirstSharkTrainer(FirstTrainer):
    regions, terms = HABIT_REGIONS, HABIT_TERMS
    expand = staticmethod(expand_with_habits)
