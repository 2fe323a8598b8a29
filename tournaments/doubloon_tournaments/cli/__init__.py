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
from typing import NoReturn

from doubloon_common.stop import Stopped
from doubloon_tournaments.cli.exit_codes import BAD_INPUT, FAULTY, INTERRUPTED, MACHINE_FAILED
from doubloon_tournaments.cli.terminal import print_stderr, use_any_character


def main() -> None:
    use_any_character()
    # NumPy's idle threads slow its import, and would take a core from a bot that is thinking.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from doubloon_tournaments.cli.app import app

        app(prog_name="doubloon")
    except (KeyboardInterrupt, Stopped):
        sys.exit(INTERRUPTED)
    except Exception as error:
        _explain(error)
    finally:
        # Or the interpreter would search all that was loaded for garbage, only to exit.
        gc.freeze()


def _explain(error: Exception) -> NoReturn:
    from doubloon_common.errors import BadInput, MachineFailure
    from doubloon_tournaments.launch.errors import BotRefused

    if isinstance(error, BotRefused):
        _leave(FAULTY, f"{error}\n{textwrap.indent(error.log, '    ')}")
    if isinstance(error, BadInput):
        _leave(BAD_INPUT, str(error))
    if isinstance(error, MachineFailure):
        _leave(MACHINE_FAILED, str(error))
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            _leave(BAD_INPUT, f"The results file is damaged ({error}). Restore it from a copy.")
        _leave(
            MACHINE_FAILED,
            f"The results could not be written or read: {error}. Is the disk full, or read-only?",
        )
    if isinstance(error, OSError):
        _leave(MACHINE_FAILED, f"The machine failed: {error}.")
    raise error


def _leave(status: int, message: str) -> NoReturn:
    print_stderr(f"Error: {message.strip()}")
    sys.exit(status)
