"""Finds out whether a running contest can still take uploads, check them and play its ladder."""

from __future__ import annotations

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from doubloon_common.formatting import format_size

REMEMBERED_SECONDS = 60.0
"""How long a failed upload or check is reported. It must expire, in case no later one succeeds."""
_MESSAGES = {
    "upload": "The last upload could not be stored.",
    "check": "The last submission could not be checked.",
    "league": "A ladder league cannot be played.",
    "schedule": "The ladder cannot begin a league.",
    "ratings": "The ladder's ratings cannot be updated.",
}


class Failures:
    """The tasks whose last attempt failed through no bot's fault. Threads may share one."""

    def __init__(self) -> None:
        self._until: dict[tuple[str, int], float] = {}

    @contextmanager
    def watch(
        self,
        task: str,
        number: int = 0,
        *,
        seconds: float = REMEMBERED_SECONDS,
        expected: type[Exception] | tuple[type[Exception], ...] = (),
    ) -> Iterator[None]:
        """Notes a failure if the block raises. It counts until the task succeeds or the seconds have passed.

        An `expected` error is neither a failure nor a success.
        """
        try:
            yield
        except expected:
            raise
        except Exception:
            self._until[task, number] = time.monotonic() + seconds
            raise
        self._until.pop((task, number), None)

    def messages(self) -> list[str]:
        """Returns a sentence for each kind of task that fails. They name no path, so anyone may read them."""
        failing = {task for (task, _), until in self._until.copy().items() if time.monotonic() < until}
        return [message for task, message in _MESSAGES.items() if task in failing]


def disk_problem(folders: list[Path], upload_size: int) -> str | None:
    """Returns why an upload of the largest size could not be stored in these folders, or None."""
    # An upload is on the disk twice while it is frozen.
    needed = 2 * upload_size
    try:
        for folder in folders:
            folder.mkdir(exist_ok=True)
            if shutil.disk_usage(folder).free < needed:
                return f"The disk is full: an upload may need {format_size(needed)}. Free some space."
            with tempfile.TemporaryFile(dir=folder, prefix=".", buffering=0) as file:
                file.write(b"\n")
    except OSError as error:
        return f"The contest cannot write to its folder: {error.strerror}."
    return None
