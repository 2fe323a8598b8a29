"""The parameters that FastAPI injects into routes: the contest, and who makes the request."""

from __future__ import annotations

from typing import Annotated

from fastapi import Depends, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from doubloon_tournaments.contest.entrants import Entrant, authenticate
from doubloon_tournaments.contest.errors import Forbidden, NoTeam, Unauthorized
from doubloon_tournaments.contest.folder import MAX_ID, Contest
from doubloon_tournaments.contest.people import Person
from doubloon_tournaments.contest.sessions import Caller, caller_with_session, caller_with_token
from doubloon_tournaments.contest.web.cookies import cookie_name, sign_in

Number = Annotated[int, Path(ge=1, le=MAX_ID)]
Before = Annotated[int | None, Query(ge=1, le=MAX_ID, description="Only leagues with a lower id.")]
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def _contest(request: Request) -> Contest:
    contest: Contest = request.app.state.contest
    return contest


ThisContest = Annotated[Contest, Depends(_contest)]


def _by_header(contest: ThisContest, request: Request, bearer: _Bearer) -> Caller:
    """Returns the owner of the bearer token. Raises Unauthorized if it is missing or unknown."""
    token = request.state.secret = bearer.credentials if bearer else None
    with contest.database() as database:
        return caller_with_token(database, token)


def _by_cookie(contest: ThisContest, request: Request) -> Caller | None:
    """Returns who is signed in, or None for a visitor."""
    secret = request.state.secret = request.cookies.get(cookie_name(contest))
    if not secret:
        return None
    with contest.database() as database:
        if caller := caller_with_session(database, secret):
            return caller
        # In the first release the cookie was the team's token. It is exchanged for a session.
        try:
            caller = Caller(None, authenticate(database, secret))
        except Unauthorized:
            return None
        sign_in(contest, database, request, caller)
        return caller


OptionalCaller = Annotated[Caller | None, Depends(_by_cookie)]
"""Whoever the browser is signed in as, or None."""


async def _signed_in(caller: OptionalCaller) -> Caller:
    if caller is None:
        raise Unauthorized("You are not signed in.")
    return caller


PageCaller = Annotated[Caller, Depends(_signed_in)]
"""Whoever the browser is signed in as. A visitor is sent to the sign-in page."""
_ApiCaller = Annotated[Caller, Depends(_by_header)]


def _team(caller: Caller) -> Entrant:
    if caller.entrant is None:
        raise NoTeam("You are in no team. Create or join one at /account.")
    return caller.entrant


def _organizer(caller: Caller) -> Person:
    if caller.person is None or not caller.person.organizer:
        raise Forbidden("This is only for the contest's organizers.")
    return caller.person


async def _api_entrant(caller: _ApiCaller) -> Entrant:
    return _team(caller)


async def _page_entrant(caller: PageCaller) -> Entrant:
    return _team(caller)


async def _api_organizer(caller: _ApiCaller) -> Person:
    return _organizer(caller)


async def _page_organizer(caller: PageCaller) -> Person:
    return _organizer(caller)


ApiEntrant = Annotated[Entrant, Depends(_api_entrant)]
"""The team of the bearer token. The API ignores cookies, so no other site can call it as the entrant."""
PageEntrant = Annotated[Entrant, Depends(_page_entrant)]
"""The team of whoever the browser is signed in as."""
ApiOrganizer = Annotated[Person, Depends(_api_organizer)]
"""The organizer whose own token is the bearer token."""
PageOrganizer = Annotated[Person, Depends(_page_organizer)]
"""The organizer whom the browser is signed in as."""
