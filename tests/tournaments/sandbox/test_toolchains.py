import json
import os
import re

import pytest

from doubloon_tournaments.launch.errors import BotRefused
from doubloon_tournaments.launch.sandbox import installations, mounts
from doubloon_tournaments.launch.toolchains import Toolchain, find_toolchains
from tests.tournaments.launch.bots import faults, play, prepare_bot, write_folder

VERSION = "#!/bin/sh\necho 'tool (build 1.2) 99.8.7'\n"
RUST = "rustup/toolchains/stable"
JDK = "sdkman/candidates/java/21"
# Each installation has its programs, the files that they need, and private files that lie near them.
HOMES = {
    "rustc": (
        "cargo/bin",
        {"cargo/bin/rustc": f"#!/bin/sh\necho HOME/{RUST}\n", f"{RUST}/bin/rustc": VERSION},
        [f"{RUST}/lib/rustlib/components", f"{RUST}/lib/librustc_driver-1.so"],
        ["cargo/credentials.toml", "cargo/bin/other", "rustup/settings.toml", f"{RUST}/lib/private"],
    ),
    "javac": (
        f"{JDK}/bin",
        {f"{JDK}/bin/javac": VERSION},
        [f"{JDK}/lib/jrt-fs.jar", f"{JDK}/conf/security/java.security"],
        [f"{JDK}/conf/management/jmxremote.password", "sdkman/etc/config"],
    ),
    "g++": (
        "conda/bin",
        {"conda/bin/g++": VERSION},
        ["conda/lib/libstdc++.so", "conda/x86_64-conda-linux-gnu/sysroot/stdio.h"],
        ["conda/conda-meta/state", "conda/.condarc", "conda/lib/python3.12/site-packages/ours.py"],
    ),
}


def forget_paths():
    for module in installations, mounts:
        for name in ("installations", "_root_behind_shim", "runtime_options", "_visible_paths"):
            if hasattr(module, name):
                getattr(module, name).cache_clear()


@pytest.fixture
def install(shared_dir, monkeypatch):
    """Yields a function that writes files in a new home folder, and puts one of its folders on the PATH."""
    home = shared_dir / "home"

    def install(folder, files):
        write_folder(home, {name: text.replace("HOME", str(home)) for name, text in files.items()})
        for name in files:
            (home / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{home / folder}:/usr/bin:/bin")
        forget_paths()
        return home

    yield install
    forget_paths()


def built(command, shared_dir, sandbox, run="./bot"):
    manifest = f'protocol = "lines"\nbuild = {json.dumps(command)}\nrun = ["{run}"]'
    return prepare_bot(
        write_folder(shared_dir / "bot", {"bot.toml": manifest}), shared_dir / "store", sandbox
    )


@pytest.mark.parametrize("program", HOMES)
def test_a_toolchain_in_the_home_folder_is_shown_and_nothing_near_it(program, install, shared_dir, sandbox):
    folder, programs, needed, private = HOMES[program]
    home = install(folder, programs | dict.fromkeys([*needed, *private, "notes.txt"], ""))
    bot = built(["sh", "-c", f"{program} >version; find {home} -type f >seen"], shared_dir, sandbox)
    assert "99.8.7" in (bot.folder / "version").read_text()
    seen = {os.path.relpath(path, home) for path in (bot.folder / "seen").read_text().split()}
    assert seen == {*needed, *(name for name, text in programs.items() if text == VERSION)}


@pytest.mark.slow
def test_the_list_has_what_runs_in_the_sandbox_and_a_cure_for_the_rest(install, sandbox):
    folder, programs, needed, _ = HOMES["rustc"]
    install(folder, programs | dict.fromkeys(needed, "") | {"cargo/bin/go": VERSION})
    usable, unusable = find_toolchains(sandbox)
    assert Toolchain("rustc", "99.8.7") in usable
    assert "python" in [toolchain.program for toolchain in usable]
    [go] = [toolchain for toolchain in unusable if toolchain.program == "go"]
    assert "a folder that the sandbox does not show" in go.cure


@pytest.mark.parametrize(
    ("program", "cause"),
    [("own-cc", "does not show.*/usr/local/lib"), ("absent-cc", "not installed"), ("./cc", r"has no \./cc")],
)
def test_a_missing_program_gets_its_true_cause(program, cause, install, shared_dir, sandbox):
    home = install("bin", {"bin/own-cc": VERSION})
    with pytest.raises(BotRefused, match=f"cannot run '{program}'") as refusal:
        built([program], shared_dir, sandbox)
    bot = built([], shared_dir, sandbox, run=program)
    for text in refusal.value.log, faults(play(bot, bot))[0][1].message:
        assert re.search(cause, text)
        assert str(home) not in text
