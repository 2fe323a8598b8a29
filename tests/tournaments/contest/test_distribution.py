"""The wheel that a contest serves, from an editable install and from a wheel."""

import io
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

from doubloon_tournaments.contest.distribution import WHEEL_NAME
from tests.commands import TIMEOUT, write

ROOT = Path(__file__).parents[3]
SOURCES = "docs", "proto", "sample_bots", "sdk", "server", "tournaments"
PROJECT = "LICENSE", "README.md", "hatch_build.py", "pyproject.toml", ".gitignore"
PACK = """
import site, sys
dependencies = sys.path[1:]
site.addsitedir(sys.argv[1])
sys.path[:] = [path for path in sys.path if path not in dependencies] + dependencies
from doubloon_tournaments.contest import distribution
assert distribution.shipped_file("docs/reference/sdk.md").is_relative_to(sys.argv[2])
assert distribution.shipped_file("docs/reference/sdk.md").is_file()
sys.stdout.buffer.write(distribution.own_wheel())
"""


def run(*command, cwd):
    done = subprocess.run(list(map(os.fspath, command)), cwd=cwd, capture_output=True, timeout=TIMEOUT)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def install(folder, *what):
    pip = find_uv_bin(), "pip", "install", "--python", sys.executable, "--no-deps", "--link-mode", "copy"
    run(*pip, "--target", folder, *what, cwd=folder.parent)


def served_by(installed):
    return run(sys.executable, "-c", PACK, installed, installed.parent, cwd=installed)


def contents(wheel):
    with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
        own = ("/RECORD", "/WHEEL")
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith(own)}


@pytest.mark.slow
def test_every_kind_of_install_serves_the_wheel_that_a_build_gives_and_nothing_left_beside_it(tmp_path):
    checkout = tmp_path / "checkout"
    for name in SOURCES:
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in PROJECT:
        shutil.copy(ROOT / name, checkout)
    run(find_uv_bin(), "build", "--wheel", "--python", sys.executable, "--out-dir", tmp_path, cwd=checkout)
    built = contents((tmp_path / WHEEL_NAME).read_bytes())

    install(tmp_path / "editable", "--editable", checkout)
    stray = write(checkout / "tournaments/doubloon_tournaments/tokens.py", "A secret.")
    wheel = served_by(tmp_path / "editable")
    assert contents(wheel) == built

    (tmp_path / WHEEL_NAME).write_bytes(wheel)
    install(tmp_path / "plain", tmp_path / WHEEL_NAME)
    shutil.copy(stray, tmp_path / "plain/doubloon_tournaments")
    assert served_by(tmp_path / "plain") == wheel

    # With git, a file that was added after the install is served too.
    write(checkout / "sdk/doubloon/_later.py", "")
    run("git", "init", cwd=checkout)
    run("git", "add", ".", f":!{stray.relative_to(checkout)}", cwd=checkout)
    assert contents(served_by(tmp_path / "editable")) == built | {"doubloon/_later.py": b""}
