import asyncio
from datetime import UTC, datetime
from unittest.mock import patch

import pytest
from fastapi import Request

from doubloon_tournaments.contest import entrants, submissions
from doubloon_tournaments.contest.errors import Forbidden, TooSlow, Unauthorized
from doubloon_tournaments.contest.web import uploads
from doubloon_tournaments.contest.web.uploads import save_upload
from tests.tournaments.contest.contests import change_settings, invited, zipped


@pytest.mark.parametrize(("pause", "stall_timeout", "seconds"), [(1000, 0.01, 1000), (0.001, 1000, 0.01)])
def test_a_body_that_stalls_or_trickles_is_given_up(monkeypatch, pause, stall_timeout, seconds):
    async def receive():
        await asyncio.sleep(pause)
        return {"type": "http.request", "body": b"x", "more_body": True}

    monkeypatch.setattr(uploads, "STALL_TIMEOUT", stall_timeout)
    request = uploads.with_body_limits(
        Request({"type": "http", "headers": []}, receive), 1000, "Too large.", seconds
    )
    with pytest.raises(TooSlow):
        asyncio.run(request.body())


def upload(contest, entrant, before_last_byte=lambda: None, after_last_byte=lambda: None):
    parts = [b"", zipped({"bot.py": "print('a bot')"})]

    async def receive():
        if len(parts) == 1:
            before_last_byte()
        return {"type": "http.request", "body": parts.pop(), "more_body": bool(parts)}

    async def save(*arguments):
        saved = await save_upload(*arguments)
        after_last_byte()
        return saved

    with contest.database() as database:
        token = entrants.replace_token(database, entrant.name)[1]
    request = Request({"type": "http", "headers": [], "state": {"secret": token}}, receive)
    with patch.object(uploads, "save_upload", save):
        return asyncio.run(uploads.Uploads(contest).receive(request, entrant))


def close(contest):
    change_settings(contest.folder, deadline=datetime.now(UTC).isoformat())


def test_an_upload_is_in_time_by_its_last_byte_however_late_it_is_stored(contest, database):
    def close_and_look():
        close(contest)
        assert submissions.any_being_stored(contest)

    assert (
        upload(contest, invited(contest, database, "ada"), after_last_byte=close_and_look).status == "waiting"
    )
    assert not submissions.any_being_stored(contest)


def test_an_upload_that_only_began_in_time_is_late(contest, database):
    with pytest.raises(Forbidden, match="closed"):
        upload(contest, invited(contest, database, "ada"), before_last_byte=lambda: close(contest))


def test_a_token_that_is_replaced_does_not_finish_its_upload(contest, database):
    ada = invited(contest, database, "ada")
    with pytest.raises(Unauthorized):
        upload(contest, ada, before_last_byte=lambda: entrants.replace_token(database, "ada"))
    assert not submissions.waiting(database)
