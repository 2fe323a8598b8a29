"""Internal. The `doubloon` command. Each command parses, calls the library, and prints.

Commands import the library inside their functions, so that `--help` and a short match start quickly.
"""

from __future__ import annotations

import gc
import os
import signal
import sqlite3
import sys
import textwrap
import warnings
from functools import lru_cache
from typing import Any, NoReturn

from doubloon_common.errors import BadInput, InputWarning, MachineFailure
from doubloon_common.stop import Stopped
from doubloon_tournaments.cli.exit_codes import BAD_INPUT, FAULTY, INTERRUPTED, MACHINE_FAILED
from doubloon_tournaments.cli.terminal import drop_unread_output, escape_unencodable_output, print_stderr


def main() -> None:
    """Runs the `doubloon` command, turning expected errors into a message and an exit status."""
    escape_unencodable_output()
    # Imports make many objects and no garbage. By default, they would be scanned after every 700.
    gc.set_threshold(50_000)
    _show_input_warnings_plainly()
    # NumPy's idle threads slow its import, and would take a core from a bot that is thinking.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from doubloon_tournaments.cli.app import app
        from doubloon_tournaments.cli.groups import keep_only_command

        keep_only_command(app, sys.argv[1] if sys.argv[1:] else "")
        app(prog_name="doubloon")
    except (KeyboardInterrupt, Stopped):
        sys.exit(INTERRUPTED)
    except Exception as error:
        _report_error(error)
    finally:
        drop_unread_output()
        # Without this, the interpreter would run a slow and useless garbage collection as it exits.
        gc.freeze()


def _show_input_warnings_plainly() -> None:
    """Prints each InputWarning once, as a `Warning:` line. Other warnings keep Python's format."""
    show_default, print_once = warnings.showwarning, lru_cache(print_stderr)

    def show(message: Warning | str, *details: Any, **options: Any) -> None:
        if isinstance(message, InputWarning):
            print_once(f"Warning: {message}")
        else:
            show_default(message, *details, **options)

    warnings.showwarning = show
    warnings.simplefilter("always", InputWarning)


def _report_error(error: Exception) -> NoReturn:
    """Prints an expected error and exits with its status. Any other error is a bug, and is raised again."""
    from doubloon_tournaments.launch.errors import BotRefused

    if isinstance(error, BotRefused):
        _exit_with_error(FAULTY, f"{error}\n{textwrap.indent(error.log, '    ')}")
    if isinstance(error, BadInput):
        _exit_with_error(BAD_INPUT, str(error))
    if isinstance(error, MachineFailure):
        _exit_with_error(MACHINE_FAILED, str(error))
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            _exit_with_error(BAD_INPUT, f"The results file is damaged ({error}). Restore it from a copy.")
        advice = "Is the disk full, or read-only?"
        _exit_with_error(MACHINE_FAILED, f"The results could not be written or read: {error}. {advice}")
    if isinstance(error, OSError):
        _exit_with_error(MACHINE_FAILED, f"The machine failed: {error}.")
    raise error


def _exit_with_error(status: int, message: str) -> NoReturn:
    print_stderr(f"Error: {message.strip()}")
    sys.exit(status)
