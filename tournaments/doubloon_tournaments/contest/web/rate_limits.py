"""Limits how often requests are made. The limits for one address leave room for a classroom behind it."""

from __future__ import annotations

import ipaddress
import math
import sqlite3
import time
from dataclasses import dataclass

from limits import RateLimitItem, parse
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_count
from doubloon_server.tokens import hash_token
from doubloon_tournaments.contest.errors import TooManyRequests
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.sessions import caller_with_secret
from doubloon_tournaments.contest.web.cookies import cookie_name
from doubloon_tournaments.contest.web.refusals import headers_of


@dataclass(frozen=True)
class Limit:
    """A rate, and the words for what it counts."""

    rate: RateLimitItem
    what: str


ALL_REQUESTS = Limit(parse("6000 per 30 seconds"), "requests from your network")
VISITORS_REQUESTS = Limit(parse("600 per 30 seconds"), "requests from visitors on your network")
OWN_REQUESTS = Limit(parse("600 per 30 seconds"), "requests of yours")
ATTEMPTS = Limit(parse("600 per 10 minutes"), "attempts to sign in or sign up from your network")
GUESSES_FROM_ADDRESS = Limit(parse("10 per 10 minutes"), "wrong passwords for this name from your network")
GUESSES = Limit(parse("200 per hour"), "wrong passwords for this name")
WRONG_CODES = Limit(parse("60 per 10 minutes"), "wrong codes from your network")
SIGN_UPS = Limit(parse("300 per hour"), "sign-ups from your network")
TEAM_CHANGES = Limit(parse("5 per hour"), "changes of team")

_MAX_KNOWN_CREDENTIALS = 10_000


class RateLimiter:
    """Counts events in memory, for each limit and key."""

    def __init__(self) -> None:
        self._counts = FixedWindowRateLimiter(MemoryStorage())

    def count(self, limit: Limit, *key: str) -> None:
        """Counts one event. Raises TooManyRequests if it is beyond the limit."""
        if not self._counts.hit(limit.rate, limit.what, *key):
            raise self._refusal(limit, *key)

    def check(self, limit: Limit, *key: str) -> None:
        """Raises TooManyRequests if one more event would be beyond the limit, and counts nothing."""
        if not self._counts.test(limit.rate, limit.what, *key):
            raise self._refusal(limit, *key)

    def clear(self, limit: Limit, *key: str) -> None:
        """Forgets the events that were counted."""
        self._counts.clear(limit.rate, limit.what, *key)

    def _refusal(self, limit: Limit, *key: str) -> TooManyRequests:
        reset_time = self._counts.get_window_stats(limit.rate, limit.what, *key).reset_time
        seconds = max(math.ceil(reset_time - time.time()), 1)
        wait = (
            format_count(seconds, "second")
            if seconds < 60
            else format_count(math.ceil(seconds / 60), "minute")
        )
        return TooManyRequests(f"There have been too many {limit.what}. Try again in {wait}.", seconds)


def network_of(request: Request) -> str:
    """Returns the client's address, which uvicorn has taken from a trusted proxy's header if there is one.

    One IPv6 subscriber has a whole /64 network, so that counts as one address.
    """
    host = request.client.host if request.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host[:50]
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


class RateLimitMiddleware:
    """Limits all requests. Whoever is signed in has a count of their own, which no neighbour can use up."""

    def __init__(self, app: ASGIApp, contest: Contest, limiter: RateLimiter) -> None:
        self._app, self._contest, self._limiter = app, contest, limiter
        self._callers: dict[bytes, str] = {}
        """The caller behind each valid credential that was seen, by its hash. This grants no access."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        try:
            await self._count(Request(scope))
        except TooManyRequests as error:
            # The refusal is not a rendered page, so that a flood costs little.
            if scope["path"].startswith("/api/"):
                app = JSONResponse({"error": str(error)}, 429, headers_of(error))
            else:
                app = PlainTextResponse(str(error), 429, headers_of(error))
        await app(scope, receive, send)

    async def _count(self, request: Request) -> None:
        network = network_of(request)
        if request.scope["path"].startswith("/assets/"):
            self._limiter.count(ALL_REQUESTS, network)
            return
        self._limiter.check(ALL_REQUESTS, network)
        bearer = request.headers.get("authorization", "").partition(" ")[2]
        credential = bearer or request.cookies.get(cookie_name(self._contest))
        if credential and (caller := await self._caller(credential)):
            self._limiter.count(OWN_REQUESTS, caller)
        else:
            self._limiter.count(VISITORS_REQUESTS, network)
        # A refused request is not counted here, or one client's flood would shut out its whole network.
        self._limiter.count(ALL_REQUESTS, network)

    async def _caller(self, credential: str) -> str | None:
        key = hash_token(credential)
        if key not in self._callers and (caller := await run_in_threadpool(self._look_up, credential)):
            if len(self._callers) >= _MAX_KNOWN_CREDENTIALS:
                self._callers.clear()
            self._callers[key] = caller
        return self._callers.get(key)

    def _look_up(self, credential: str) -> str | None:
        try:
            with self._contest.database() as database:
                caller = caller_with_secret(database, credential)
        except (BadInput, OSError, sqlite3.Error):
            # The route says what is wrong, if it needs a caller or the database.
            return None
        return str(caller.key) if caller else None
