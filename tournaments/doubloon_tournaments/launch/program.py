"""A bot that is ready to be started: the launcher that a sitting is handed."""

from __future__ import annotations

import json
import os
import shlex
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubloon_server.launcher import BotProcess, CannotStart, ProcessExit, StartInfo
from doubloon_tournaments.launch.advice import advice_for
from doubloon_tournaments.launch.manifest import PYTHON
from doubloon_tournaments.launch.process import ChildProcess
from doubloon_tournaments.launch.shadowed_modules import rename_advice, shadowed_modules

if TYPE_CHECKING:
    from doubloon_tournaments.launch.sandbox.protections import Sandbox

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


def inherited_environment() -> dict[str, str]:
    """What a bot outside the sandbox gets of ours. Our own settings are for another referee or a contest:
    their tokens are not the bot's to know, and DOUBLOON_TLS would keep it from connecting."""
    return {name: value for name, value in os.environ.items() if not name.startswith("DOUBLOON_")}


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    folder: Path
    params: Mapping[str, Any] = field(default_factory=dict)
    packages: Path | None = None
    """Where its requirements were installed."""
    memory: int | None = None
    sandbox: Sandbox | None = None
    """None for a bot that is run in place."""
    hash: str | None = None
    """Of its frozen copy, by which another machine can make the same program."""

    def start(self, start_info: StartInfo) -> BotProcess:
        return self._spawn(self._environment(start_info), start_info.output, start_info)

    def _environment(self, start_info: StartInfo) -> dict[str, str]:
        return BOT_ENVIRONMENT | {
            "DOUBLOON_REFEREE": start_info.address,
            "DOUBLOON_TOKEN": start_info.token,
            "DOUBLOON_PARAMS": json.dumps(self.params),
            "DOUBLOON_THINKING": str(start_info.thinking_file),
        }

    def start_build(self, output: Callable[[bytes], None]) -> ChildProcess:
        """Runs the command with no referee, and lets it write in its folder."""
        return self._spawn(BOT_ENVIRONMENT, output, None)

    def _spawn(
        self, environment: dict[str, str], output: Callable[[bytes], None], start_info: StartInfo | None
    ) -> ChildProcess:
        if self._walled:
            from doubloon_tournaments.launch.sandbox.process import SandboxedCommand, SandboxedProcess

            assert self.sandbox is not None and self.memory is not None
            command = SandboxedCommand(self.sandbox, self.command, self.folder, self.memory, self.packages)
            return SandboxedProcess(command, environment, output, start_info)
        environment = inherited_environment() | environment
        if self.packages is not None:
            search = [str(self.packages), os.environ.get("PYTHONPATH", "")]
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, search))
        try:
            if self.memory is None:
                return ChildProcess(self._words(), self.folder, environment, output)
            from doubloon_tournaments.launch.memory_limit import MemoryLimitedProcess

            process = MemoryLimitedProcess(self._words(), self.folder, environment, output)
        except OSError as error:
            raise self._cannot_run(error) from None
        process.watch_memory(self.memory)
        return process

    def _cannot_run(self, error: OSError) -> Exception:
        # Only a failure to run the program names a file. Any other is the machine's.
        if error.filename is None:
            return error
        cure = "Check its bot.toml, and that the program is installed."
        return CannotStart(f"Cannot run {shlex.join(self.command)}: {error.strerror}. {cure}")

    def failure_advice(self, death: ProcessExit, log_tail: str, *, connected: bool) -> str:
        lines = [f"Command: {shlex.join(self._words())}"]
        with suppress(OSError):
            hidden = shadowed_modules(self.folder) if self.command[0] == PYTHON else {}
            lines += [rename_advice(module, name) for module, name in hidden.items() if module in log_tail]
        if cure := advice_for(death.kind, log_tail, frozen=self.sandbox is not None):
            lines.append(cure)
        elif self.command[0] == PYTHON and not connected and death.exit_code == 0:
            lines.append(
                'It never called run. End the file with:\nif __name__ == "__main__":\n    run(MyBot)'
            )
        return "\n".join(lines)

    @property
    def _walled(self) -> bool:
        return self.sandbox is not None and self.sandbox.bubblewrap is not None

    def _words(self) -> list[str]:
        first, *rest = self.command
        return [sys.executable if first == PYTHON and not self._walled else first, *rest]
