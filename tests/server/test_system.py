"""The memory helpers have the intended effect on the C library's heap."""

import subprocess
import sys

from tests.commands import TIMEOUT

THREADS_THAT_ALLOCATE = """
import ctypes, threading
from doubloon_common import system

def allocate():
    block = bytearray(10_000)
    together.wait()

{first}
together = threading.Barrier(5)
for _ in range(4):
    threading.Thread(target=allocate).start()
together.wait()
ctypes.CDLL(None).malloc_stats()
"""


def heaps(first):
    command = [sys.executable, "-c", THREADS_THAT_ALLOCATE.format(first=first)]
    return subprocess.run(command, capture_output=True, check=True, timeout=TIMEOUT).stderr.count(b"Arena ")


def test_threads_can_be_made_to_share_one_heap():
    assert heaps("") > heaps("system.use_single_heap()") == 1


FREED_BELOW_A_KEPT_BLOCK = """
import psutil
from doubloon_common import system

blocks = [bytearray(b"x") * 10_000 for _ in range(3000)]
del blocks[:-1]
before = psutil.Process().memory_info().rss
system.release_free_memory()
print(before - psutil.Process().memory_info().rss)
"""


def test_free_memory_is_given_back_from_below_a_block_in_use():
    command = [sys.executable, "-c", FREED_BELOW_A_KEPT_BLOCK]
    assert int(subprocess.check_output(command, timeout=TIMEOUT)) > 20_000_000
