"""Reads the text fields of a posted form."""

from __future__ import annotations

from collections import defaultdict
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Request

from doubloon_tournaments.contest.web.uploads import with_body_limits

MAX_FORM_BYTES = 8192


async def _fields(request: Request) -> dict[str, str]:
    body = await with_body_limits(
        request, MAX_FORM_BYTES, "The form is too long. Shorten what you typed."
    ).body()
    return defaultdict(str, parse_qsl(body.decode(errors="replace")))


Form = Annotated[dict[str, str], Depends(_fields)]
"""The fields of a short form. One that is missing reads as empty."""
