"""Start commands as people write them on Windows and macOS, each run in place and in the sandbox."""

import os
import shutil
import sys
import venv
from pathlib import Path

import pytest

from doubloon_common.errors import BadInput
from doubloon_server.launcher import CannotStart
from doubloon_tournaments.launch.sandbox.detection import choose_sandbox
from doubloon_tournaments.launch.source import in_place_program
from tests.tournaments.launch.bots import output_without_referee, prepare_bot, write_folder

# This stands for a bot, and starts faster. It finds the SDK only under the right Python.
MAIN = "import importlib.util as u, sys\nprint('ran', bool(u.find_spec('doubloon')), *sys.argv[1:])\n"
ECHO = Path(shutil.which("echo")).read_bytes()


@pytest.fixture(scope="module")
def sandbox():
    if shutil.which("bwrap") is None:
        pytest.skip("The sandbox needs bubblewrap: sudo apt install bubblewrap")
    return choose_sandbox("required")


@pytest.fixture(params=["in place", "sandboxed"])
def run_bot(request, tmp_path, monkeypatch):
    """Returns a function that runs a folder's command, with Doubloon off the PATH as pipx leaves it."""
    monkeypatch.setenv("PATH", os.defpath)
    sandbox = request.getfixturevalue("sandbox") if request.param == "sandboxed" else None

    def run_bot(run, files):
        source = write_folder(tmp_path / "my bot", {"bot.toml": f"run = {run}", **files})
        for name, content in files.items():
            if content == ECHO:
                (source.path / name).chmod(0o755)
        if sandbox:
            return output_without_referee(prepare_bot(source, tmp_path / "store", sandbox))
        return output_without_referee(in_place_program(source, {}, tmp_path / "scratch"))

    return run_bot


@pytest.mark.parametrize(
    "python",
    [
        "'py', '-3'",
        "'py.exe', '-V:3.12'",
        "'Python.exe'",
        "'python3.99'",
        r"'.venv\Scripts\python.exe'",
        "'venv/bin/python3'",
        r"'C:\Program Files\Python312\python.exe'",
        "'/opt/homebrew/bin/python3.12'",
        "'/usr/bin/env', 'python3'",
    ],
)
def test_a_general_name_or_a_python_that_is_not_here_means_doubloons_own(run_bot, python):
    assert run_bot(f"[{python}, 'main.py']", {"main.py": MAIN}) == "ran True"


@pytest.mark.parametrize(
    ("run", "files"),
    [
        (r"['python', 'src\main.py', 'x']", {"src/main.py": MAIN}),
        (r"['python', '.\Main.PY', 'x']", {"main.py": MAIN}),
        ("['main.py', 'x']", {"main.py": MAIN}),
        ("['./main', 'x']", {"main": f"#!/usr/bin/env python3\n{MAIN}".replace("\n", "\r\n")}),
        ("['./main', 'x']", {"main": f"#!/Users/ann/miniconda3/bin/python -u\n{MAIN}"}),
        (r"['.\bot.exe', 'ran', 'True', 'x']", {"bot": ECHO, "bot.exe": b"MZ\0"}),
        (r"['out\Bot', 'ran', 'True', 'x']", {"out/bot": ECHO}),
        ("['bot', 'ran', 'True', 'x']", {"bot": ECHO}),
        ("['echo.exe', 'ran', 'True', 'x']", {}),
        ("['/opt/homebrew/bin/echo', 'ran', 'True', 'x']", {}),
    ],
)
def test_a_program_is_found_however_its_path_is_written(run_bot, run, files):
    assert run_bot(run, files) == "ran True x"


@pytest.mark.parametrize(
    ("run", "first_line"),
    [
        ("['./run.sh', 'x']", "#!/bin/sh\r\n"),
        ("['./run.sh', 'x']", "\ufeff#!/usr/bin/env bash\r\n"),
        ("['run.sh', 'x']", ""),
        ("['sh', '-e', 'run.sh', 'x']", ""),
    ],
)
def test_a_script_from_windows_runs_and_finds_doubloons_python(run_bot, run, first_line):
    script = f'{first_line}cd "$(dirname "$0")/src"\r\n\r\nexec python3 main.py "$@"\r\n'
    assert run_bot(run, {"run.sh": script, "src/main.py": MAIN}) == "ran True x"


def test_an_argument_that_names_no_file_is_passed_as_it_is(run_bot):
    assert run_bot(r"['python', 'main.py', 'a\b', 'V1.x', 'MAIN']", {"main.py": MAIN}).endswith(
        r"a\b V1.x MAIN"
    )


def test_a_class_path_from_windows_gets_colons(run_bot):
    java = {"java": "#!/bin/sh\nprintf '%s ' \"$@\""}
    assert (
        run_bot(r"['./jdk/java', '-cp', 'out;lib\*', 'A;B']", {"jdk/java": java["java"]})
        == "-cp out:lib/* A;B"
    )


