"""The folder that frozen bots are kept in.

<hash>/              the frozen copy, which nothing runs in or changes
<hash>.lock          its requirements, resolved
<hash>.<platform>/   what is run: bot/ after its build, packages/, and `ready` once both are whole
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


def frozen_folder(bot_store: Path, bot_hash: str) -> Path:
    if not re.fullmatch(r"[0-9a-f]{64}", bot_hash):
        raise BadInput(f"{bot_hash[:80]!r} is not the hash of a bot.")
    return bot_store.absolute() / bot_hash


def lock_file(bot_store: Path, bot_hash: str) -> Path:
    """Put on another shelf before `prepare`, it has the same packages installed there."""
    return frozen_folder(bot_store, bot_hash).with_suffix(".lock")


def ready_folder(bot_store: Path, bot_hash: str) -> Path:
    platform = f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}"
    return frozen_folder(bot_store, bot_hash).with_suffix(f".{platform}")


@contextmanager
def exclusive_lock(bot_store: Path, job: str) -> Iterator[None]:
    """Waits until no other thread or process is doing this job."""
    bot_store.mkdir(parents=True, exist_ok=True)
    with (bot_store / f".{job}.busy").open("ab") as file:
        while not system.try_lock(file):
            time.sleep(0.02)
        yield


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    folder.mkdir()
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)
        # A zip from Windows does not say which files are programs, so all may be run.
        (folder / name).chmod(0o755)


def sanitize_tree(folder: Path) -> None:
    """Leaves only plain files, folders and links, all readable. A named pipe would join two processes of
    one bot, and a set-user-id file would hand out its owner's rights."""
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
    if not os.path.lexists(folder):
        return
    if sys.platform == "win32":
        shutil.rmtree(folder)
        return
    # A build can leave folders that are locked, or nested deeper than shutil can follow.
    subprocess.run(["chmod", "-R", "u+rwX", folder], capture_output=True, check=False)
    if subprocess.run(["rm", "-rf", folder], capture_output=True, check=False).returncode:
        raise OSError(f"Cannot remove {folder}.")
