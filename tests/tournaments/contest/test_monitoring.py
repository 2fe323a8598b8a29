"""/api/v1/health and /metrics, on a real server."""

import pytest
from prometheus_client.parser import text_string_to_metric_families

from doubloon_tournaments.contest import entrants, health, league_queries, worker
from doubloon_tournaments.contest.worker import ContestWorker
from tests.commands import wait_until
from tests.tournaments.contest.contests import (
    accepted_without_check,
    change_settings,
    invited,
    make_contest,
    serving,
    signed_in,
    zipped,
)

NO_BOT = zipped({"notes.txt": "This is refused without a check."})


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    contest = make_contest(tmp_path_factory.mktemp("monitoring") / "cup", games_per_hour=0)
    with serving(contest.folder) as server, contest.database() as database:
        server.entrant = entrants.invite(contest, database, "ada")[1]
        server.organizer = signed_in(database, "grace", organizer=True)
        yield server


def scraped(server):
    families = text_string_to_metric_families(server.request("/metrics", server.organizer).text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


def problem(server):
    response = server.request("/api/v1/health")
    assert response.status in (200, 503)
    assert scraped(server)["doubloon_healthy",] == (response.status == 200)
    return response.json.get("error")


def test_metrics_are_only_for_organizers(server):
    assert [server.request("/metrics", token).status for token in (None, "0" * 32)] == [401, 401]
    assert server.request("/metrics", server.entrant).status == 403


def test_metrics_count_verdicts_and_requests_without_the_paths_that_visitors_invent(server):
    before = scraped(server)
    server.upload(server.entrant, NO_BOT)
    for path in "/invented", "/leagues/7", "/leagues/8":
        server.request(path)
    after = scraped(server)
    refused = "doubloon_verdicts_total", "refused"
    assert (after[refused] - before[refused], after["doubloon_entrants",]) == (1, 1)
    assert after["doubloon_request_duration_seconds_count", "/leagues/{league}", "404"] == 2
    assert "invented" not in str(after)


def test_health_fails_while_the_disk_has_no_room_for_an_upload(server, tmp_path):
    assert "The disk is full" in health.disk_problem([tmp_path], 1 << 60)
    server.contest.scratch.mkdir(exist_ok=True)
    server.contest.scratch.rmdir()
    server.contest.scratch.touch()
    assert "cannot write to its folder" in problem(server)
    server.contest.scratch.unlink()
    assert problem(server) is None


def test_health_fails_after_an_upload_that_was_not_stored_but_not_after_a_bad_one(server):
    lock = server.contest.bot_store / ".freezing.busy"
    lock.unlink(missing_ok=True)
    lock.mkdir()
    assert server.upload(server.entrant, NO_BOT).status == 500
    assert problem(server) == "The last upload could not be stored."
    lock.rmdir()
    assert server.upload(server.entrant, NO_BOT).status == 202
    assert server.upload(server.entrant, b"no zip").status == 400
    assert problem(server) is None


@pytest.mark.slow
def test_health_fails_until_a_league_that_stopped_is_published(contest, database, monkeypatch):
    monkeypatch.setattr(worker, "RETRY_SECONDS", 0.1)
    change_settings(contest.folder, games_per_hour=1)
    accepted_without_check(contest, database, invited(contest, database, "ada"))
    (contest.folder / "ladder").touch()
    with ContestWorker(contest, threads=1):
        assert wait_until(contest.problems) == ["A ladder league cannot be played."]
        (contest.folder / "ladder").unlink()
        wait_until(lambda: not contest.problems())
        assert league_queries.recent_leagues(database).leagues
