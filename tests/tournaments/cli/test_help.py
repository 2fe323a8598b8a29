from importlib.metadata import version

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from doubloon_tournaments.cli.app import app
from tests.commands import doubloon


def every_command(group, path=()):
    yield path
    for name, command in getattr(group, "commands", {}).items():
        yield from every_command(command, (*path, name))


@pytest.mark.parametrize("path", list(every_command(get_command(app))), ids=" ".join)
def test_every_command_has_an_example_in_its_help(path):
    shown = CliRunner().invoke(app, [*path, "--help"])
    assert shown.exit_code == 0
    assert " ".join(["doubloon", *path]) in shown.output.partition("Example")[2]


def test_the_version_is_the_installed_one(tmp_path):
    assert doubloon("--version", cwd=tmp_path).out == f"doubloon {version('doubloon')}\n"
