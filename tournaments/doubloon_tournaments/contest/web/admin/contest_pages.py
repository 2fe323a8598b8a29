"""The organizers' pages about the contest as a whole: its overview, news, finals and log."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Response

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest import admin_queries, finals, finals_report, ladder, news
from doubloon_tournaments.contest.actions import recent_actions
from doubloon_tournaments.contest.deadlines import last_extension
from doubloon_tournaments.contest.entrants import entrants
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import Contest
from doubloon_tournaments.contest.league_queries import record_of
from doubloon_tournaments.contest.settings import format_deadline
from doubloon_tournaments.contest.web.admin.context import Admin, unknown_action
from doubloon_tournaments.contest.web.dependencies import Before, Number
from doubloon_tournaments.contest.web.forms import LongForm
from doubloon_tournaments.contest.web.layout import LINKS
from doubloon_tournaments.report.public import public_standings
from doubloon_tournaments.store import Store

_LATEST_ACTIONS = 8
_NEWS_LIMITS: dict[str, Any] = {"max_title": news.MAX_TITLE_LENGTH, "max_body": news.MAX_BODY_LENGTH}

router = APIRouter(prefix="/admin", include_in_schema=False)


@router.get("")
def overview(admin: Admin) -> Response:
    """Shows what needs attention, the queue of checks, and the latest actions."""
    contest = admin.contest
    with contest.database() as database:
        return admin.page(
            "overview.html",
            problems=contest.problems(),
            is_open=contest.is_open(database),
            teams=entrants(database),
            queue=admin_queries.queue(database),
            leagues=len(ladder.unfinished(database)),
            finals=finals.finals_state(contest, database),
            actions=recent_actions(database, _LATEST_ACTIONS),
        )


@router.get("/log")
def log(admin: Admin, before: Before = None) -> Response:
    """Lists what the organizers did, the newest first."""
    with admin.contest.database() as database:
        actions = recent_actions(database, admin_queries.PAGE_SIZE, before)
    return admin.page("log.html", actions=actions, page_size=admin_queries.PAGE_SIZE)


@router.get("/news")
def all_news(admin: Admin) -> Response:
    """Lists the announcements, with the form that posts one."""
    with admin.contest.database() as database:
        return admin.page("news.html", announcements=news.announcements(database), **_NEWS_LIMITS)


@router.post("/news")
def post_news(admin: Admin, form: LongForm) -> Response:
    """Posts an announcement."""
    with admin.handling(form) as database:
        news.post(database, form["title"], form["body"], admin.who)
        return admin.done(database)
    return all_news(admin)


@router.get("/news/{announcement}")
def one_announcement(admin: Admin, announcement: Number) -> Response:
    """Shows the form that edits or deletes an announcement."""
    with admin.contest.database() as database:
        title, body = news.text_of(database, announcement)
    return admin.page("announcement.html", title=title, body=body, **_NEWS_LIMITS)


@router.post("/news/{announcement}")
def change_announcement(admin: Admin, announcement: Number, form: LongForm) -> Response:
    """Edits or deletes an announcement."""
    with admin.handling(form) as database:
        match form["action"]:
            case "edit":
                news.edit(database, announcement, form["title"], form["body"], admin.who)
            case "delete":
                news.delete(database, announcement, admin.who)
            case _:
                raise unknown_action()
        return admin.done(database, "/admin/news")
    return one_announcement(admin, announcement)


@router.get("/finals")
def finals_progress(admin: Admin) -> Response:
    """Shows how far the finals have come, and nothing of their result."""
    contest = admin.contest
    with contest.database() as database:
        extension = last_extension(contest, database)
        return admin.page(
            "finals.html",
            finals=finals.finals_state(contest, database),
            is_open=contest.is_open(database),
            held=finals_report.is_held(contest, database),
            extension=extension and {"until": format_deadline(extension[0]), "team": extension[1]},
            teams=[team for team in entrants(database) if team.approved and not team.disqualified],
        )


@router.post("/finals")
def change_finals(admin: Admin, form: LongForm) -> Response:
    """Asks the server to play the finals, or reveals them. Neither can be undone."""
    with admin.handling(form) as database:
        if form["action"] not in ("run", "reveal"):
            raise unknown_action()
        if not form["sure"]:
            raise BadInput("This cannot be undone, so tick the box beside the button first.")
        if form["action"] == "run":
            finals.request_finals(admin.contest, database, admin.who)
        else:
            finals_report.reveal(admin.contest, database, admin.who)
        return admin.done(database)
    return finals_progress(admin)


@router.get("/finals/result")
def finals_result(admin: Admin) -> Response:
    """Shows the finals' standings, so that an organizer can check them before revealing them."""
    with _ended_finals(admin.contest) as store:
        standings = public_standings(store)
        logs = {bot.name: f"/admin/finals/bots/{bot.id + 1}" for bot in store.bots()}
    return admin.page("result.html", standings=standings, links=replace(LINKS, bot=logs.get))


@router.get("/finals/bots/{bot}")
def finals_record(admin: Admin, bot: Number) -> Response:
    """Shows the messages of a bot's faults in the finals, and what it printed. Bots count from 1 here."""
    with _ended_finals(admin.contest) as store:
        if bot > len(store.bots()):
            raise NotFound(f"The finals have no bot {bot}.")
        return admin.page("record.html", record=record_of(store, store.bots()[bot - 1], None))


@contextmanager
def _ended_finals(contest: Contest) -> Iterator[Store]:
    with Store.open(contest.finals) as store:
        if not store.finished:
            raise NotFound("The finals have not ended, so they have no result yet.")
        yield store
