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
    ),
}
