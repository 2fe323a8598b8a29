"""The organizers' pages about teams and people."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from fastapi import APIRouter, Response

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest import admin_queries, finals, moderation, people, renaming
from doubloon_tournaments.contest.deadlines import deadline_of
from doubloon_tournaments.contest.entrants import Entrant, entrants
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import ContestDatabase
from doubloon_tournaments.contest.settings import format_deadline
from doubloon_tournaments.contest.stored_names import former_names
from doubloon_tournaments.contest.versions import versions_of
from doubloon_tournaments.contest.web.admin.context import Admin, AdminContext, team_with_id, unknown_action
from doubloon_tournaments.contest.web.dependencies import Before, Number
from doubloon_tournaments.contest.web.forms import LongForm
from doubloon_tournaments.contest.web.layout import base_url
from doubloon_tournaments.league.amend import MAX_REASON_LENGTH

router = APIRouter(prefix="/admin", include_in_schema=False)


@router.get("/teams")
def teams(admin: Admin) -> Response:
    """Lists the teams, those that wait for approval first, with the form that invites more."""
    return _teams_page(admin)


def _teams_page(admin: AdminContext, tokens: Sequence[tuple[str, str]] = ()) -> Response:
    with admin.contest.database() as database:
        everyone = sorted(entrants(database), key=lambda team: (team.approved, team.name.casefold()))
        sizes = Counter(person.entrant_id for person in people.people(database))
    return admin.page("teams.html", teams=everyone, sizes=sizes, secrets=tokens)


@router.post("/teams")
def change_teams(admin: Admin, form: LongForm) -> Response:
    """Invites teams, or approves, deletes or gives one owner to those that are ticked."""
    contest, who = admin.contest, admin.who
    with admin.handling(form) as database:
        match form["action"]:
            case "invite":
                names = [line for line in form["names"].splitlines() if line.strip()]
                return _teams_page(admin, moderation.invite(contest, database, names, who))
            case "approve":
                moderation.approve(database, _ticked(database, form), who)
            case "owner":
                moderation.set_owner(contest, database, _ticked(database, form), form["owner"], who)
            case "ask-to-delete":
                return admin.page("delete-teams.html", teams=_ticked(database, form))
            case "delete":
                moderation.delete_teams(contest, database, _ticked(database, form), who)
            case _:
                raise unknown_action()
        return admin.done(database)
    return _teams_page(admin)


def _ticked(database: ContestDatabase, form: dict[str, str]) -> list[Entrant]:
    ids = [int(found[1]) for field in form if (found := re.fullmatch(r"team-([0-9]{1,15})", field))]
    if not ids:
        raise BadInput("Tick at least one team first.")
    return [team_with_id(database, team_id) for team_id in ids]


@router.get("/teams/{team}")
def team(admin: Admin, team: Number, before: Before = None) -> Response:
    """Shows one team, with all that an organizer can do to it."""
    return _team_page(admin, team, before)


def _team_page(
    admin: AdminContext, team_id: int, before: int | None = None, tokens: Sequence[tuple[str, str]] = ()
) -> Response:
    contest = admin.contest
    with contest.database() as database:
        team = team_with_id(database, team_id)
        return admin.page(
            "team.html",
            team=team,
            former_names=former_names(database, team.id),
            members=people.members(database, team.id),
            own_deadline=format_deadline(deadline_of(contest, database, team.id)),
            finals_begun=contest.finalists_are_fixed(database),
            versions=versions_of(database, team),
            submissions=admin_queries.recent_submissions(database, before, team.id),
            page_size=admin_queries.PAGE_SIZE,
            max_reason=MAX_REASON_LENGTH,
            secrets=tokens,
        )


@router.post("/teams/{team}")
def change_team(admin: Admin, team: Number, form: LongForm) -> Response:
    """Does what one of the forms on a team's page asks for."""
    contest, who = admin.contest, admin.who
    with admin.handling(form) as database:
        found = team_with_id(database, team)
        match form["action"]:
            case "approve":
                moderation.approve(database, [found], who)
            case "rename":
                renaming.rename(contest, database, found, form["name"], who)
            case "hide":
                renaming.hide_name(contest, database, found, who)
            case "owner":
                moderation.set_owner(contest, database, [found], form["owner"], who)
            case "extend":
                moderation.extend_deadline(contest, database, found, form["until"], who)
            case "end-extension":
                moderation.end_extension(database, found, who)
            case "disqualify":
                finals.disqualify(contest, found.name, _reason(form), who)
            case "reinstate":
                finals.reinstate(contest, found.name, _reason(form), who)
            case "token":
                return _team_page(admin, team, tokens=[moderation.replace_token(database, found.name, who)])
            case _:
                raise unknown_action()
        return admin.done(database)
    return _team_page(admin, team)


def _reason(form: dict[str, str]) -> str:
    """Returns the form's reason. It is checked here, since the library's error names a command-line flag."""
    if not 1 <= len(form["reason"].strip()) <= MAX_REASON_LENGTH:
        raise BadInput(f"Give a reason of 1 to {MAX_REASON_LENGTH:,} characters.")
    return form["reason"]


@router.get("/people")
def accounts(admin: Admin) -> Response:
    """Lists everyone who has an account."""
    with admin.contest.database() as database:
        everyone = sorted(people.people(database), key=lambda person: person.name.casefold())
        team_names = {team.id: team.name for team in entrants(database)}
    return admin.page("people.html", people=everyone, team_names=team_names)


@router.get("/people/{person}")
def account(admin: Admin, person: Number) -> Response:
    """Shows one account, with the buttons that reset its password and delete it."""
    return _account_page(admin, person)


def _account_page(admin: AdminContext, person_id: int, link: str | None = None) -> Response:
    with admin.contest.database() as database:
        person = _person_with_id(database, person_id)
        team = team_with_id(database, person.entrant_id) if person.entrant_id else None
    secrets = [(person.name, link)] if link else []
    return admin.page("person.html", person=person, team=team, link_days=people.LINK_DAYS, secrets=secrets)


@router.post("/people/{person}")
def change_account(admin: Admin, person: Number, form: LongForm) -> Response:
    """Makes a link for choosing a new password, or deletes the account."""
    with admin.handling(form) as database:
        found = _person_with_id(database, person)
        match form["action"]:
            case "link":
                path = moderation.password_link(database, found, admin.who)
                return _account_page(admin, person, base_url(admin.request) + path)
            case "delete":
                moderation.delete_account(database, found, admin.who)
                return admin.done(database, "/admin/people")
            case _:
                raise unknown_action()
    return _account_page(admin, person)


def _person_with_id(database: ContestDatabase, person_id: int) -> people.Person:
    if person := people.person_with_id(database, person_id):
        return person
    raise NotFound(f"There is no account {person_id}. It may have been deleted.")
