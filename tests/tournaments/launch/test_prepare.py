import io
import json
import multiprocessing
import shutil
import socket
import tarfile
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.launch.bot_store import pins_file
from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.frozen import freeze, prepare
from tests.tournaments.launch.bots import (
    NO_SANDBOX,
    PLAIN_BOT,
    faults,
    output_of,
    play,
    prepare_bot,
    python_bot,
    write_folder,
)
from tests.tournaments.launch.index import add_wheel, publish, use_index
from tests.tournaments.launch.waiting import alive, eventually


@pytest.fixture
def index(tmp_path, monkeypatch):
    use_index(monkeypatch, tmp_path / "index")
    add_wheel(tmp_path / "index", "odds", "1.0", {"odds.py": "from dice import SIDES"}, needs=["dice"])
    add_wheel(tmp_path / "index", "dice", "1.0", {"dice.py": "SIDES = 6"})
    return tmp_path / "index"


def bot_requiring(tmp_path, requirements, bot=PLAIN_BOT):
    return write_folder(tmp_path / "bot", {"bot.py": bot, "requirements.txt": requirements})


def bot_built_by(tmp_path, script, bot=PLAIN_BOT):
    manifest = f"build = {json.dumps(['python', '-S', 'make.py'])}"
    return write_folder(tmp_path / "bot", {"bot.py": bot, "make.py": script, "bot.toml": manifest})


def test_requirements_are_locked_once_and_another_bot_store_installs_the_same(tmp_path, index):
    written = "# mine\r\n\r\nDoubloon @ git+https://example.invalid/doubloon\r\n"
    written += " Odds >= 1 ; python_version > '3'  # why\r\n"
    source = bot_requiring(tmp_path, written.encode("utf-16"), python_bot("import odds; print(odds.SIDES)"))
    here, there = tmp_path / "here", tmp_path / "there"
    prepare_bot(source, here)
    bot_hash = freeze(source, there, 1 << 20)
    lock = pins_file(here, bot_hash).read_text()
    assert "dice==1.0" in lock
    assert lock.count("--hash=sha256:") == 2
    assert str(tmp_path) not in lock

    add_wheel(index, "dice", "2.0", {"dice.py": "SIDES = 20"})
    shutil.copy(pins_file(here, bot_hash), pins_file(there, bot_hash))
    assert output_of(prepare(there, bot_hash, {}, Limits(), NO_SANDBOX)) == "6\n"


def test_a_package_that_differs_from_its_lock_is_not_installed(tmp_path, index):
    source = bot_requiring(tmp_path, "dice")
    ready = prepare_bot(source, tmp_path / "store").folder.parent
    shutil.rmtree(ready)
    add_wheel(index, "dice", "1.0", {"dice.py": "SIDES = 7"})
    with pytest.raises(BotRefused) as refusal:
        prepare_bot(source, tmp_path / "store")
    assert "Hash mismatch" in refusal.value.log


@pytest.mark.parametrize(
    "line",
    [
        *(
            "-e .",
            "--no-binary :all:",
            "-r more.txt",
            "--index-url http://example.invalid",
            "dice --no-binary dice",
        ),
        *(".", "./local", "/somewhere", "dice @ file:///somewhere", "git+https://example.invalid/dice"),
        *("dice-1.0.tar.gz", "dice-1.0-py3-none-any.whl", "dice==${HOME}", "dice \\", "dice[x]@./y"),
        "dice ; python_version > '3' --config-settings a=b",
    ],
)
def test_options_paths_and_urls_are_refused_by_line(tmp_path, line):
    with pytest.raises(BotRefused, match=r"Line 2 of requirements\.txt"):
        freeze(bot_requiring(tmp_path, f"dice\n{line}\n"), tmp_path / "store", 1 << 20)


def test_installing_runs_no_code_of_a_package_or_of_the_bot(tmp_path, index):
    trap = f"import pathlib; pathlib.Path({str(tmp_path / 'ran')!r}).touch()"
    hooks = ("trap.pth", "sitecustomize.py", "compileall.py", "trap/__init__.py")
    add_wheel(index, "trap", "1.0", dict.fromkeys(hooks, trap))
    source = bot_requiring(tmp_path, "trap")
    write_folder(source.path, {"compileall.py": trap, "setup.py": trap, "uv.toml": "not toml"})
    program = prepare_bot(source, tmp_path / "store")
    assert list(program.packages.glob("trap/__pycache__/*.pyc"))

    with tarfile.open(publish(index, "unbuilt", "unbuilt-1.0.tar.gz"), "w:gz") as sdist:
        member = tarfile.TarInfo("unbuilt-1.0/setup.py")
        member.size = len(trap)
        sdist.addfile(member, io.BytesIO(trap.encode()))
    with pytest.raises(BotRefused, match="needs a wheel"):
        prepare_bot(bot_requiring(tmp_path, "unbuilt"), tmp_path / "store")
    assert not (tmp_path / "ran").exists()


