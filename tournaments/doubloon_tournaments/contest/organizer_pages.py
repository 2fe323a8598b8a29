"""Reads the files that the organizer puts in a contest's `pages` folder for its visitors."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from doubloon_common.errors import BadInput
from doubloon_tournaments.contest.folder import Contest, log
from doubloon_tournaments.files.text import read_text

PAGES_FOLDER = "pages"
FRONT_PAGE = "index"
MAX_PAGE_BYTES = 256 * 1024
# SVG and HTML are left out, since they can hold scripts.
_ATTACHMENTS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf")


def markdown_pages(contest: Contest) -> dict[str, str]:
    """Returns the text of each page by its file's name without `.md`. One that cannot be read is logged."""
    pages = {}
    for file in _files(contest, (".md",)):
        status = file.stat()
        if (text := _read_page(file, status.st_mtime_ns, status.st_size)) is not None:
            pages[FRONT_PAGE if file.stem.lower() == FRONT_PAGE else file.stem] = text
    return pages


def attachment(contest: Contest, name: str) -> Path | None:
    """Returns the picture or PDF of this name in the `pages` folder, or None."""
    return next((file for file in _files(contest, _ATTACHMENTS) if file.name == name), None)


def _files(contest: Contest, suffixes: tuple[str, ...]) -> list[Path]:
    files = (contest.folder / PAGES_FOLDER).glob("[!.]*")
    return sorted(
        file
        for file in files
        if file.suffix.lower() in suffixes and file.name.isprintable() and file.is_file()
    )


@lru_cache(maxsize=256)
def _read_page(file: Path, modified: int, size: int) -> str | None:
    """Returns a page's text. The time and size are in the cache's key, so that an edit shows at once."""
    try:
        return read_text(file, "page", MAX_PAGE_BYTES)
    except BadInput as error:
        log.warning("A page is not shown. %s", error)
        return None
