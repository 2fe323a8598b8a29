-- Format 2. A change here needs a migration in migrations.py, and a sample database in the tests.

-- The competition that is being played. This table has one row.
CREATE TABLE event (
    kind TEXT NOT NULL,            -- match, league, compare or check
    name TEXT NOT NULL,
    setup TEXT NOT NULL,           -- JSON: game, seats, rules
    limits TEXT NOT NULL,          -- JSON
    settings TEXT NOT NULL,        -- JSON: settings that must be unchanged on resuming
    created_at TEXT NOT NULL,
    doubloon_version TEXT NOT NULL
);

CREATE TABLE bots (
    id INTEGER PRIMARY KEY,        -- from 0
    name TEXT NOT NULL UNIQUE,
    segment INTEGER NOT NULL,      -- the segment in which the bot was entered
    hash TEXT,
    owner TEXT,
    house INTEGER NOT NULL,
    params TEXT NOT NULL,          -- JSON; private
    source TEXT NOT NULL,          -- the path or sample name, as the user wrote it; private
    failure TEXT,                  -- why the bot could not be built or started
    startup_seconds REAL,          -- the bot's slowest start
    peak_memory INTEGER NOT NULL DEFAULT 0,
    log_size INTEGER NOT NULL DEFAULT 0,
    published_elo REAL             -- the rating that was last published, which verify checks
);

-- Each row is a segment: a schedule and the secret of its deals. There is one for each stage and late entry.
CREATE TABLE stages (
    id INTEGER PRIMARY KEY,        -- from 1
    secret BLOB NOT NULL,          -- shown only once all the games that use it are played
    commitment TEXT NOT NULL,
    committed_at TEXT NOT NULL,
    committed_early INTEGER NOT NULL,
    seed TEXT,
    schedule TEXT,                 -- JSON; null until the bots have been entered
    first_game INTEGER NOT NULL,
    first_deal INTEGER NOT NULL,
    protections TEXT,              -- JSON: the sandbox protections that all of its games had
    started_at TEXT,
    finished_at TEXT,
    cut_short INTEGER NOT NULL DEFAULT 0,  -- ended on purpose before its schedule was complete
    stage INTEGER NOT NULL DEFAULT 1,      -- the league's stage, from 1; late entries belong to the first
    cut TEXT,                      -- JSON: the stage's settings and who went on to it; null in the first stage
    looks TEXT                     -- JSON: each check of whether the stage is settled
);

CREATE TABLE amendments (
    id INTEGER PRIMARY KEY,
    made_at TEXT NOT NULL,
    action TEXT NOT NULL,          -- such as disqualify or add
    bot INTEGER REFERENCES bots,   -- null if the amendment is not about one bot
    reason TEXT NOT NULL,
    details TEXT NOT NULL DEFAULT '{}'     -- JSON: what else the action needs to say; public
);

CREATE TABLE games (
    id INTEGER PRIMARY KEY,        -- from 1, in schedule order
    deal INTEGER NOT NULL,
    rules_version INTEGER NOT NULL,
    worker TEXT,                   -- the cluster worker's name; null for the runner's machine
    seeds BLOB NOT NULL,           -- 6 bytes for each seat
    shuffles BLOB NOT NULL,        -- for each shuffle: round, size, then the order, a byte each
    moves BLOB NOT NULL            -- a byte for each move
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
    fault_blame TEXT,              -- for a timeout that was or may be the machine's: machine or unsure
    PRIMARY KEY (game, seat)
) WITHOUT ROWID;

CREATE INDEX faults ON seats (bot, fault_kind) WHERE fault_kind IS NOT NULL;

-- The earlier results of games that were played again. The other columns are those of games and seats.
CREATE TABLE replaced_games (
    amendment INTEGER NOT NULL,    -- the amendment that replaced it; 0 if the host did, for its own fault
    id INTEGER NOT NULL,
    deal INTEGER NOT NULL,
    rules_version INTEGER NOT NULL,
    worker TEXT,
    seeds BLOB NOT NULL,
    shuffles BLOB NOT NULL,
    moves BLOB NOT NULL,
    PRIMARY KEY (id, amendment)
);

CREATE TABLE replaced_seats (
    amendment INTEGER NOT NULL,
    game INTEGER NOT NULL,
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
    fault_message TEXT,
    tally BLOB NOT NULL,
    fault_blame TEXT,
    PRIMARY KEY (game, amendment, seat)
) WITHOUT ROWID;

-- What the bots printed. This table is private.
CREATE TABLE logs (
    id INTEGER PRIMARY KEY,
    bot INTEGER NOT NULL REFERENCES bots,
    game INTEGER,
    move INTEGER,
    position INTEGER NOT NULL,     -- the size of this bot's log before this entry
    text TEXT NOT NULL
);

CREATE INDEX logs_by_bot ON logs (bot, position);
