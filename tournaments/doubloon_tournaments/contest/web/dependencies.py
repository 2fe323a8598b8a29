"""The parameters that FastAPI injects into routes: the contest, and the authenticated entrant."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from doubloon_tournaments.contest.entrants import Entrant, authenticate
from doubloon_tournaments.contest.folder import Contest

Number = Annotated[int, Path(ge=1, le=10**15)]
Before = Annotated[int | None, Query(ge=1, le=10**15, description="Only leagues with a lower id.")]
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _contest(request: Request) -> Contest:
    contest: Contest = request.app.state.contest
    return contest


ThisContest = Annotated[Contest, Depends(_contest)]


def cookie_name(contest: Contest) -> str:
    """Returns a cookie name unique to the contest, since cookies ignore ports and a host may run several."""
    return f"doubloon-{contest.commitment[:8]}"


def entrant_with_token(contest: Contest, token: str | None) -> Entrant:
    """Returns the entrant who owns the token. Raises Unauthorized if it is missing or unknown."""
    with contest.database() as database:
        return authenticate(database, token)


def _by_header(contest: ThisContest, bearer: _Bearer) -> Entrant:
    return entrant_with_token(contest, bearer.credentials if bearer else None)


def _by_cookie(contest: ThisContest, request: Request) -> Entrant:
    return entrant_with_token(contest, request.cookies.get(cookie_name(contest)))


ApiEntrant = Annotated[Entrant, Depends(_by_header)]
"""The owner of the bearer token. The API ignores cookies, so no other site can call it as the entrant."""
PageEntrant = Annotated[Entrant, Depends(_by_cookie)]
"""The owner of the token in the cookie, which the pages use."""
