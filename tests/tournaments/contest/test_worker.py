import threading

import pytest

from doubloon_server.progress import RunObserver
from doubloon_tournaments.contest import league_queries, submissions, worker
from doubloon_tournaments.contest.finals import run_finals
from doubloon_tournaments.contest.worker import ContestWorker
from doubloon_tournaments.entrant_tools.check_result import CheckResult
from doubloon_tournaments.runner.jobs import JobDone, JobFailed
from doubloon_tournaments.runner.pool import LocalPool
from tests.commands import wait_until
from tests.tournaments.contest.contests import accepted_without_check, change_settings, invited, received
from tests.tournaments.leagues import stored_games


@pytest.mark.slow
def test_checks_and_the_ladder_together_run_no_more_sittings_than_there_are_threads(
    contest, database, monkeypatch
):
    running, counts, lock = set(), [], threading.Lock()

    class CountingPool(LocalPool):
        def submit(self, job):
            with lock:
                running.add(job.id)
                counts.append(len(running))
            super().submit(job)

        def next_event(self, timeout):
            event = super().next_event(timeout)
            if isinstance(event, JobDone | JobFailed):
                running.remove(event.job)
            return event

    monkeypatch.setattr(worker, "LocalPool", CountingPool)
    accepted_without_check(contest, database, invited(contest, database, "early"))
    for name in "abc":
        received(contest, invited(contest, database, name), top=f"# {name}")
    with ContestWorker(contest, threads=2):
        wait_until(lambda: league_queries.recent_leagues(database).leagues)
        wait_until(lambda: not submissions.waiting(database))
    assert max(counts) == 2


def test_a_league_pauses_for_a_check_between_sittings_and_then_resumes(contest, database, monkeypatch):
    accepted_without_check(contest, database, invited(contest, database, "early"))
    late, stored_at_check = [invited(contest, database, "late")], []

    class Interrupted(LocalPool):
        def submit(self, job):
            if job.sitting.games and late:
                received(contest, late.pop(), top="# late")
            super().submit(job)

    def check(*_):
        stored_at_check.append(stored_games(contest.league_folder(1)))
        return CheckResult("late", None, "It is no bot.")

    change_settings(contest.folder, games_per_hour=1, size='"200KB"\ngames_per_sitting = 4')
    monkeypatch.setattr(worker, "LocalPool", Interrupted)
    monkeypatch.setattr(submissions, "check", check)
    with ContestWorker(contest, threads=1):
        [league] = wait_until(lambda: league_queries.recent_leagues(database).leagues)
    [stored] = stored_at_check
    assert 0 < stored < league.games == stored_games(contest.league_folder(1))


def test_a_check_that_the_machine_fails_is_retried_and_then_not_blamed_on_the_bot(
    contest, database, monkeypatch
):
    tries = []

    def no_index(*_):
        tries.append(1)
        raise OSError("The package index cannot be reached")

    monkeypatch.setattr(worker, "RETRY_SECONDS", 0)
    monkeypatch.setattr(submissions, "check", no_index)
    ada = invited(contest, database, "ada")
    number = received(contest, ada).id
    with ContestWorker(contest, threads=1) as working:
        wait_until(lambda: not submissions.waiting(database))
        assert working.is_working
    assert (len(tries), submissions.own_submission(database, ada, number).status) == (3, "unchecked")
    assert submissions.left_today(contest, database, ada) == 20


@pytest.mark.slow
def test_with_no_server_the_finals_check_what_came_in_time_and_stay_closed(contest, database, pool):
    in_time = received(contest, invited(contest, database, "ada"))
    change_settings(contest.folder, deadline="2001-01-01T00:00:00Z")
    # This is what a server leaves behind if it is killed during an upload.
    (contest.scratch / "upload").mkdir(parents=True)
    submissions.mark_arrival(contest.scratch / "upload")
    standings = run_finals(contest, pool, RunObserver())
    assert {row.bot: row.hash for row in standings.rows if not row.house} == {"ada": in_time.hash}
    change_settings(contest.folder, deadline="2999-01-01T00:00:00+00:00")
    assert not contest.is_open(database)
    assert run_finals(contest, pool, RunObserver()) == standings


def test_the_finals_wait_for_an_upload_that_a_server_is_still_storing(contest, database, pool):
    class Waiting(Exception):
        pass

    class RaisingObserver(RunObserver):
        def info(self, text):
            raise Waiting

    accepted_without_check(contest, database, invited(contest, database, "ada"))
    with submissions.scratch_folder(contest) as folder:
        submissions.mark_arrival(folder)
        change_settings(contest.folder, deadline="2001-01-01T00:00:00Z")
        with pytest.raises(Waiting):
            run_finals(contest, pool, RaisingObserver())
    assert not contest.finalists_are_fixed(database)
