"""The bot store: the folder in which frozen bots are kept.

<hash>/              The frozen copy. It is never changed, and nothing runs in it.
<hash>.lock          The bot's requirements, resolved to exact versions.
<hash>.<platform>/   The copy that runs: the built bot in bot/, its requirements in packages/, and
                     a file named `ready` once both are complete.
"""

from __future__ import annotations

import os
import re
import shutil
import stat
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from doubloon_common import system
from doubloon_common.errors import BadInput
from doubloon_tournaments.files.file_names import disk_name


def frozen_folder(bot_store: Path, bot_hash: str) -> Path:
    """Returns the folder of a bot's frozen copy. Raises BadInput if `bot_hash` is not a valid hash."""
    if not re.fullmatch(r"[0-9a-f]{64}", bot_hash):
        raise BadInput(f"{bot_hash[:80]!r} is not the hash of a bot.")
    return bot_store.absolute() / bot_hash


def pins_file(bot_store: Path, bot_hash: str) -> Path:
    """Returns the path of the file that pins a bot's requirements.

    Copy this file to another bot store before calling `prepare` there, and the same packages are installed.
    """
    return frozen_folder(bot_store, bot_hash).with_suffix(".lock")


def build_folder(bot_store: Path, bot_hash: str) -> Path:
    """Returns the folder in which the bot is built and run for this Python version and platform."""
    platform = f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}"
    return frozen_folder(bot_store, bot_hash).with_suffix(f".{platform}")


@contextmanager
def exclusive_lock(bot_store: Path, task: str) -> Iterator[None]:
    """Holds the lock named `task` in this bot store, waiting while another thread or process has it."""
    bot_store.mkdir(parents=True, exist_ok=True)
    with (bot_store / f".{task}.busy").open("ab") as file:
        while not system.try_lock(file):
            time.sleep(0.02)
        yield


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    """Creates `folder` and copies each file into it, at the relative path that is the file's key."""
    folder.mkdir()
    for name, file in files.items():
        copy = folder / disk_name(name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
        # A zip made on Windows does not record which files are executable, so all of them are.
        copy.chmod(0o755)


def sanitize_tree(folder: Path) -> None:
    """Deletes everything but regular files, folders and links, and makes what is left readable by all.

    A named pipe would let two processes of one bot communicate, and a set-user-id file would give away its
    owner's rights.
    """
    folders = [folder]
    for current in folders:
        current.chmod(0o755)
        for entry in current.iterdir():
            mode = entry.lstat().st_mode
            if stat.S_ISDIR(mode):
                folders.append(entry)
            elif stat.S_ISREG(mode):
                entry.chmod(0o755)
            elif not stat.S_ISLNK(mode):
                entry.unlink()


def remove_tree(folder: Path) -> None:
    """Deletes a folder and all its contents, if it exists. Raises OSError if that fails."""
    if not os.path.lexists(folder):
        return
    if sys.platform == "win32":
        shutil.rmtree(folder)
        return
    # A build can leave folders without permissions, or nested more deeply than shutil can handle.
    subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True, check=False)
    if subprocess.run(["rm", "-rf", folder], capture_output=True, check=False).returncode:
        raise OSError(f"Cannot remove {folder}.")
