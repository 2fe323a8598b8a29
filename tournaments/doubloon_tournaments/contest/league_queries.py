"""Queries about the ladder's leagues. Nothing of a league is visible until it is published."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby, islice

from doubloon_tournaments.contest.entrants import Entrant
from doubloon_tournaments.contest.errors import Gone, NotFound
from doubloon_tournaments.contest.finals_report import finalist_name, is_public
from doubloon_tournaments.contest.folder import MAX_ID, Contest, ContestDatabase, decode_row
from doubloon_tournaments.contest.profiles import Profile
from doubloon_tournaments.contest.stored_names import update_ladder_names
from doubloon_tournaments.report.public import PublicFault, PublicGame, PublicSeat
from doubloon_tournaments.store import Store, StoredBot
from doubloon_tournaments.store.folder import has_results

PAGE_SIZE = 25
MAX_FAULTS = 200


@dataclass(frozen=True)
class LeagueBot:
    """One bot's results in a ladder league."""

    bot: str
    owner: str | None
    version: int
    hash: str
    house: bool
    mean_place: float
    faults: dict[str, int]


@dataclass(frozen=True)
class League:
    """A published ladder league, with its bots in the order of their mean place."""

    id: int
    published_at: str
    games: int
    has_replays: bool
    bots: list[LeagueBot]


@dataclass(frozen=True)
class Leagues:
    """One page of the list of published leagues."""

    leagues: list[League]
    next_before: int | None
    """The value of `before` that returns the next page, or None on the last page."""


@dataclass(frozen=True)
class LeagueResults(League):
    """A published league with the result of every game."""

    results: list[PublicGame]


@dataclass(frozen=True)
class OwnFault:
    """A fault with its message, which only the bot's owner may see."""

    game: int
    move: int
    kind: str
    message: str


@dataclass(frozen=True)
class LogLine:
    """A piece of a bot's output, with the game and move during which it was printed, if known."""

    game: int | None
    move: int | None
    text: str


@dataclass(frozen=True)
class OwnRecord:
    """The faults and output of an entrant's bot in one league. Only the entrant may see them."""

    league: int | None
    """The id of the ladder league, or None for the finals."""
    bot: str
    faults: list[OwnFault]
    log: list[LogLine]


def recent_leagues(
    database: ContestDatabase, before: int | None = None, entrant: Entrant | Profile | None = None
) -> Leagues:
    """Returns a page of published leagues, newest first, and only those of `entrant` if one is given."""
    own = """AND id IN (
        SELECT league FROM versions JOIN lineups ON version = versions.id WHERE entrant = :entrant)"""
    # The unary plus stops SQLite from using the index on `published`, which would sort every league.
    rows = database.execute(
        f"""SELECT id FROM leagues WHERE +published IS NOT NULL AND id < :before {own if entrant else ""}
            ORDER BY id DESC LIMIT {PAGE_SIZE + 1}""",
        {"before": before or MAX_ID, "entrant": entrant and entrant.id},
    ).fetchall()
    page = [published_league(database, league) for [league] in rows[:PAGE_SIZE]]
    return Leagues(page, page[-1].id if rows[PAGE_SIZE:] else None)


def published_league(database: ContestDatabase, league: int) -> League:
    """Returns a league's summary. Raises NotFound unless the league is published."""
    query = "SELECT published_at, games, bytes FROM leagues WHERE id = ? AND published IS NOT NULL"
    row = database.execute(query, (league,)).fetchone()
    if row is None:
        raise NotFound(f"There is no ladder league {league}. A league is published after its last game.")
    lineup = database.execute(
        """SELECT lineups.name AS bot, CASE WHEN NOT house THEN entrants.name END AS owner,
                  number AS version, hash, house, round(avg(place), 2) AS mean_place,
                  group_concat(fault_kind, ' ') AS faults
           FROM lineups JOIN versions ON versions.id = version JOIN entrants ON entrants.id = entrant
           JOIN seats ON seats.league = lineups.league AND seats.bot = lineups.bot
           WHERE lineups.league = ? GROUP BY lineups.bot ORDER BY avg(place)""",
        (league,),
    )
    bots = [LeagueBot(**decode_row(bot, house=bool, faults=_count_by_kind)) for bot in lineup]
    return League(league, row["published_at"], row["games"], row["bytes"] is not None, bots)


