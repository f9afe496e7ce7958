-- A "packed" column holds short text as it is, and long text as a zlib blob. Other structured values are JSON.

CREATE TABLE seeds (
    series TEXT NOT NULL,
    number INTEGER NOT NULL,
    seed TEXT NOT NULL,
    PRIMARY KEY (series, number)
);

CREATE TABLE commitments (
    series TEXT NOT NULL,
    count INTEGER NOT NULL,
    digest TEXT NOT NULL,
    made_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    PRIMARY KEY (series, count)
);

-- Game setups that were played until decided, whose intervals must allow for having been watched.
CREATE TABLE watched (setup TEXT PRIMARY KEY);

CREATE TABLE players (
    key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    settings TEXT NOT NULL,
    display_name TEXT NOT NULL
);

CREATE TABLE matches (
    id TEXT PRIMARY KEY,
    game TEXT NOT NULL,
    rules_version INTEGER NOT NULL,
    prompt_version INTEGER NOT NULL,
    options TEXT NOT NULL,
    seed TEXT NOT NULL,
    seed_number INTEGER NOT NULL,
    players TEXT NOT NULL,
    rotations INTEGER NOT NULL,
    imported INTEGER NOT NULL,
    opening TEXT NOT NULL
);

CREATE TABLE steps (
    match_id TEXT NOT NULL,
    step INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    kind TEXT NOT NULL,
    actions TEXT NOT NULL,
    move TEXT NOT NULL,
    fallback INTEGER,
    events TEXT NOT NULL,
    observation BLOB NOT NULL, -- packed
    PRIMARY KEY (match_id, step)
);

CREATE TABLE texts (
    hash TEXT PRIMARY KEY,
    body BLOB NOT NULL -- packed
);

CREATE TABLE attempts (
    match_id TEXT NOT NULL,
    step INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    player TEXT NOT NULL,
    messages TEXT NOT NULL, -- [[role, hash in texts], ...]
    reply TEXT NOT NULL, -- hash in texts
    thinking TEXT NOT NULL, -- hash in texts
    truncated INTEGER NOT NULL,
    input_tokens INTEGER,
    output_tokens INTEGER,
    cached_tokens INTEGER,
    reasoning_tokens INTEGER,
    cache_written_tokens INTEGER,
    latency_ms REAL,
    cost_usd REAL,
    sent TEXT NOT NULL,
    stored_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    PRIMARY KEY (match_id, step, attempt)
);

-- Apart from attempts, because a reply is committed before it is judged.
CREATE TABLE rejections (
    match_id TEXT NOT NULL,
    step INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    failure TEXT NOT NULL,
    kind TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (match_id, step, attempt)
);

CREATE TABLE results (
    match_id TEXT PRIMARY KEY,
    payoffs TEXT NOT NULL,
    data TEXT NOT NULL,
    scoring_version INTEGER NOT NULL,
    grades BLOB NOT NULL -- packed
);

CREATE TABLE scores (
    match_id TEXT NOT NULL,
    seat INTEGER NOT NULL,
    score REAL NOT NULL,
    raw REAL NOT NULL,
    weight REAL NOT NULL,
    decisions INTEGER NOT NULL,
    fallbacks INTEGER,
    tallies TEXT NOT NULL,
    detail BLOB NOT NULL, -- packed
    PRIMARY KEY (match_id, seat)
);

CREATE TABLE faults (
    call TEXT PRIMARY KEY,
    match_id TEXT NOT NULL,
    player TEXT NOT NULL,
    kind TEXT NOT NULL,
    message TEXT NOT NULL,
    stored_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- Under a budget, a call's worst case is held here until its true cost is known. What is left still counts as spent.
CREATE TABLE holds (
    call TEXT PRIMARY KEY,
    usd REAL NOT NULL
);
