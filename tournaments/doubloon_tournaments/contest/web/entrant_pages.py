"""The public page of one entrant or house bot."""

from __future__ import annotations

from fastapi import APIRouter, Response

from doubloon_tournaments.contest import finals_report, league_queries, profiles, versions
from doubloon_tournaments.contest.web import api
from doubloon_tournaments.contest.web.dependencies import Before, ThisContest
from doubloon_tournaments.contest.web.layout import page
from doubloon_tournaments.contest.web.rating_chart import rating_chart

router = APIRouter(include_in_schema=False)


@router.get("/entrants/{name:path}")
def entrant(contest: ThisContest, name: str, before: Before = None) -> Response:
    """Shows the rating over time, the results by opponent and the games."""
    with contest.database() as database:
        profile = profiles.profile_named(database, name)
        history = profiles.rating_history(database, profile.id)
        winners = finals_report.winners(contest, database)
        return page(
            contest,
            "entrant.html",
            profile=profile,
            row=next((row for row in api.standings(contest).standings if row.bot == profile.name), None),
            has_won=any(winner.entrant and winner.entrant.id == profile.id for winner in winners),
            chart=rating_chart(history),
            versions=versions.versions_of(database, profile),
            opponents=profiles.opponents(database, profile.id),
            recent_leagues=profiles.RECENT_LEAGUES,
            leagues=league_queries.recent_leagues(database, before, profile),
        )
