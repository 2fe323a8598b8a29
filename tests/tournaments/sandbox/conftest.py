import shutil
import tempfile
from pathlib import Path

import pytest

from doubloon_tournaments.launch.sandbox.detection import choose_sandbox


@pytest.fixture(scope="session")
def sandbox():
    """Returns this machine's sandbox, or skips the test if bubblewrap is not installed."""
    if shutil.which("bwrap") is None:
        pytest.skip("The sandbox needs bubblewrap: sudo apt install bubblewrap")
    return choose_sandbox("required")


@pytest.fixture
def shared_dir():
    """Yields a folder that every user can write in, with a path short enough for sockets."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)
