"""What can be looked up of the ladder's leagues. Nothing of one shows until it is published."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby, islice

from doubloon_tournaments.contest.entrants import Entrant
from doubloon_tournaments.contest.errors import Gone, NotFound
from doubloon_tournaments.contest.folder import Contest, ContestDatabase, decoded
from doubloon_tournaments.report.public import PublicFault, PublicGame, PublicSeat
from doubloon_tournaments.store import Store
from doubloon_tournaments.store.folder import has_results

PAGE = 25
MOST_FAULTS = 200


@dataclass(frozen=True)
class LeagueBot:
    bot: str
    owner: str | None
    version: int
    hash: str
    house: bool
    mean_place: float
    faults: dict[str, int]


@dataclass(frozen=True)
class League:
    id: int
    published_at: str
    games: int
    has_replays: bool
    bots: list[LeagueBot]


@dataclass(frozen=True)
class Leagues:
    leagues: list[League]
    next_before: int | None
    """The `before` that gives the next page, if there is one."""


@dataclass(frozen=True)
class LeagueResults(League):
    results: list[PublicGame]


@dataclass(frozen=True)
class OwnFault:
    game: int
    move: int
    kind: str
    message: str


@dataclass(frozen=True)
class LogLine:
    game: int | None
    move: int | None
    text: str


@dataclass(frozen=True)
class OwnRecord:
    league: int | None
    """None for the finals."""
    bot: str
    faults: list[OwnFault]
    log: list[LogLine]


def recent_leagues(
    database: ContestDatabase, before: int | None = None, entrant: Entrant | None = None
) -> Leagues:
    """A page of them, newest first. With an entrant, only those that it played in."""
    own = """AND id IN (
        SELECT league FROM versions JOIN lineups ON version = versions.id WHERE entrant = :entrant)"""
    # The plus keeps SQLite off the index of `published`, which would have it sort every league.
    rows = database.execute(
        f"""SELECT id FROM leagues WHERE +published IS NOT NULL AND id < :before {own if entrant else ""}
            ORDER BY id DESC LIMIT {PAGE + 1}""",
        {"before": before or 2**62, "entrant": entrant and entrant.id},
    ).fetchall()
    page = [published_league(database, league) for [league] in rows[:PAGE]]
    return Leagues(page, page[-1].id if rows[PAGE:] else None)


def published_league(database: ContestDatabase, league: int) -> League:
    query = "SELECT published_at, games, bytes FROM leagues WHERE id = ? AND published IS NOT NULL"
    row = database.execute(query, (league,)).fetchone()
    if row is None:
        raise NotFound(
            f"There is no ladder league {league}. A league is published once its last game is played."
        )
    lineup = database.execute(
        """SELECT lineups.name AS bot, CASE WHEN NOT house THEN entrants.name END AS owner,
                  number AS version, hash, house, round(avg(place), 2) AS mean_place,
                  group_concat(fault_kind, ' ') AS faults
           FROM lineups JOIN versions ON versions.id = version JOIN entrants ON entrants.id = entrant
           JOIN seats ON seats.league = lineups.league AND seats.bot = lineups.bot
           WHERE lineups.league = ? GROUP BY lineups.bot ORDER BY avg(place)""",
        (league,),
    )
    bots = [LeagueBot(**decoded(bot, house=bool, faults=_by_kind)) for bot in lineup]
    return League(league, row["published_at"], row["games"], row["bytes"] is not None, bots)


def _by_kind(kinds: str | None) -> dict[str, int]:
    return dict(Counter((kinds or "").split()))


def league_results(database: ContestDatabase, league: int) -> LeagueResults:
    summary = published_league(database, league)
    rows = database.execute(
        """SELECT game, deal, name, score, place, fault_kind, fault_move
           FROM seats JOIN lineups USING (league, bot) WHERE league = ? ORDER BY game, seat""",
        (league,),
    )
    games = [
        PublicGame(game, deal, [_seat(*seat[2:]) for seat in seats])
        for (game, deal), seats in groupby(rows, lambda row: row[:2])
    ]
    return LeagueResults(**vars(summary), results=games)


def _seat(bot: str, score: int, place: int, fault_kind: str | None, fault_move: int) -> PublicSeat:
    return PublicSeat(bot, score, place, PublicFault(fault_kind, fault_move) if fault_kind else None)


@contextmanager
def league_store(contest: Contest, database: ContestDatabase, league: int, game: int = 1) -> Iterator[Store]:
    """Of a league that is published, and has this game."""
    summary = published_league(database, league)
    if game > summary.games:
        raise NotFound(f"Ladder league {league} has only {summary.games} games.")
    if not summary.has_replays or not has_results(contest.league(league)):
        raise Gone(f"The replays and logs of league {league} were dropped to make room. Its results stay.")
    with Store.open(contest.league(league)) as store:
        yield store


def own_record(contest: Contest, database: ContestDatabase, entrant: Entrant, league: int) -> OwnRecord:
    """The messages of the entrant's faults in one league, and what its bot printed."""
    seat = database.execute(
        """SELECT bot, name FROM lineups JOIN versions ON versions.id = version
           WHERE league = ? AND entrant = ?""",
        (league, entrant.id),
    ).fetchone()
    if seat is None:
        raise NotFound(f"No bot of yours has played in ladder league {league}.")
    with league_store(contest, database, league) as store:
        return _record(store, league, seat["name"])


def own_finals(contest: Contest, entrant: Entrant) -> OwnRecord:
    with Store.open(contest.finals) as store:
        if not store.finished or all(bot.name != entrant.name for bot in store.bots()):
            raise NotFound("You have no log of the finals. A finalist gets one after their last game.")
        return _record(store, None, entrant.name)


def _record(store: Store, league: int | None, name: str) -> OwnRecord:
    faults = (
        OwnFault(game.id, seat.fault.move, seat.fault.kind, seat.fault.message)
        for game in store.games.read()
        for seat in game.seats
        if seat.fault and seat.bot == name
    )
    bot = next(bot.id for bot in store.bots() if bot.name == name)
    log = [LogLine(*entry) for entry in store.logs.read(bot)]
    return OwnRecord(league, name, list(islice(faults, MOST_FAULTS)), log)
