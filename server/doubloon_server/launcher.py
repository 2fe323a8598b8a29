"""The interface through which a sitting starts a bot. Its implementations deal with folders and sandboxes."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from doubloon.internal.faults import FaultKind

GRPC, LINES = PROTOCOLS = ("grpc", "lines")
"""The protocols that a bot can speak, by their names in bot.toml."""


class StandardStreams(NamedTuple):
    """The file descriptors that a process is given as its standard input, output and error."""

    stdin: int
    stdout: int
    stderr: int


@dataclass(frozen=True)
class StartInfo:
    """What a bot's process needs in order to connect to its sitting."""

    address: str
    token: str = field(repr=False)
    game_marker_file: Path
    """A file of four bytes, where the bot may write the id of the game that it is thinking about."""
    output: Callable[[bytes], None]
    """Receives whatever the bot prints. It may be called from any thread."""
    private_socket: Callable[[Path], AbstractContextManager[None]]
    """Serves the referee on a unix socket for this process alone. It is used for a bot that is not trusted.
    """
    streams: StandardStreams | None = None
    """The pipes of a bot that speaks the line protocol. Such a bot has no address, token or marker file, and
    the referee reads its output itself."""


@dataclass(frozen=True)
class ProcessExit:
    """How a bot's process ended."""

    kind: FaultKind
    """The fault to record, which is `crash` or `memory`."""
    cause: str
    """A whole sentence, such as "It was killed by SIGSEGV"."""
    exit_code: int | None = None


class CannotStart(Exception):
    """The bot's command cannot be run, and the bot is to blame. Any other error is blamed on the machine."""


class BotProcess(Protocol):
    """A running bot, as a sitting controls it."""

    @property
    def pid(self) -> int:
        """The id of the process that all the bot's processes descend from."""

    def exit_status(self, wait: float = 0) -> ProcessExit | None:
        """Returns how the process ended, once all its output is read, or None if it still runs after `wait`
        seconds.

        This is called after every reply and every few milliseconds of waiting, so it must be cheap.
        """

    def resume(self) -> None:
        """Lets the process run, at the start of its turn."""

    def pause(self) -> None:
        """Ends the process's turn. A sandboxed process is frozen until `resume`."""

    def cpu_seconds(self) -> float:
        """Returns the processor time that the bot has used so far."""

    def peak_memory(self) -> int:
        """Returns the bot's peak memory use, in bytes."""

    def abort(self) -> None:
        """Sends the signal that makes a hung bot print its stack and exit."""

    def stop(self, grace: float = 0) -> None:
        """Gives the bot `grace` seconds to exit, then kills it and all that it started, and cleans up."""


class Launcher(Protocol):
    """Starts processes of one bot."""

    @property
    def protocol(self) -> str:
        """The protocol that the bot speaks, which is one of PROTOCOLS."""

    @property
    def params(self) -> Mapping[str, Any]:
        """The bot's parameters."""

    @property
    def memory(self) -> int | None:
        """The bot's memory limit in bytes, if it has one."""

    def start(self, start_info: StartInfo) -> BotProcess:
        """Starts a new process of the bot. Raises CannotStart if its command cannot be run."""

    def failure_advice(self, process_exit: ProcessExit, log_tail: str, *, connected: bool) -> str:
        """Returns advice for the author of a bot whose process died: its command, and the likely fix."""
