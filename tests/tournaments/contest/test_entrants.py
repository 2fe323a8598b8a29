import json
import sys

import pytest
from typer.testing import CliRunner

from doubloon_common.errors import BadInput
from doubloon_server.progress import RunObserver
from doubloon_tournaments.cli.app import app
from doubloon_tournaments.contest import entrants
from doubloon_tournaments.contest.errors import Unauthorized
from doubloon_tournaments.contest.finals import run_finals
from tests.tournaments.contest.contests import change_settings


def command(*arguments):
    return CliRunner().invoke(app, ["contest", *map(str, arguments)], catch_exceptions=False).stdout


def test_a_token_is_shown_once_and_stored_nowhere(contest, database):
    invitation = json.loads(command("invite", contest.folder, "team-a", "--json"))
    assert invitation.keys() == {"name", "token"}
    assert entrants.authenticate(database, invitation["token"]).name == "team-a"
    stored = b"".join(file.read_bytes() for file in contest.folder.rglob("*") if file.is_file())
    assert b"team-a" in stored
    assert invitation["token"].encode() not in stored
    assert bytes.fromhex(invitation["token"]) not in stored


def test_a_replaced_token_stops_working(contest, database):
    _, old = entrants.invite(contest, database, "Ada")
    new = command("token", contest.folder, "ada").strip()
    assert entrants.authenticate(database, new).name == "Ada"
    with pytest.raises(Unauthorized):
        entrants.authenticate(database, old)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        (" ADA", "already an entrant called Ada"),
        ("Random", "already a house bot"),
        ("a\nb", "cannot be a name"),
    ],
)
def test_a_name_that_could_be_taken_for_another_is_refused(contest, database, name, message):
    entrants.invite(contest, database, "Ada")
    with pytest.raises(BadInput, match=message):
        entrants.invite(contest, database, name)


def test_the_list_says_who_is_disqualified_and_why(contest, database):
    entrants.invite(contest, database, "[red]ada")
    command("disqualify", contest.folder, "[red]ada", "--reason", "Copied a rival")
    assert command("entrants", contest.folder).splitlines()[1].split() == [
        *("[red]ada", "0", "none", "disqualified:", "Copied", "a", "rival")
    ]
    with pytest.raises(BadInput, match=r"Did you mean '\[red\]ada'"):
        command("token", contest.folder, "redada")


def test_the_list_says_who_waits_for_approval(contest, database):
    entrants.add_entrant(contest, database, "ada", approved=False)
    assert "waits for approval" in command("entrants", contest.folder)


def test_finals_that_cannot_be_run_do_not_close_the_contest(contest, database, pool):
    with pytest.raises(BadInput, match=r"open until 2999-01-01 18:00 \+05:30"):
        run_finals(contest, pool, RunObserver())
    change_settings(contest.folder, deadline="2001-01-01T00:00:00Z")
    with pytest.raises(BadInput, match="No entrant has a bot"):
        run_finals(contest, pool, RunObserver())
    change_settings(contest.folder, deadline="2999-01-01T00:00:00+00:00")
    assert contest.is_open(database)


def test_without_the_extra_serve_says_what_to_install(contest, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    with pytest.raises(BadInput, match=r'pip install "\.\[contest\]"'):
        command("serve", contest.folder)
