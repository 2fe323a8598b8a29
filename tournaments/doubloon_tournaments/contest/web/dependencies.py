"""What a route can ask for: the contest, and the entrant who has come."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from doubloon_tournaments.contest.entrants import Entrant, holder_of
from doubloon_tournaments.contest.folder import Contest

Number = Annotated[int, Path(ge=1, le=10**15)]
Before = Annotated[int | None, Query(ge=1, le=10**15, description="Only leagues with a lower id.")]
_BEARER = HTTPBearer(auto_error=False)


async def _contest(request: Request) -> Contest:
    contest: Contest = request.app.state.contest
    return contest


ThisContest = Annotated[Contest, Depends(_contest)]


def cookie_name(contest: Contest) -> str:
    """Cookies take no notice of ports, and one host may have several contests."""
    return f"doubloon-{contest.commitment[:8]}"


def _by_header(
    contest: ThisContest, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> Entrant:
    with contest.database() as database:
        return holder_of(database, bearer.credentials if bearer else None)


def _by_cookie(contest: ThisContest, request: Request) -> Entrant:
    with contest.database() as database:
        return holder_of(database, request.cookies.get(cookie_name(contest)))


Caller = Annotated[Entrant, Depends(_by_header)]
"""The API takes no cookie, so no other site can make a browser call it as the entrant."""
Visitor = Annotated[Entrant, Depends(_by_cookie)]
