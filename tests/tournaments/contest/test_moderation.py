"""What organizers do to teams, tried on the database alone."""

from datetime import UTC, datetime

import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.cli import contest as commands
from doubloon_tournaments.contest import entrants, moderation, news, people, renaming, sessions, submissions
from doubloon_tournaments.contest.actions import COMMAND_LINE, recent_actions
from doubloon_tournaments.contest.deadlines import deadline_of
from doubloon_tournaments.contest.errors import Forbidden, Unauthorized
from doubloon_tournaments.contest.standings import ladder_standings
from doubloon_tournaments.entrant_tools.check_result import CheckResult
from tests.tournaments.contest.contests import (
    accepted_without_check,
    change_settings,
    invited,
    received,
    signed_in,
)


def again(database, team):
    return entrants.entrant_with_id(database, team.id)


def logged(database):
    return [(action.who, action.what) for action in reversed(recent_actions(database, 100))]


def on_the_ladder(contest, database):
    return [row.bot for row in ladder_standings(contest, database).standings]


def test_one_refused_name_invites_nobody(contest, database):
    with pytest.raises(BadInput, match="Choose another name"):
        moderation.invite(contest, database, ["ada", "bo", "ADA"], "grace")
    assert (entrants.entrants(database), logged(database)) == ([], [])


def test_a_team_is_unseen_and_cannot_submit_until_it_is_approved(contest, database):
    team = entrants.add_entrant(contest, database, "ada", approved=False)
    assert on_the_ladder(contest, database) == []
    with pytest.raises(Forbidden, match="approved"):
        received(contest, team)
    moderation.approve(database, [team], "grace")
    assert on_the_ladder(contest, database) == ["ada"]
    assert received(contest, team).status == "waiting"
    assert logged(database) == [("grace", "Approved ada.")]


def test_no_name_is_given_out_twice_but_a_team_can_take_its_own_back(contest, database):
    ada, bo, cy, di = (invited(contest, database, name) for name in ("ada", "bo", "cy", "di"))
    renaming.rename(contest, database, ada, "lovelace", "grace")
    renaming.hide_name(contest, database, bo, "grace")
    moderation.delete_teams(contest, database, [cy], "grace")
    for name in " ADA", "Lovelace", "bo", f"team {bo.id}", "c\N{ZERO WIDTH SPACE}y", "random":
        with pytest.raises(BadInput, match="Choose another name"):
            renaming.rename(contest, database, di, name, "grace")
        with pytest.raises(BadInput, match="Choose another name"):
            entrants.invite(contest, database, name)
    renaming.rename(contest, database, again(database, bo), "bo", "grace")
    assert on_the_ladder(contest, database) == ["bo", "di", "lovelace"]
    assert not again(database, bo).hidden


def test_a_hidden_team_does_not_get_a_name_that_another_chose(contest, database):
    rude = invited(contest, database, "rude")
    invited(contest, database, f"team {rude.id}")
    renaming.hide_name(contest, database, rude, "grace")
    assert again(database, rude).name == f"Team {rude.id}-2"


def test_a_new_name_does_not_clash_with_a_house_bot_at_the_same_table(contest, database):
    ada = invited(contest, database, "ada")
    accepted_without_check(contest, database, ada)
    query = "INSERT INTO lineups (league, bot, name, version) VALUES (1,?,?,?)"
    database.executemany(query, [(0, "ada v1", 1), (1, "baseline v1", 2)])
    renaming.rename(contest, database, ada, "baseline", "grace")
    assert [name for [name] in database.execute("SELECT name FROM lineups")] == [
        "baseline v1-2",
        "baseline v1",
    ]


def test_an_owner_that_is_a_teams_name_follows_that_team(contest, database):
    rude, bo = (invited(contest, database, name) for name in ("rude", "bo"))
    moderation.set_owner(contest, database, [bo], "Rude", "grace")
    renaming.rename(contest, database, rude, "polite", "grace")
    assert again(database, bo).owner == "polite"
    moderation.set_owner(contest, database, [again(database, bo)], " ", "grace")
    assert again(database, bo).owner is None


