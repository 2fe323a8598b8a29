"""Signs a browser in and out, by setting the cookie that holds the secret of its session."""

from __future__ import annotations

from fastapi import Request, Response
from starlette.types import Scope

from doubloon_tournaments.contest import sessions
from doubloon_tournaments.contest.folder import Contest, ContestDatabase

_SCOPE_KEY = "doubloon.cookie"
# A user agent also names the browsers and systems that it descends from, so the first match counts.
_BROWSERS = {"Edg": "Edge", "Firefox": "Firefox", "Chrome": "Chrome", "Safari": "Safari"}
_SYSTEMS = ("Android", "iPhone", "iPad", "Windows", "Mac", "Linux")


def cookie_name(contest: Contest) -> str:
    """Returns a cookie name unique to the contest, since cookies ignore ports and a host may run several."""
    return f"doubloon-{contest.commitment[:8]}"


def sign_in(contest: Contest, database: ContestDatabase, request: Request, caller: sessions.Caller) -> None:
    """Replaces the browser's session with a new one, so that a secret known beforehand is of no use."""
    sign_out(contest, database, request)
    secret = sessions.start_session(database, caller, _browser(request.headers.get("user-agent", "")))
    _set_cookie(contest, request, secret, sessions.SESSION_SECONDS)


def sign_out(contest: Contest, database: ContestDatabase, request: Request) -> None:
    """Ends the browser's session, and deletes its cookie."""
    if secret := request.cookies.get(cookie_name(contest)):
        sessions.end_session(database, secret)
        _set_cookie(contest, request, "", 0)


def pending_cookie(scope: Scope) -> str | None:
    """Returns the Set-Cookie header that the response to this request needs, if any."""
    return scope.get(_SCOPE_KEY)


def _set_cookie(contest: Contest, request: Request, value: str, seconds: int) -> None:
    # The middleware adds the header, since a dependency cannot reach a response that its route builds.
    response, secure = Response(), request.url.scheme == "https"
    response.set_cookie(cookie_name(contest), value, seconds, secure=secure, httponly=True, samesite="lax")
    request.scope[_SCOPE_KEY] = response.headers["set-cookie"]


def _browser(user_agent: str) -> str:
    name = next((name for mark, name in _BROWSERS.items() if mark in user_agent), "A browser")
    return next((f"{name} on {system}" for system in _SYSTEMS if system in user_agent), name)
