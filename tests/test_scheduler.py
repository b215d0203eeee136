"""How the server shares its time among slow jobs."""

import threading
from contextlib import ExitStack

import pytest
from servers import wait_for

from botsys.engine.deadline import give_way, is_late, within
from botsys.server import scheduler as module
from botsys.server.scheduler import BusyError, HungError, Scheduler


@pytest.fixture
def submit():
    scheduler = Scheduler()
    with ExitStack() as jobs:

        def submit(work, **options):
            future = scheduler.submit(work, **options)
            jobs.callback(future.cancel)
            return future

        yield submit


def endless():
    while True:
        give_way()


def test_a_short_job_goes_before_long_ones_that_came_first(submit, monkeypatch):
    monkeypatch.setattr(module, "LONGEST_TURN", 60)
    monkeypatch.setattr(module, "LONG_JOB", 60)
    gate, order = threading.Event(), []
    submit(gate.wait)
    jobs = [submit(lambda: order.append("long"), in_background=True) for _ in range(3)]
    jobs.append(submit(lambda: order.append("short")))
    gate.set()
    wait_for(lambda: all(job.done() for job in jobs))
    assert order == ["short", "long", "long", "long"]


def test_a_long_job_still_gets_turns_and_answers_at_its_deadline(submit):
    def search():
        with within(50):
            while not is_late():
                pass
        return "best so far"

    for _ in range(5):
        submit(endless)
    assert submit(search, in_background=True).result(60) == "best so far"


def test_at_the_limit_the_longest_job_is_refused_and_not_the_new_one(submit, monkeypatch):
    monkeypatch.setattr(module, "MOST_JOBS", 2)
    monkeypatch.setattr(module, "LONGEST_TURN", 60)
    gate = threading.Event()
    submit(gate.wait)
    long, short = submit(endless, in_background=True), submit(lambda: "done")
    assert isinstance(long.exception(60), BusyError)
    with pytest.raises(BusyError):
        submit(lambda: "one too many")
    gate.set()
    assert short.result(60) == "done"


def test_a_blocked_job_holds_up_no_other_and_is_given_up(submit, monkeypatch):
    gate = threading.Event()
    blocked = submit(gate.wait)
    assert submit(lambda: "done").result(60) == "done"
    monkeypatch.setattr(module, "LONGEST_SILENCE", 0)
    assert isinstance(blocked.exception(60), HungError)
    gate.set()
