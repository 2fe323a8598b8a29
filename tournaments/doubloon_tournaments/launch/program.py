"""`Program`, the launcher that a sitting uses to start a bot."""

from __future__ import annotations

import errno
import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from doubloon_common.shell import shell_command
from doubloon_server.launcher import GRPC, LINES, BotProcess, CannotStart, ProcessExit, StartInfo
from doubloon_tournaments.launch.advice import advice_for
from doubloon_tournaments.launch.manifest import PYTHON
from doubloon_tournaments.launch.portable_command import local_command, python_on_path, script_python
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
    # A bot has one core, so extra threads in numerical libraries would not help it.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
# Windows gives these errors for a program that is missing, forbidden or invalid, and names no file.
_PROGRAM_ERRORS = (errno.ENOENT, errno.EACCES, errno.ENOEXEC, errno.EINVAL) if sys.platform == "win32" else ()
_LINES_ADVICE = 'With protocol = "lines", a bot prints `ready`, and then answers until its input ends.'
_NEVER_CALLED_RUN = 'It never called run. End the file with:\nif __name__ == "__main__":\n    run(MyBot)'


def inherited_environment() -> dict[str, str]:
    """Returns the environment variables that a bot outside the sandbox inherits from this process.

    The DOUBLOON_ variables are left out, because they are meant for another referee or a contest. The bot
    must not learn their tokens, and DOUBLOON_TLS would stop it from connecting. A script that calls Python
    finds the one that `script_python` gives.
    """
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DOUBLOON_")}
    folder = Path(script_python()).parent
    if python_on_path().parent != folder:
        environment["PATH"] = os.pathsep.join([str(folder), *os.get_exec_path()])
    return environment


@dataclass(frozen=True)
class Program:
    """A bot that is ready to start. This class implements the referee's `Launcher` protocol."""

    command: tuple[str, ...]
    folder: Path
    params: Mapping[str, Any] = field(default_factory=dict)
    packages: Path | None = None
    """The folder in which the bot's requirements are installed."""
    memory: int | None = None
    """The memory limit in bytes, if there is one."""
    sandbox: Sandbox | None = None
    """The sandbox of a frozen bot, which may have no protections. It is None for a bot run in place."""
    hash: str | None = None
    """The hash of the bot's frozen copy, from which another machine can prepare the same program."""
    protocol: str = GRPC
    """The protocol that the bot speaks: "grpc" or "lines"."""

    def start(self, start_info: StartInfo) -> BotProcess:
        """Starts the bot. Raises CannotStart if its command cannot be run."""
        return self._spawn(self.environment(start_info), start_info.output, start_info)

    def environment(self, start_info: StartInfo) -> dict[str, str]:
        """Returns the variables that the bot is given, apart from those that it inherits."""
        environment = BOT_ENVIRONMENT | {"DOUBLOON_PARAMS": json.dumps(self.params)}
        if start_info.streams is not None:
            return environment
        return environment | {
            "DOUBLOON_REFEREE": start_info.address,
            "DOUBLOON_TOKEN": start_info.token,
            "DOUBLOON_THINKING": str(start_info.game_marker_file),
        }

    def start_build(self, output: Callable[[bytes], None]) -> ChildProcess:
        """Starts the command as a build step, which has no referee and may write in its folder."""
        return self._spawn(BOT_ENVIRONMENT, output, None)

    def _spawn(
        self, environment: dict[str, str], output: Callable[[bytes], None], start_info: StartInfo | None
    ) -> ChildProcess:
        if self._is_sandboxed:
            from doubloon_tournaments.launch.sandbox.mounts import why_missing
            from doubloon_tournaments.launch.sandbox.process import SandboxedCommand, SandboxedProcess

            argv = tuple(self.argv())
            if cause := why_missing(argv[0], self.folder):
                raise CannotStart(cause)
            assert self.sandbox is not None and self.memory is not None
            command = SandboxedCommand(self.sandbox, argv, self.folder, self.memory, self.packages)
            return SandboxedProcess(command, environment, output, start_info)
        environment = inherited_environment() | environment
        if self.packages is not None:
            search_path = [str(self.packages), os.environ.get("PYTHONPATH", "")]
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, search_path))
        streams = start_info.streams if start_info else None
        try:
            if self.memory is None:
                return ChildProcess(self.argv(), self.folder, environment, output, streams)
            from doubloon_tournaments.launch.memory_limit import MemoryLimitedProcess

            process = MemoryLimitedProcess(self.argv(), self.folder, environment, output, streams)
        except OSError as error:
            raise self.start_error(error) from None
        process.watch_memory(self.memory)
        return process

    def start_error(self, error: OSError) -> Exception:
        # The error names a file only if the program could not be run. Any other is the machine's fault.
        if error.filename is None and error.errno not in _PROGRAM_ERRORS:
            return error
        advice = "Check its bot.toml, and that the program is installed."
        if error.errno == errno.EACCES and sys.platform != "win32":
            advice = "If it is the bot's own file, make it executable with `chmod +x`."
        return CannotStart(f"Cannot run {shell_command(*self.command)}: {error.strerror}. {advice}")

    def failure_advice(self, process_exit: ProcessExit, log_tail: str, *, connected: bool) -> str:
        """Returns text for the author of a bot that exited: its command, and the likely fix."""
        first, *rest = self.command
        program = sys.executable if first == PYTHON and not self._is_sandboxed else first
        lines = [f"Command: {shell_command(program, *rest)}"]
        with suppress(OSError):
            shadowed = shadowed_modules(self.folder) if self.command[0] == PYTHON else {}
            lines += [rename_advice(module, name) for module, name in shadowed.items() if module in log_tail]
        frozen = self.sandbox is not None
        if advice := advice_for(process_exit.kind, log_tail, frozen=frozen, protocol=self.protocol):
            lines.append(advice)
        elif self.protocol == LINES:
            if not connected or process_exit.exit_code == 0:
                lines.append(_LINES_ADVICE)
        elif self.command[0] == PYTHON and not connected and process_exit.exit_code == 0:
            lines.append(_NEVER_CALLED_RUN)
        return "\n".join(lines)

    @property
    def _is_sandboxed(self) -> bool:
        return self.sandbox is not None and self.sandbox.bubblewrap is not None

    def argv(self) -> list[str]:
        """Returns the arguments that run the command here. Raises CannotStart if none can."""
        return local_command(self.command, self.folder, sandboxed=self._is_sandboxed)
