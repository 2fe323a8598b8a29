"""Finding, starting and measuring a bot's program, on whichever system runs the tests."""

import os
import shutil
import sys

import psutil
import pytest

from doubloon_common.shell import powershell_command
from doubloon_common.system import process_tree
from doubloon_server.launcher import CannotStart
from doubloon_tournaments.launch.source import in_place_program
from tests.commands import wait_until
from tests.tournaments.launch.bots import output_without_referee, write_folder

WINDOWS = sys.platform == "win32"
HELLO = "@echo hello %1\r\n" if WINDOWS else "#!/bin/sh\necho hello $1\n"
HELLO_FILE = "hello.cmd" if WINDOWS else "hello"


def program_in(folder, run, files):
    return in_place_program(
        write_folder(folder / "my bot", {"bot.toml": f"run = {run}", **files}), {}, folder
    )


@pytest.mark.parametrize("name", ["./bot", "bot", "bot.exe", r".\bot.exe"])
def test_a_compiled_program_in_the_bots_folder_is_found(tmp_path, name):
    compiled, arguments = (
        (os.environ["COMSPEC"], "'/c', 'echo', 'hello'") if WINDOWS else ("/bin/echo", "'hello'")
    )
    program = program_in(tmp_path, f"['{name}', {arguments}]", {})
    file = program.folder / ("bot.exe" if WINDOWS else "bot")
    # macOS kills a copy of a system program, so there it is a link.
    shutil.copyfile(compiled, file) if WINDOWS else file.symlink_to(compiled)
    assert output_without_referee(program) == "hello"


@pytest.mark.parametrize("name", ["hello", "hello.cmd"])
def test_a_script_on_the_path_is_found_as_npm_is(tmp_path, monkeypatch, name):
    write_folder(tmp_path / "tools", {HELLO_FILE: HELLO})
    (tmp_path / "tools" / HELLO_FILE).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "tools"), prepend=os.pathsep)
    assert output_without_referee(program_in(tmp_path, f"['{name}', 'there']", {})) == "hello there"


@pytest.mark.node
@pytest.mark.parametrize("run", ["['node.exe', 'src/main.js']", "['./src/main.js']"])
def test_node_is_found(tmp_path, run):
    if shutil.which("node") is None:
        pytest.skip("Node.js is not installed.")
    assert output_without_referee(program_in(tmp_path, run, {"src/main.js": "console.log(6 * 7)"})) == "42"


@pytest.mark.parametrize(
    "run",
    [
        "['py', '-3', 'src/main.py']",
        r"['python3.99', 'src\main.py']",
        "['.venv/bin/python', 'src/main.py']",
        "['./src/main.py']",
        "['python', '-c', 'import os; os.system(\"python src/main.py\")']",
    ],
)
def test_python_is_doubloons_own(tmp_path, run):
    program = program_in(tmp_path, run, {"src/main.py": "import sys; print(ascii(sys.prefix))"})
    assert output_without_referee(program) == ascii(sys.prefix)


@pytest.mark.parametrize(
    ("run", "files", "cause"),
    [
        ("['no-such-program']", {}, "Cannot run no-such-program"),
        ("['./bot']", {}, "Cannot run ./bot"),
        ("['./bot.exe']", {"bot.exe": b"\0\1\2\3"}, "Cannot run ./bot.exe"),
        ("['./bot']", {"bot": b"\x7fELF\0" if WINDOWS else b"MZ\0"}, "is a program for (Linux|Windows), and"),
    ],
)
def test_a_program_that_cannot_start_is_the_bots_fault(tmp_path, run, files, cause):
    with pytest.raises(CannotStart, match=cause):
        output_without_referee(program_in(tmp_path, run, files))


def test_a_bot_behind_a_launcher_is_measured_and_stopped(tmp_path):
    main = """
import time
held = b"x" * (100 << 20)
while time.process_time() < 0.3:
    pass
print("ready")
time.sleep(600)
"""
    launcher = "import subprocess, sys; subprocess.run([sys.executable, 'main.py'])"
    output = bytearray()
    process = program_in(tmp_path, "['python', 'go.py']", {"go.py": launcher, "main.py": main}).start_build(
        output.extend
    )
    try:
        wait_until(lambda: output)
        assert output.startswith(b"ready"), output.decode()
        assert process.peak_memory() > 100 << 20
        assert process.cpu_seconds() > 0.25
        bot = psutil.Process(process_tree(process.pid)[-1])
    finally:
        process.stop()
    wait_until(lambda: has_ended(bot))


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


# The expected lines follow about_Quoting_Rules in PowerShell's documentation.
@pytest.mark.parametrize(
    ("words", "line"),
    [
        (["doubloon", "logs", r"C:\cup\first", "--seat=a"], r"doubloon logs C:\cup\first --seat=a"),
        ([r"C:\Program Files\python.exe", "-m", "pip"], r'& "C:\Program Files\python.exe" -m pip'),
        (["a", "R&D", "Zoë's", "(1)", "1,2", ""], 'a "R&D" "Zoë\'s" "(1)" "1,2" ""'),
        (["a", "it's $HOME", '{"depth": 3}'], "a 'it''s $HOME' '{\"depth\": 3}'"),
    ],
)
def test_advice_is_quoted_for_powershell(words, line):
    assert powershell_command(words) == line
