"""The ladder: an endless series of one-table leagues. Each is opened, played, and then published whole."""

from __future__ import annotations

import json
import time
from collections import Counter
from random import Random

from doubloon_common.errors import BadInput
from doubloon_rules.record import Blame
from doubloon_server.progress import RunObserver
from doubloon_tournaments.config.names import unique_name
from doubloon_tournaments.contest.folder import Contest, ContestDatabase
from doubloon_tournaments.contest.lineup import REST_FACTOR, LadderCandidate, choose_lineup, deals_for
from doubloon_tournaments.launch.bot_store import remove_tree
from doubloon_tournaments.league.run import admitter_for, open_league, play_league
from doubloon_tournaments.runner.admission import Admitter
from doubloon_tournaments.runner.jobs import Pool
from doubloon_tournaments.schedule import match_schedule
from doubloon_tournaments.store import Competition, Store, StoredBot
from doubloon_tournaments.store.database import transaction
from doubloon_tournaments.store.folder import BOT_STORE, DATABASE, has_results, locked
from doubloon_tournaments.store.games import EVERY_GAME
from doubloon_tournaments.store.secret import new_secret
from doubloon_tournaments.store.store import now


def unfinished(database: ContestDatabase) -> list[int]:
    """Returns the ids of the leagues that are opened but not yet published, oldest first."""
    rows = database.execute("SELECT id FROM leagues WHERE published IS NULL ORDER BY id")
    return [league for [league] in rows]


def open_next(contest: Contest, database: ContestDatabase, random: Random) -> int | None:
    """Opens a new league and fixes its lineup. Returns its id, or None if none is due or nobody can play."""
    settings = contest.settings
    last = database.execute("SELECT id, opened, games FROM leagues ORDER BY id DESC LIMIT 1").fetchone()
    # The absolute difference is used, so that setting the clock back does not stop the ladder.
    too_soon = last and abs(time.time() - last["opened"]) * settings.games_per_hour < last["games"] * 3600
    if too_soon or not settings.games_per_hour or not contest.is_open(database):
        return None
    league = last["id"] + 1 if last else 1
    with transaction(database):
        house = sorted(_candidates(database, house=True), key=lambda bot: bot.name != settings.anchor)
        table = choose_lineup(_candidates(database, house=False), house, settings.setup.seats, league, random)
        if not table:
            return None
        row = league, time.time(), deals_for(table) * len(table)
        database.execute("INSERT INTO leagues (id, opened, games) VALUES (?,?,?)", row)
        names: list[str] = []
        for bot, candidate in enumerate(table):
            names.append(unique_name(candidate.name, names))
            query = "INSERT INTO lineups (league, bot, name, version) VALUES (?,?,?,?)"
            database.execute(query, (league, bot, names[-1], candidate.version))
    return league


def _candidates(database: ContestDatabase, *, house: bool) -> list[LadderCandidate]:
    rows = database.execute(
        """SELECT versions.id AS version, CASE WHEN house THEN name ELSE name || ' v' || number END AS name,
               games, think_seconds, elo IS NOT NULL AS rated, rests_until > :now AS resting,
               coalesce(owner, name) AS owner,
               (SELECT coalesce(max(league), 0) FROM lineups WHERE version = versions.id) AS last_league,
               versions.id IN (SELECT version FROM leagues CROSS JOIN lineups ON league = leagues.id
                               WHERE published IS NULL) AS playing
           FROM entrants JOIN versions ON versions.id = active
           WHERE house = :house AND (house OR benched IS NULL AND disqualified IS NULL)
               AND deleted_at IS NULL""",
        {"now": time.time(), "house": house},
    )
    return [LadderCandidate(**row) for row in rows]


def play(contest: Contest, database: ContestDatabase, league: int, sandbox: str, pool: Pool) -> None:
    """Starts or resumes a league, and publishes it once every game is played."""
    folder = contest.league_folder(league)
    [games] = database.execute("SELECT games FROM leagues WHERE id = ?", (league,)).fetchone()
    with locked(folder):
        if not has_results(folder):
            settings = contest.settings
            name = f"{settings.name}, ladder league {league}"
            options = {"sandbox": sandbox, "games_per_bot": games}
            competition = Competition("league", name, settings.setup, settings.conditions.limits, options)
            Store.create(folder, competition, new_secret(None), None).close()
        contest.link_bot_store(folder)
        with open_league(folder) as store:
            admitter = admitter_for(store)
            if store.segments()[0].schedule is None:
                _schedule(database, league, games, store, admitter.sandbox.protections)
            try:
                play_league(store, pool, RunObserver(), sandbox=admitter.sandbox)
            except BadInput:
                if not _disqualify_unbuildable_bots(store, admitter):
                    raise
                play_league(store, pool, RunObserver(), sandbox=admitter.sandbox)
        (folder / BOT_STORE).unlink()
        size = (folder / DATABASE).stat().st_size
        with open_league(folder) as store:
            _publish(database, league, store, size)
    _delete_oldest_replays(contest, database)


