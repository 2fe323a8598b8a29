import re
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


@pytest.mark.parametrize("path", list(every_command(get_command(app))), ids=" ".join)
def test_no_help_shows_a_python_type_or_an_unnamed_argument_or_is_cut_short(path):
    shown = CliRunner().invoke(app, [*path, "--help"]).output
    assert not re.search(r"[{}]|<\w+.*>|\bNone\b|[a-z,]\.\.\.\n", shown)


@pytest.mark.parametrize("usage", ["match GAME BOT...", "replay DIR [ID]"])
def test_a_usage_line_names_the_arguments_as_the_docs_do(usage):
    shown = CliRunner().invoke(app, usage.split()[:1], prog_name="doubloon")
    assert shown.output.startswith(f"Usage: doubloon {usage} [OPTIONS]\n")


def test_the_version_is_the_installed_one(tmp_path):
    assert doubloon("--version", cwd=tmp_path).out == f"doubloon {version('doubloon')}\n"


def test_help_loads_nothing_heavy(tmp_path):
    imports = doubloon("--help", cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"doubloon_rules", "google.protobuf", "grpc", "jinja2", "numpy"}
