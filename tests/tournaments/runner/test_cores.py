import os
from functools import partial

import pytest

from tests.commands import TIMEOUT, doubloon, start_doubloon, write_bot

CORES = sorted(os.sched_getaffinity(0))[:2] if hasattr(os, "sched_getaffinity") else []


@pytest.mark.skipif(len(CORES) < 2, reason="needs Linux and two cores")
@pytest.mark.parametrize(("jobs", "games", "min_cores"), [(2, 2, 1), (1, 2, 2), (2, 1, 2)])
def test_sittings_are_pinned_to_a_core_only_when_they_use_every_core(tmp_path, jobs, games, min_cores):
    write_bot(tmp_path / "counting.py", bid="print(len(os.sched_getaffinity(0)))")
    command = (
        f"match skull-king counting.py random --rule rounds=1 --games {games} --jobs {jobs} --out results"
    )
    on_two_cores = partial(os.sched_setaffinity, 0, CORES)
    with start_doubloon(*command.split(), cwd=tmp_path, preexec_fn=on_two_cores) as match:
        match.communicate(timeout=TIMEOUT)
    printed = doubloon("logs", "results", "counting", "--json", cwd=tmp_path).json_lines
    assert min(int(line["text"]) for line in printed) == min_cores
