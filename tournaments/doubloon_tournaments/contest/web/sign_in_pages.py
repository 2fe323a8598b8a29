"""The pages for signing up, signing in and out, and choosing a password through a link."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest import people, teams
from doubloon_tournaments.contest.entrants import authenticate, visible_form
from doubloon_tournaments.contest.errors import Unauthorized, WrongCode
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.contest.people import Person
from doubloon_tournaments.contest.sessions import Caller, caller_for
from doubloon_tournaments.contest.web import cookies, rate_limits
from doubloon_tournaments.contest.web.dependencies import ThisContest
from doubloon_tournaments.contest.web.forms import Form
from doubloon_tournaments.contest.web.layout import page
from doubloon_tournaments.contest.web.passwords import MIN_LENGTH, Passwords
from doubloon_tournaments.contest.web.rate_limits import RateLimiter, network_of
from doubloon_tournaments.contest.web.refusals import show_form_error
from doubloon_tournaments.store.database import transaction

Next = Annotated[str, Query(alias="next")]
T = TypeVar("T")
_HOME = "/me"
# A browser reads a second slash or a backslash as the start of another host, and drops tabs and newlines.
_LOCAL_PATH = re.compile(r"/(?!/)[!-\[\]-~]{0,1000}")
_WRONG_PASSWORD = "The name or the password is wrong. If you forgot yours, ask the organizer for a link."

router = APIRouter(include_in_schema=False)


def local_path(target: str) -> str:
    """Returns the target if it is a path on this site, and otherwise an empty string."""
    return target if _LOCAL_PATH.fullmatch(target) else ""


def ask_to_sign_in(contest: Contest, request: Request) -> Response:
    """Answers a request that needs a session and has none, so that signing in leads back to the page."""
    if request.method in ("GET", "HEAD"):
        path = request.scope["raw_path"].decode("latin-1")
        target = _with_query(path, request.scope["query_string"].decode("latin-1"))
        query = "" if target == _HOME else urlencode({"next": target}, safe="/")
        return RedirectResponse(_with_query("/sign-in", query), 303)
    is_upload = request.headers.get("content-type", "").startswith("multipart/")
    lost = "your upload was not received" if is_upload else "nothing was changed"
    message = f"You were signed out, so {lost}. Sign in, and send it again."
    # A form posts to a path that is not a page, but the first segment of that path is one.
    area = "/" + request.scope["path"].split("/")[1]
    return _sign_in_page(contest, {"next": area}, 401, message)


def _with_query(path: str, query: str) -> str:
    return f"{path}?{query}" if query else path


async def in_transaction(contest: Contest, change: Callable[[ContestDatabase], T]) -> T:
    """Runs `change` in a thread and in one transaction, which is on the disk before this returns."""

    def run() -> T:
        with contest.database() as database, transaction(database):
            return change(database)

    return await run_in_threadpool(run)


async def checked_password(
    contest: Contest, request: Request, name: str, password: str
) -> tuple[Person, str]:
    """Returns the person and the hash that the password matches. Raises Unauthorized if it is wrong."""

    def look_up() -> tuple[Person | None, str | None]:
        with contest.database() as database:
            person = people.person_named(database, name)
            return person, people.password_hash_of(database, person) if person else None

    limiter: RateLimiter = request.app.state.limiter
    passwords: Passwords = request.app.state.passwords
    account, network = visible_form(name)[:100], network_of(request)
    # A guess is counted before it is tried, so that guesses sent at once cannot pass the limit.
    limiter.count(rate_limits.GUESSES_FROM_ADDRESS, network, account)
    limiter.count(rate_limits.GUESSES, account)
    person, password_hash = await run_in_threadpool(look_up)
    if not await passwords.matches(password, password_hash) or not person or not password_hash:
        raise Unauthorized(_WRONG_PASSWORD)
    limiter.clear(rate_limits.GUESSES_FROM_ADDRESS, network, account)
    limiter.clear(rate_limits.GUESSES, account)
    return person, password_hash


async def with_code_limit(contest: Contest, request: Request, change: Callable[[ContestDatabase], T]) -> T:
    """Runs a change that checks a join code or registration code, and limits how often one is wrong."""
    limiter: RateLimiter = request.app.state.limiter

    def limited(database: ContestDatabase) -> T:
        limiter.check(rate_limits.WRONG_CODES, network_of(request))
        try:
            return change(database)
        except WrongCode:
            limiter.count(rate_limits.WRONG_CODES, network_of(request))
            raise

    return await in_transaction(contest, limited)


def team_choice(form: dict[str, str]) -> teams.TeamChoice:
    """Reads the fields with which a form creates or joins a team."""
    return teams.TeamChoice(form["team"], form["code"], form["join"])


def team_fields(contest: Contest) -> dict[str, Any]:
    """Returns what a template needs to show the fields for creating or joining a team."""
    settings = contest.settings
    with contest.database() as database:
        no_new_teams = teams.why_no_new_teams(contest, database)
    return {
        "no_new_teams": no_new_teams,
        "registration": settings.registration,
        "team_size": settings.team_size,
    }


def _redirect_after_sign_in(caller: Caller, target: str) -> Response:
    home = "/admin" if caller.person and caller.person.organizer else _HOME
    return RedirectResponse(local_path(target) or home, 303)


def _sign_in_page(
    contest: Contest, form: dict[str, str], status: int = 200, message: str | None = None
) -> Response:
    values: dict[str, Any] = team_fields(contest) | {
        "name": form.get("name", ""),
        "next": local_path(form["next"]),
    }
    return page(contest, "sign-in.html", status, message=message, **values)


@router.get("/sign-in")
def sign_in_form(contest: ThisContest, target: Next = "") -> Response:
    """Shows the forms that ask for a name and password, or for a token."""
    return _sign_in_page(contest, {"next": target})


@router.post("/sign-in")
async def sign_in(contest: ThisContest, request: Request, form: Form) -> Response:
    """Checks a name and password, or a team's token, and starts a session."""

    def with_token(database: ContestDatabase) -> Caller:
        if people.person_with_token(database, form["token"]):
            raise Unauthorized("That token is only for the API. Sign in with your name and password.")
        caller = Caller(None, authenticate(database, form["token"]))
        cookies.sign_in(contest, database, request, caller)
        return caller

    def with_password(database: ContestDatabase) -> Caller:
        # The password may have been changed, or the account deleted, while the old one was verified.
        if people.password_hash_of(database, person) != password_hash:
            raise Unauthorized(_WRONG_PASSWORD)
        caller = caller_for(database, person)
        cookies.sign_in(contest, database, request, caller)
        return caller

    try:
        request.app.state.limiter.count(rate_limits.ATTEMPTS, network_of(request))
        if form["token"]:
            return _redirect_after_sign_in(await in_transaction(contest, with_token), form["next"])
        person, password_hash = await checked_password(contest, request, form["name"], form["password"])
        return _redirect_after_sign_in(await in_transaction(contest, with_password), form["next"])
    except BadInput as error:
        return await show_form_error(error, partial(_sign_in_page, contest, form))


