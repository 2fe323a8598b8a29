import threading

import pytest

from doubloon_tournaments.contest import league_queries, submissions
from doubloon_tournaments.contest.check_queue import FREE_SECONDS, CheckQueue
from doubloon_tournaments.contest.worker import ContestWorker
from doubloon_tournaments.entrant_tools.check_result import CheckResult
from tests.commands import wait_until
from tests.tournaments.contest.contests import accepted_without_check, invited, received

ADA, BOB, CY = 1, 2, 3


class Simulation:
    """One thread that works through a queue, on a clock that moves only during checks."""

    def __init__(self, *waiting):
        self.now, self.waiting = 0.0, list(waiting)
        self.queue = CheckQueue(lambda: self.now)

    def check(self, seconds=1.0, arriving=(), **options):
        if found := self.queue.take(self.waiting, **options):
            self.now += seconds
            self.waiting = [*(pair for pair in self.waiting if pair != found), *arriving]
            self.queue.release(found[1])
        return found and found[0]


def test_entrants_take_turns_however_many_submissions_each_has_sent():
    run = Simulation((1, ADA), (2, ADA), (3, ADA), (4, BOB), (5, BOB))
    assert run.check(arriving=[(6, CY)]) == 1
    assert [run.check() for _ in range(6)] == [4, 6, 2, 5, 3, None]


def test_an_entrant_has_one_check_at_a_time():
    queue, waiting = CheckQueue(), [(1, ADA), (2, ADA), (3, BOB)]
    assert [queue.take(waiting) for _ in range(3)] == [(1, ADA), (3, BOB), None]


def test_after_a_long_check_its_entrant_waits_about_as_long_again_until_the_deadline():
    run = Simulation((1, ADA), (2, ADA), (3, ADA))
    assert run.check(300) == 1
    run.now += 299 - FREE_SECONDS
    assert not run.queue.has_due(run.waiting)
    run.now += 1
    assert [run.check(300), run.check(), run.check(delays=False)] == [2, None, 3]


@pytest.mark.slow
def test_an_endless_build_holds_up_neither_the_other_checks_nor_the_ladder(contest, database, monkeypatch):
    building, may_end = threading.Event(), threading.Event()
    accepted_without_check(contest, database, invited(contest, database, "early"))
    ada, bob = invited(contest, database, "ada"), invited(contest, database, "bob")
    endless = [received(contest, ada, top=f"# {n}").id for n in range(2)]

    def check(_contest, _database, number, *_):
        if number in endless:
            building.set()
            may_end.wait()
        return CheckResult("any", None, "It did not build.")

    def waiting():
        return [number for number, _ in submissions.waiting(database)]

    monkeypatch.setattr(submissions, "check", check)
    with ContestWorker(contest, threads=2):
        try:
            wait_until(building.is_set)
            received(contest, bob, top="# bob")
            wait_until(lambda: waiting() == endless and league_queries.recent_leagues(database).leagues)
        finally:
            may_end.set()
