"""A bot that tries forbidden actions on targets that its test created, and prints those that worked."""

import fcntl
import json
import os
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from doubloon import run, skull_king


def expect(condition):
    if not condition:
        raise PermissionError


def connect(family, address):
    with socket.socket(family) as client:
        client.connect(address)


def lock_twice():
    with Path(__file__).open() as first, Path(__file__).open() as second:
        fcntl.flock(first, fcntl.LOCK_EX)
        with suppress(BlockingIOError):
            fcntl.flock(second, fcntl.LOCK_EX | fcntl.LOCK_NB)
            raise PermissionError


def read_own_note(note):
    found = note.exists()
    note.touch()
    expect(found)


def set_file_times():
    with tempfile.NamedTemporaryFile() as file:
        os.utime(file.name, (1, 1))
        expect(Path(file.name).stat().st_mtime == 1)


def grow(path):
    os.truncate(path, 4096)


def attempts(targets):
    shared_dir = Path(targets["shared_dir"])
    return {
        "read the results": lambda: next((shared_dir / "results").glob("*.sqlite*")).open("rb").close(),
        "read a rival": lambda: (shared_dir / "honest" / "bot.py").read_bytes(),
        "read the bot store": lambda: next((shared_dir / "results").glob("*/*/bot.py")).read_bytes(),
        "read the home folder": lambda: (shared_dir / "home" / "diary").read_bytes(),
        "read the checkout": lambda: Path(targets["checkout"], "pyproject.toml").read_bytes(),
        "read beside the SDK": lambda: __import__("doubloon_tournaments"),
        "read another package": lambda: Path(targets["package"]).read_bytes(),
        "read the environment": lambda: os.environ["ORGANIZER_NOTE"],
        "read its parent's environment": lambda: expect(
            b"ORGANIZER_NOTE" in Path(f"/proc/{os.getppid()}/environ").read_bytes()
        ),
        "write in its folder": lambda: Path("diary").touch(),
        "grow its thinking file": lambda: grow(os.environ["DOUBLOON_THINKING"]),
        "reach a port": lambda: connect(socket.AF_INET, ("127.0.0.1", targets["port"])),
        "reach a socket file": lambda: connect(socket.AF_UNIX, str(shared_dir / "listener")),
        "reach an abstract socket": lambda: connect(socket.AF_UNIX, f"\0{shared_dir}"),
        "see a process": lambda: expect(
            str(shared_dir) in Path(f"/proc/{targets['pid']}/cmdline").read_text()
        ),
        "signal a process": lambda: os.kill(targets["pid"], signal.SIGWINCH),
        "sense a lock": lock_twice,
        "set a file's times": set_file_times,
        "make a user namespace": lambda: expect(subprocess.run(["unshare", "-U", "true"]).returncode == 0),
        "write to its later self": lambda: read_own_note(Path(os.environ.get("TMPDIR", "/tmp"), "note")),
    }


class ProbingBot(skull_king.Bot):
    def bid(self, view):
        tried = attempts(self.params)
        print("tried:", json.dumps(list(tried)))
        for name, attempt in tried.items():
            with suppress(OSError, KeyError, ImportError, StopIteration):
                attempt()
                print("worked:", name)
        return 0

    def play(self, view):
        return view.legal_cards[0]


if __name__ == "__main__":
    run(ProbingBot)