@pytest.mark.parametrize(
    ("run", "files", "cause"),
    [
        (r"['.\bot.exe']", {"bot.exe": b"MZ\x90\0"}, "program for Windows, and this is Linux.*`build`"),
        ("['./bot']", {"bot.exe": b"MZ\x90\0"}, "'bot.exe' is a program for Windows"),
        ("['./bot']", {"bot": b"\xcf\xfa\xed\xfe\x0c\0"}, "program for macOS"),
        (
            "['./bot']",
            {"bot": ECHO[:18] + bytes([ECHO[18] ^ 0x3E ^ 0xB7, 0])},
            "program for (aarch64|x86_64),",
        ),
        ("['run.bat']", {"run.bat": "py bot.py"}, "only on Windows"),
        ("['cmd.exe', '/c', 'run.bat']", {}, "only on Windows"),
        ("'py -3 \"my bot.py\"'", {}, r'run = \["py", "-3", "my bot.py"\]'),
        ("['python bot.py']", {}, r'run = \["python", "bot.py"\]'),
        ("['cd', 'src', '&&', 'python', 'bot.py']", {}, "No shell reads"),
        ("['DEPTH=3', 'python', 'bot.py']", {}, "No shell reads"),
        ("['sh', 'run.sh']", {"run.sh": "#\r\n" * 40_000}, "Windows line endings"),
    ],
)
def test_a_command_that_cannot_run_here_is_refused_with_its_cause(run_bot, run, files, cause):
    with pytest.raises((CannotStart, BadInput), match=cause):
        run_bot(run, files)


def test_in_place_a_virtual_environment_that_exists_is_used(tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    files = {"bot.toml": "run = ['../env/bin/python', '-c', 'import sys; print(sys.prefix)']"}
    prefix = output_without_referee(in_place_program(write_folder(tmp_path / "bot", files), {}, tmp_path))
    assert Path(prefix).resolve() == tmp_path / "env" != Path(sys.prefix)


@pytest.mark.parametrize("run", ["python3.99", "{python}", "./main"])
def test_in_place_a_python_that_exists_is_used_since_it_may_have_the_bots_packages(
    tmp_path, monkeypatch, run
):
    python = tmp_path / "bin" / "python3.99"
    write_folder(python.parent, {python.name: "#!/bin/sh\necho the named one"})
    python.chmod(0o755)
    monkeypatch.setenv("PATH", str(python.parent), prepend=os.pathsep)
    files = {"bot.toml": f"run = ['{run.format(python=python)}']", "main": "#!/usr/bin/env python3.99\n"}
    program = in_place_program(write_folder(tmp_path / "bot", files), {}, tmp_path)
    assert output_without_referee(program) == "the named one"


@pytest.mark.parametrize("has_doubloon", [True, False])
@pytest.mark.parametrize("run", ["['sh', 'run.sh']", "['./main']"])
def test_in_place_a_script_keeps_an_activated_environment_that_has_doubloon(
    tmp_path, monkeypatch, run, has_doubloon
):
    environment = tmp_path / "env"
    venv.create(environment, symlinks=True)
    if has_doubloon:
        (environment / "bin" / "doubloon").touch(0o755)
    monkeypatch.setenv("PATH", str(environment / "bin"), prepend=os.pathsep)
    main = "#!/usr/bin/env python3\nimport sys\nprint(sys.prefix)"
    files = {"bot.toml": f"run = {run}", "run.sh": "python3 main", "main": main}
    prefix = output_without_referee(in_place_program(write_folder(tmp_path / "bot", files), {}, tmp_path))
    assert prefix == (str(environment) if has_doubloon else sys.prefix)


def test_the_systems_python_is_used_in_the_sandbox_if_it_can_load_the_provided_libraries(tmp_path, sandbox):
    main = "import grpc, sys\nprint(sys.executable)"
    files = {"bot.toml": "run = ['/usr/bin/python3', 'main.py']", "main.py": main}
    program = prepare_bot(write_folder(tmp_path / "bot", files), tmp_path / "store", sandbox)
    is_same_version = Path("/usr/bin/python3").resolve().name == f"python3.{sys.version_info.minor}"
    assert output_without_referee(program) == (
        "/usr/bin/python3" if is_same_version else "/doubloon/bin/python"
    )


def test_a_link_that_a_build_makes_is_not_followed_to_the_organizers_files(tmp_path, sandbox):
    (tmp_path / "private").write_text("#!/bin/echo secret")
    files = {"bot.toml": f"run = ['./bot']\nbuild = ['ln', '-s', '{tmp_path / 'private'}', 'bot']"}
    program = prepare_bot(write_folder(tmp_path / "bot", files), tmp_path / "store", sandbox)
    assert program.argv() == ["./bot"]


def test_the_sandbox_has_what_libraries_expect_and_none_of_the_hosts_names(tmp_path, sandbox):
    main = """
import getpass, grp, os, pathlib, platform, pwd, socket, time, zoneinfo
print(*(user.pw_name for user in pwd.getpwall()), pwd.getpwuid(os.getuid()).pw_dir, getpass.getuser())
print(grp.getgrgid(os.getgid()).gr_name, pathlib.Path("~/cache").expanduser().write_text("a"))
print(socket.gethostbyname("localhost"), socket.gethostbyname(socket.gethostname()))
with socket.create_server(("localhost", 0)) as server:
    socket.create_connection(("localhost", server.getsockname()[1])).close()
print(time.tzname[0], zoneinfo.ZoneInfo("Europe/Paris"), os.path.exists("/etc/localtime"))
print(open("/sys/devices/system/cpu/possible").read().strip(), os.cpu_count())
print("ID" in platform.freedesktop_os_release(), pathlib.Path("/var/tmp/a").write_text("a"))
"""
    program = prepare_bot(write_folder(tmp_path / "bot", {"bot.py": main}), tmp_path / "store", sandbox)
    possible = Path("/sys/devices/system/cpu/possible").read_text().strip()
    assert output_without_referee(program).splitlines() == [
        "bot /tmp bot",
        "bot 1",
        "127.0.0.1 127.0.0.1",
        "UTC Europe/Paris True",
        f"{possible} {os.cpu_count()}",
        "True 1",
    ]
