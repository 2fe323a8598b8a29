"""The pages that show one game in the viewer, with or without an entrant's log, and lists of games."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Response

from doubloon_tournaments.contest import league_queries, own_games
from doubloon_tournaments.contest.entrants import Entrant
from doubloon_tournaments.contest.errors import NotFound
from doubloon_tournaments.contest.folder import MAX_ID, Contest
from doubloon_tournaments.contest.web.dependencies import (
    Before,
    Number,
    OptionalCaller,
    PageEntrant,
    ThisContest,
)
from doubloon_tournaments.contest.web.layout import LINKS, links_in, page
from doubloon_tournaments.report.pages import Links
from doubloon_tournaments.report.replays import replay_data
from doubloon_tournaments.store import Store

GAMES_TO_WATCH = 24
_After = Annotated[int, Query(ge=0, le=MAX_ID)]

router = APIRouter(include_in_schema=False)


@router.get("/leagues/{league}/games/{game}")
def replay(contest: ThisContest, caller: OptionalCaller, league: Number, game: Number) -> Response:
    """Shows one ladder game."""
    with league_queries.league_store(contest, league, game) as store:
        data = replay_data(store, game)
    with contest.database() as database:
        summary = league_queries.published_league(database, league)
    team = caller.entrant.name if caller and caller.entrant else None
    own = {bot.bot for bot in summary.bots if team and bot.owner == team}
    seat = next((number for number, seat in enumerate(data["seats"]) if seat["bot"] in own), None)
    links = links_in(summary)
    return page(contest, "contest-replay.html", links=links, league=league, replay=data, own_seat=seat)


@router.get("/watch")
def finals_games(contest: ThisContest, before: Before = None) -> Response:
    """Lists the games of the finals from the last one back, with who played but without any result."""
    with league_queries.finals_store(contest) as store:
        stop = min(before or MAX_ID, store.games.last_id() + 1)
        start = max(stop - GAMES_TO_WATCH, 1)
        games = [
            (game.id, [seat.bot for seat in game.seats]) for game in store.games.read(range(start, stop))
        ]
        links = _links(contest, store, None)
    next_before = start if start > 1 else None
    return page(contest, "watch.html", links=links, games=games[::-1], next_before=next_before)


@router.get("/watch/{game}")
def finals_replay(contest: ThisContest, game: Number) -> Response:
    """Shows any game of the finals, including one that has no page in their report."""
    with league_queries.finals_store(contest) as store:
        if not store.games.count(range(game, game + 1)):
            raise NotFound(f"The finals have no game {game}.")
        data, links = replay_data(store, game), _links(contest, store, None)
    return page(contest, "contest-replay.html", links=links, league=None, replay=data, own_seat=None)


@router.get("/me/leagues/{league}")
def own_league(contest: ThisContest, entrant: PageEntrant, league: Number) -> Response:
    """Lists the entrant's faults and games in one ladder league."""
    return _record_page(contest, entrant, league, after=0)


@router.get("/me/finals")
def own_finals(contest: ThisContest, entrant: PageEntrant, after: _After = 0) -> Response:
    """Lists the entrant's faults and games in the finals."""
    return _record_page(contest, entrant, None, after)


@router.get("/me/leagues/{league}/games/{game}")
def own_league_game(contest: ThisContest, entrant: PageEntrant, league: Number, game: Number) -> Response:
    """Shows one ladder game beside what the entrant's bot printed in it."""
    return _log_page(contest, entrant, league, game)


@router.get("/me/finals/games/{game}")
def own_finals_game(contest: ThisContest, entrant: PageEntrant, game: Number) -> Response:
    """Shows one game of the finals beside what the entrant's bot printed in it."""
    return _log_page(contest, entrant, None, game)


def _record_page(contest: Contest, entrant: Entrant, league: int | None, after: int) -> Response:
    record = league_queries.own_record(contest, entrant, league)
    with league_queries.own_store(contest, entrant, league) as (store, bot):
        games = own_games.own_games(store, bot, after)
    shown = games[: own_games.GAMES_PER_PAGE]
    next_after = shown[-1].id if games != shown else None
    return page(contest, "record.html", record=record, games=shown, next_after=next_after)


def _log_page(contest: Contest, entrant: Entrant, league: int | None, game: int) -> Response:
    with league_queries.own_store(contest, entrant, league) as (store, bot):
        played, following = own_games.own_game(store, bot, game)
        return page(
            contest,
            "own-replay.html",
            links=_links(contest, store, league),
            league=league,
            replay=replay_data(store, game),
            own_seat=played.seat,
            fault=played.fault,
            log=own_games.log_by_move(store, bot, game),
            following=following,
        )


def _links(contest: Contest, store: Store, league: int | None) -> Links:
    with contest.database() as database:
        if league:
            return links_in(league_queries.published_league(database, league))
        query = "SELECT finalists.name, entrants.name FROM finalists JOIN entrants ON id = entrant"
        names = {bot.name: bot.name for bot in store.bots() if bot.house} | dict(database.execute(query))
    return replace(
        LINKS,
        bot=lambda name: LINKS.bot(names[name]) if name in names else None,
        game=lambda game: f"/watch/{game}",
    )
