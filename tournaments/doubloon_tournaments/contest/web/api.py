"""The JSON API. A route's docstring is its entry on the page that describes the API."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from doubloon_common.errors import BadInput
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.contest import league_queries, submissions, versions
from doubloon_tournaments.contest.standings import LadderStandings, ladder_standings
from doubloon_tournaments.contest.web.dependencies import ApiEntrant, Before, Number, ThisContest
from doubloon_tournaments.contest.web.uploads import Uploads
from doubloon_tournaments.launch.toolchains import Toolchain, usable_toolchains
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
    """The contest's settings and the commitment to its finals."""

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
class Toolchains:
    """The compilers and runtimes that bots can use."""

    toolchains: list[Toolchain]


@dataclass(frozen=True)
class Health:
    """The state of a working server."""

    status: str
    waiting_submissions: int


@dataclass(frozen=True)
class Account:
    """An entrant's own versions and submissions. `cannot_submit` is the reason, or null if it can submit."""

    name: str
    submissions_left: int
    cannot_submit: str | None
    versions: list[versions.Version]
    submissions: list[submissions.Submission]


@router.get("/health")
def health(contest: ThisContest, request: Request) -> Health:
    """Returns 200 while uploads, checks and the ladder work, and otherwise 503 with the reason."""
    if not request.app.state.is_working():
        raise HTTPException(503, "The contest has stopped checking and playing. Restart its server.")
    if problems := contest.problems():
        raise HTTPException(503, " ".join(problems))
    with contest.database() as database:
        return Health("ok", len(submissions.waiting(database)))


@router.get("/contest")
def about(contest: ThisContest) -> About:
    """Returns the rules, the limits in seconds and bytes, the deadline and the finals' commitment."""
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


@router.get("/toolchains")
def toolchains(contest: ThisContest) -> Toolchains:
    """Returns the compilers and runtimes that a bot's `build` and `run` can name, with their versions."""
    return Toolchains(list(usable_toolchains(contest.settings.sandbox)))


@router.get("/standings")
def standings(contest: ThisContest) -> LadderStandings:
    """Returns each entrant's active version, ranked by the low end of its interval. A null end is open."""
    with contest.database() as database:
        return ladder_standings(contest, database)


@router.get("/leagues")
def leagues(contest: ThisContest, before: Before = None) -> league_queries.Leagues:
    """Returns the 25 newest published leagues. For older ones, pass `next_before` (if any) as `before`."""
    with contest.database() as database:
        return league_queries.recent_leagues(database, before)


@router.get("/leagues/{league}")
def results(contest: ThisContest, league: Number) -> league_queries.LeagueResults:
    """Returns one league, with the result of every game."""
    with contest.database() as database:
        return league_queries.league_results(database, league)


@router.get("/leagues/{league}/games/{game}")
def download_game(contest: ThisContest, league: Number, game: Number, response: Response) -> dict[str, Any]:
    """Returns a game as a file for `doubloon replay`, or 410 if it was deleted to free disk space."""
    response.headers["Content-Disposition"] = f'attachment; filename="league-{league}-game-{game}.json"'
    with league_queries.league_store(contest, league, game) as store:
        return game_file(store, game)


@router.get("/leagues/{league}/games.sqlite", response_class=Response)
def download_league(contest: ThisContest, league: Number) -> Response:
    """Returns all of a league's games and its secret, as a file for `doubloon verify`."""
    headers = {"Content-Disposition": f'attachment; filename="league-{league}.sqlite"'}
    with league_queries.league_store(contest, league) as store, submissions.scratch_folder(contest) as folder:
        write_download(store, folder / DOWNLOAD)
        return Response((folder / DOWNLOAD).read_bytes(), 200, headers, "application/vnd.sqlite3")


@router.post("/submissions", status_code=202, openapi_extra={"requestBody": {"content": _UPLOAD}})
async def submit(request: Request, entrant: ApiEntrant) -> submissions.LoggedSubmission:
    """Submits a zip, or a form with one `.zip` or `.py` file. It is safely stored before the response."""
    uploads: Uploads = request.app.state.uploads
    return await uploads.receive(request, entrant)


@router.get("/submissions/{submission}")
def verdict(contest: ThisContest, entrant: ApiEntrant, submission: Number) -> submissions.LoggedSubmission:
    """Returns your submission, with status `waiting`, then `passed`, `faulty`, `refused` or `unchecked`."""
    with contest.database() as database:
        return submissions.own_submission(database, entrant, submission)


@router.get("/me")
def account(contest: ThisContest, entrant: ApiEntrant) -> Account:
    """Returns your versions and your 50 newest submissions."""
    with contest.database() as database:
        try:
            submissions.check_may_submit(contest, database, entrant)
            reason = None
        except BadInput as error:
            reason = str(error)
        return Account(
            name=entrant.name,
            submissions_left=submissions.left_today(contest, database, entrant),
            cannot_submit=reason,
            versions=versions.versions_of(database, entrant),
            submissions=submissions.submissions_of(database, entrant, RECENT_SUBMISSIONS),
        )


@router.post("/me/versions/{version}/activate")
def activate(contest: ThisContest, entrant: ApiEntrant, version: Number) -> Account:
    """Makes this version the one that plays."""
    with contest.database() as database:
        versions.activate_version(contest, database, entrant, version)
    return account(contest, entrant)


@router.get("/me/leagues")
def own_leagues(contest: ThisContest, entrant: ApiEntrant, before: Before = None) -> league_queries.Leagues:
    """Returns the 25 newest leagues that you played in."""
    with contest.database() as database:
        return league_queries.recent_leagues(database, before, entrant)


@router.get("/me/leagues/{league}")
def own_record(contest: ThisContest, entrant: ApiEntrant, league: Number) -> league_queries.OwnRecord:
    """Returns your faults in one league, with their messages, and what your bot printed."""
    return league_queries.own_record(contest, entrant, league)


@router.get("/me/finals")
def own_finals(contest: ThisContest, entrant: ApiEntrant) -> league_queries.OwnRecord:
    """Returns your first 200 faults in the finals, and what your bot printed, once they are public."""
    return league_queries.own_record(contest, entrant, None)
