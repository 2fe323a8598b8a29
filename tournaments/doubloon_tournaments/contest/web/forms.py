"""Reads the text fields of a posted form."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Request

from doubloon_tournaments.contest.web.uploads import with_body_limits

MAX_FORM_BYTES = 8192
MAX_LONG_FORM_BYTES = 256 * 1024


def _reader(limit: int) -> Callable[[Request], Awaitable[dict[str, str]]]:
    async def read(request: Request) -> dict[str, str]:
        body = await with_body_limits(request, limit, "The form is too long. Shorten what you typed.").body()
        return defaultdict(str, parse_qsl(body.decode(errors="replace")))

    return read


Form = Annotated[dict[str, str], Depends(_reader(MAX_FORM_BYTES))]
"""The fields of a short form. One that is missing reads as empty."""
LongForm = Annotated[dict[str, str], Depends(_reader(MAX_LONG_FORM_BYTES))]
"""The same for an organizer's form, which can hold an announcement or a list of teams."""
