"""The Store class, which reads and writes the database of one match, league or comparison."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from doubloon import __version__
from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_server.sitting_spec import BotReport
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.config.names import find_name
from doubloon_tournaments.config.stages import Stage
from doubloon_tournaments.schedule import Schedule
from doubloon_tournaments.store.damage import check_column_types, decoding, raise_if_damage
from doubloon_tournaments.store.database import new_database, open_database, transaction
from doubloon_tournaments.store.folder import BOT_STORE, DATABASE, has_results, no_results_message
from doubloon_tournaments.store.games import Games, escape_surrogates
from doubloon_tournaments.store.logs import Logs
from doubloon_tournaments.store.replays import REINSTATE, Replays
from doubloon_tournaments.store.rows import Amendment, Competition, Cut, Look, Segment, StoredBot
from doubloon_tournaments.store.secret import commitment_to, mixed_secret


def now() -> str:
    """Returns the current UTC time in ISO 8601 format, as the databases store it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


class Store:
    """An open results database. Its `games`, `replays` and `logs` attributes give access to those tables.

    Any number of processes may read it, or write in short transactions. A process that plays games also holds
    the folder's lock.
    """

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self.folder = folder
        self.connection = connection
        self.logs = Logs(connection)
        self._changes_when_opened = connection.total_changes
        self._read_competition()

    @classmethod
    def create(
        cls, folder: Path, competition: Competition, secret: bytes, seed: int | None, *, early: bool = False
    ) -> Store:
        """Creates the database in `folder`, with a first segment, committed to `secret`, that has no bots.

        `early` records that the commitment is being made before the bots are entered.
        """
        with new_database(folder / DATABASE) as connection:
            row = *_competition_row(competition), now(), __version__
            connection.execute("INSERT INTO event VALUES (?,?,?,?,?,?,?)", row)
            cls(connection, folder).add_segment(secret, seed, early=early)
        return cls.open(folder)

    @classmethod
    def open(cls, path: Path, *, for_writing: bool = False) -> Store:
        """Opens a results folder or its SQLite file. Raises BadInput if there are no results at `path`.

        A download in an older format is migrated in place only `for_writing`, so reading never changes it.
        """
        if not path.is_file() and not has_results(path):
            raise BadInput(no_results_message(path))
        file = path if path.is_file() else path / DATABASE
        try:
            with ExitStack() as on_failure:
                connection = open_database(file, migrate_in_place=for_writing or file.name == DATABASE)
                on_failure.callback(connection.close)
                check_column_types(connection)
                store = cls(connection, file.parent)
                on_failure.pop_all()
        except Exception as error:
            raise_if_damage(error)
            raise
        return store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        """Closes the store. If the block only read it and failed on a bad value, this reports the damage."""
        with closing(self):
            if error is not None and self.connection.total_changes == self._changes_when_opened:
                raise_if_damage(error)

    def close(self) -> None:
        """Closes the database connection."""
        self.connection.close()

    def writing(self) -> AbstractContextManager[None]:
        """Returns a context manager for a write transaction."""
        return transaction(self.connection)

    def reading(self) -> AbstractContextManager[None]:
        """Returns a context manager in which all reads see one snapshot of the database."""
        return transaction(self.connection, write=False)

    @property
    def bot_store(self) -> Path:
        """The absolute path of the folder of frozen bots."""
        return self.folder.absolute() / BOT_STORE

    # The competition

    def _read_competition(self) -> None:
        # The first stored game fixes the version of the rules, so a resumed league keeps that version.
        query = """SELECT kind, name, setup, limits, settings,
                          coalesce((SELECT rules_version FROM games ORDER BY id LIMIT 1),
                                   (SELECT rules_version FROM replaced_games LIMIT 1)) FROM event"""
        with decoding("settings"):
            [(kind, name, setup, limits, settings, version)] = self.connection.execute(query)
            setup = Setup.read(**json.loads(setup), rules_version=version)
            limits = Limits(**json.loads(limits))
            self.competition = Competition(kind, name, setup, limits, json.loads(settings))
            # Reading the stages here reports any damage to them.
            _ = self.competition.stages
        self.games = Games(self.connection, setup)
        self.replays = Replays(self.connection, setup)

    def set_competition(self, competition: Competition) -> None:
        """Replaces the competition's settings. Once a game is stored, the setup must stay the same."""
        query = "UPDATE event SET kind=?, name=?, setup=?, limits=?, settings=?"
        self.connection.execute(query, _competition_row(competition))
        self._read_competition()

    @property
    def finished(self) -> bool:
        """Whether every segment has finished, and no game waits to be played again."""
        unfinished = self.connection.execute("SELECT 1 FROM stages WHERE finished_at IS NULL").fetchall()
        return not unfinished and not self.replays.pending()

    # Bots

    def bots(self) -> list[StoredBot]:
        """Returns all the bots. A bot's id is its index in the list."""
        rows = self._select(f"SELECT {', '.join(StoredBot.__dataclass_fields__)} FROM bots ORDER BY id")
        with decoding("bots"):
            for row in rows:
                row.update(house=bool(row["house"]), params=json.loads(row["params"]))
        return [StoredBot(**row) for row in rows]

    def active_bots(self) -> list[StoredBot]:
        """Returns the bots that have neither failed nor been disqualified."""
        disqualified = self.disqualified()
        return [bot for bot in self.bots() if not bot.failure and bot.id not in disqualified]

    def bot_named(self, name: str) -> StoredBot:
        """Returns the bot with this name, ignoring case and spacing. Raises BadInput if there is none."""
        bots = {bot.name: bot for bot in self.bots()}
        return bots[find_name(name, bots)]

    def add_bots(self, bots: Iterable[StoredBot]) -> None:
        """Stores new bots under the ids that they already have."""
        for bot in bots:
            row = asdict(bot) | {"params": json.dumps(bot.params), "source": escape_surrogates(bot.source)}
            row["failure"] = bot.failure and escape_surrogates(bot.failure)
            self.connection.execute(f"INSERT INTO bots ({','.join(row)}) VALUES (:{',:'.join(row)})", row)

    def rename_bot(self, bot: int, name: str, owner: str | None) -> None:
        """Changes a bot's name and owner, also in the earlier standings that amendments keep."""
        with self.writing():
            old = self.bots()[bot].name
            self.connection.execute("UPDATE bots SET name = ?, owner = ? WHERE id = ?", (name, owner, bot))
            for amendment, stored in self.connection.execute("SELECT id, details FROM amendments").fetchall():
                details = json.loads(stored)
                for row in details.get("standings_before", ()):
                    row["bot"] = name if row["bot"] == old else row["bot"]
                query = "UPDATE amendments SET details = ? WHERE id = ?"
                self.connection.execute(query, (json.dumps(details), amendment))

    def add_bot_report(self, bot: int, report: BotReport) -> None:
        """Appends the report's log to the bot's, and updates the bot's peak memory and slowest start."""
        self.logs.add(bot, report.log)
        self.connection.execute(
            """UPDATE bots SET peak_memory = max(peak_memory, :memory),
                   startup_seconds = coalesce(max(startup_seconds, :startup), startup_seconds, :startup)
               WHERE id = :bot""",
            {"memory": report.peak_memory, "startup": report.startup_seconds, "bot": bot},
        )

    def set_published_elos(self, elos: Mapping[int, float | None]) -> None:
        """Records the published rating of each bot id, for `verify` to check."""
        rows = [(elo, bot) for bot, elo in elos.items()]
        self.connection.executemany("UPDATE bots SET published_elo = ? WHERE id = ?", rows)

    # Segments

    def segments(self) -> list[Segment]:
        """Returns all the segments, in order."""
        with decoding("schedule"):
            return [_segment_from_row(row) for row in self._select("SELECT * FROM stages ORDER BY id")]

    def add_segment(self, secret: bytes, seed: int | None, *, early: bool = False) -> Segment:
        """Adds a segment with no schedule. Its game ids and deal numbers follow those of the last segment."""
        first_game = first_deal = 1
        for last in self.segments()[-1:]:
            first_game, first_deal = last.games.stop, last.deal(last.games[-1]) + 1
        seed_text = None if seed is None else str(seed)
        self.connection.execute(
            """INSERT INTO stages
               (secret, commitment, committed_at, committed_early, seed, first_game, first_deal)
               VALUES (?,?,?,?,?,?,?)""",
            (secret, commitment_to(secret), now(), early, seed_text, first_game, first_deal),
        )
        return self.segments()[-1]

    def schedule_segment(self, segment: int, schedule: Schedule, protections: Iterable[str]) -> None:
        """Stores a segment's schedule and sandbox protections, and marks the segment as started."""
        self.connection.execute(
            "UPDATE stages SET schedule = ?, protections = ?, started_at = ? WHERE id = ?",
            (schedule.to_json(), json.dumps(list(protections)), now(), segment),
        )

    def set_cut(self, segment: Segment, stage: int, cut: Cut) -> None:
        """Stores a new segment's stage number, and the cut that began the stage."""
        query = "UPDATE stages SET stage = ?, cut = ? WHERE id = ?"
        self.connection.execute(query, (stage, json.dumps(asdict(cut)), segment.id))

    def set_looks(self, segment: Segment, looks: Sequence[Look]) -> None:
        """Stores a stage's looks so far. If the last look settled the stage, its schedule ends there."""
        schedule = segment.schedule
        assert schedule is not None
        if not looks[-1].unsettled:
            schedule = replace(schedule, games=looks[-1].games)
        row = json.dumps([asdict(look) for look in looks]), schedule.to_json(), segment.id
        self.connection.execute("UPDATE stages SET looks = ?, schedule = ? WHERE id = ?", row)

    def restrict_protections(self, segment: Segment, in_force: Collection[str]) -> None:
        """Drops the segment's protections that are not `in_force`, keeping those that all its games had."""
        [(stored,)] = self.connection.execute("SELECT protections FROM stages WHERE id = ?", (segment.id,))
        kept = json.dumps([name for name in json.loads(stored or "[]") if name in in_force])
        self.connection.execute("UPDATE stages SET protections = ? WHERE id = ?", (kept, segment.id))

    def finish_segment(self, segment: int, *, cut_short: bool) -> None:
        """Marks a segment as finished, which lets its secret be revealed."""
        query = "UPDATE stages SET finished_at = ?, cut_short = ? WHERE id = ?"
        self.connection.execute(query, (now(), cut_short, segment))

    def reopen_segment(self, segment: int, schedule: Schedule) -> None:
        """Marks a segment as unfinished, with a schedule that begins with the games of its present one."""
        query = "UPDATE stages SET schedule = ?, finished_at = NULL, cut_short = 0 WHERE id = ?"
        self.connection.execute(query, (schedule.to_json(), segment))

    def deal_secret(self, segment: Segment) -> bytes:
        """Returns the secret that the segment's deal keys are derived from.

        The bots' hashes are mixed in unless the segment has a seed, which must give any bots the same cards,
        or is part of a grading, in which no student's cards may depend on another's bot.
        """
        if segment.seed is not None or self.competition.kind == "grade":
            return segment.secret
        hashes = (bot.hash for bot in self.bots() if bot.hash and bot.segment <= segment.id)
        return mixed_secret(segment.secret, hashes)

    # Amendments

    def amendments(self) -> list[Amendment]:
        """Returns all the amendments, oldest first."""
        rows = self._select(
            """SELECT made_at, action, name AS bot, reason, details
               FROM amendments LEFT JOIN bots ON bots.id = amendments.bot ORDER BY amendments.id"""
        )
        with decoding("amendments"):
            for row in rows:
                row["details"] = dict(json.loads(row["details"]))
            amendments = [Amendment(**row) for row in rows]
            # Reading the details here reports any damage to them.
            _ = [(amendment.description, amendment.standings_before) for amendment in amendments]
        return amendments

    def add_amendment(
        self, action: str, bot: int | None, reason: str, details: Mapping[str, Any] | None = None
    ) -> None:
        """Records a change to the league, and the reason for it."""
        row = (now(), action, bot, escape_surrogates(reason), json.dumps(details or {}))
        self.connection.execute("INSERT INTO amendments VALUES (NULL,?,?,?,?,?)", row)

    def disqualified(self, amendments: int | None = None) -> dict[int, str]:
        """Returns the reason for each disqualification by bot id: now, or after that many `amendments`."""
        query = "SELECT action, bot, reason FROM amendments ORDER BY id"
        rows = self.connection.execute(query).fetchall()[:amendments]
        latest = {
            bot: (action, reason) for action, bot, reason in rows if action in ("disqualify", REINSTATE)
        }
        return {bot: reason for bot, (action, reason) in latest.items() if action != REINSTATE}

    def cut_while_disqualified(self, bot: int, amendments: int | None = None) -> int | None:
        """Returns the first stage whose cut was made while the bot was disqualified, or None.

        With `amendments`, only the cuts that were made before any later amendment are considered.
        """
        for segment in self.segments():
            made_before = segment.cut and (amendments is None or segment.cut.amendments <= amendments)
            if segment.cut and made_before and bot in self.disqualified(segment.cut.amendments):
                return segment.stage
        return None

    def _select(self, query: str) -> list[dict[str, Any]]:
        cursor = self.connection.execute(query)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]


