"""The only place where a request's body is read. Its limits hold while it streams."""

from __future__ import annotations

import asyncio
import shutil
import time
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.types import Message

from doubloon_rules.errors import BadInput
from doubloon_tournaments.contest import submissions
from doubloon_tournaments.contest.entrants import Entrant
from doubloon_tournaments.contest.errors import TooLarge, TooOften, TooSlow
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.limits import show_size

WRAPPING = 1 << 20
"""What an upload may be larger than the bot, for the zip's directory and the form's headings."""
SILENCE_SECONDS = 30.0
UPLOAD_SECONDS = 900.0
TRIES_A_MINUTE = 10
Save = Callable[[Request, Path], Awaitable[Path]]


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


class Uploads:
    """Used only on the server's event loop, so it needs no lock."""

    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._under_way: set[int] = set()
        self._tries: dict[int, deque[float]] = defaultdict(lambda: deque(maxlen=TRIES_A_MINUTE))

    async def take(self, request: Request, entrant: Entrant, save: Save) -> submissions.LoggedSubmission:
        size = await run_in_threadpool(self._room_for, entrant)
        complaint = f"The upload is larger than the limit of {show_size(size)} for a bot."
        request = metered(request, size + WRAPPING, complaint, UPLOAD_SECONDS)
        async with self._turn_of(entrant):
            with submissions.place_on_desk(self._contest) as folder:
                upload = await save(request, folder)
                return await run_in_threadpool(submissions.receive, self._contest, entrant, upload)

    def _room_for(self, entrant: Entrant) -> int:
        with self._contest.books() as books:
            submissions.check_may_submit(self._contest, books, entrant)
        return self._contest.terms.conditions.limits.size

    @asynccontextmanager
    async def _turn_of(self, entrant: Entrant) -> AsyncIterator[None]:
        tries = self._tries[entrant.id]
        if entrant.id in self._under_way:
            raise TooOften("Another upload of yours is under way. Send this one when that has ended.")
        if len(tries) == TRIES_A_MINUTE and time.monotonic() - tries[0] < 60:
            raise TooOften(
                f"At most {TRIES_A_MINUTE} uploads can begin in a minute. Wait, and send it again."
            )
        tries.append(time.monotonic())
        self._under_way.add(entrant.id)
        try:
            yield
        finally:
            self._under_way.remove(entrant.id)


async def save_body(request: Request, folder: Path) -> Path:
    with (folder / "bot.zip").open("wb") as file:
        async for chunk in request.stream():
            file.write(chunk)
    return folder / "bot.zip"


async def save_form(request: Request, folder: Path) -> Path:
    async with request.form(max_files=1, max_fields=1) as form:
        sent = form.get("bot")
        if not isinstance(sent, UploadFile) or not sent.filename:
            raise BadInput("Choose a file first: a .py file, or a .zip of the bot's folder.")
        # The sender's name for the file is never used as a path.
        path = folder / ("bot.py" if sent.filename.lower().endswith(".py") else "bot.zip")
        with path.open("wb") as file:
            await run_in_threadpool(shutil.copyfileobj, sent.file, file)
    return path
