"""The ladder: an endless series of leagues of one table. Each is opened, played, and then published whole."""

from __future__ import annotations

import json
import time
from collections import Counter
from random import Random

from doubloon_rules.errors import BadInput
from doubloon_tournaments.admission import Gate
from doubloon_tournaments.contest.folder import Books, Contest
from doubloon_tournaments.contest.seating import REST, Contender, choose_table, deals_for
from doubloon_tournaments.launch.shelf import discard
from doubloon_tournaments.league.holding import gate_of, open_league, play_league
from doubloon_tournaments.names import free_name
from doubloon_tournaments.runner.news import Pool
from doubloon_tournaments.runner.onlooker import Onlooker
from doubloon_tournaments.schedule import match_schedule
from doubloon_tournaments.store import Bot, Event, Store
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.folder import DATABASE, SHELF, holds_results, locked
from doubloon_tournaments.store.games import EVERY_GAME
from doubloon_tournaments.store.secret import draw_secret
from doubloon_tournaments.store.store import now


def unfinished(books: Books) -> list[int]:
    return [
        league for [league] in books.execute("SELECT id FROM leagues WHERE published IS NULL ORDER BY id")
    ]


def open_next(contest: Contest, books: Books, random: Random) -> int | None:
    """Pins the versions of a new league, if one is due."""
    terms = contest.terms
    last = books.execute("SELECT id, opened, games FROM leagues ORDER BY id DESC LIMIT 1").fetchone()
    # The distance either way, so that a clock that is put back does not stop the ladder.
    too_soon = last and abs(time.time() - last["opened"]) * terms.games_per_hour < last["games"] * 3600
    if too_soon or not terms.games_per_hour or not contest.is_open(books):
        return None
    league = last["id"] + 1 if last else 1
    with transaction(books):
        house = sorted(_contenders(books, house=True), key=lambda contender: contender.name != terms.anchor)
        table = choose_table(_contenders(books, house=False), house, terms.setup.seats, league, random)
        if not table:
            return None
        row = league, time.time(), deals_for(table) * len(table)
        books.execute("INSERT INTO leagues (id, opened, games) VALUES (?,?,?)", row)
        names: list[str] = []
        for bot, contender in enumerate(table):
            names.append(free_name(contender.name, names))
            books.execute(
                "INSERT INTO lineups (league, bot, name, version) VALUES (?,?,?,?)",
                (league, bot, names[-1], contender.version),
            )
    return league


def _contenders(books: Books, *, house: bool) -> list[Contender]:
    rows = books.execute(
        """SELECT versions.id AS version, CASE WHEN house THEN name ELSE name || ' v' || number END AS name,
               games, think_seconds, elo IS NOT NULL AS rated, rests_until > :now AS resting,
               (SELECT coalesce(max(league), 0) FROM lineups WHERE version = versions.id) AS last_league,
               versions.id IN (SELECT version FROM leagues CROSS JOIN lineups ON league = leagues.id
                               WHERE published IS NULL) AS playing
           FROM entrants JOIN versions ON versions.id = active
           WHERE house = :house AND (house OR benched IS NULL AND disqualified IS NULL)""",
        {"now": time.time(), "house": house},
    )
    return [Contender(**row) for row in rows]


def play(contest: Contest, books: Books, league: int, sandbox: str, pool: Pool) -> None:
    """Starts or resumes a league, and publishes it."""
    folder = contest.league(league)
    [games] = books.execute("SELECT games FROM leagues WHERE id = ?", (league,)).fetchone()
    with locked(folder):
        if not holds_results(folder):
            terms = contest.terms
            name = f"{terms.name}, ladder league {league}"
            settings = {"sandbox": sandbox, "games_per_bot": games}
            event = Event("league", name, terms.setup, terms.conditions.limits, settings)
            Store.create(folder, event, draw_secret(None), None).close()
        contest.lend_shelf(folder)
        with open_league(folder) as store:
            gate = gate_of(store)
            if store.stages()[0].schedule is None:
                _schedule(books, league, games, store, gate.sandbox.protections)
            try:
                play_league(store, pool, Onlooker(), sandbox=gate.sandbox)
            except BadInput:
                if not _excuse_the_unready(store, gate):
                    raise
                play_league(store, pool, Onlooker(), sandbox=gate.sandbox)
        (folder / SHELF).unlink()
        size = (folder / DATABASE).stat().st_size
        with open_league(folder) as store:
            _publish(books, league, store, size)
    _drop_oldest(contest, books)


