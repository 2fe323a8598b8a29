"""The server's thread for the finals. It plays them on request, and keeps their report current."""

from __future__ import annotations

from contextlib import suppress
from threading import Thread
from typing import Self

from doubloon_common.stop import Stopped, StopToken
from doubloon_server.progress import Notice, ProgressEvent, RunObserver
from doubloon_tournaments.contest.deadlines import last_extension
from doubloon_tournaments.contest.finals import run_finals
from doubloon_tournaments.contest.finals_report import refresh_report
from doubloon_tournaments.contest.folder import Contest, ContestDatabase, log, log_failure
from doubloon_tournaments.runner.pool import STOP_TIMEOUT, LocalPool
from doubloon_tournaments.store.games import escape_surrogates

POLL_SECONDS = 1.0
RETRY_SECONDS = 20.0


class _LogObserver(RunObserver):
    def notify(self, event: ProgressEvent) -> None:
        if isinstance(event, Notice):
            (log.warning if event.is_warning else log.info)("Finals: %s", event.text)


class FinalsRunner:
    """Runs its thread for the length of a `with` block. A request to play survives a restart."""

    def __init__(self, contest: Contest, jobs: int) -> None:
        self._contest, self._jobs, self._stop = contest, jobs, StopToken()
        self._thread = Thread(target=self._work, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._thread.join(STOP_TIMEOUT)

    def _work(self) -> None:
        while not self._stop.is_set():
            try:
                with suppress(Stopped), self._contest.database() as database:
                    while not self._stop.is_set():
                        self._do_what_is_due(database)
                        self._stop.wait(POLL_SECONDS)
            except Exception as error:
                log_failure("A task of the finals failed, and will be tried again.", error)
                self._stop.wait(RETRY_SECONDS)

    def _do_what_is_due(self, database: ContestDatabase) -> None:
        requests, pinned_at = database.execute("SELECT finals_requests, pinned_at FROM contest").fetchone()
        if requests and not last_extension(self._contest, database):
            # A request that was made during the run stays pending, since it may have added games.
            query = "UPDATE contest SET finals_requests = finals_requests - ?, finals_error = ?"
            database.execute(query, (requests, self._play()))
        elif pinned_at:
            refresh_report(self._contest, database)

    def _play(self) -> str | None:
        """Plays the finals, and returns the reason if they stopped before their end."""
        observer = _LogObserver()
        try:
            with LocalPool(self._jobs, RunObserver(), self._stop) as pool:
                run_finals(self._contest, pool, observer)
        except Exception as error:
            if self._stop.is_set():
                raise Stopped from error
            log_failure("The work on the finals has stopped.", error)
            return escape_surrogates(str(error)) or type(error).__name__
        observer.info("They have ended.")
        return None
