"""The statements that turn each older format of contest.sqlite into the next."""

CONTEST_MIGRATIONS: dict[int, tuple[str, ...]] = {
    1: (
        "ALTER TABLE contest ADD COLUMN revealed_at TEXT",
        "ALTER TABLE contest ADD COLUMN finals_requests INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE contest ADD COLUMN finals_error TEXT",
        "ALTER TABLE contest ADD COLUMN reported_amendments INTEGER",
        "ALTER TABLE contest ADD COLUMN winners TEXT NOT NULL DEFAULT '[]'",
        "ALTER TABLE entrants ADD COLUMN owner TEXT",
        "ALTER TABLE entrants ADD COLUMN deadline TEXT",
        "ALTER TABLE entrants ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE entrants ADD COLUMN approved INTEGER NOT NULL DEFAULT 1",
        "ALTER TABLE entrants ADD COLUMN deleted_at TEXT",
        "ALTER TABLE entrants ADD COLUMN join_code TEXT",
        "ALTER TABLE submissions ADD COLUMN file_name TEXT",
        "CREATE UNIQUE INDEX entrants_by_join_code ON entrants (join_code)",
        """CREATE TABLE former_names (
            name TEXT PRIMARY KEY,
            entrant INTEGER NOT NULL REFERENCES entrants
        )""",
        """CREATE TABLE finalists (
            entrant INTEGER PRIMARY KEY REFERENCES entrants,
            name TEXT NOT NULL UNIQUE
        )""",
        """CREATE TABLE rating_history (
            version INTEGER NOT NULL REFERENCES versions,
            league INTEGER NOT NULL,
            at TEXT NOT NULL,
            elo REAL NOT NULL,
            elo_low REAL,
            elo_high REAL,
            PRIMARY KEY (version, league)
        ) WITHOUT ROWID""",
        """CREATE TABLE people (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL,
            normalized_name TEXT NOT NULL UNIQUE,
            created_at TEXT NOT NULL,
            password_hash TEXT,
            token_hash BLOB UNIQUE,
            entrant INTEGER REFERENCES entrants,
            organizer INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX people_by_entrant ON people (entrant)",
        """CREATE TABLE sessions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            secret_hash BLOB NOT NULL UNIQUE,
            person INTEGER REFERENCES people,
            entrant INTEGER REFERENCES entrants,
            browser TEXT NOT NULL,
            created_at TEXT NOT NULL,
            expires REAL NOT NULL
        )""",
        """CREATE TABLE password_links (
            person INTEGER PRIMARY KEY REFERENCES people,
            secret_hash BLOB NOT NULL UNIQUE,
            expires REAL NOT NULL
        )""",
        """CREATE TABLE actions (
            id INTEGER PRIMARY KEY,
            at TEXT NOT NULL,
            who TEXT NOT NULL,
            what TEXT NOT NULL
        )""",
        """CREATE TABLE announcements (
            id INTEGER PRIMARY KEY,
            posted_at TEXT NOT NULL,
            title TEXT NOT NULL,
            body TEXT NOT NULL
        )""",
        # Names could not change in format 1, so each finalist plays under the name that it has now.
        """INSERT INTO finalists (entrant, name) SELECT id, name FROM entrants, contest
           WHERE pinned_at IS NOT NULL AND NOT house AND active IS NOT NULL""",
    ),
}
