import pytest

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest import entrants, people, sessions, teams
from doubloon_tournaments.contest.teams import TeamChoice
from tests.tournaments.contest.browsers import set_top_level
from tests.tournaments.contest.contests import change_settings, received


@pytest.fixture
def sign_up(contest, database):
    set_top_level(contest.folder, registration="open", team_size=2)
    return lambda name, **choice: teams.sign_up(contest, database, name, "hash", TeamChoice(**choice))


def test_by_default_only_an_invited_team_gets_an_account(contest, database):
    with pytest.raises(BadInput, match="by invitation"):
        teams.sign_up(contest, database, "ada", "hash", TeamChoice())
    choice = TeamChoice(join_code=f" {entrants.invite(contest, database, 'Oslo')[1].upper()}\n")
    assert teams.sign_up(contest, database, "ada", "hash", choice).entrant.name == "Oslo"
    with pytest.raises(BadInput, match=r"at most 1 member\."):
        teams.sign_up(contest, database, "bob", "hash", choice)


def test_a_new_team_needs_the_shared_code_but_a_new_member_does_not(contest, database, sign_up):
    set_top_level(contest.folder, registration="code", registration_code="Blå skute")
    for wrong in "", "Bla skute":
        with pytest.raises(BadInput, match="registration code"):
            sign_up("ada", registration_code=wrong)
    team = sign_up("ada", registration_code=" blå  SKUTE").entrant
    assert sign_up("bob", join_code=teams.join_code(database, team).upper()).entrant == team


def test_a_team_that_waits_for_approval_cannot_submit(contest, database, sign_up):
    set_top_level(contest.folder, registration="approve")
    with pytest.raises(BadInput, match="once the organizer has approved"):
        received(contest, sign_up("ada").entrant)


def test_after_the_deadline_a_team_can_be_joined_but_not_created(contest, database, sign_up):
    code = teams.join_code(database, sign_up("ada").entrant)
    change_settings(contest.folder, deadline="2001-01-01T00:00:00Z")
    with pytest.raises(BadInput, match="Entries are closed"):
        sign_up("bob")
    assert sign_up("bob", join_code=code).entrant.name == "ada"


@pytest.mark.parametrize(
    ("name", "choice", "message"),
    [
        ("A\u200bDA ", {}, "already an account"),
        ("The command line", {}, "already an account"),
        ("\u200b", {}, "visible character"),
        ("bob", {"team_name": "os\u00adlo"}, "already an entrant called Oslo"),
        ("bob", {"team_name": "Random"}, "already a house bot"),
        ("bob", {"team_name": ".."}, "not a dot"),
        ("bob", {"team_name": "x" * 81}, "1 to 80"),
        ("bob", {"join_code": "-"}, "No team has that"),
        ("bob", {"join_code": "abc", "team_name": "Bergen"}, "not both"),
    ],
)
def test_a_refused_sign_up_stores_nothing(database, sign_up, name, choice, message):
    sign_up("ada", team_name="Oslo")
    with pytest.raises(BadInput, match=message):
        sign_up(name, **choice)
    assert (len(people.people(database)), len(entrants.entrants(database))) == (1, 1)


def test_a_full_contest_refuses_a_new_team(sign_up, monkeypatch):
    monkeypatch.setattr(entrants, "MAX_ENTRANTS", 1)
    sign_up("ada")
    with pytest.raises(BadInput, match="contest is full"):
        sign_up("bob")


def test_whoever_leaves_loses_the_team_and_its_code_and_the_last_stays_with_the_bot(
    contest, database, sign_up
):
    ada = sign_up("ada")
    code = teams.join_code(database, ada.entrant)
    bob = sign_up("bob", join_code=code).person
    token = people.new_personal_token(database, bob)
    received(contest, ada.entrant)
    teams.leave_team(database, bob)
    assert sessions.caller_with_token(database, token).entrant is None
    with pytest.raises(BadInput, match="No team has that"):
        teams.enter_team(contest, database, bob, TeamChoice(join_code=code))
    with pytest.raises(BadInput, match="last member"):
        teams.leave_team(database, ada.person)


def test_a_team_made_by_mistake_goes_with_its_last_member_but_its_name_stays_taken(
    contest, database, sign_up
):
    ada, bob = sign_up("ada"), sign_up("bob").person
    choice = TeamChoice(join_code=teams.join_code(database, ada.entrant))
    with pytest.raises(BadInput, match="Leave that team first"):
        teams.enter_team(contest, database, bob, choice)
    teams.leave_team(database, bob)
    assert teams.enter_team(contest, database, bob, choice).entrant == ada.entrant
    assert entrants.entrants(database) == [ada.entrant]
    with pytest.raises(BadInput, match="has been used"):
        sign_up("cy", team_name="bob")


def test_a_disqualified_team_can_be_neither_joined_nor_left(database, sign_up):
    ada = sign_up("ada")
    entrants.disqualify(database, "ada", "Copied a rival")
    with pytest.raises(BadInput, match="disqualified"):
        sign_up("bob", join_code=teams.join_code(database, ada.entrant))
    with pytest.raises(BadInput, match="disqualified"):
        teams.leave_team(database, ada.person)


def test_a_replaced_token_takes_the_teams_other_secrets_with_it(database, sign_up):
    ada = sign_up("ada")
    code = teams.join_code(database, ada.entrant)
    token = people.new_personal_token(database, ada.person)
    session = sessions.start_session(database, sessions.Caller(None, ada.entrant), "A test")
    entrants.replace_token(database, "ada")
    assert [sessions.caller_with_secret(database, secret) for secret in (token, session)] == [None, None]
    assert teams.join_code(database, ada.entrant) != code


def test_sessions_and_links_expire_and_the_oldest_session_makes_room(database, sign_up, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_SESSIONS", 2)
    ada, bob = sign_up("ada"), sign_up("bob")
    secrets = [sessions.start_session(database, caller, "A test") for caller in (bob, ada, ada, ada)]
    assert [bool(sessions.caller_with_session(database, each)) for each in secrets] == [
        True,
        False,
        True,
        True,
    ]
    link = people.new_password_link(database, ada.person).rpartition("/")[2]
    assert people.person_with_link(database, link) == ada.person
    database.execute("UPDATE sessions SET expires = expires - ?", (sessions.SESSION_SECONDS,))
    database.execute("UPDATE password_links SET expires = expires - ?", (people.LINK_DAYS * 86_400,))
    assert sessions.caller_with_session(database, secrets[0]) is None
    with pytest.raises(BadInput, match="ask the organizer for a new link"):
        people.person_with_link(database, link)