def _count_by_kind(kinds: str | None) -> dict[str, int]:
    return dict(Counter((kinds or "").split()))


def league_results(database: ContestDatabase, league: int) -> LeagueResults:
    """Returns a league with all its games' results. Raises NotFound unless the league is published."""
    summary = published_league(database, league)
    rows = database.execute(
        """SELECT game, deal, name, score, place, fault_kind, fault_move
           FROM seats JOIN lineups USING (league, bot) WHERE league = ? ORDER BY game, seat""",
        (league,),
    )
    games = [
        PublicGame(game, deal, [_public_seat(*seat[2:]) for seat in seats])
        for (game, deal), seats in groupby(rows, lambda row: row[:2])
    ]
    return LeagueResults(**vars(summary), results=games)


def _public_seat(bot: str, score: int, place: int, fault_kind: str | None, fault_move: int) -> PublicSeat:
    return PublicSeat(bot, score, place, PublicFault(fault_kind, fault_move) if fault_kind else None)


@contextmanager
def league_store(contest: Contest, league: int, game: int = 1) -> Iterator[Store]:
    """Opens the results store of a published league.

    Raises NotFound if there is no such league or game, and Gone if the store was deleted to free disk space.
    """
    with contest.database() as database:
        summary = published_league(database, league)
    if game > summary.games:
        raise NotFound(f"Ladder league {league} has only {summary.games} games.")
    if not summary.has_replays or not has_results(contest.league_folder(league)):
        raise Gone(f"The replays and logs of league {league} were deleted to free space. Its results remain.")
    with Store.open(contest.league_folder(league)) as store:
        with contest.database() as database:
            update_ladder_names(database, league, store)
        yield store


@contextmanager
def finals_store(contest: Contest) -> Iterator[Store]:
    """Opens the results store of the finals. Raises NotFound until they are public."""
    with contest.database() as database:
        public = is_public(contest, database)
    with Store.open(contest.finals) as store:
        if not (public and store.finished):
            raise NotFound("The games and logs of the finals can be seen once their result is public.")
        yield store


@contextmanager
def own_store(contest: Contest, entrant: Entrant, league: int | None) -> Iterator[tuple[Store, StoredBot]]:
    """Opens the store of a ladder league, or of the finals for None, and finds the entrant's bot in it."""
    query = "SELECT name FROM lineups JOIN versions ON versions.id = version WHERE league = ? AND entrant = ?"
    with contest.database() as database:
        seat = database.execute(query, (league, entrant.id)).fetchone()
        name = seat and seat["name"] if league else finalist_name(database, entrant)
    if league and name is None:
        raise NotFound(f"No bot of yours has played in ladder league {league}.")
    with league_store(contest, league) if league else finals_store(contest) as store:
        bot = next((bot for bot in store.bots() if bot.name == name and not bot.house), None)
        if bot is None:
            raise NotFound("No bot of yours played in these games.")
        yield store, bot


def own_record(contest: Contest, entrant: Entrant, league: int | None) -> OwnRecord:
    """Returns the faults and output of the entrant's bot in one ladder league, or in the finals for None."""
    with own_store(contest, entrant, league) as (store, bot):
        record = record_of(store, bot, league)
    return record if league else replace(record, bot=entrant.name)


def record_of(store: Store, bot: StoredBot, league: int | None) -> OwnRecord:
    """Returns the faults and output of one bot in the store. The caller decides who may see them."""
    faults = (
        OwnFault(game.id, seat.fault.move, seat.fault.kind, seat.fault.message)
        for game in store.games.read()
        for seat in game.seats
        if seat.fault and seat.bot == bot.name
    )
    log = [LogLine(*entry) for entry in store.logs.read(bot.id)]
    return OwnRecord(league, bot.name, list(islice(faults, MAX_FAULTS)), log)