def _schedule(books: Books, league: int, games: int, store: Store, protections: tuple[str, ...]) -> None:
    lineup = books.execute(
        """SELECT bot, lineups.name, hash, entrants.name AS owner, house, params
           FROM lineups JOIN versions ON versions.id = version JOIN entrants ON entrants.id = entrant
           WHERE league = ?""",
        (league,),
    ).fetchall()
    with store.writing():
        store.add_bots(
            Bot(bot, name, 1, bot_hash, None if house else owner, bool(house), json.loads(params))
            for bot, name, bot_hash, owner, house, params in lineup
        )
        store.schedule_stage(1, match_schedule(len(lineup), games), protections)


def _excuse_the_unready(store: Store, gate: Gate) -> bool:
    """A bot that no longer builds must not hold up the others. Returns whether there was one."""
    found = False
    for bot in store.bots():
        try:
            gate.launcher(bot)
        except BadInput:
            store.add_amendment("disqualify", bot.id, "It could not be built again for this league.")
            found = True
    return found


def _publish(books: Books, league: int, store: Store, size: int) -> None:
    excused = store.disqualified()
    stage = store.stages()[0]
    columns = ("game", "seat", "bot", "score", "place", "contested", "fault_kind", "fault_move")
    seats = [
        (league, game, seat, stage.deal(game), *result)
        for game, seat, *result in store.games.columns(columns, EVERY_GAME)
    ]
    sums = store.games.columns(("bot", "wins", "score", "decisions", "think_micros"), EVERY_GAME)
    faults = store.games.fault_counts()
    with transaction(books):
        books.executemany("INSERT INTO seats VALUES (?,?,?,?,?,?,?,?,?,?)", seats)
        lineup = books.execute("SELECT bot, version FROM lineups WHERE league = ?", (league,)).fetchall()
        for bot, version in lineup:
            if bot in excused:
                books.execute("UPDATE lineups SET excused = 1 WHERE league = ? AND bot = ?", (league, bot))
                _bench(books, version, excused[bot])
            else:
                _add_results(books, version, [own for each, *own in sums if each == bot], faults[bot])
        books.execute(
            """UPDATE leagues SET published = (SELECT coalesce(max(published), 0) + 1 FROM leagues),
                   published_at = ?, bytes = ? WHERE id = ?""",
            (now(), size, league),
        )


def _add_results(books: Books, version: int, games: list[list[float]], faults: Counter[str]) -> None:
    wins, score, decisions, think_micros = map(sum, zip(*games, strict=True))
    [earlier] = books.execute("SELECT faults FROM versions WHERE id = ?", (version,)).fetchone()
    all_faults, thought = json.dumps(faults + Counter(json.loads(earlier))), think_micros / 1e6
    books.execute(
        """UPDATE versions SET games = games + ?, wins = wins + ?, score = score + ?,
               decisions = decisions + ?, think_seconds = think_seconds + ?, faults = ?, rests_until = ?
           WHERE id = ?""",
        (len(games), wins, score, decisions, thought, all_faults, time.time() + REST * thought, version),
    )
    if faults.total() == len(games):
        kinds = ", ".join(f"{count} {kind}" for kind, count in faults.most_common())
        _bench(books, version, f"It forfeited all {len(games)} games of a ladder league ({kinds}).")


def _bench(books: Books, version: int, why: str) -> None:
    books.execute(
        """UPDATE versions SET benched = ?
           WHERE id = ? AND NOT (SELECT house FROM entrants WHERE entrants.id = entrant)""",
        (f"{why} The ladder no longer seats it.", version),
    )


def _drop_oldest(contest: Contest, books: Books) -> None:
    """Until the replays and logs are within their cap."""
    [total] = books.execute("SELECT total(bytes) FROM leagues WHERE bytes IS NOT NULL").fetchone()
    excess = total - contest.terms.ladder_disk
    oldest = "SELECT id, bytes FROM leagues WHERE bytes IS NOT NULL ORDER BY published LIMIT 1"
    while excess > 0 and (league := books.execute(oldest).fetchone()):
        discard(contest.league(league["id"]))
        books.execute("UPDATE leagues SET bytes = NULL WHERE id = ?", (league["id"],))
        excess -= league["bytes"]
