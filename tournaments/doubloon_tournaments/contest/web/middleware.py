"""The middleware that every request passes through."""

from __future__ import annotations

import re
import time
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from doubloon_tournaments.contest.folder import log
from doubloon_tournaments.contest.web.cookies import pending_cookie

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; object-src 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, a browser would hide the origin of our own forms too.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_POSSIBLE_TOKEN = re.compile(r"[0-9a-f]{16,}", re.IGNORECASE)


class SecurityMiddleware:
    """Rejects forms posted from other sites, adds security headers and the cookie, and logs each request."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.monotonic(), 500

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if cookie := pending_cookie(scope):
                    headers.append("Set-Cookie", cookie)
            await send(message)

        app = self._app
        if scope["method"] not in ("GET", "HEAD") and _is_from_another_site(Headers(scope=scope)):
            app = JSONResponse({"error": "Another site cannot send this. Use the contest's own pages."}, 403)
        try:
            await app(scope, receive, send_with_headers)
        finally:
            # The log omits the query, and anything in the path that could be a misplaced token.
            request_line = _POSSIBLE_TOKEN.sub("...", ascii(f"{scope['method']} {scope['path'][:300]}")[1:-1])
            client = ascii((scope.get("client") or "-")[0][:50])[1:-1]
            log.info("%s %s %d %.0f ms", client, request_line, status, (time.monotonic() - started) * 1000)


def _is_from_another_site(headers: Headers) -> bool:
    """Checks Sec-Fetch-Site, which browsers send over HTTPS and to localhost, or else a form's Origin."""
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] not in ("same-origin", "none")
    try:
        return "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
    except ValueError:
        return True
