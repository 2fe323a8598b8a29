"""The statements that bring an older results database to the format in schema.sql."""

RESULTS_MIGRATIONS: dict[int, tuple[str, ...]] = {
    1: (
        "ALTER TABLE bots RENAME COLUMN stage TO segment",
        "ALTER TABLE stages ADD COLUMN stage INTEGER NOT NULL DEFAULT 1",
        "ALTER TABLE stages ADD COLUMN cut TEXT",
        "ALTER TABLE stages ADD COLUMN looks TEXT",
        # SQLite cannot drop NOT NULL from a column, so the table is built again.
        "ALTER TABLE amendments RENAME TO old_amendments",
        """CREATE TABLE amendments (
               id INTEGER PRIMARY KEY, made_at TEXT NOT NULL, action TEXT NOT NULL,
               bot INTEGER REFERENCES bots, reason TEXT NOT NULL, details TEXT NOT NULL DEFAULT '{}')""",
        "INSERT INTO amendments SELECT id, made_at, action, bot, reason, '{}' FROM old_amendments",
        "DROP TABLE old_amendments",
        "ALTER TABLE seats ADD COLUMN fault_blame TEXT",
        """CREATE TABLE replaced_games (
               amendment INTEGER NOT NULL, id INTEGER NOT NULL, deal INTEGER NOT NULL,
               rules_version INTEGER NOT NULL, worker TEXT, seeds BLOB NOT NULL, shuffles BLOB NOT NULL,
               moves BLOB NOT NULL, PRIMARY KEY (id, amendment))""",
        """CREATE TABLE replaced_seats (
               amendment INTEGER NOT NULL, game INTEGER NOT NULL, seat INTEGER NOT NULL,
               bot INTEGER NOT NULL REFERENCES bots, score INTEGER NOT NULL, place INTEGER NOT NULL,
               wins REAL NOT NULL, contested INTEGER NOT NULL, decisions INTEGER NOT NULL,
               think_micros INTEGER NOT NULL, slowest_micros INTEGER NOT NULL, fault_kind TEXT,
               fault_move INTEGER, fault_fatal INTEGER, fault_message TEXT, tally BLOB NOT NULL,
               fault_blame TEXT, PRIMARY KEY (game, amendment, seat)) WITHOUT ROWID""",
    ),
}