def _competition_row(competition: Competition) -> tuple[str, ...]:
    as_json = map(json.dumps, (competition.setup.as_dict(), asdict(competition.limits), competition.settings))
    return (competition.kind, escape_surrogates(competition.name), *as_json)


def _segment_from_row(row: dict[str, Any]) -> Segment:
    if row["first_game"] < 1:
        raise ValueError("games are numbered from 1")
    converted: dict[str, Any] = {
        "secret": memoryview(row["secret"]).tobytes(),
        "committed_early": bool(row["committed_early"]),
        "cut_short": bool(row["cut_short"]),
        "seed": None if row["seed"] is None else int(row["seed"]),
        "schedule": row["schedule"] and Schedule.from_json(row["schedule"]),
        "protections": tuple(json.loads(row["protections"] or "[]")),
        "stage": int(row["stage"]),
        "cut": None if row["cut"] is None else _cut_from_json(**json.loads(row["cut"])),
        "looks": tuple(_look_from_json(**look) for look in json.loads(row["looks"] or "[]")),
    }
    if converted["cut"] and not converted["schedule"]:
        raise ValueError("a later stage has no schedule")
    return Segment(**row | converted)


def _cut_from_json(stage: dict[str, Any], advanced: list[int], amendments: int, added: bool) -> Cut:
    return Cut(Stage.from_json(stage), list(map(int, advanced)), int(amendments), bool(added))


def _look_from_json(games: int, amendments: int, unsettled: list[int]) -> Look:
    return Look(int(games), int(amendments), list(map(int, unsettled)))