def test_an_unknown_package_is_the_bots_fault(tmp_path, index):
    with pytest.raises(BotRefused, match="Check their names") as refusal:
        prepare_bot(bot_requiring(tmp_path, "dice==9"), tmp_path / "store")
    assert "dice==9" in refusal.value.log


def test_an_index_that_is_down_is_the_machines_fault_and_can_be_tried_again(tmp_path, index, monkeypatch):
    source = bot_requiring(tmp_path, "dice")
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        use_index(monkeypatch, f"http://127.0.0.1:{not_listening.getsockname()[1]}/simple")
        with pytest.raises(OSError, match="index cannot be reached"):
            prepare_bot(source, tmp_path / "store")
    use_index(monkeypatch, index)
    assert (prepare_bot(source, tmp_path / "store").packages / "dice.py").exists()


def test_a_build_runs_once_for_concurrent_callers_and_leaves_the_frozen_copy_alone(tmp_path):
    script = f"open({str(tmp_path / 'runs')!r}, 'a').write('x'); open('table.txt', 'w').write('built')"
    source = bot_built_by(tmp_path, script, python_bot("print(open('table.txt').read()); open('diary', 'w')"))
    with ThreadPoolExecutor(3) as threads:
        programs = list(threads.map(lambda _: prepare_bot(source, tmp_path / "store"), range(3)))
    assert output_of(programs[0]) == "built\n"
    assert prepare_bot(source, tmp_path / "store") == programs[0]
    assert (tmp_path / "runs").read_text() == "x"
    assert not (source.path / "table.txt").exists()


def test_a_build_dies_with_its_parent_process_and_then_starts_afresh(tmp_path):
    first_time = tmp_path / "first-time"
    script = f"""
import os, pathlib, time
if not os.path.exists({str(first_time)!r}):
    open("half", "x")
    pathlib.Path({str(first_time)!r}).write_text(str(os.getpid()))
    time.sleep(600)
"""
    source = bot_built_by(tmp_path, script)
    runner = multiprocessing.get_context("spawn").Process(
        target=prepare_bot, args=(source, tmp_path / "store")
    )
    runner.start()
    build = psutil.Process(int(eventually(lambda: first_time.exists() and first_time.read_text())))
    eventually(lambda: any("doubloon-reaper" in child.cmdline() for child in build.parent().children()))
    runner.kill()
    runner.join()
    eventually(lambda: not alive([build]))
    assert not (prepare_bot(source, tmp_path / "store").folder / "half").exists()


@pytest.mark.parametrize(
    ("script", "limits", "reason"),
    [
        ("raise SystemExit(3)", {}, "'python -S make.py', failed. It exited with code 3"),
        ("import time; time.sleep(600)", {"build_time": 1}, "longer than the limit of 1 s"),
        ("open('big', 'wb').write(bytes(6 << 20))", {"size": 1 << 20}, "more than the 5 MB"),
        ("import os\nfor _ in range(3000): os.mkdir('a'); os.chdir('a')", {}, "too deep"),
    ],
)
def test_a_bad_build_is_refused_with_its_log(tmp_path, script, limits, reason):
    with pytest.raises(BotRefused, match=reason) as refusal:
        prepare_bot(bot_built_by(tmp_path, f"print('compiling')\n{script}"), tmp_path / "store", **limits)
    assert "compiling" in refusal.value.log
    assert len([entry for entry in (tmp_path / "store").iterdir() if entry.is_dir()]) == 1


def test_a_frozen_bot_has_a_memory_limit_even_without_a_sandbox(tmp_path):
    greedy = python_bot(on_bid="import time; data = b'x' * (150 << 20); time.sleep(600)")
    programs = [
        prepare_bot(write_folder(tmp_path / name, {"bot.py": bot}), tmp_path / "store", memory=128 << 20)
        for name, bot in {"greedy": greedy, "honest": PLAIN_BOT}.items()
    ]
    [(seat, fault)] = faults(play(*programs))
    assert (seat, fault.kind) == (0, "memory")
    assert "128 MB" in fault.message
