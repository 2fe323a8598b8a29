"""Every reader accepts damaged input or refuses it with BadInput, within a cap on memory and time."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import TIMEOUT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory needs Linux."),
]


@pytest.mark.parametrize(
    ("reader", "inputs"),
    [
        ("league_file", 500),
        ("contest_file", 300),
        ("bot_folder", 400),
        ("bot_zip", 600),
        ("results_csv", 400),
        ("game_file", 400),
        ("stored_rows", 40),
        ("stored_bytes", 20),
    ],
)
def test_damaged_input_is_accepted_or_refused_and_costs_little(reader, inputs):
    run = subprocess.run(
        [sys.executable, "-m", "tests.tournaments.fuzz.readers", reader, "0", str(inputs)],
        cwd=Path(__file__).parents[3],
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert run.returncode == 0, run.stdout[-500:] + run.stderr
    # If all or none were refused, the undamaged input would be invalid, or the damage would miss it.
    assert 0 < int(run.stdout.split()[-1]) < inputs
