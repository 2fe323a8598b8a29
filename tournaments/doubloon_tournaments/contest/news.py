"""The organizers' announcements. Each change is logged under the name given as `who`."""

from __future__ import annotations

from dataclasses import dataclass

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest.actions import log_action
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import ContestDatabase
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.store import now

MAX_TITLE_LENGTH = 120
MAX_BODY_LENGTH = 10_000


@dataclass(frozen=True)
class Announcement:
    """A dated piece of news. Its body is Markdown."""

    id: int
    posted_at: str
    title: str
    body: str


def announcements(database: ContestDatabase, limit: int = -1) -> list[Announcement]:
    """Returns the announcements, newest first: all of them, or at most `limit`."""
    query = "SELECT id, posted_at, title, body FROM announcements ORDER BY id DESC LIMIT ?"
    return [Announcement(*row) for row in database.execute(query, (limit,))]


def post(database: ContestDatabase, title: str, body: str, who: str) -> None:
    """Publishes an announcement, whose body is Markdown."""
    title, body = _checked(title, body)
    with transaction(database):
        query = "INSERT INTO announcements (posted_at, title, body) VALUES (?,?,?)"
        database.execute(query, (now(), title, body))
        log_action(database, who, f'Posted the announcement "{title}".')


def edit(database: ContestDatabase, announcement: int, title: str, body: str, who: str) -> None:
    """Replaces an announcement's text. It keeps its date."""
    title, body = _checked(title, body)
    with transaction(database):
        text_of(database, announcement)
        query = "UPDATE announcements SET title = ?, body = ? WHERE id = ?"
        database.execute(query, (title, body, announcement))
        log_action(database, who, f'Edited the announcement "{title}".')


def delete(database: ContestDatabase, announcement: int, who: str) -> None:
    """Deletes an announcement."""
    with transaction(database):
        title, _ = text_of(database, announcement)
        database.execute("DELETE FROM announcements WHERE id = ?", (announcement,))
        log_action(database, who, f'Deleted the announcement "{title}".')


def text_of(database: ContestDatabase, announcement: int) -> tuple[str, str]:
    """Returns an announcement's title and body. Raises NotFound if there is none with this id."""
    row = database.execute("SELECT title, body FROM announcements WHERE id = ?", (announcement,)).fetchone()
    if row is None:
        raise NotFound(f"There is no announcement {announcement}. It may have been deleted.")
    return row["title"], row["body"]


def _checked(title: str, body: str) -> tuple[str, str]:
    title, body = " ".join(title.split()), body.replace("\r\n", "\n").rstrip()
    if not 1 <= len(title) <= MAX_TITLE_LENGTH:
        raise BadInput(f"An announcement needs a title of 1 to {MAX_TITLE_LENGTH} characters.")
    if len(body) > MAX_BODY_LENGTH:
        raise BadInput(f"The text has {len(body):,} characters. Shorten it to {MAX_BODY_LENGTH:,}.")
    return title, body
