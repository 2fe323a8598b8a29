import os
from functools import partial

import pytest

from tests.commands import PATIENCE, doubloon, start_doubloon, write_bot

CORES = sorted(os.sched_getaffinity(0))[:2] if hasattr(os, "sched_getaffinity") else []


@pytest.mark.skipif(len(CORES) < 2, reason="needs Linux and two cores")
@pytest.mark.parametrize(("jobs", "games", "fewest"), [(2, 2, 1), (1, 2, 2), (2, 1, 2)])
def test_only_sittings_that_fill_the_machine_keep_to_a_core_each(tmp_path, jobs, games, fewest):
    write_bot(tmp_path / "counting.py", bid="print(len(os.sched_getaffinity(0)))")
    words = f"match skull-king counting.py random --rule rounds=1 --games {games} --jobs {jobs} --out results"
    on_two_cores = partial(os.sched_setaffinity, 0, CORES)
    with start_doubloon(*words.split(), cwd=tmp_path, preexec_fn=on_two_cores) as match:
        match.communicate(timeout=PATIENCE)
    printed = doubloon("logs", "results", "counting", "--json", cwd=tmp_path).json_lines
    assert min(int(line["text"]) for line in printed) == fewest
