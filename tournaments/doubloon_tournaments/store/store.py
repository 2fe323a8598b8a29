"""One match, league or comparison: its settings, bots, stages and amendments."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from doubloon import __version__
from doubloon_common.errors import BadInput
from doubloon_rules.registry import Setup
from doubloon_server.sitting_spec import BotReport
from doubloon_tournaments.config.limits import Limits
from doubloon_tournaments.config.names import find_name
from doubloon_tournaments.schedule import Schedule
from doubloon_tournaments.store.database import new_database, open_database, transaction
from doubloon_tournaments.store.folder import (
    BOT_STORE,
    DATABASE,
    FINALS,
    RESULTS_HOME,
    has_contest,
    has_results,
)
from doubloon_tournaments.store.games import Games, storable
from doubloon_tournaments.store.logs import Logs
from doubloon_tournaments.store.rows import Amendment, Competition, Stage, StoredBot
from doubloon_tournaments.store.secret import commitment_to, mixed_secret


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Store:
    """Any number may read, or write in short transactions. A runner also holds the folder's lock."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self.folder = folder
        self.connection = connection
        self.logs = Logs(connection)
        self._read_competition()

    @classmethod
    def create(
        cls, folder: Path, event: Competition, secret: bytes, seed: int | None, *, early: bool = False
    ) -> Store:
        """With a first stage that is committed to its secret, and has no bots yet."""
        with new_database(folder / DATABASE) as connection:
            connection.execute(
                "INSERT INTO event VALUES (?,?,?,?,?,?,?)", (*_event_row(event), now(), __version__)
            )
            cls(connection, folder).add_stage(secret, seed, early=early)
        return cls.open(folder)

    @classmethod
    def open(cls, path: Path) -> Store:
        """A results folder, or its SQLite file."""
        if path.is_file():
            return cls(open_database(path), path.parent)
        if not has_results(path):
            raise BadInput(_no_results(path))
        return cls(open_database(path / DATABASE), path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.connection.close()

    def writing(self) -> AbstractContextManager[None]:
        return transaction(self.connection)

    def reading(self) -> AbstractContextManager[None]:
        return transaction(self.connection, write=False)

    @property
    def bot_store(self) -> Path:
        return self.folder.absolute() / BOT_STORE

    # The event

    def _read_competition(self) -> None:
        # The first stored game fixes the version of the rules, so a resumed league goes on under it.
        query = """SELECT kind, name, setup, limits, settings,
                          (SELECT rules_version FROM games ORDER BY id LIMIT 1) FROM event"""
        with _decoding("settings"):
            [(kind, name, setup, limits, settings, version)] = self.connection.execute(query)
            setup, limits = (
                Setup.read(**json.loads(setup), rules_version=version),
                Limits(**json.loads(limits)),
            )
            self.competition = Competition(kind, name, setup, limits, json.loads(settings))
        self.games = Games(self.connection, setup)

    def set_competition(self, event: Competition) -> None:
        """Only before the first game."""
        self.connection.execute(
            "UPDATE event SET kind=?, name=?, setup=?, limits=?, settings=?", _event_row(event)
        )
        self._read_competition()

    @property
    def finished(self) -> bool:
        return not self.connection.execute(
            "SELECT count(*) FROM stages WHERE finished_at IS NULL"
        ).fetchone()[0]

    # Bots

    def bots(self) -> list[StoredBot]:
        """Each at the index of its id."""
        rows = self._select(f"SELECT {', '.join(StoredBot.__dataclass_fields__)} FROM bots ORDER BY id")
        with _decoding("bots"):
            for row in rows:
                row.update(house=bool(row["house"]), params=json.loads(row["params"]))
        return [StoredBot(**row) for row in rows]

    def bot_named(self, spelt: str) -> StoredBot:
        bots = {bot.name: bot for bot in self.bots()}
        return bots[find_name(spelt, bots)]

    def add_bots(self, bots: Iterable[StoredBot]) -> None:
        for bot in bots:
            row = asdict(bot) | {"params": json.dumps(bot.params), "source": storable(bot.source)}
            row["failure"] = bot.failure and storable(bot.failure)
            self.connection.execute(f"INSERT INTO bots ({','.join(row)}) VALUES (:{',:'.join(row)})", row)

    def add_bot_report(self, bot: int, report: BotReport) -> None:
        self.logs.add(bot, report.log)
        self.connection.execute(
            """UPDATE bots SET peak_memory = max(peak_memory, :memory),
                   startup_seconds = coalesce(max(startup_seconds, :startup), startup_seconds, :startup)
               WHERE id = :bot""",
            {"memory": report.peak_memory, "startup": report.startup_seconds, "bot": bot},
        )

    def publish(self, elos: Mapping[int, float | None]) -> None:
        rows = [(elo, bot) for bot, elo in elos.items()]
        self.connection.executemany("UPDATE bots SET published_elo = ? WHERE id = ?", rows)

    # Stages

    def stages(self) -> list[Stage]:
        with _decoding("schedule"):
            return [_stage(row) for row in self._select("SELECT * FROM stages ORDER BY id")]

    def add_stage(self, secret: bytes, seed: int | None, *, early: bool = False) -> Stage:
        """Its games and deals are numbered on from the last stage's."""
        first_game = first_deal = 1
        for last in self.stages()[-1:]:
            first_game, first_deal = last.games.stop, last.deal(last.games[-1]) + 1
        self.connection.execute(
            """INSERT INTO stages
               (secret, commitment, committed_at, committed_early, seed, first_game, first_deal)
               VALUES (?,?,?,?,?,?,?)""",
            (
                secret,
                commitment_to(secret),
                now(),
                early,
                None if seed is None else str(seed),
                first_game,
                first_deal,
            ),
        )
        return self.stages()[-1]

    def schedule_stage(self, stage: int, schedule: Schedule, protections: Iterable[str]) -> None:
        self.connection.execute(
            "UPDATE stages SET schedule = ?, protections = ?, started_at = ? WHERE id = ?",
            (schedule.to_json(), json.dumps(list(protections)), now(), stage),
        )

    def keep_protections(self, stage: Stage, in_force: Iterable[str]) -> None:
        """A stage is credited only with the protections that held for all of its games."""
        [(so_far,)] = self.connection.execute("SELECT protections FROM stages WHERE id = ?", (stage.id,))
        held = set(in_force)
        kept = [name for name in json.loads(so_far or "[]") if name in held]
        self.connection.execute(
            "UPDATE stages SET protections = ? WHERE id = ?", (json.dumps(kept), stage.id)
        )

    def finish_stage(self, stage: int, *, cut_short: bool) -> None:
        query = "UPDATE stages SET finished_at = ?, cut_short = ? WHERE id = ?"
        self.connection.execute(query, (now(), cut_short, stage))

    def deal_secret(self, stage: Stage) -> bytes:
        """What the deal keys come from. A seed stands alone, so that it gives the same cards to any bots."""
        if stage.seed is not None:
            return stage.secret
        return mixed_secret(
            stage.secret, (bot.hash for bot in self.bots() if bot.hash and bot.stage <= stage.id)
        )

    # Amendments

    def amendments(self) -> list[Amendment]:
        query = """SELECT made_at, action, name, reason
                   FROM amendments JOIN bots ON bots.id = bot ORDER BY amendments.id"""
        return [Amendment(*row) for row in self.connection.execute(query)]

    def add_amendment(self, action: str, bot: int, reason: str) -> None:
        row = (now(), action, bot, storable(reason))
        self.connection.execute("INSERT INTO amendments VALUES (NULL,?,?,?,?)", row)

    def disqualified(self) -> dict[int, str]:
        """The reason, by bot."""
        return dict(self.connection.execute("SELECT bot, reason FROM amendments WHERE action = 'disqualify'"))

    def _select(self, query: str) -> list[dict[str, Any]]:
        cursor = self.connection.execute(query)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor]


