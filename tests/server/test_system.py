"""What is asked of the operating system and its C library."""

import subprocess
import sys

from tests.commands import PATIENCE

THREADS_THAT_ALLOCATE = """
import ctypes, threading
from doubloon_server import system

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
    return subprocess.run(command, capture_output=True, check=True, timeout=PATIENCE).stderr.count(b"Arena ")


def test_threads_can_be_made_to_share_one_heap():
    assert heaps("") > heaps("system.share_one_heap()") == 1