@router.post("/sign-out")
def sign_out(contest: ThisContest, request: Request) -> Response:
    """Ends the browser's session."""
    with contest.database() as database:
        cookies.sign_out(contest, database, request)
    return RedirectResponse("/", 303)


def _sign_up_page(
    contest: Contest, form: dict[str, str], status: int = 200, message: str | None = None
) -> Response:
    typed = {field: form.get(field, "") for field in ("name", "team", "code", "join")}
    values: dict[str, Any] = team_fields(contest) | {"typed": typed, "next": local_path(form["next"])}
    return page(contest, "sign-up.html", status, message=message, min_length=MIN_LENGTH, **values)


@router.get("/sign-up")
def sign_up_form(contest: ThisContest, target: Next = "", join: str = "") -> Response:
    """Shows the form for a new account. A team's link fills in its join code."""
    return _sign_up_page(contest, {"next": target, "join": join})


@router.post("/sign-up")
async def sign_up(contest: ThisContest, request: Request, form: Form) -> Response:
    """Makes an account, creates or joins its team, and starts a session."""
    limiter: RateLimiter = request.app.state.limiter

    def store(database: ContestDatabase) -> Caller:
        caller = teams.sign_up(contest, database, form["name"], password_hash, team_choice(form))
        limiter.count(rate_limits.SIGN_UPS, network_of(request))
        cookies.sign_in(contest, database, request, caller)
        return caller

    try:
        limiter.count(rate_limits.ATTEMPTS, network_of(request))
        password_hash = await request.app.state.passwords.hash(form["password"])
        return _redirect_after_sign_in(await with_code_limit(contest, request, store), form["next"])
    except BadInput as error:
        return await show_form_error(error, partial(_sign_up_page, contest, form))


def _link_page(contest: Contest, secret: str, status: int = 200, message: str | None = None) -> Response:
    person = _person_with_link(contest, secret)
    return page(
        contest, "choose-password.html", status, person=person, message=message, min_length=MIN_LENGTH
    )


def _person_with_link(contest: Contest, secret: str) -> Person:
    with contest.database() as database:
        return people.person_with_link(database, secret)


@router.get(people.LINK_PATH)
def password_form(contest: ThisContest, secret: str) -> Response:
    """Shows the form of a password link. This does not use the link up, since chat programs preview links."""
    return _link_page(contest, secret)


@router.post(people.LINK_PATH)
async def choose_password(contest: ThisContest, request: Request, secret: str, form: Form) -> Response:
    """Stores the password, uses the link up, and starts a session."""

    def store(database: ContestDatabase) -> Caller:
        person = people.person_with_link(database, secret)
        people.set_password(database, person, password_hash)
        caller = caller_for(database, person)
        cookies.sign_in(contest, database, request, caller)
        return caller

    await run_in_threadpool(_person_with_link, contest, secret)
    try:
        request.app.state.limiter.count(rate_limits.ATTEMPTS, network_of(request))
        password_hash = await request.app.state.passwords.hash(form["password"])
    except BadInput as error:
        return await show_form_error(error, partial(_link_page, contest, secret))
    return _redirect_after_sign_in(await in_transaction(contest, store), "")
