"""Tests of sandboxed bots and builds, in sittings that run in the test's own process."""

import json
import os
import socket
import stat
from dataclasses import replace
from importlib.util import cache_from_source
from pathlib import Path

import psutil
import pytest

from doubloon_common.errors import BadInput
from doubloon_server.clocks import Clocks
from doubloon_tournaments.launch.cores import reserve_core
from doubloon_tournaments.launch.diagnosis import try_protections
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.sandbox import mounts
from doubloon_tournaments.launch.sandbox.protections import PROTECTIONS, Sandbox
from tests.tournaments.launch.bots import (
    NO_SANDBOX,
    PLAIN_BOT,
    faults,
    output_of,
    play,
    prepare_bot,
    printed,
    python_bot,
    write_folder,
)
from tests.tournaments.launch.index import add_numpy, add_wheel, use_index
from tests.tournaments.launch.waiting import alive, eventually


@pytest.fixture
def make_bot(tmp_path, sandbox):
    def make_bot(bot, files=None, sandbox_used=sandbox, **limits):
        folder = tmp_path / f"bot-{len(list(tmp_path.iterdir()))}"
        return prepare_bot(
            write_folder(folder, {"bot.py": bot, **(files or {})}), tmp_path / "store", sandbox_used, **limits
        )

    return make_bot


def started_with(word):
    return [
        process for process in psutil.process_iter(["cmdline"]) if word in (process.info["cmdline"] or ())
    ]


def test_every_check_of_the_doctors_fails_when_there_is_no_sandbox(sandbox):
    # Polling enforces the memory limit even then, and on a machine with one core a bot cannot take another.
    excused = {"memory-limit", *(["one-core"] if os.cpu_count() == 1 else [])}
    assert try_protections(Sandbox(), tuple(name for name in PROTECTIONS if name not in excused)) == set()


@pytest.mark.parametrize("cgroups", [{}, {"memory_cgroup": None, "freezer_cgroup": None}])
def test_an_honest_bot_has_numpy_a_process_pool_sqlite_and_scratch_space(make_bot, sandbox, cgroups):
    at_start = """
        import multiprocessing, sqlite3, numpy, doubloon_rules, doubloon_bots
        if __name__ == "__main__":
            with multiprocessing.Pool(3) as pool:
                print(sum(pool.map(abs, range(-4, 0))))
            print((numpy.ones((50, 50)) @ numpy.ones((50, 50))).sum())
            rows = sqlite3.connect("/tmp/notes").execute("create table t (a)").fetchall()
            print(rows, file=open("/dev/stdout", "w"))
    """
    assert (
        output_of(make_bot(python_bot(at_start), sandbox_used=replace(sandbox, **cgroups)))
        == "10\n125000.0\n[]\n"
    )


def test_a_bot_can_touch_and_copy_files_but_only_its_build_can_set_their_times(make_bot):
    at_start = """
        import os, pathlib, shutil, subprocess
        pathlib.Path("/tmp/made").touch()
        subprocess.run(["touch", "/tmp/touched"], check=True)
        shutil.copy2("old", "/tmp/copied")
        print([os.stat(name).st_mtime == 1 for name in ("old", "/tmp/made", "/tmp/touched", "/tmp/copied")])
    """
    program = make_bot(python_bot(at_start), {"bot.toml": 'build = ["touch", "-d", "@1", "old"]'})
    assert output_of(program) == "[True, False, False, False]\n"


def test_a_bot_saves_a_file_after_its_last_game_although_it_was_frozen(make_bot):
    game_over = """
    def game_over(self, *_):
        time.sleep(0.05)
        with open("/tmp/notes", "w") as notes:
            print("saved", notes.write("all"))

    def play("""
    bot = python_bot("import time").replace("\n    def play(", game_over)
    assert output_of(make_bot(bot)) == "saved 3\n"


def test_a_bot_compiles_nothing_at_start_but_its_own_main_file(make_bot):
    at_start = """
        import sys
        @sys.addaudithook
        def tell(event, args):
            if event == "compile" and str(args[1]).endswith(".py"):
                print(args[1])
        import plan
    """
    assert output_of(make_bot(python_bot(at_start), {"plan.py": ""})) == ""