@contextmanager
def _decoding(part: str) -> Iterator[None]:
    """SQLite lets any column hold anything, and the file may be a stranger's."""
    try:
        yield
    except (TypeError, ValueError, LookupError, AttributeError) as error:
        raise BadInput(
            f"The results file is damaged: its {part} cannot be read ({error}). Restore it from a copy."
        ) from None


def _event_row(event: Competition) -> tuple[str, ...]:
    as_json = map(json.dumps, (event.setup.as_dict(), asdict(event.limits), event.settings))
    return (event.kind, storable(event.name), *as_json)


def _stage(row: dict[str, Any]) -> Stage:
    converted: dict[str, Any] = {
        "secret": memoryview(row["secret"]).tobytes(),
        "committed_early": bool(row["committed_early"]),
        "cut_short": bool(row["cut_short"]),
        "seed": None if row["seed"] is None else int(row["seed"]),
        "schedule": row["schedule"] and Schedule.from_json(row["schedule"]),
        "protections": tuple(json.loads(row["protections"] or "[]")),
    }
    return Stage(**row | converted)


def _no_results(path: Path) -> str:
    from difflib import get_close_matches

    if has_contest(path):
        return f"{path} is a contest. Its ladder is on its pages, and its finals are in {path / FINALS}."
    nearby = {
        found.parent.name: found.parent
        for at in (RESULTS_HOME, path.parent, path)
        for found in at.glob(f"*/{DATABASE}")
    }
    nearest = get_close_matches(path.name, nearby, n=1, cutoff=0.5)
    if nearest:
        cure = f"Did you mean {nearby[nearest[0]]}?"
    elif inside := list(path.glob(f"*/{DATABASE}")):
        cure = f"The newest folder inside it is {max(inside, key=lambda file: file.stat().st_mtime).parent}."
    else:
        cure = "Give the folder that `match` or `league` named at its end."
    return f"There are no results in {path if path.name else path.resolve()}. {cure}"