def test_a_deleted_team_loses_its_access_and_its_place_even_if_a_check_was_under_way(contest, database):
    [(_, token)] = moderation.invite(contest, database, ["ada"], "grace")
    team = entrants.authenticate(database, token)
    member = signed_in(database, "Ada L.", entrant=team)
    browser = sessions.start_session(database, sessions.Caller(None, team), "A test")
    accepted_without_check(contest, database, team)
    being_checked = received(contest, team, top="# Another version.")
    moderation.delete_teams(contest, database, [team], "grace")
    assert submissions.waiting(database) == []
    submissions.record_verdict(contest, database, being_checked.id, CheckResult("ada", being_checked.hash))
    assert database.execute("SELECT active FROM entrants").fetchone()[0] is None
    assert on_the_ladder(contest, database) == []
    assert sessions.caller_with_session(database, browser) is None
    assert sessions.caller_with_session(database, member).person.entrant_id is None
    with pytest.raises(Unauthorized):
        entrants.authenticate(database, token)


def test_an_extension_is_read_in_the_contests_offset_and_opens_only_that_teams_entries(contest, database):
    ada, bo = (invited(contest, database, name) for name in ("ada", "bo"))
    change_settings(contest.folder, deadline="2001-01-01T18:00:00+05:30")
    refusals = {
        "tomorrow": "a date and a time",
        "9999-12-31T23:59-12:00": "a date and a time",
        "2001-01-01T17:00": "after the contest's deadline",
        "2001-01-02T17:00": "already passed",
    }
    for typed, reason in refusals.items():
        with pytest.raises(BadInput, match=reason):
            moderation.extend_deadline(contest, database, ada, typed, "grace")
    moderation.extend_deadline(contest, database, ada, "2999-01-01T12:00", "grace")
    assert deadline_of(contest, database, ada.id) == datetime(2999, 1, 1, 6, 30, tzinfo=UTC)
    assert received(contest, ada).status == "waiting"
    moderation.end_extension(database, again(database, ada), "grace")
    for team in ada, bo:
        with pytest.raises(Forbidden, match="closed"):
            received(contest, team)


def test_once_the_finals_have_begun_nothing_changes_who_plays_them(contest, database):
    ada = invited(contest, database, "ada")
    database.execute("UPDATE contest SET pinned_at = '2001-01-01T00:00:00+00:00'")
    database.execute("INSERT INTO finalists (entrant, name) VALUES (?, 'ada')", (ada.id,))
    with pytest.raises(BadInput, match="finals have begun"):
        moderation.extend_deadline(contest, database, ada, "3000-01-01T12:00", "grace")
    with pytest.raises(BadInput, match="finals have begun"):
        moderation.set_owner(contest, database, [ada], "Oslo", "grace")
    with pytest.raises(BadInput, match="is a finalist"):
        moderation.delete_teams(contest, database, [invited(contest, database, "bo"), ada], "grace")
    assert (on_the_ladder(contest, database), logged(database)) == (["ada", "bo"], [])


@pytest.mark.parametrize("change", [moderation.password_link, moderation.delete_account])
def test_an_organizer_cannot_take_over_or_delete_anothers_account(database, change):
    with pytest.raises(BadInput, match="is an organizer"):
        change(database, people.add_person(database, "alan", None, organizer=True), "grace")


@pytest.mark.parametrize(("title", "body"), [(" ", "Text"), ("x" * 121, ""), ("Title", "x" * 10_001)])
def test_an_announcement_beyond_its_limits_is_refused(database, title, body):
    with pytest.raises(BadInput, match="characters"):
        news.post(database, title, body, "grace")


def test_commands_are_logged_too(contest, database):
    commands.invite(contest.folder, "ada")
    commands.token(contest.folder, "ada")
    commands.disqualify(contest.folder, "ada", "Copied.")
    done = ["Invited ada.", "Replaced the token of ada.", "Disqualified ada: Copied."]
    assert logged(database) == [(COMMAND_LINE, what) for what in done]
