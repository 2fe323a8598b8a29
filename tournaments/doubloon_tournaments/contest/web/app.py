"""Builds the FastAPI application, and turns errors into JSON responses or error pages."""

from __future__ import annotations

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
from doubloon_tournaments.contest.folder import Contest, log
from doubloon_tournaments.contest.web import api, guide_pages, pages
from doubloon_tournaments.contest.web.layout import page
from doubloon_tournaments.contest.web.middleware import SecurityMiddleware
from doubloon_tournaments.contest.web.uploads import Uploads

_STATUSES = {
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.TooSlow: 408,
    errors.Gone: 410,
    errors.TooLarge: 413,
    errors.TooManyRequests: 429,
}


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
    app.include_router(api.router, responses={"4XX": {"model": Refusal}})
    app.include_router(pages.router)
    app.include_router(guide_pages.router)
    _add_head_routes(app, api.router, pages.router, guide_pages.router)
    app.add_middleware(SecurityMiddleware)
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
    if request.url.path.startswith("/api/"):
        response: Response = JSONResponse(vars(Refusal(message)), status)
    elif status == 401 and request.method in ("GET", "HEAD"):
        response = RedirectResponse("/sign-in", 303)
    else:
        template = "sign-in.html" if status == 401 else "error.html"
        response = page(request.app.state.contest, template, status, message=message)
    if response.status_code == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _status_and_message(error: Exception) -> tuple[int, str]:
    if isinstance(error, BadInput):
        return _STATUSES.get(type(error), 400), str(error)
    if isinstance(error, HTTPException):
        status = error.status_code
        return status, "There is nothing at this address." if status == 404 else error.detail
    if isinstance(error, RequestValidationError):
        return 400, f"In this address, the {error.errors()[0]['loc'][-1]} must be a whole number from 1 up."
    if isinstance(error, ClientDisconnect):
        return 400, "The upload was cut off."
    log.error("A request failed: %s", error)
    return 500, "The server failed, perhaps because its disk is full. Try later, or tell the organizer."
