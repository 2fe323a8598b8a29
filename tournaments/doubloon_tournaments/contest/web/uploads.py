"""The only place where a request's body is read. Its limits hold while it streams."""

from __future__ import annotations

import asyncio
import shutil
import time
import zipfile
from collections import defaultdict, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from pathlib import Path

from fastapi import Request
from python_multipart.exceptions import FormParserError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.types import Message

from doubloon_common.errors import BadInput
from doubloon_common.formatting import show_size
from doubloon_tournaments.contest import submissions
from doubloon_tournaments.contest.entrants import Entrant, token_hash
from doubloon_tournaments.contest.errors import TooLarge, TooManyRequests, TooSlow, Unauthorized
from doubloon_tournaments.contest.folder import Contest

WRAPPING = 1 << 20
"""What an upload may be larger than the bot, for the zip's directory and the form's headings."""
SILENCE_SECONDS = 30.0
UPLOAD_SECONDS = 900.0
TRIES_A_MINUTE = 10
_HOW_TO_SEND = (
    "Send one .py file, or a .zip of the bot's folder; with curl, as in -F bot=@my_bot.zip. "
    "This did not count as a submission."
)


def metered(request: Request, most: int, complaint: str, seconds: float = SILENCE_SECONDS) -> Request:
    """The same request, whose body cannot be longer or slower than this."""
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and (len(declared) > 18 or int(declared) > most):
        raise TooLarge(complaint)
    left, deadline = most, time.monotonic() + seconds

    async def receive() -> Message:
        nonlocal left
        try:
            async with asyncio.timeout(min(SILENCE_SECONDS, deadline - time.monotonic())):
                message = await request.receive()
        except TimeoutError:
            raise TooSlow("The upload stalled, or took too long. Send it again.") from None
        left -= len(message.get("body", b""))
        if left < 0:
            raise TooLarge(complaint)
        return message

    return Request(request.scope, receive)


class _TimedBody:
    """Notes when the last byte came. In a rush, a thread to store the upload may be long in coming."""

    arrived: datetime

    def __init__(self, request: Request, place: Path) -> None:
        self._request, self._place = request, place

    async def receive(self) -> Message:
        message = await self._request.receive()
        if not message.get("more_body"):
            self.arrived = submissions.mark_arrival(self._place)
        return message


class Uploads:
    """Used only on the server's event loop, so it needs no lock."""

    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._under_way: set[int] = set()
        self._tries: dict[int, deque[float]] = defaultdict(lambda: deque(maxlen=TRIES_A_MINUTE))

    async def take(self, request: Request, entrant: Entrant) -> submissions.LoggedSubmission:
        size, token = await run_in_threadpool(self._admit, entrant)
        complaint = f"The upload is larger than the limit of {show_size(size)} for a bot."
        request = metered(request, size + WRAPPING, complaint, UPLOAD_SECONDS)
        async with self._turn_of(entrant):
            with submissions.scratch_folder(self._contest) as folder:
                body = _TimedBody(request, folder)
                upload = await save_upload(Request(request.scope, body.receive), folder)
                return await run_in_threadpool(self._store, entrant, token, upload, body.arrived)

    def _admit(self, entrant: Entrant) -> tuple[int, bytes]:
        """Returns how large the bot may be, and the hash of the token that sends it."""
        with self._contest.database() as database:
            submissions.check_may_submit(self._contest, database, entrant)
            return self._contest.settings.conditions.limits.size, token_hash(database, entrant)

    def _store(
        self, entrant: Entrant, token: bytes, upload: Path, arrived: datetime
    ) -> submissions.LoggedSubmission:
        with self._contest.database() as database:
            if token_hash(database, entrant) != token:
                raise Unauthorized(
                    "Your token was replaced during the upload. Send it again with the new one."
                )
        return submissions.receive(self._contest, entrant, upload, arrived)

    @asynccontextmanager
    async def _turn_of(self, entrant: Entrant) -> AsyncIterator[None]:
        tries = self._tries[entrant.id]
        if entrant.id in self._under_way:
            raise TooManyRequests("Another upload of yours is under way. Send this one when that has ended.")
        if len(tries) == TRIES_A_MINUTE and time.monotonic() - tries[0] < 60:
            raise TooManyRequests(
                f"At most {TRIES_A_MINUTE} uploads can begin in a minute. Wait, and send it again."
            )
        tries.append(time.monotonic())
        self._under_way.add(entrant.id)
        try:
            yield
        finally:
            self._under_way.remove(entrant.id)


async def save_upload(request: Request, folder: Path) -> Path:
    """What is not even a zip or a Python file is a slip in the sending, and so costs no submission."""
    is_form = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
    path = await (_save_form if is_form else _save_body)(request, folder)
    if path.suffix == ".zip" and not await run_in_threadpool(_is_zip, path):
        raise BadInput(f"What arrived is not a zip. {_HOW_TO_SEND}")
    return path


async def _save_body(request: Request, folder: Path) -> Path:
    with (folder / "bot.zip").open("wb") as file:
        async for chunk in request.stream():
            file.write(chunk)
    return folder / "bot.zip"


async def _save_form(request: Request, folder: Path) -> Path:
    try:
        form = await request.form(max_files=1, max_fields=10)
    except (HTTPException, FormParserError):
        raise BadInput(f"The form is damaged, or holds too much. {_HOW_TO_SEND}") from None
    try:
        sent = next((part for part in form.values() if isinstance(part, UploadFile)), None)
        if sent is None or not sent.filename:
            raise BadInput(f"The form holds no file. {_HOW_TO_SEND}")
        # The sender's name for the file is never used as a path.
        path = folder / ("bot.py" if sent.filename.lower().endswith(".py") else "bot.zip")
        with path.open("wb") as file:
            await run_in_threadpool(shutil.copyfileobj, sent.file, file)
        return path
    finally:
        await form.close()


def _is_zip(path: Path) -> bool:
    try:
        return zipfile.is_zipfile(path)
    except zipfile.BadZipFile:
        # Some Pythons raise this for a zip that they cannot read. Its verdict will say why.
        return True
