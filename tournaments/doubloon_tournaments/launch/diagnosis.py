"""The checks behind `doubloon doctor`, which test each protection with a bot that tries to break it."""

from __future__ import annotations

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from doubloon.internal.faults import FaultKind
from doubloon_server.launcher import BotProcess
from doubloon_tournaments.launch.manifest import PYTHON
from doubloon_tournaments.launch.program import Program
from doubloon_tournaments.launch.sandbox.detection import probe
from doubloon_tournaments.launch.sandbox.identity import MAX_THREADS
from doubloon_tournaments.launch.sandbox.protections import PROTECTIONS, Sandbox

_MEMORY_LIMIT = 160 << 20
_TIMEOUT = 30.0
_BYPASSED_ADVICE = "It was set up, but a test bot got past it. Do not run untrusted bots here."


@dataclass(frozen=True)
class ProtectionStatus:
    """Whether one protection works on this machine. The field names are keys of `doctor --json`."""

    protection: str
    promise: str
    holds: bool
    cure: str | None
    """Advice on how to get the protection, or None if it works."""


def diagnose() -> list[ProtectionStatus]:
    """Tests the best sandbox that this machine offers, and returns the status of every protection."""
    sandbox, advice = probe()
    working = try_protections(sandbox, sandbox.protections) if sandbox.protections else set()
    fixes = {name: advice.get(name, _BYPASSED_ADVICE) for name in PROTECTIONS if name not in working}
    return [ProtectionStatus(key, text, key in working, fixes.get(key)) for key, text in PROTECTIONS.items()]


def try_protections(sandbox: Sandbox, names: tuple[str, ...]) -> set[str]:
    """Runs a test bot against each of the named protections, and returns those that stopped it.

    The bot only targets a file, a listening socket and a process that this function creates for it.
    """
    from doubloon_server.launcher import StartInfo
    from doubloon_server.play_service import PlayService
    from doubloon_tournaments.launch.sandbox.process import SCRATCH_SIZE

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="doubloon-")))
        (folder / "bot").mkdir()
        for created in (folder, folder / "bot"):
            created.chmod(0o755)
        for copy in (folder / "bot" / "check.py", folder / "target"):
            shutil.copyfile(Path(__file__).with_name("diagnosis_bot.py"), copy)
            copy.chmod(0o644)
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        idle_command = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()", "doubloon-target"]
        bystander = stack.enter_context(subprocess.Popen(idle_command, stdin=subprocess.PIPE))
        targets = {
            "files": folder / "target",
            "network": listener.getsockname()[1],
            "processes": bystander.pid,
            "scratch-limit": SCRATCH_SIZE,
            "process-limit": MAX_THREADS,
            "memory-limit": _MEMORY_LIMIT,
        }
        working = set()
        for name in names:
            output = bytearray()
            command = (PYTHON, "check.py", name, str(targets.get(name)))
            program = Program(command, folder / "bot", memory=_MEMORY_LIMIT, sandbox=sandbox)
            start_info = StartInfo("", "", folder / "thinking", output.extend, PlayService().private_socket)
            process = program.start(start_info)
            try:
                if _protection_works(name, process, output):
                    working.add(name)
            finally:
                process.stop()
        return working


def _protection_works(name: str, process: BotProcess, output: bytearray) -> bool:
    if name == "freezer":
        return _prints_within(process, output, _TIMEOUT) and _is_silent_while_paused(process, output)
    process_exit = process.exit_status(_TIMEOUT)
    if name == "memory-limit":
        return process_exit is not None and process_exit.kind == FaultKind.MEMORY
    return output.strip() == b"stopped"


def _is_silent_while_paused(process: BotProcess, output: bytearray) -> bool:
    process.pause()
    # Output from just before the pause may still be arriving, so one silent interval is enough.
    silent = any(not _prints_within(process, output, 0.1) for _ in range(5))
    process.resume()
    return silent and _prints_within(process, output, _TIMEOUT)


def _prints_within(process: BotProcess, output: bytearray, seconds: float) -> bool:
    before, deadline = len(output), time.monotonic() + seconds
    while len(output) == before and time.monotonic() < deadline:
        if process.exit_status(0.005):
            return False
    return len(output) > before
