"""Turns the contest's errors into HTTP statuses, headers and pages."""

from __future__ import annotations

from collections.abc import Callable

from fastapi import Response
from starlette.concurrency import run_in_threadpool

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest import errors

_STATUSES = {
    errors.Unauthorized: 401,
    errors.Forbidden: 403,
    errors.NoTeam: 403,
    errors.WrongCode: 403,
    errors.NotFound: 404,
    errors.TooSlow: 408,
    errors.Gone: 410,
    errors.TooLarge: 413,
    errors.TooManyRequests: 429,
}


def status_of(error: BadInput) -> int:
    """Returns the status of the response that refuses a request with this error."""
    return _STATUSES.get(type(error), 400)


def headers_of(error: BadInput) -> dict[str, str]:
    """Returns the headers that HTTP expects with the error's status."""
    if isinstance(error, errors.TooManyRequests) and error.retry_after:
        return {"Retry-After": str(error.retry_after)}
    return {"WWW-Authenticate": "Bearer"} if isinstance(error, errors.Unauthorized) else {}


async def show_form_error(error: BadInput, render: Callable[..., Response]) -> Response:
    """Returns the form's page again, with the error. `render` takes a `status` and a `message`."""
    response = await run_in_threadpool(render, status=status_of(error), message=str(error))
    response.headers.update(headers_of(error))
    return response
