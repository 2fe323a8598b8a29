"""The finals of a contest: extensions, owners, holding and revealing, and changes after they have begun."""

from datetime import UTC, datetime
from random import Random

import pytest

from doubloon_common.errors import BadInput
from doubloon_common.stop import Stopped
from doubloon_server.progress import FolderOpened, RunObserver
from doubloon_tournaments import Results
from doubloon_tournaments.contest import entrants, finals, finals_report, ladder, submissions
from doubloon_tournaments.contest.errors import Forbidden
from doubloon_tournaments.contest.finals import FinalsState, Phase, finals_state, request_finals
from doubloon_tournaments.contest.finals_runner import FinalsRunner
from doubloon_tournaments.contest.renaming import rename
from doubloon_tournaments.contest.versions import activate_version
from doubloon_tournaments.league import amend
from tests.commands import doubloon, wait_until, write
from tests.tournaments.contest.contests import accepted_without_check, change_settings, invited, serving
from tests.tournaments.contest.test_backup import restored

PAST = "2001-01-01T00:00:00Z"


def set_column(database, name, **values):
    for column, value in values.items():
        database.execute(f"UPDATE entrants SET {column} = ? WHERE name = ?", (value, name))


def entered(contest, database, *names):
    for name in names:
        accepted_without_check(contest, database, invited(contest, database, name), top=f"# {name}")
    return entrants.entrants(database)


def test_an_extension_opens_entries_for_one_team_and_the_finals_wait_for_it(contest, database, pool):
    ada, bob = entered(contest, database, "ada", "bob")
    with pytest.raises(BadInput, match="Entries are open"):
        request_finals(contest, database)
    change_settings(contest.folder, deadline=PAST)
    set_column(database, "ada", deadline="2998-01-01T02:00:00+02:00")
    accepted_without_check(contest, database, ada, top="# late")
    activate_version(contest, database, ada, 1)
    with pytest.raises(Forbidden, match="2001-01-01"):
        submissions.check_may_submit(contest, database, bob)
    with pytest.raises(Forbidden, match=r"2998-01-01 00:00 \+00:00"):
        submissions.check_may_submit(contest, database, ada, datetime(2998, 1, 1, tzinfo=UTC))
    with pytest.raises(BadInput, match="wait for ada, whose deadline is 2998-01-01"):
        finals.run_finals(contest, pool, RunObserver())
    request_finals(contest, database)
    FinalsRunner(contest, 1)._do_what_is_due(database)
    assert finals_state(contest, database) == FinalsState(Phase.WAITING, 0, 0, error=None)


def test_finals_that_the_server_cannot_play_say_why_and_leave_entries_able_to_reopen(contest, database):
    entered(contest, database, "ada")
    change_settings(contest.folder, deadline=PAST)
    request_finals(contest, database)
    finals.disqualify(contest, "ada", "Copied")
    with FinalsRunner(contest, 1):
        assert "No entrant has a bot" in wait_until(lambda: finals_state(contest, database).error)
    assert finals_state(contest, database).phase == Phase.NOT_BEGUN


def test_an_extension_never_shortens_the_deadline(contest, database):
    ada = invited(contest, database, "ada")
    set_column(database, "ada", deadline=PAST)
    submissions.check_may_submit(contest, database, ada)


def test_finals_that_nobody_can_play_are_neither_requested_nor_revealed(contest, database):
    change_settings(contest.folder, deadline=PAST)
    with pytest.raises(BadInput, match="No entrant has a bot"):
        request_finals(contest, database)
    with pytest.raises(BadInput, match="have not ended"):
        finals_report.reveal(contest, database)
    assert finals_state(contest, database).phase == Phase.NOT_BEGUN


def test_an_entrant_is_reinstated_before_the_finals(contest, database):
    ada = invited(contest, database, "ada")
    with pytest.raises(BadInput, match="ada is not disqualified"):
        finals.reinstate(contest, "ada", "A mistake")
    finals.disqualify(contest, "ada", "Copied")
    finals.reinstate(contest, "Ada", "A mistake")
    submissions.check_may_submit(contest, database, ada)


@pytest.mark.usefixtures("house")
def test_the_ladder_never_seats_two_teams_of_one_owner_together(contest, database):
    entered(contest, database, "ada", "bob", "cy")
    set_column(database, "ada", owner="Oslo")
    set_column(database, "bob", owner="oslo")
    database.execute("UPDATE versions SET games = 16, elo = 1500")
    for seed in range(12):
        database.execute("UPDATE leagues SET opened = 0")
        ladder.open_next(contest, database, Random(seed))
    query = "SELECT group_concat(name) FROM lineups GROUP BY league"
    tables = {frozenset(names.split(",")) for [names] in database.execute(query)}
    assert {frozenset({"ada v1", "cy v1"}), frozenset({"bob v1", "cy v1"})} <= tables
    assert frozenset({"ada v1", "bob v1"}) not in tables


class StopsBeforeFirstGame(RunObserver):
    def notify(self, event):
        if isinstance(event, FolderOpened):
            raise Stopped


@pytest.mark.slow
def test_the_server_plays_held_finals_and_follows_every_later_change(contest, database, pool, tmp_path):
    settings = contest.folder / "contest.toml"
    write(settings, settings.read_text().replace("[finals]", "[finals]\nhold = true"))
    ada, _ = entered(contest, database, "ada", "bob")
    token = entrants.replace_token(database, "ada")[1]
    change_settings(contest.folder, deadline=PAST, games_per_bot=4)
    set_column(database, "ada", owner="Oslo")
    with pytest.raises(Stopped):
        finals.run_finals(contest, pool, StopsBeforeFirstGame())
    rename(contest, database, ada, "dee", "grace")
    finals.disqualify(contest, "dee", "Copied")
    assert finals_state(contest, database).phase == Phase.UNFINISHED
    request_finals(contest, database)
    private = "/finals/index.html", "/finals/games.sqlite", "/finals/bots/1.html", "/api/v1/me/finals"

    def reported():
        rows = Results(contest.report / "games.sqlite").standings()["standings"]
        return {row["bot"]: (row["owner"], row["status"]) for row in rows if not row["house"]}

    with serving(contest.folder) as server:
        server.wait_until(lambda: finals_state(contest, database).phase == Phase.HELD)
        assert reported() == {"dee": ("Oslo", "disqualified"), "bob": ("bob", "rated")}
        assert {server.request(path, token).status for path in private} == {404}
        assert "reveal" in server.request("/finals/").text
        assert finals_report.winners(contest, database) == []
        with pytest.raises(BadInput, match="already been played"):
            request_finals(contest, database)
        finals_report.reveal(contest, database)
        assert {server.request(path, token).status for path in private} == {200}
        assert server.request("/api/v1/me/finals", token).json["faults"]

        finals.reinstate(contest, "dee", "The code was her own")
        server.wait_until(lambda: "The code was her own" in server.request("/finals/").text)
        assert server.request("/api/v1/me/finals", token).json["faults"] == []
        copy = restored(contest, tmp_path / "restored")

        amend.disqualify(contest.finals, "dee", "Amended from Python")
        server.wait_until(lambda: "Amended from Python" in server.request("/finals/").text)

    doubloon("amend", copy.finals, "--disqualify", "bob", "--reason", "Too late", cwd=tmp_path)
    assert "Too late" in (copy.report / "index.html").read_text()
    with copy.database() as copied:
        assert [winner.name for winner in finals_report.winners(copy, copied)] == ["dee"]
    Results(copy.finals).verify()
