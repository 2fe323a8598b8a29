"""Runs `doubloon audit` for the server in a separate process, since an audit can compute for minutes."""

from __future__ import annotations

import atexit
import json
import subprocess
import sys
from dataclasses import dataclass, replace
from threading import Lock, Thread
from typing import Any

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest.actions import log_action
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.store.store import now


@dataclass(frozen=True)
class AuditRun:
    """One run of the audit. It is under way until it has a result or an error."""

    started_at: str
    result: dict[str, Any] | None = None
    """What `doubloon audit --json` printed."""
    error: str | None = None

    @property
    def is_running(self) -> bool:
        """Whether the audit has yet to end."""
        return self.result is None and self.error is None


class BackgroundAudit:
    """Runs one audit at a time, and keeps the latest in memory."""

    def __init__(self, contest: Contest) -> None:
        self._contest, self._lock = contest, Lock()
        self.latest: AuditRun | None = None

    def start(self, database: ContestDatabase, who: str) -> None:
        """Starts an audit, and returns at once. Raises BadInput if one is under way."""
        with self._lock:
            if self.latest and self.latest.is_running:
                raise BadInput("An audit is already under way. Wait for its result.")
            log_action(database, who, "Started an audit.")
            self.latest = AuditRun(now())
            Thread(target=self._run, args=(self.latest,), daemon=True).start()

    def _run(self, run: AuditRun) -> None:
        folder = self._contest.folder.absolute()
        command = [sys.executable, "-P", "-m", "doubloon_tournaments", "audit", str(folder), "--json"]
        try:
            process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        except OSError as error:
            self.latest = replace(run, error=f"Its process could not be started: {error.strerror}.")
            return
        atexit.register(process.kill)
        output, errors = process.communicate()
        atexit.unregister(process.kill)
        try:
            self.latest = replace(run, result=json.loads(output))
        except ValueError:
            reason = errors.decode(errors="replace").strip()
            self.latest = replace(run, error=reason or f"Its process exited with code {process.returncode}.")
