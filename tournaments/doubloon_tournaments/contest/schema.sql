-- Format 2. A change here needs a migration in migrations.py, and a stored fixture in the tests.

-- This table has one row.
CREATE TABLE contest (
    commitment TEXT NOT NULL,      -- the hash of the finals' secret, which is in their own results file
    committed_at TEXT NOT NULL,
    setup TEXT,                    -- JSON: game, seats and rules, set by the first submission
    pinned_at TEXT,                -- when the finalists were fixed; no active version changes after that
    revealed_at TEXT,              -- when held finals were made public
    finals_requests INTEGER NOT NULL DEFAULT 0,    -- while this is above 0, the server plays the finals
    finals_error TEXT,             -- why the server's last run of the finals stopped early
    reported_amendments INTEGER,   -- how many amendments of the finals their report has
    winners TEXT NOT NULL DEFAULT '[]'         -- JSON: the names with the first rank in that report
);

-- The teams, which the ladder ranks. House bots are stored here too.
CREATE TABLE entrants (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    house INTEGER NOT NULL,
    token_hash BLOB UNIQUE,
    invited_at TEXT NOT NULL,
    active INTEGER REFERENCES versions,
    chosen_after INTEGER NOT NULL DEFAULT 0,   -- no submission up to this one may replace the active version
    disqualified TEXT,             -- the reason
    disqualified_at TEXT,
    owner TEXT,                    -- entrants with the same owner are kept apart
    deadline TEXT,                 -- its own, later deadline, in ISO 8601 with an offset
    hidden INTEGER NOT NULL DEFAULT 0,         -- its name is a neutral one, and its own is in former_names
    approved INTEGER NOT NULL DEFAULT 1,       -- it may not submit until it is approved
    deleted_at TEXT,               -- the row stays, since games refer to it and its name remains taken
    join_code TEXT                 -- null until a member asks for one
);

CREATE UNIQUE INDEX entrants_by_join_code ON entrants (join_code);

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
    log TEXT NOT NULL DEFAULT '',
    file_name TEXT                 -- what the entrant called the upload, if it came in a form; private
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

-- The names that entrants had before they were renamed. Like those in entrants, none is given out again.
CREATE TABLE former_names (
    name TEXT PRIMARY KEY,
    entrant INTEGER NOT NULL REFERENCES entrants
);

-- The name of each entrant's bot in the finals' results. It changes when a new name has been stored there.
CREATE TABLE finalists (
    entrant INTEGER PRIMARY KEY REFERENCES entrants,
    name TEXT NOT NULL UNIQUE
);

CREATE TABLE rating_history (
    version INTEGER NOT NULL REFERENCES versions,
    league INTEGER NOT NULL,       -- how many leagues had been published
    at TEXT NOT NULL,
    elo REAL NOT NULL,
    elo_low REAL,
    elo_high REAL,
    PRIMARY KEY (version, league)
) WITHOUT ROWID;

-- The members of teams, and the organizers.
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    normalized_name TEXT NOT NULL UNIQUE,
    created_at TEXT NOT NULL,
    password_hash TEXT,            -- Argon2; null until the person has chosen a password
    token_hash BLOB UNIQUE,        -- of the person's own API token
    entrant INTEGER REFERENCES entrants,
    organizer INTEGER NOT NULL DEFAULT 0
);

CREATE INDEX people_by_entrant ON people (entrant);

-- A browser is signed in either as a person, or with the token that an entrant was invited with.
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    secret_hash BLOB NOT NULL UNIQUE,
    person INTEGER REFERENCES people,
    entrant INTEGER REFERENCES entrants,
    browser TEXT NOT NULL,
    created_at TEXT NOT NULL,
    expires REAL NOT NULL          -- Unix time
);

-- Each link lets one person choose a password, once.
CREATE TABLE password_links (
    person INTEGER PRIMARY KEY REFERENCES people,
    secret_hash BLOB NOT NULL UNIQUE,
    expires REAL NOT NULL          -- Unix time
);

-- What the organizers did.
CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    what TEXT NOT NULL
);

CREATE TABLE announcements (
    id INTEGER PRIMARY KEY,
    posted_at TEXT NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL             -- Markdown
);
