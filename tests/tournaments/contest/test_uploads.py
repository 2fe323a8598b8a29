import asyncio

import pytest
from fastapi import Request

from doubloon_tournaments.contest.errors import TooSlow
from doubloon_tournaments.contest.web import uploads


@pytest.mark.parametrize(("pause", "silence", "seconds"), [(1000, 0.01, 1000), (0.001, 1000, 0.01)])
def test_a_body_that_stalls_or_trickles_is_given_up(monkeypatch, pause, silence, seconds):
    async def receive():
        await asyncio.sleep(pause)
        return {"type": "http.request", "body": b"x", "more_body": True}

    monkeypatch.setattr(uploads, "SILENCE_SECONDS", silence)
    request = uploads.metered(Request({"type": "http", "headers": []}, receive), 1000, "Too large.", seconds)
    with pytest.raises(TooSlow):
        asyncio.run(request.body())
