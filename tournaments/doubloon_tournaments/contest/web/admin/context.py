"""What every route under /admin shares: the check for an organizer, the layout, and answers to forms.

Annotations are not postponed here, because older FastAPI versions cannot resolve those of a class.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest.actions import recent_actions
from doubloon_tournaments.contest.entrants import Entrant, entrant_with_id
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import MAX_ID, ContestDatabase
from doubloon_tournaments.contest.web.dependencies import PageOrganizer, ThisContest
from doubloon_tournaments.contest.web.layout import LINKS, page
from doubloon_tournaments.contest.web.refusals import status_of
from doubloon_tournaments.report.pages import Links

_ActionId = Annotated[int | None, Query(ge=1, le=MAX_ID)]


class AdminContext:
    """An organizer's request. `done` is the id of the logged action that the page confirms."""

    def __init__(
        self, contest: ThisContest, organizer: PageOrganizer, request: Request, done: _ActionId = None
    ) -> None:
        self.contest, self.who, self.request = contest, organizer.name, request
        self._done = done if request.method != "POST" else None
        self._refusal: BadInput | None = None
        self._typed: dict[str, str] = defaultdict(str)

    def page(self, template: str, links: Links = LINKS, **values: Any) -> Response:
        """Renders a template of the admin folder, with the confirmation or the refusal of the last form."""
        with self.contest.database() as database:
            done = recent_actions(database, 1, self._done + 1) if self._done else []
        values.setdefault("secrets", [])
        links = replace(links, more_styles=(*links.more_styles, "admin.css"))
        status = status_of(self._refusal) if self._refusal else 200
        values.update(who=self.who, done=done, refusal=self._refusal, typed=self._typed)
        return page(self.contest, f"admin/{template}", status, links, **values)

    @contextmanager
    def handling(self, form: dict[str, str]) -> Iterator[ContestDatabase]:
        """Opens the database. If the block refuses the form, `page` then shows why, and what was typed."""
        with self.contest.database() as database:
            try:
                yield database
            except BadInput as refusal:
                self._refusal, self._typed = refusal, form

    def done(self, database: ContestDatabase, path: str | None = None) -> Response:
        """Redirects to a page, by default this one, which confirms the action that was just logged."""
        [latest] = recent_actions(database, 1)
        return RedirectResponse(f"{path or self.request.url.path}?done={latest.id}", 303)


Admin = Annotated[AdminContext, Depends()]
"""Refuses everyone but an organizer. It is a route's first parameter, so that no stranger's form is read."""


def team_with_id(database: ContestDatabase, team_id: int) -> Entrant:
    """Returns the team. Raises NotFound if it does not exist or was deleted."""
    if team := entrant_with_id(database, team_id):
        return team
    raise NotFound(f"There is no team {team_id}. It may have been deleted.")


def unknown_action() -> BadInput:
    """Returns the error for a form that none of the page's buttons sent."""
    return BadInput("This page has no such action. Use one of its buttons.")
