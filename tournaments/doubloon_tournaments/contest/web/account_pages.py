"""The page on which someone manages their team, API token, password and sessions."""

from __future__ import annotations

from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest import people, sessions, teams
from doubloon_tournaments.contest.errors import Forbidden, Unauthorized
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.contest.people import Person
from doubloon_tournaments.contest.sessions import Caller
from doubloon_tournaments.contest.web import cookies, rate_limits
from doubloon_tournaments.contest.web.dependencies import PageCaller, PageEntrant, ThisContest
from doubloon_tournaments.contest.web.forms import Form
from doubloon_tournaments.contest.web.layout import base_url, page
from doubloon_tournaments.contest.web.passwords import MIN_LENGTH
from doubloon_tournaments.contest.web.refusals import show_form_error
from doubloon_tournaments.contest.web.sign_in_pages import (
    checked_password,
    in_transaction,
    team_choice,
    team_fields,
    with_code_limit,
)

_CONFIRMATIONS = {
    "password": "Your password is changed, your other browsers are signed out, and your token is revoked.",
    "sessions": "The other browsers are signed out.",
    "code": "The old join code no longer works.",
    "left": "You have left the team.",
}

router = APIRouter(include_in_schema=False)


def _account_page(
    contest: Contest, request: Request, caller: Caller, status: int = 200, **more: Any
) -> Response:
    team = caller.entrant
    with contest.database() as database:
        members = people.members(database, team.id) if team else []
        is_joinable = team and not team.disqualified and len(members) < contest.settings.team_size
        values: dict[str, Any] = {
            "person": caller.person,
            "team": team,
            "members": members,
            "join_code": teams.join_code(database, team) if team and is_joinable else None,
            "cannot_leave": teams.why_cannot_leave(database, team) if team else None,
            "sessions": sessions.sessions_of(database, caller),
            "session_id": caller.session_id,
            "address": base_url(request),
            "min_length": MIN_LENGTH,
            "typed": dict.fromkeys(("team", "code", "join"), ""),
        }
    values |= dict.fromkeys(("message", "done", "token")) | team_fields(contest) | more
    return page(contest, "account.html", status, **values)


def _person(caller: Caller) -> Person:
    if caller.person is None:
        raise Forbidden("This needs an account of your own, and you signed in with your team's token.")
    return caller.person


def _confirm(what: str) -> Response:
    return RedirectResponse(f"/account?done={what}", 303)


@router.get("/account")
def account(contest: ThisContest, request: Request, caller: PageCaller, done: str = "") -> Response:
    """Shows the caller's team, API token, password and sessions."""
    return _account_page(contest, request, caller, done=_CONFIRMATIONS.get(done))


@router.post("/account/token")
def new_token(contest: ThisContest, request: Request, caller: PageCaller) -> Response:
    """Replaces the person's API token, and shows the new one this once."""
    with contest.database() as database:
        token = people.new_personal_token(database, _person(caller))
    return _account_page(contest, request, caller, token=token)


@router.post("/account/password")
async def change_password(contest: ThisContest, request: Request, caller: PageCaller, form: Form) -> Response:
    """Changes the person's password, if they know the current one."""
    person = _person(caller)

    def store(database: ContestDatabase) -> None:
        if people.password_hash_of(database, person) != old_hash:
            raise Unauthorized("The password was changed meanwhile.")
        people.set_password(database, person, new_hash)
        cookies.sign_in(contest, database, request, caller)

    try:
        request.app.state.limiter.count(rate_limits.ATTEMPTS, rate_limits.network_of(request))
        try:
            _, old_hash = await checked_password(contest, request, person.name, form["current"])
        except Unauthorized:
            raise Forbidden("That is not your current password, so nothing was changed.") from None
        new_hash = await request.app.state.passwords.hash(form["password"])
        await in_transaction(contest, store)
    except BadInput as error:
        return await show_form_error(error, partial(_account_page, contest, request, caller))
    return _confirm("password")


@router.post("/account/sessions/end")
def end_other_sessions(contest: ThisContest, caller: PageCaller) -> Response:
    """Signs the caller out of every other browser."""
    with contest.database() as database:
        sessions.end_other_sessions(database, caller)
    return _confirm("sessions")


@router.post("/account/team")
async def enter_team(contest: ThisContest, request: Request, caller: PageCaller, form: Form) -> Response:
    """Creates or joins a team for a person who is in none."""
    person = _person(caller)

    def store(database: ContestDatabase) -> None:
        teams.enter_team(contest, database, person, team_choice(form))
        request.app.state.limiter.count(rate_limits.TEAM_CHANGES, str(person.id))

    try:
        await with_code_limit(contest, request, store)
    except BadInput as error:
        return await show_form_error(error, partial(_account_page, contest, request, caller, typed=form))
    return RedirectResponse("/me", 303)


@router.post("/account/team/leave")
def leave_team(contest: ThisContest, caller: PageCaller) -> Response:
    """Takes the person out of their team."""
    with contest.database() as database:
        teams.leave_team(database, _person(caller))
    return _confirm("left")


@router.post("/account/team/code")
def replace_join_code(contest: ThisContest, entrant: PageEntrant) -> Response:
    """Revokes the team's join code. The page then shows a new one."""
    with contest.database() as database:
        people.forget_join_code(database, entrant.id)
    return _confirm("code")
