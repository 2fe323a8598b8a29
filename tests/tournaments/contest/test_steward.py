import threading

import pytest

from doubloon_tournaments.contest import archive, steward, submissions
from doubloon_tournaments.contest.finals import hold_finals
from doubloon_tournaments.contest.steward import Steward
from doubloon_tournaments.runner.news import Done, Failed
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.runner.pool import LocalPool
from doubloon_tournaments.workbench.verdict import Verdict
from tests.commands import wait_until
from tests.tournaments.contest.contests import invited, received, set_terms, waved_through
from tests.tournaments.leagues import stored_games


@pytest.mark.slow
def test_checks_and_the_ladder_together_hold_no_more_sittings_than_there_are_lanes(
    contest, books, monkeypatch
):
    held, counts, lock = set(), [], threading.Lock()

    class CountingPool(LocalPool):
        def submit(self, job):
            with lock:
                held.add(job.id)
                counts.append(len(held))
            super().submit(job)

        def hear(self, timeout):
            news = super().hear(timeout)
            if isinstance(news, Done | Failed):
                held.remove(news.job)
            return news

    monkeypatch.setattr(steward, "LocalPool", CountingPool)
    waved_through(contest, books, invited(contest, books, "early"))
    for name in "abc":
        received(contest, invited(contest, books, name), top=f"# {name}")
    with Steward(contest, lanes=2):
        wait_until(lambda: archive.recent_leagues(books).leagues)
        wait_until(lambda: not submissions.waiting(books))
    assert max(counts) == 2


def test_a_league_gives_way_to_a_check_between_sittings_and_then_goes_on(contest, books, monkeypatch):
    waved_through(contest, books, invited(contest, books, "early"))
    late, stored_at_check = [invited(contest, books, "late")], []

    class Interrupted(LocalPool):
        def submit(self, job):
            if job.sitting.fixtures and late:
                received(contest, late.pop(), top="# late")
            super().submit(job)

    def check(*_):
        stored_at_check.append(stored_games(contest.league(1)))
        return Verdict("late", None, "It is no bot.")

    set_terms(contest.folder, games_per_hour=1)
    monkeypatch.setattr(steward, "LocalPool", Interrupted)
    monkeypatch.setattr(submissions, "check", check)
    with Steward(contest, lanes=1):
        [league] = wait_until(lambda: archive.recent_leagues(books).leagues)
    [stored] = stored_at_check
    assert 0 < stored < league.games == stored_games(contest.league(1))


def test_a_check_that_the_machine_fails_is_tried_again_and_then_not_held_against_the_bot(
    contest, books, monkeypatch
):
    tries = []

    def no_index(*_):
        tries.append(1)
        raise OSError("The package index cannot be reached")

    monkeypatch.setattr(steward, "RETRY_SECONDS", 0)
    monkeypatch.setattr(submissions, "check", no_index)
    ada = invited(contest, books, "ada")
    number = received(contest, ada).id
    with Steward(contest, lanes=1) as working:
        wait_until(lambda: not submissions.waiting(books))
        assert working.is_working
    assert (len(tries), submissions.own_submission(books, ada, number).status) == (3, "unchecked")
    assert submissions.left_today(contest, books, ada) == 20


@pytest.mark.slow
def test_with_no_server_the_finals_check_what_came_in_time_and_stay_closed(contest, books, pool):
    in_time = received(contest, invited(contest, books, "ada"))
    set_terms(contest.folder, deadline="2001-01-01T00:00:00Z")
    # As a server that was killed in the middle of an upload leaves it.
    (contest.desk / "upload").mkdir(parents=True)
    submissions.mark_arrival(contest.desk / "upload")
    standings = hold_finals(contest, pool, Onlooker())
    assert {row.bot: row.hash for row in standings.rows if not row.house} == {"ada": in_time.hash}
    set_terms(contest.folder, deadline="2999-01-01T00:00:00+00:00")
    assert not contest.is_open(books)
    assert hold_finals(contest, pool, Onlooker()) == standings


def test_the_finals_wait_for_an_upload_that_a_server_is_still_storing(contest, books, pool):
    class Waiting(Exception):
        pass

    class Impatient(Onlooker):
        def told(self, message):
            raise Waiting

    waved_through(contest, books, invited(contest, books, "ada"))
    with submissions.place_on_desk(contest) as place:
        submissions.mark_arrival(place)
        set_terms(contest.folder, deadline="2001-01-01T00:00:00Z")
        with pytest.raises(Waiting):
            hold_finals(contest, pool, Impatient())
    assert not contest.is_pinned(books)
