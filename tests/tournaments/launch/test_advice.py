import pytest

from doubloon_server.launcher import ProcessExit
from doubloon_tournaments.launch import advice as cures
from doubloon_tournaments.launch.manifest import PYTHON
from doubloon_tournaments.launch.program import Program


def cure(folder, module):
    tail = f"ModuleNotFoundError: No module named '{module}'"
    return Program((PYTHON, "bot.py"), folder).failure_advice(
        ProcessExit("crash", "", 1), tail, connected=False
    )


@pytest.mark.parametrize(
    ("module", "package"), [("sklearn", "scikit-learn"), ("cv2", "opencv-python"), ("my_notes", "PACKAGE")]
)
def test_the_name_of_an_import_is_not_taken_for_that_of_a_package(tmp_path, module, package):
    assert f"pip install {package}\n" in cure(tmp_path, module)


def test_nothing_is_to_be_installed_for_a_misspelt_part_of_a_package_that_is_there(tmp_path):
    said = cure(tmp_path, "doubloon.skullking")
    assert "doubloon was found, but has no module skullking" in said
    assert "pip install" not in said


def test_an_environment_without_pip_is_told_to_use_uv(tmp_path, monkeypatch):
    monkeypatch.setattr(cures, "find_spec", lambda name: None)
    assert "-m uv pip install scipy" in cure(tmp_path, "scipy")
