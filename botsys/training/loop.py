"""The generation loop, which runs every learner."""

import time
from collections.abc import Iterator

from botsys.evaluation.metrics import Metrics
from botsys.training.archive import Archive, Effort
from botsys.training.learners.base import Learner


def run_generations(learner: Learner, archive: Archive) -> Iterator[Metrics]:
    """Play, log, fit, judge, publish. Each generation is saved before it is yielded."""
    for generation in learner.generations():
        started, effort = time.perf_counter(), Effort()
        for played in learner.play(generation):
            archive.log(played)
            learner.remember(played.tables)
            effort.add(played)
        fitted = learner.select(generation, learner.fit(generation))
        judgement = learner.judge(generation, fitted)
        effort.seconds = time.perf_counter() - started
        yield archive.publish(generation, fitted, judgement, effort)
