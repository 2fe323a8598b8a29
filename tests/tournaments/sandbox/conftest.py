import shutil
import tempfile
from pathlib import Path

import pytest

from doubloon_tournaments.launch.sandbox.detection import choose_sandbox


@pytest.fixture(scope="session")
def sandbox():
    if shutil.which("bwrap") is None:
        pytest.skip("The sandbox needs bubblewrap: sudo apt install bubblewrap")
    return choose_sandbox("required")


@pytest.fixture
def desk():
    """A folder that any user can reach, with a path short enough for sockets."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)
