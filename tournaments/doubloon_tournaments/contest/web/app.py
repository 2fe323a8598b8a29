"""Builds the FastAPI application, and turns errors into JSON responses or error pages."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from doubloon import __version__
from doubloon_common.errors import BadInput
from doubloon_tournaments.contest import errors
from doubloon_tournaments.contest.background_audit import BackgroundAudit
from doubloon_tournaments.contest.folder import Contest, log
from doubloon_tournaments.contest.web import (
    account_pages,
    api,
    bot_pages,
    entrant_pages,
    guide_pages,
    metrics,
    pages,
    replay_pages,
    sign_in_pages,
)
from doubloon_tournaments.contest.web.admin import contest_pages, review_pages, team_pages
from doubloon_tournaments.contest.web.layout import page
from doubloon_tournaments.contest.web.middleware import SecurityMiddleware
from doubloon_tournaments.contest.web.passwords import Passwords
from doubloon_tournaments.contest.web.rate_limits import RateLimiter, RateLimitMiddleware
from doubloon_tournaments.contest.web.refusals import headers_of, status_of
from doubloon_tournaments.contest.web.uploads import Uploads

PAGE_ROUTERS = (
    pages.router,
    guide_pages.router,
    entrant_pages.router,
    replay_pages.router,
    bot_pages.router,
    sign_in_pages.router,
    account_pages.router,
    contest_pages.router,
    team_pages.router,
    review_pages.router,
    metrics.router,
)


@dataclass(frozen=True)
class Refusal:
    """The body of every error response from the API."""

    error: str


def make_app(contest: Contest, is_working: Callable[[], bool]) -> FastAPI:
    """Returns the contest's application. The health route calls `is_working` to check the worker."""
    # FastAPI's documentation pages are turned off, because they load scripts from other sites.
    title, openapi_url = "Doubloon contest", f"{api.PREFIX}/openapi.json"
    app = FastAPI(title=title, version=__version__, openapi_url=openapi_url, docs_url=None, redoc_url=None)
    app.state.contest, app.state.uploads, app.state.is_working = contest, Uploads(contest), is_working
    app.state.limiter, app.state.passwords = RateLimiter(), Passwords()
    app.state.audits = BackgroundAudit(contest)
    app.state.metrics = metrics.Metrics(contest, is_working)
    app.include_router(api.router, responses={"4XX": {"model": Refusal}})
    for router in PAGE_ROUTERS:
        app.include_router(router)
    _add_head_routes(app, api.router, *PAGE_ROUTERS)
    app.add_middleware(RateLimitMiddleware, contest, app.state.limiter)
    app.add_middleware(SecurityMiddleware)
    app.add_middleware(metrics.MetricsMiddleware, app.state.metrics)
    for kind in BadInput, HTTPException, RequestValidationError, ClientDisconnect, OSError, sqlite3.Error:
        app.add_exception_handler(kind, _error_response)
    return app


def _add_head_routes(app: FastAPI, *routers: APIRouter) -> None:
    """Adds the HEAD routes that monitors use and FastAPI leaves out. uvicorn drops the body."""
    for router in routers:
        for route in router.routes:
            if isinstance(route, APIRoute) and route.methods == {"GET"}:
                app.add_api_route(route.path, route.endpoint, methods=["HEAD"], include_in_schema=False)


def _error_response(request: Request, error: Exception) -> Response:
    status, message = _status_and_message(error)
    if request.url.path.startswith(("/api/", "/metrics")):
        response: Response = JSONResponse(vars(Refusal(message)), status)
    elif status == 401:
        response = sign_in_pages.ask_to_sign_in(request.app.state.contest, request)
    elif isinstance(error, errors.NoTeam) and request.method in ("GET", "HEAD"):
        response = RedirectResponse("/account", 303)
    elif status == 405 and request.method in ("GET", "HEAD"):
        # The address is that of a form which was refused, and is now being reloaded.
        area = re.match(r"/\w+(?=/)", request.url.path)
        response = RedirectResponse(area[0] if area else "/", 303)
    else:
        response = page(request.app.state.contest, "error.html", status, message=message)
    if isinstance(error, BadInput) and response.status_code == status:
        response.headers.update(headers_of(error))
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _status_and_message(error: Exception) -> tuple[int, str]:
    if isinstance(error, BadInput):
        return status_of(error), str(error)
    if isinstance(error, HTTPException):
        status = error.status_code
        return status, "There is nothing at this address." if status == 404 else error.detail
    if isinstance(error, RequestValidationError):
        return 400, f"In this address, the {error.errors()[0]['loc'][-1]} must be a whole number from 1 up."
    if isinstance(error, ClientDisconnect):
        return 400, "The upload was cut off."
    log.error("A request failed: %s", error)
    return 500, "The server failed, perhaps because its disk is full. Try later, or tell the organizer."
