"""Prometheus metrics, summed over all of a server's workers."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import groupby
from operator import itemgetter
from tempfile import TemporaryDirectory

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from botsys.bots.decider import Decided

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""The client library's own variable, which it reads when it is imported."""
SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_SOURCE = itemgetter("model_version", "fallback")

logger = logging.getLogger(__name__)


class ServerMetrics:
    """The server's metrics. Labels never hold a client's free text, so the series are bounded."""

    def __init__(self) -> None:
        self.count_open_tables: Callable[[], int] = lambda: 0
        """Set by `tables.routes`, and called at each scrape. It counts all workers' tables."""
        self._registry = CollectorRegistry()
        self._registry.register(self)
        own = None if os.environ.get(SHARED_FOLDER) else self._registry
        if own is None:
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
        decisions = Counter(
            "botsys_decisions",
            "Decisions that the decide routes answered",
            ["game", "bot", "model_version", "fallback"],
            registry=own,
        )
        latency = Histogram(
            "botsys_request_duration_seconds",
            "The time from a request's arrival to the start of its answer",
            ["route", "status"],
            buckets=SECONDS,
            registry=own,
        )
        # Finding a series by its labels takes longer than a decision's model does.
        self._decisions, self._latency = cache(decisions.labels), cache(latency.labels)

    def count(self, game: str, bot: str, decisions: Sequence[Decided]) -> None:
        for (version, fallback), own in groupby(decisions, _SOURCE):
            self._decisions(game, bot, version or "", str(fallback).lower()).inc(len([*own]))

    def observe(self, route: str, status: int, seconds: float) -> None:
        self._latency(route, status).observe(seconds)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        about = "Tables whose game has not ended"
        yield GaugeMetricFamily("botsys_open_tables", about, self.count_open_tables())

    def text(self) -> bytes:
        return generate_latest(self._registry)


@contextmanager
def shared_by_workers() -> Iterator[None]:
    """Give worker processes that start in this block a shared folder for their metrics."""
    with ExitStack() as stack:
        if not os.environ.get(SHARED_FOLDER):
            try:
                folder = TemporaryDirectory(prefix="botsys-metrics-", ignore_cleanup_errors=True)
            except OSError:
                logger.warning("/metrics shows one worker only; set %s to a folder", SHARED_FOLDER)
            else:
                os.environ[SHARED_FOLDER] = stack.enter_context(folder)
                stack.callback(os.environ.pop, SHARED_FOLDER)
        yield
