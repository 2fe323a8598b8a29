"""Tries each protection with a bot that does the forbidden thing."""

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
from doubloon_tournaments.launch.sandbox.identity import MOST_THREADS
from doubloon_tournaments.launch.sandbox.protections import PROTECTIONS, Sandbox

_MEMORY = 160 << 20
_PATIENCE = 30.0
_FAILED = "It was set up, but a test bot got past it. Do not run strangers' bots here."


@dataclass(frozen=True)
class ProtectionStatus:
    protection: str
    promise: str
    holds: bool
    cure: str | None


def diagnose() -> list[ProtectionStatus]:
    sandbox, cures = probe()
    held = try_protections(sandbox, sandbox.protections) if sandbox.protections else set()
    return [
        ProtectionStatus(name, promise, name in held, None if name in held else cures.get(name, _FAILED))
        for name, promise in PROTECTIONS.items()
    ]


def try_protections(sandbox: Sandbox, names: tuple[str, ...]) -> set[str]:
    """Those that hold. Each trial is aimed at a file, listener or process that is made here for it."""
    from doubloon_server.launcher import StartInfo
    from doubloon_server.play_service import PlayService
    from doubloon_tournaments.launch.sandbox.process import SCRATCH

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="doubloon-")))
        for made in (folder, folder / "bot"):
            made.mkdir(exist_ok=True)
            made.chmod(0o755)
        for copy in (folder / "bot" / "trials.py", folder / "bait"):
            shutil.copyfile(Path(__file__).with_name("diagnosis_bot.py"), copy)
            copy.chmod(0o644)
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        waiting = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()", "doubloon-bait"]
        bystander = stack.enter_context(subprocess.Popen(waiting, stdin=subprocess.PIPE))
        targets = {
            "files": folder / "bait",
            "network": listener.getsockname()[1],
            "processes": bystander.pid,
            "scratch-limit": SCRATCH,
            "process-limit": MOST_THREADS,
            "memory-limit": _MEMORY,
        }
        held = set()
        for name in names:
            said = bytearray()
            command = (PYTHON, "trials.py", name, str(targets.get(name)))
            program = Program(command, folder / "bot", memory=_MEMORY, sandbox=sandbox)
            process = program.start(
                StartInfo("", "", folder / "thinking", said.extend, PlayService().private_socket)
            )
            try:
                if _holds(name, process, said):
                    held.add(name)
            finally:
                process.stop()
        return held


def _holds(name: str, process: BotProcess, said: bytearray) -> bool:
    if name == "freezer":
        return _speaks(process, said, _PATIENCE) and _falls_silent(process, said)
    death = process.exit_status(_PATIENCE)
    if name == "memory-limit":
        return death is not None and death.kind == FaultKind.MEMORY
    return said.strip() == b"stopped"


def _falls_silent(process: BotProcess, said: bytearray) -> bool:
    process.pause()
    # What it printed just before may still be on its way.
    silent = any(not _speaks(process, said, 0.1) for _ in range(5))
    process.resume()
    return silent and _speaks(process, said, _PATIENCE)


def _speaks(process: BotProcess, said: bytearray, seconds: float) -> bool:
    before, deadline = len(said), time.monotonic() + seconds
    while len(said) == before and time.monotonic() < deadline:
        if process.exit_status(0.005):
            return False
    return len(said) > before