def _schedule(
    database: ContestDatabase, league: int, games: int, store: Store, protections: tuple[str, ...]
) -> None:
    lineup = database.execute(
        """SELECT bot, lineups.name, hash, coalesce(owner, entrants.name), house, params
           FROM lineups JOIN versions ON versions.id = version JOIN entrants ON entrants.id = entrant
           WHERE league = ?""",
        (league,),
    ).fetchall()
    with store.writing():
        store.add_bots(
            StoredBot(bot, name, 1, bot_hash, None if house else owner, bool(house), json.loads(params))
            for bot, name, bot_hash, owner, house, params in lineup
        )
        store.schedule_segment(1, match_schedule(len(lineup), games), protections)


def _disqualify_unbuildable_bots(store: Store, admitter: Admitter) -> bool:
    """Disqualifies bots that no longer build, so that the others can play. Returns whether it found any."""
    found = False
    for bot in store.bots():
        try:
            admitter.spec_of(bot)
        except BadInput:
            store.add_amendment("disqualify", bot.id, "It could not be built again for this league.")
            found = True
    return found


def _publish(database: ContestDatabase, league: int, store: Store, size: int) -> None:
    excused = store.disqualified()
    segment = store.segments()[0]
    columns = ("game", "seat", "bot", "score", "place", "contested", "fault_kind", "fault_move")
    seats = [
        (league, game, seat, segment.deal(game), *result)
        for game, seat, *result in store.games.columns(columns, EVERY_GAME)
    ]
    sums = store.games.columns(("bot", "wins", "score", "decisions", "think_micros"), EVERY_GAME)
    faults, by_machine = store.games.fault_counts(), store.games.blamed_on(Blame.MACHINE)
    with transaction(database):
        database.executemany("INSERT INTO seats VALUES (?,?,?,?,?,?,?,?,?,?)", seats)
        lineup = database.execute("SELECT bot, version FROM lineups WHERE league = ?", (league,)).fetchall()
        for bot, version in lineup:
            if bot in excused:
                database.execute("UPDATE lineups SET excused = 1 WHERE league = ? AND bot = ?", (league, bot))
                _bench(database, version, excused[bot])
            else:
                games = [own for each, *own in sums if each == bot]
                _add_results(database, version, games, faults[bot], by_machine[bot])
        database.execute(
            """UPDATE leagues SET published = (SELECT coalesce(max(published), 0) + 1 FROM leagues),
                   published_at = ?, bytes = ? WHERE id = ?""",
            (now(), size, league),
        )


def _add_results(
    database: ContestDatabase, version: int, games: list[list[float]], faults: Counter[str], by_machine: int
) -> None:
    wins, score, decisions, think_micros = map(sum, zip(*games, strict=True))
    [earlier] = database.execute("SELECT faults FROM versions WHERE id = ?", (version,)).fetchone()
    all_faults, seconds = json.dumps(faults + Counter(json.loads(earlier))), think_micros / 1e6
    rests_until = time.time() + REST_FACTOR * seconds
    database.execute(
        """UPDATE versions SET games = games + ?, wins = wins + ?, score = score + ?,
               decisions = decisions + ?, think_seconds = think_seconds + ?, faults = ?, rests_until = ?
           WHERE id = ?""",
        (len(games), wins, score, decisions, seconds, all_faults, rests_until, version),
    )
    if faults.total() - by_machine == len(games):
        kinds = ", ".join(f"{count} {kind}" for kind, count in faults.most_common())
        _bench(database, version, f"It forfeited all {len(games)} games of a ladder league ({kinds}).")


def _bench(database: ContestDatabase, version: int, reason: str) -> None:
    query = """UPDATE versions SET benched = ?
               WHERE id = ? AND NOT (SELECT house FROM entrants WHERE entrants.id = entrant)"""
    database.execute(query, (f"{reason} The ladder no longer seats it.", version))


def _delete_oldest_replays(contest: Contest, database: ContestDatabase) -> None:
    """Deletes the oldest leagues' folders until the replays and logs fit within the disk limit."""
    [total] = database.execute("SELECT total(bytes) FROM leagues WHERE bytes IS NOT NULL").fetchone()
    excess = total - contest.settings.ladder_disk
    oldest = "SELECT id, bytes FROM leagues WHERE bytes IS NOT NULL ORDER BY published LIMIT 1"
    while excess > 0 and (league := database.execute(oldest).fetchone()):
        remove_tree(contest.league_folder(league["id"]))
        database.execute("UPDATE leagues SET bytes = NULL WHERE id = ?", (league["id"],))
        excess -= league["bytes"]
