-- Format 1. A change here needs a migration in database.py, and a stored fixture in the tests.

-- One row: what is being played.
CREATE TABLE event (
    kind TEXT NOT NULL,            -- match, league, compare or check
    name TEXT NOT NULL,
    setup TEXT NOT NULL,           -- JSON: game, seats, rules
    limits TEXT NOT NULL,          -- JSON
    settings TEXT NOT NULL,        -- JSON: what must not change before a resume
    created_at TEXT NOT NULL,
    doubloon_version TEXT NOT NULL
);

CREATE TABLE bots (
    id INTEGER PRIMARY KEY,        -- from 0
    name TEXT NOT NULL UNIQUE,
    stage INTEGER NOT NULL,        -- the one that it entered with
    hash TEXT,
    owner TEXT,
    house INTEGER NOT NULL,
    params TEXT NOT NULL,          -- JSON; private
    source TEXT NOT NULL,          -- as it was written; private
    failure TEXT,                  -- why it did not build or start
    startup_seconds REAL,          -- its slowest start
    peak_memory INTEGER NOT NULL DEFAULT 0,
    log_size INTEGER NOT NULL DEFAULT 0,
    published_elo REAL             -- as it stood when the last stage ended, for verify to hold against
);

-- A schedule with a secret of its own: the first, and one for each late entry.
CREATE TABLE stages (
    id INTEGER PRIMARY KEY,        -- from 1
    secret BLOB NOT NULL,          -- shown only once the stage is finished
    commitment TEXT NOT NULL,
    committed_at TEXT NOT NULL,
    committed_early INTEGER NOT NULL,
    seed TEXT,
    schedule TEXT,                 -- JSON; null until the bots are in
    first_game INTEGER NOT NULL,
    first_deal INTEGER NOT NULL,
    protections TEXT,              -- JSON: those that were in force for all of its games
    started_at TEXT,
    finished_at TEXT,
    cut_short INTEGER NOT NULL DEFAULT 0   -- it ended, as planned, before its schedule did
);

CREATE TABLE amendments (
    id INTEGER PRIMARY KEY,
    made_at TEXT NOT NULL,
    action TEXT NOT NULL,          -- disqualify or add
    bot INTEGER NOT NULL REFERENCES bots,
    reason TEXT NOT NULL
);

CREATE TABLE games (
    id INTEGER PRIMARY KEY,        -- from 1, in schedule order
    deal INTEGER NOT NULL,
    rules_version INTEGER NOT NULL,
    worker TEXT,                   -- null for this machine
    seeds BLOB NOT NULL,           -- 6 bytes for each seat
    shuffles BLOB NOT NULL,        -- for each: round, size, then the order, a byte each
    moves BLOB NOT NULL            -- a byte each
);

CREATE TABLE seats (
    game INTEGER NOT NULL REFERENCES games,
    seat INTEGER NOT NULL,
    bot INTEGER NOT NULL REFERENCES bots,
    score INTEGER NOT NULL,
    place INTEGER NOT NULL,
    wins REAL NOT NULL,
    contested INTEGER NOT NULL,
    decisions INTEGER NOT NULL,
    think_micros INTEGER NOT NULL,
    slowest_micros INTEGER NOT NULL,
    fault_kind TEXT,
    fault_move INTEGER,
    fault_fatal INTEGER,
    fault_message TEXT,            -- private
    tally BLOB NOT NULL,           -- little-endian 16-bit numbers, round by round
    PRIMARY KEY (game, seat)
) WITHOUT ROWID;

CREATE INDEX faults ON seats (bot, fault_kind) WHERE fault_kind IS NOT NULL;

-- Private.
CREATE TABLE logs (
    id INTEGER PRIMARY KEY,
    bot INTEGER NOT NULL REFERENCES bots,
    game INTEGER,
    move INTEGER,
    position INTEGER NOT NULL,     -- how much of this bot's log came before
    text TEXT NOT NULL
);

CREATE INDEX logs_by_bot ON logs (bot, position);
