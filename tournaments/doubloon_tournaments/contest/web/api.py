"""The JSON API. A route's docstring is its entry on the page that describes the API."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.contest import archive, submissions, versions
from doubloon_tournaments.contest.standings import LadderStandings, ladder_standings
from doubloon_tournaments.contest.web.dependencies import Before, Caller, Number, ThisContest
from doubloon_tournaments.contest.web.uploads import Uploads
from doubloon_tournaments.replay.game_file import game_file
from doubloon_tournaments.report.download import DOWNLOAD, write_download

PREFIX = "/api/v1"
RECENT_SUBMISSIONS = 50
_FILE = {"type": "string", "format": "binary"}
_UPLOAD = {
    "application/zip": {"schema": _FILE},
    "multipart/form-data": {"schema": {"type": "object", "properties": {"bot": _FILE}}},
}

router = APIRouter(prefix=PREFIX)


@dataclass(frozen=True)
class About:
    name: str
    game: str
    seats: int
    rules: dict[str, Any]
    limits: Limits
    deadline: str
    open: bool
    submissions_per_day: int
    commitment: str
    committed_at: str


@dataclass(frozen=True)
class Health:
    status: str
    waiting_submissions: int


@dataclass(frozen=True)
class Account:
    name: str
    submissions_left: int
    cannot_submit: str | None
    versions: list[versions.Version]
    submissions: list[submissions.Submission]


@router.get("/health")
def health(contest: ThisContest, request: Request) -> Health:
    """200 while the database answers and the workers are alive, and else 503."""
    if not request.app.state.is_working():
        raise HTTPException(503, "The contest has stopped checking and playing. Restart its server.")
    with contest.database() as database:
        return Health("ok", len(submissions.waiting(database)))


@router.get("/contest")
def about(contest: ThisContest) -> About:
    """The rules, the limits in seconds and bytes, the deadline, and the hash of the finals' secret."""
    settings = contest.settings
    with contest.database() as database:
        return About(
            name=settings.name,
            **settings.setup.as_dict(),
            limits=settings.conditions.limits,
            deadline=settings.deadline.isoformat(),
            open=contest.is_open(database),
            submissions_per_day=settings.submissions_per_day,
            commitment=contest.commitment,
            committed_at=contest.committed_at,
        )


@router.get("/standings")
def standings(contest: ThisContest) -> LadderStandings:
    """The ladder: each entrant's active version, by the low end of its interval. A null end is open."""
    with contest.database() as database:
        return ladder_standings(contest, database)


@router.get("/leagues")
def leagues(contest: ThisContest, before: Before = None) -> archive.Leagues:
    """The 25 newest of the ladder's published leagues. `next_before` leads to older ones, or is null."""
    with contest.database() as database:
        return archive.recent_leagues(database, before)


@router.get("/leagues/{league}")
def results(contest: ThisContest, league: Number) -> archive.LeagueResults:
    """One league, with the result of every game."""
    with contest.database() as database:
        return archive.league_results(database, league)


@router.get("/leagues/{league}/games/{game}")
def download_game(contest: ThisContest, league: Number, game: Number, response: Response) -> dict[str, Any]:
    """A game as a file for `doubloon replay`. 410 once it has been dropped to make room."""
    response.headers["Content-Disposition"] = f'attachment; filename="league-{league}-game-{game}.json"'
    with contest.database() as database, archive.league_store(contest, database, league, game) as store:
        return game_file(store, game)


@router.get("/leagues/{league}/games.sqlite", response_class=Response)
def download_league(contest: ThisContest, league: Number) -> Response:
    """All of a league's games and its secret, as a file for `doubloon verify`."""
    with (
        contest.database() as database,
        archive.league_store(contest, database, league) as store,
        submissions.scratch_folder(contest) as folder,
    ):
        write_download(store, folder / DOWNLOAD)
        headers = {"Content-Disposition": f'attachment; filename="league-{league}.sqlite"'}
        return Response((folder / DOWNLOAD).read_bytes(), 200, headers, "application/vnd.sqlite3")


@router.post("/submissions", status_code=202, openapi_extra={"requestBody": {"content": _UPLOAD}})
async def submit(request: Request, entrant: Caller) -> submissions.LoggedSubmission:
    """The body is a zip, or a form with one `.zip` or `.py` file. Once this answers, it is safely stored."""
    uploads: Uploads = request.app.state.uploads
    return await uploads.take(request, entrant)


@router.get("/submissions/{submission}")
def verdict(contest: ThisContest, entrant: Caller, submission: Number) -> submissions.LoggedSubmission:
    """One of your own. Its status is `waiting`, and then `passed`, `faulty`, `refused` or `unchecked`."""
    with contest.database() as database:
        return submissions.own_submission(database, entrant, submission)


@router.get("/me")
def account(contest: ThisContest, entrant: Caller) -> Account:
    """Your versions and your 50 newest submissions."""
    with contest.database() as database:
        try:
            submissions.check_may_submit(contest, database, entrant)
            refusal = None
        except BadInput as error:
            refusal = str(error)
        return Account(
            name=entrant.name,
            submissions_left=submissions.left_today(contest, database, entrant),
            cannot_submit=refusal,
            versions=versions.versions_of(database, entrant),
            submissions=submissions.submissions_of(database, entrant, RECENT_SUBMISSIONS),
        )


@router.post("/me/versions/{version}/activate")
def activate(contest: ThisContest, entrant: Caller, version: Number) -> Account:
    """Makes this version the one that plays."""
    with contest.database() as database:
        versions.go_back(contest, database, entrant, version)
    return account(contest, entrant)


@router.get("/me/leagues")
def own_leagues(contest: ThisContest, entrant: Caller, before: Before = None) -> archive.Leagues:
    """The 25 newest leagues that you played in."""
    with contest.database() as database:
        return archive.recent_leagues(database, before, entrant)


@router.get("/me/leagues/{league}")
def own_record(contest: ThisContest, entrant: Caller, league: Number) -> archive.OwnRecord:
    """Your faults in one league, with their messages, and what your bot printed."""
    with contest.database() as database:
        return archive.own_record(contest, database, entrant, league)


@router.get("/me/finals")
def own_finals(contest: ThisContest, entrant: Caller) -> archive.OwnRecord:
    """Once the finals are over, your first 200 faults in them, and what your bot printed."""
    return archive.own_finals(contest, entrant)