def test_bytecode_that_is_made_after_the_sandbox_was_probed_is_mounted_too(sandbox, tmp_path, monkeypatch):
    (tmp_path / "lone.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(mounts, "_MODULES", ("lone",))
    mounts.runtime_options.cache_clear()
    try:
        before = mounts.runtime_options()
        mounts.compile_libraries.__wrapped__()
        assert cache_from_source(tmp_path / "lone.py") in set(mounts.runtime_options()) - set(before)
    finally:
        mounts.runtime_options.cache_clear()


def test_a_bot_that_needs_numpy_through_its_requirements_plays(make_bot, tmp_path, monkeypatch):
    use_index(monkeypatch, tmp_path / "index")
    add_numpy(tmp_path / "index")
    add_wheel(tmp_path / "index", "odds", "1.0", {"odds.py": "import numpy"}, needs=["numpy"])
    bot = python_bot("from odds import numpy; print(numpy.__file__, numpy.arange(4).sum())")
    assert (
        output_of(make_bot(bot, {"requirements.txt": "odds"})) == "/doubloon/packages/numpy/__init__.py 6\n"
    )


@pytest.mark.parametrize("sandboxed", [True, False])
def test_a_build_writes_in_its_copy_and_reaches_nothing_else(make_bot, sandbox, shared_dir, sandboxed):
    (shared_dir / "diary").write_text("private")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"__import__('socket').create_connection({listener.getsockname()})"
        script = f"""
            echo built > found
            cat {shared_dir}/diary && echo read >> found
            touch {shared_dir}/mark
            python -c "{connect}" && echo connected >> found
            mkfifo pipe; touch tool; chmod 4777 tool; ln -s {shared_dir}/diary link
        """
        files = {"make.sh": script, "bot.toml": 'build = ["sh", "make.sh"]'}
        program = make_bot(
            python_bot("print(open('found').read().split())"), files, sandbox if sandboxed else NO_SANDBOX
        )
    assert output_of(program) == ("['built']\n" if sandboxed else "['built', 'read', 'connected']\n")
    assert (shared_dir / "mark").exists() != sandboxed
    assert not (program.folder / "pipe").exists()
    tool, diary = (program.folder / "tool").stat(), (shared_dir / "diary").stat()
    assert (stat.S_IMODE(tool.st_mode), tool.st_uid) == (0o755, os.geteuid())
    assert not diary.st_mode & 0o111


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (["sleep", "600"], "took longer"),
        (["no-such-tool"], "cannot run 'no-such-tool'"),
        (["sh", "-c", "kill -9 0"], "SIGKILL"),
    ],
)
def test_a_build_that_fails_in_the_sandbox_is_the_bots_fault(make_bot, words, reason):
    with pytest.raises(BotRefused, match=reason):
        make_bot(
            PLAIN_BOT,
            {"bot.toml": f"build = {json.dumps(words)}"},
            build_time=0.5 if "sleep" in words else 60,
        )


def test_every_process_of_a_build_is_gone_by_the_time_it_is_stopped(make_bot, sandbox):
    # This process closes its output and has much memory to free, so it is the last to exit.
    slow_to_die = "import os, time; data = b'x' * (300 << 20); print(); os.closerange(1, 3); time.sleep(600)"
    program = make_bot(PLAIN_BOT, sandbox_used=replace(sandbox, memory_cgroup=None, freezer_cgroup=None))
    output = bytearray()
    build = replace(program, command=("python", "-c", slow_to_die)).start_build(output.extend)
    try:
        eventually(lambda: output.endswith(b"\n"))
        inside = psutil.Process(build.pid).children(recursive=True)
    finally:
        build.stop()
    assert alive(inside) == []


def test_a_bot_holds_no_open_file_of_the_referees_but_its_thinking_file(make_bot):
    at_start = "import os; print([fd for fd in range(3, 1024) if os.path.exists(f'/proc/self/fd/{fd}')])"
    held, thinking = output_of(
        make_bot(python_bot(f"{at_start}; print(os.environ['DOUBLOON_THINKING'])"))
    ).split()
    assert held == f"[{Path(thinking).name}]"


def test_a_sandbox_that_cannot_be_set_up_is_the_machines_fault(make_bot, tmp_path):
    program = make_bot(PLAIN_BOT)
    with pytest.raises(OSError, match="could not be set up"):
        play(replace(program, folder=tmp_path / "gone"), program)


def test_a_crash_shows_its_signal_and_costs_the_game_that_caused_it(make_bot):
    on_bid = "bids.append(self)\nif len(bids) == 3: os.kill(os.getpid(), 11)"
    report = play(make_bot(python_bot("import os; bids = []", on_bid)), make_bot(PLAIN_BOT), games=3)
    assert [bool(game.record.faults) for game in report.games] == [False, False, True]
    assert "killed by SIGSEGV" in faults(report)[0][1].message


@pytest.mark.parametrize(
    ("at_start", "advice"),
    [("import pytest", "name it in a requirements.txt"), ("open('notes', 'w')", "may write under /tmp")],
)
def test_a_bot_that_works_only_outside_is_told_what_to_change(make_bot, at_start, advice):
    [(seat, fault)] = faults(play(make_bot(python_bot(at_start)), make_bot(PLAIN_BOT)))
    assert (seat, fault.kind) == (0, "startup")
    assert advice in fault.message


def test_a_hung_bot_shows_where_it_hung(make_bot):
    report = play(
        make_bot(python_bot("import time", "time.sleep(600)")), make_bot(PLAIN_BOT), clocks=Clocks(0.5, 0, 60)
    )
    fault = dict(faults(report))[0]
    assert fault.kind == "timeout"
    assert " in bid" in fault.message
    assert "of processor time" in fault.message


