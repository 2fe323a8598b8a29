-- Format 1. A change here needs a migration in folder.py, and a stored fixture in the tests.

-- This table has one row.
CREATE TABLE contest (
    commitment TEXT NOT NULL,      -- the hash of the finals' secret, which is in their own results file
    committed_at TEXT NOT NULL,
    setup TEXT,                    -- JSON: game, seats and rules, set by the first submission
    pinned_at TEXT                 -- when the finalists were fixed; no active version changes after that
);

-- House bots are stored here too.
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    house INTEGER NOT NULL,
    token_hash BLOB UNIQUE,
    invited_at TEXT NOT NULL,
    active INTEGER REFERENCES versions,
    chosen_after INTEGER NOT NULL DEFAULT 0,   -- no submission up to this one may replace the active version
    disqualified TEXT,             -- the reason
    disqualified_at TEXT
);

CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    entrant INTEGER NOT NULL REFERENCES entrants,
    number INTEGER NOT NULL,       -- from 1, for each entrant
    hash TEXT NOT NULL,
    params TEXT NOT NULL,          -- JSON; only house bots have any
    created_at TEXT NOT NULL,
    benched TEXT,                  -- why the ladder no longer seats it
    -- Sums over its published games.
    games INTEGER NOT NULL DEFAULT 0,
    wins REAL NOT NULL DEFAULT 0,
    score INTEGER NOT NULL DEFAULT 0,
    decisions INTEGER NOT NULL DEFAULT 0,
    think_seconds REAL NOT NULL DEFAULT 0,
    faults TEXT NOT NULL DEFAULT '{}',         -- JSON: by kind
    rests_until REAL NOT NULL DEFAULT 0,       -- Unix time
    -- These come from the last fit that rated this version on its own, rather than in a band.
    elo REAL,
    elo_low REAL,
    elo_high REAL,
    UNIQUE (entrant, hash, params)
);

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    entrant INTEGER NOT NULL REFERENCES entrants,
    received_at TEXT NOT NULL,
    hash TEXT,                     -- null if it could not be frozen
    status TEXT NOT NULL,          -- waiting, passed, faulty, refused or unchecked
    version INTEGER REFERENCES versions,
    reason TEXT,                   -- private, as are the next two
    warnings TEXT NOT NULL DEFAULT '[]',       -- JSON
    log TEXT NOT NULL DEFAULT ''
);

CREATE INDEX submissions_by_entrant ON submissions (entrant, received_at);
CREATE INDEX waiting ON submissions (id) WHERE status = 'waiting';

-- The ladder's leagues. Each is played in a results folder of its own.
CREATE TABLE leagues (
    id INTEGER PRIMARY KEY,
    opened REAL NOT NULL,          -- Unix time
    games INTEGER NOT NULL,
    published INTEGER UNIQUE,      -- from 1, in the order that they were finished in
    published_at TEXT,
    bytes INTEGER                  -- the size of its folder; null until published, and once deleted
);

CREATE INDEX kept ON leagues (published, bytes) WHERE bytes IS NOT NULL;

CREATE TABLE lineups (
    league INTEGER NOT NULL REFERENCES leagues,
    bot INTEGER NOT NULL,          -- its id in the league's results
    name TEXT NOT NULL,
    version INTEGER NOT NULL REFERENCES versions,
    excused INTEGER NOT NULL DEFAULT 0,        -- it could not be built, so its seats count for no rating
    PRIMARY KEY (league, bot)
) WITHOUT ROWID;

CREATE INDEX lineups_by_version ON lineups (version, league);

-- These rows are copied from a league when it is published, and never deleted.
CREATE TABLE seats (
    league INTEGER NOT NULL REFERENCES leagues,
    game INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    deal INTEGER NOT NULL,
    bot INTEGER NOT NULL,
    score INTEGER NOT NULL,
    place INTEGER NOT NULL,
    contested INTEGER NOT NULL,
    fault_kind TEXT,
    fault_move INTEGER,
    PRIMARY KEY (league, game, seat)
) WITHOUT ROWID;
