import subprocess

import pytest

from doubloon_server.launcher import ProcessExit
from doubloon_tournaments.launch import advice
from doubloon_tournaments.launch.manifest import PYTHON
from doubloon_tournaments.launch.program import Program


def advice_for_missing(folder, module):
    tail = f"ModuleNotFoundError: No module named '{module}'"
    return Program((PYTHON, "bot.py"), folder).failure_advice(
        ProcessExit("crash", "", 1), tail, connected=False
    )


@pytest.mark.parametrize(
    ("module", "package"), [("sklearn", "scikit-learn"), ("cv2", "opencv-python"), ("my_notes", "PACKAGE")]
)
def test_the_name_of_an_import_is_not_assumed_to_be_the_name_of_its_package(tmp_path, module, package):
    assert f"pip install {package}\n" in advice_for_missing(tmp_path, module)


def test_nothing_is_to_be_installed_for_a_misspelt_submodule_of_an_installed_package(tmp_path):
    output = advice_for_missing(tmp_path, "doubloon.skullking")
    assert "doubloon was found, but has no module skullking" in output
    assert "pip install" not in output


def test_an_environment_without_pip_is_told_to_use_uv(tmp_path, monkeypatch):
    monkeypatch.setattr(advice, "find_spec", lambda name: None)
    assert "-m uv pip install scipy" in advice_for_missing(tmp_path, "scipy")


def test_doubloon_is_not_to_be_installed_where_it_already_is(tmp_path):
    output = advice_for_missing(tmp_path, "doubloon")
    assert "a Python that lacks Doubloon" in output
    assert "pip install" not in output


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_windows_line_endings_are_named_in_a_script_that_another_one_calls(tmp_path, shell):
    (tmp_path / "inner.sh").write_bytes(b"\r\nexit 1\r\n")
    printed = subprocess.run([shell, "inner.sh"], cwd=tmp_path, capture_output=True).stderr.decode()
    assert "Windows line endings" in advice.advice_for("crash", printed, frozen=False)