BACKGROUND_WORKER = """
import ctypes, os, signal, struct, threading, time

def tick():
    while True:
        os.write(1, b"%f\\n" % time.monotonic())
        os.kill(0, signal.SIGCONT)
        time.sleep(0.01)

if os.fork() == 0:
    os.setsid()
    tick()
threading.Thread(target=tick, daemon=True).start()
libc, timer = ctypes.CDLL(None), ctypes.c_void_p()
if libc.timer_create(1, struct.pack("Pii48x", 0, signal.SIGCONT, 0), ctypes.byref(timer)) == 0:
    libc.timer_settime(timer, 0, struct.pack("4l", 0, 10**7, 0, 10**7), None)
"""


@pytest.mark.parametrize("freezer", ["best", "signals", "none"])
def test_a_bot_does_no_work_on_its_rivals_time_unless_there_is_no_freezer(make_bot, sandbox, freezer):
    by_signals = replace(sandbox, freezer_cgroup=None)
    unfrozen = replace(by_signals, protections=tuple(set(sandbox.protections) - {"freezer"}))
    sandbox_used = {"best": sandbox, "signals": by_signals, "none": unfrozen}[freezer]
    on_bid = "time.sleep(0.1); print(time.monotonic()); time.sleep(0.3); print(time.monotonic())"
    report = play(
        make_bot(python_bot(BACKGROUND_WORKER), sandbox_used=sandbox_used),
        make_bot(python_bot("import time", on_bid)),
    )
    began, ended = map(float, printed(report, 1).split())
    worked = any(began < float(moment) < ended for moment in printed(report, 0).split())
    assert faults(report) == []
    assert worked == (freezer == "none")


def test_a_detached_child_and_the_cgroups_are_removed_when_the_sitting_ends(make_bot, sandbox, tmp_path):
    detach = f"subprocess.Popen(['sh', '-c', 'sleep 600; :', {str(tmp_path)!r}], start_new_session=True)"
    program = make_bot(python_bot("import subprocess", detach))
    assert output_of(program) == ""
    assert started_with(str(tmp_path)) == []
    parents = filter(None, (sandbox.memory_cgroup, sandbox.freezer_cgroup))
    assert [group for parent in parents for group in parent.glob(f"doubloon-{os.getpid()}-*")] == []


def test_sittings_leave_no_open_file_behind(make_bot):
    program = make_bot(PLAIN_BOT)
    output_of(program)
    before = psutil.Process().num_fds()
    output_of(program)
    assert psutil.Process().num_fds() <= before


@pytest.mark.parametrize("sandboxed", [True, False])
def test_a_bot_cannot_tie_up_the_referees_connections(make_bot, sandbox, sandboxed):
    on_bid = """
        for _ in range(100):
            held.append(socket.socket(socket.AF_UNIX))
            held[-1].connect(os.environ["DOUBLOON_REFEREE"].removeprefix("unix:"))
        print(sum(bool(connection.recv(1)) for connection in held))
    """
    sandbox_used = sandbox if sandboxed else NO_SANDBOX
    report = play(
        make_bot(python_bot("import os, socket; held = []", on_bid), sandbox_used=sandbox_used),
        make_bot(PLAIN_BOT, sandbox_used=sandbox_used),
    )
    assert faults(report) == []
    assert int(printed(report)) <= 4 if sandboxed else int(printed(report)) == 100


def test_a_bot_that_floods_its_socket_and_its_output_costs_its_rival_nothing(make_bot):
    at_start = """
        import os, grpc
        channel = grpc.insecure_channel(os.environ["DOUBLOON_REFEREE"])
        call, calls = channel.stream_stream("/doubloon.v1.RefereeService/Play"), []
    """
    on_bid = """
        calls.extend(call(iter([bytes(1000)])) for _ in range(100))
        for _ in range(70): os.write(1, bytes(1 << 20))
    """
    # The rival dies once, so that it has to connect again after the flood.
    rival = python_bot("import os; bids = []", "bids.append(self)\nif len(bids) == 2: os._exit(1)")
    report = play(
        make_bot(python_bot(at_start, on_bid).replace("run(Bot)", "run(Bot, games_at_once=1)")),
        make_bot(rival),
        games=3,
    )
    assert [(seat, fault.kind) for seat, fault in faults(report)] == [(1, "crash")]
    assert len(printed(report)) < 2 << 20


def test_the_bots_of_a_sitting_share_one_core(make_bot):
    program = make_bot(python_bot("import os; print(len(os.sched_getaffinity(0)), os.sched_getaffinity(0))"))
    report = play(program, program)
    assert printed(report, 0) == printed(report, 1)
    assert printed(report).startswith("1 ")


def test_sittings_get_different_cores_while_there_are_enough(sandbox, monkeypatch):
    # These cores exist on no machine, so other tests' sittings have not reserved them.
    cores = {os.getpid() * 10_000 + 1, os.getpid() * 10_000 + 2}
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: cores)
    with reserve_core("a") as first, reserve_core("b") as second, reserve_core("c") as third:
        assert {first, second} == cores
        assert third in cores


def test_results_cannot_be_kept_where_bots_can_read(sandbox):
    with pytest.raises(BadInput, match="Bots can read /usr/share"):
        sandbox.prepare_runtime(Path("/usr/share/results/bots"))
