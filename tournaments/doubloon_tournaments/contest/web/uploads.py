"""Receives uploads. Every request body is read through here, and its limits are enforced while it streams."""

from __future__ import annotations

import asyncio
import shutil
import time
import zipfile
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from fastapi import Request
from python_multipart.exceptions import FormParserError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import Message

from doubloon_common.errors import BadInput
from doubloon_common.formatting import format_size
from doubloon_tournaments.config.names import sanitized_name
from doubloon_tournaments.contest import submissions
from doubloon_tournaments.contest.entrants import Entrant
from doubloon_tournaments.contest.errors import TooLarge, TooManyRequests, TooSlow, Unauthorized
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.sessions import caller_with_secret
from doubloon_tournaments.contest.submissions import LoggedSubmission

PACKAGING_ALLOWANCE = 1 << 20
"""The bytes by which an upload may exceed the bot's size limit, for the zip's index and form headers."""
STALL_TIMEOUT = 30.0
UPLOAD_TIMEOUT = 900.0
MAX_UPLOADS_PER_MINUTE = 10
_HOW_TO_SEND = "Send one .py file, or a .zip of the bot's folder{}. This did not count as a submission."
_WITH_CURL = "; with curl, as in -F bot=@my_bot.zip"


def with_body_limits(request: Request, limit: int, too_large: str, timeout: float = STALL_TIMEOUT) -> Request:
    """Wraps a request so that reading its body raises TooLarge past `limit` bytes, or TooSlow on a timeout.

    `too_large` is the message of the TooLarge error.
    """
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and (len(declared) > 18 or int(declared) > limit):
        raise TooLarge(too_large)
    left, deadline = limit, time.monotonic() + timeout

    async def receive() -> Message:
        nonlocal left
        try:
            async with asyncio.timeout(min(STALL_TIMEOUT, deadline - time.monotonic())):
                message = await request.receive()
        except TimeoutError:
            raise TooSlow("The upload stalled, or took too long. Send it again.") from None
        left -= len(message.get("body", b""))
        if left < 0:
            raise TooLarge(too_large)
        return message

    return Request(request.scope, receive)


class SavedUpload(NamedTuple):
    """Where an upload was saved, and what its sender called the file, if it came in a form."""

    path: Path
    name: str | None


class _TimedBody:
    """Records when a body's last byte arrived. Under load, the upload may be stored much later."""

    arrived: datetime

    def __init__(self, request: Request, folder: Path) -> None:
        self._request, self._folder = request, folder

    async def receive(self) -> Message:
        message = await self._request.receive()
        if not message.get("more_body"):
            self.arrived = submissions.mark_arrival(self._folder)
        return message


class Uploads:
    """Receives uploads and limits their rate. Only the server's event loop uses it, so it needs no lock."""

    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._uploading: set[int] = set()
        self._start_times: dict[int, deque[float]] = defaultdict(lambda: deque(maxlen=MAX_UPLOADS_PER_MINUTE))

    async def receive(
        self, request: Request, entrant: Entrant, *, from_browser: bool = False
    ) -> LoggedSubmission:
        """Reads the bot from the request's body, and stores it as a submission of the entrant's.

        A browser gets no advice on curl, and a form that it sends twice counts as one submission.
        """
        size = await run_in_threadpool(self._authorize, entrant)
        too_large = f"The upload is larger than the limit of {format_size(size)} for a bot."
        request = with_body_limits(request, size + PACKAGING_ALLOWANCE, too_large, UPLOAD_TIMEOUT)
        watched = self._contest.failures.watch("upload", expected=(BadInput, ClientDisconnect))
        with self._rate_limited(entrant), watched, submissions.scratch_folder(self._contest) as folder:
            body = _TimedBody(request, folder)
            upload = await save_upload(Request(request.scope, body.receive), folder, from_browser)
            secret = request.state.secret
            return await run_in_threadpool(self._store, entrant, secret, upload, body.arrived, from_browser)

    def _authorize(self, entrant: Entrant) -> int:
        """Raises unless the entrant may submit. Returns the size limit."""
        with self._contest.database() as database:
            submissions.check_may_submit(self._contest, database, entrant)
            return self._contest.settings.conditions.limits.size

    def _store(
        self, entrant: Entrant, secret: str, upload: SavedUpload, arrived: datetime, from_browser: bool
    ) -> LoggedSubmission:
        """Stores the upload, if the token or session that it began with still belongs to the entrant."""
        with self._contest.database() as database:
            caller = caller_with_secret(database, secret)
        if not (caller and caller.entrant and caller.entrant.id == entrant.id):
            raise Unauthorized("Your token was replaced during the upload. Retry with the new one.")
        return submissions.receive(self._contest, entrant, upload.path, arrived, upload.name, from_browser)

    @contextmanager
    def _rate_limited(self, entrant: Entrant) -> Iterator[None]:
        starts = self._start_times[entrant.id]
        if entrant.id in self._uploading:
            raise TooManyRequests("Another upload of yours is under way. Send this one when that has ended.")
        if len(starts) == MAX_UPLOADS_PER_MINUTE and time.monotonic() - starts[0] < 60:
            raise TooManyRequests(f"The limit is {MAX_UPLOADS_PER_MINUTE} uploads a minute. Wait, and retry.")
        starts.append(time.monotonic())
        self._uploading.add(entrant.id)
        try:
            yield
        finally:
            self._uploading.remove(entrant.id)


async def save_upload(request: Request, folder: Path, from_browser: bool = False) -> SavedUpload:
    """Saves the uploaded file in `folder`.

    Raises BadInput if it is neither a zip nor a Python file. That is a mistake in the request rather than in
    the bot, so it does not count as a submission.
    """
    is_form = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
    advice = _HOW_TO_SEND.format("" if from_browser else _WITH_CURL)
    upload = await (_save_form(request, folder, advice) if is_form else _save_body(request, folder))
    if upload.path.suffix == ".zip" and not await run_in_threadpool(_is_zip, upload.path):
        raise BadInput(f"The upload is not a zip. {advice}")
    return upload


async def _save_body(request: Request, folder: Path) -> SavedUpload:
    with (folder / "bot.zip").open("wb") as file:
        async for chunk in request.stream():
            file.write(chunk)
    return SavedUpload(folder / "bot.zip", None)


async def _save_form(request: Request, folder: Path, advice: str) -> SavedUpload:
    try:
        async with request.form(max_files=1, max_fields=10) as form:
            uploaded = next((part for part in form.values() if isinstance(part, UploadFile)), None)
            if uploaded is None or not uploaded.filename:
                raise BadInput(f"The form contains no file. {advice}")
            # The sender's name for the file is never used as a path.
            path = folder / ("bot.py" if uploaded.filename.lower().endswith(".py") else "bot.zip")
            with path.open("wb") as file:
                await run_in_threadpool(shutil.copyfileobj, uploaded.file, file)
            return SavedUpload(path, sanitized_name(PureWindowsPath(uploaded.filename).name))
    except (HTTPException, FormParserError):
        raise BadInput(f"The form is malformed, or has too many parts. {advice}") from None


def _is_zip(path: Path) -> bool:
    try:
        return zipfile.is_zipfile(path)
    except zipfile.BadZipFile:
        # Some Python versions raise this for a zip that they cannot read. The verdict will give the reason.
        return True
