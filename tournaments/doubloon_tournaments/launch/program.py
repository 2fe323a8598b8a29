"""A bot that is ready to be started: the launcher that a sitting is handed."""

from __future__ import annotations

import json
import os
import re
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from doubloon_server.launcher import BotProcess, CannotStart, Death, Ticket
from doubloon_tournaments.launch.child import Child

BOT_ENVIRONMENT = {
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUNBUFFERED": "1",
    # gRPC's fork handlers can abort the children of a bot that starts a process pool.
    "GRPC_ENABLE_FORK_SUPPORT": "0",
    # A bot has one core.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
PYTHON = "python"
"""As the first word of a command: the interpreter that Doubloon runs on, wherever the bot is started."""


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    folder: Path
    params: Mapping[str, Any] = field(default_factory=dict)

    def start(self, ticket: Ticket) -> BotProcess:
        environment = {
            **os.environ,
            **BOT_ENVIRONMENT,
            "DOUBLOON_REFEREE": ticket.address,
            "DOUBLOON_TOKEN": ticket.token,
            "DOUBLOON_PARAMS": json.dumps(self.params),
            "DOUBLOON_THINKING": str(ticket.thinking_file),
        }
        try:
            return Child(self._words(), self.folder, environment, ticket.output)
        except (FileNotFoundError, PermissionError) as error:
            cure = "Check `run` in its bot.toml, and that the program is installed."
            raise CannotStart(f"Cannot run {shlex.join(self.command)}: {error.strerror}. {cure}") from None

    def postscript(self, death: Death, log_tail: str, *, greeted: bool) -> str:
        lines = [f"Command: {shlex.join(self._words())}"]
        if missing := re.search(r"ModuleNotFoundError: No module named '(\w+)", log_tail):
            lines.append(
                f"Install the package: {sys.executable} -m pip install {missing[1]}\n"
                "For a league, also name it in a requirements.txt in the bot's folder."
            )
        elif self.command[0] == PYTHON and not greeted and death.exit_code == 0:
            lines.append(
                'It never called run. End the file with:\nif __name__ == "__main__":\n    run(MyBot)'
            )
        return "\n".join(lines)

    def _words(self) -> list[str]:
        first, *rest = self.command
        return [sys.executable if first == PYTHON else first, *rest]
