"""A forked bot behaves like one that a new Python starts. An option in bot.toml's `run` gives the second."""

import json
import subprocess
import sys

import pytest

from tests.commands import DOUBLOON, TIMEOUT, doubloon, write, write_bot
from tests.tournaments.leagues import query

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has the fork server.")

DESCRIBES_ITSELF = """
import atexit, gc, json, multiprocessing, pickle, random, resource, threading

FORKED = "grpc" in sys.modules


class Saved:
    pass


def double(number):
    return 2 * number


def pooled(method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        return pool.apply(double, [21])


def stream(file):
    return [file.name, file.mode, file.encoding, file.errors, file.isatty(), file.write_through]


if __name__ == "__main__":
    facts = {
        "main": sorted(name for name in globals() if name.startswith("__")),
        "file": [__file__, __spec__, __package__, type(__loader__).__name__],
        "arguments": [sys.argv, sys.path, os.getcwd(), sys.executable, str(sys.flags)],
        "environment": {key: value for key, value in os.environ.items() if not key.startswith("DOUBLOON_")},
        "settings": sorted(key for key in os.environ if key.startswith("DOUBLOON_")),
        "hash": [hash("skull"), list({"a", "b", "c", "d"})],
        "streams": [*map(stream, [sys.stdout, sys.stderr]), sys.stdin.read(), sys.stderr is sys.__stderr__],
        "descriptors": len(os.listdir("/proc/self/fd")),
        "process": [os.getsid(0) == os.getpid(), sorted(os.sched_getaffinity(0))],
        "open files": resource.getrlimit(resource.RLIMIT_NOFILE),
        "main thread": threading.main_thread().native_id == os.getpid(),
        "garbage": [gc.isenabled(), gc.get_threshold()],
        "signals": [str(signal.getsignal(number)) for number in signal.Signals],
        "pools": [pooled("fork"), pooled("spawn")],
        "shown as": "bot.py" in open("/proc/self/cmdline").read().split("\\0"),
    }
    print(json.dumps({"facts": facts, "forked": FORKED, "random": random.random()}))
    copy = lambda: pickle.loads(pickle.dumps(Saved()))
    atexit.register(lambda: print(json.dumps({"at exit": type(copy()).__name__})))
"""


def play(folder, *bots, out="r", games=1, status=0):
    """Plays a short match, and returns the first bot's log."""
    words = "match", "skull-king", *bots, "--games", games, "--rule", "rounds=[1]", "--time-bank", "60s"
    doubloon(*words, "--jobs", 1, "--out", out, cwd=folder, status=status)
    return "".join(text for (text,) in query(folder / out, "SELECT text FROM logs WHERE bot = 0"))


def both_ways(folder, **options):
    """Returns the logs of the folder `mine` when it is forked, and when it is not."""
    logs = []
    for flags in [], ["-u"]:
        write(
            folder / "mine" / "bot.toml", f"run = {json.dumps(['python', *flags, 'bot.py', 'an argument'])}"
        )
        logs.append(play(folder, "mine", "random", out=f"r{len(flags)}", **options))
    return logs


def test_a_forked_bot_finds_itself_as_a_new_python_would_leave_it(tmp_path, request):
    import resource

    # The worker raises a low limit on open files, and does so after the server has been split off.
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    request.addfinalizer(lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limit))
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limit[1]))
    write_bot(tmp_path / "mine" / "bot.py", top=DESCRIBES_ITSELF)
    forked, new = ([json.loads(line) for line in log.splitlines()] for log in both_ways(tmp_path, games=2))
    assert (forked[0]["forked"], new[0]["forked"]) == (True, False)
    assert forked[0]["facts"] == new[0]["facts"]
    assert forked[1] == new[1] == {"at exit": "Saved"}
    assert forked[0]["random"] != forked[2]["random"]


@pytest.mark.slow
@pytest.mark.parametrize("source", [b"def fail():\n    1 / 0\nfail()\n", b"def (\n", b"# caf\xe9\n1 / 0\n"])
def test_a_script_that_fails_is_reported_in_the_same_words(tmp_path, source):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "bot.py").write_bytes(source)
    forked, new = both_ways(tmp_path, status=1)
    assert "Error" in new
    assert forked == new


def test_a_bot_is_not_forked_if_it_has_a_module_with_the_name_of_a_loaded_one(tmp_path):
    write(tmp_path / "mine" / "runpy.py", "# The fork server has loaded the module of this name.")
    write_bot(tmp_path / "mine" / "bot.py", top="print('grpc' in sys.modules)")
    assert play(tmp_path, "mine", "random").split() == ["False"]


SEARCHES_ITS_MEMORY = """
import re

# Each word is joined only inside the pattern, so that this file does not put it into memory.
PATTERN = re.compile(rb"rival(?:s)-secret|contest(?:s)-token|own(?:s)-secret")
found = set()
with open("/proc/self/mem", "rb", buffering=0) as memory:
    for start, end in re.findall(r"^(\\w+)-(\\w+) rw", open("/proc/self/maps").read(), re.M):
        memory.seek(int(start, 16))
        found.update(PATTERN.findall(memory.read(int(end, 16) - int(start, 16))))
print("grpc" in sys.modules, *sorted(word.decode() for word in found))
"""


def test_a_forked_bot_inherits_neither_an_earlier_bots_parameters_nor_a_token(tmp_path, monkeypatch):
    monkeypatch.setenv("DOUBLOON_CONTEST_TOKEN", "contests-token")
    write_bot(tmp_path / "rival.py")
    write_bot(tmp_path / "mine.py", top=SEARCHES_ITS_MEMORY)
    params = "--param", "rival.key=rivals-secret", "--param", "mine.key=owns-secret"
    assert play(tmp_path, "mine.py", "rival.py", *params, games=2).splitlines() == ["True owns-secret"] * 2


def test_bots_still_start_after_the_fork_server_has_been_killed(tmp_path):
    kill = """
        print("grpc" in sys.modules)
        import psutil
        for process in psutil.Process().parent().children():
            if "grpc" in sys.modules and "doubloon_tournaments.launch.fork_server" in process.cmdline():
                process.kill()
    """
    write_bot(tmp_path / "mine.py", top=kill)
    assert play(tmp_path, "mine.py", "random", games=2).split() == ["True", "False"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "at_start",
    [
        "import threading, time\nthreading.Thread(target=time.sleep, args=[1000], daemon=True).start()",
        "from doubloon_common import system\nsystem._PR_SET_CHILD_SUBREAPER = -1",
    ],
    ids=["Python starts with a thread", "the kernel lets no process adopt orphans"],
)
def test_a_bot_gets_a_new_python_where_forking_is_not_safe(tmp_path, monkeypatch, at_start):
    monkeypatch.setenv("PYTHONPATH", str(write(tmp_path / "lib" / "sitecustomize.py", at_start).parent))
    write_bot(tmp_path / "mine.py", top="print('grpc' in sys.modules)")
    assert play(tmp_path, "mine.py", "random").split() == ["False"]


@pytest.mark.slow
def test_a_match_leaves_no_orphan_for_a_containers_first_process_to_wait_for(tmp_path):
    first_process = (
        "import subprocess, sys, psutil; from doubloon_common.system import adopt_orphans; adopt_orphans(); "
        "subprocess.run(sys.argv[1:], check=True); sys.exit(len(psutil.Process().children()))"
    )
    match = DOUBLOON, "match", "skull-king", "random", "random", "--games", "1", "--rule", "rounds=[1]"
    subprocess.run([sys.executable, "-c", first_process, *match], cwd=tmp_path, timeout=TIMEOUT, check=True)
