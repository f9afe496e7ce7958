-- Format 2: results apart from their grades, editions, exams, and what a provider says of each reply.

ALTER TABLE matches ADD COLUMN edition INTEGER NOT NULL DEFAULT 1;
ALTER TABLE matches ADD COLUMN question TEXT; -- id in questions

ALTER TABLE attempts ADD COLUMN served_model TEXT;
ALTER TABLE attempts ADD COLUMN response_id TEXT;
ALTER TABLE attempts ADD COLUMN finish_reason TEXT;
ALTER TABLE attempts ADD COLUMN billed_usd REAL;
ALTER TABLE attempts ADD COLUMN refusal TEXT;
ALTER TABLE attempts ADD COLUMN reader_version INTEGER NOT NULL DEFAULT 1;

-- The price at which each player's attempts stand.
CREATE TABLE prices (
    player TEXT PRIMARY KEY,
    name TEXT NOT NULL
);

-- Written before a batch is submitted, so that a crash leaves a way to find it.
CREATE TABLE batches (
    label TEXT PRIMARY KEY,
    player TEXT NOT NULL,
    lines INTEGER NOT NULL,
    sent TEXT NOT NULL,
    begun_at REAL NOT NULL, -- Unix time
    provider_id TEXT
);

-- The lines that await collection. One goes when its match's reply or fault is stored.
CREATE TABLE batch_lines (
    match_id TEXT PRIMARY KEY,
    label TEXT NOT NULL, -- in batches
    number INTEGER NOT NULL,
    usd REAL NOT NULL -- the most that it can cost
);

CREATE TABLE questions (
    id TEXT NOT NULL,
    setup TEXT NOT NULL,
    seed TEXT NOT NULL,
    place INTEGER NOT NULL,
    body BLOB NOT NULL, -- packed
    PRIMARY KEY (id, setup, seed, place)
);

-- How many matches each player was last asked to play, so that those never started can be counted.
CREATE TABLE plans (
    setup TEXT NOT NULL,
    player TEXT NOT NULL,
    game TEXT NOT NULL,
    title TEXT NOT NULL,
    matches INTEGER NOT NULL,
    players_per_match INTEGER NOT NULL,
    PRIMARY KEY (setup, player)
);

-- Grades, scores and reviews are derived from the facts, and kept by the version of what made them.
CREATE TABLE grades (
    match_id TEXT NOT NULL,
    version INTEGER NOT NULL,
    grades BLOB NOT NULL, -- packed
    PRIMARY KEY (match_id, version)
);
INSERT INTO grades SELECT match_id, scoring_version, grades FROM results ORDER BY rowid;

ALTER TABLE scores RENAME TO old_scores;
CREATE TABLE scores (
    match_id TEXT NOT NULL,
    version INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    score REAL NOT NULL,
    raw REAL NOT NULL,
    weight REAL NOT NULL,
    counts TEXT NOT NULL, -- {kind of decision: [decisions, fallbacks or null]}
    tallies TEXT NOT NULL,
    detail BLOB NOT NULL, -- packed
    PRIMARY KEY (match_id, version, seat)
);
INSERT INTO scores
SELECT match_id, scoring_version, seat, score, raw, weight, (
    SELECT json_group_object(kind, json_array(asked, fell_back)) FROM (
        SELECT kind, count(*) AS asked, CASE WHEN count(fallback) = count(*) THEN sum(fallback) END AS fell_back
        FROM steps WHERE steps.match_id = old_scores.match_id AND steps.seat = old_scores.seat GROUP BY kind
    )
), tallies, detail
FROM old_scores JOIN results USING (match_id) ORDER BY old_scores.rowid;
DROP TABLE old_scores;

CREATE TABLE reviews (
    match_id TEXT NOT NULL,
    version INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    tallies TEXT NOT NULL,
    grades BLOB NOT NULL, -- packed
    chances BLOB NOT NULL, -- packed
    PRIMARY KEY (match_id, version, seat)
);

ALTER TABLE results RENAME TO old_results;
CREATE TABLE results (
    match_id TEXT PRIMARY KEY,
    payoffs TEXT NOT NULL,
    data TEXT NOT NULL
);
INSERT INTO results SELECT match_id, payoffs, data FROM old_results ORDER BY rowid;
DROP TABLE old_results;

-- Replies that `repair` saved from matches that it could not keep whole. Each answers its prompt if that is asked again.
-- Until then, its cost is in holds.
CREATE TABLE spares AS SELECT * FROM attempts WHERE false;
CREATE UNIQUE INDEX spare_of_attempt ON spares (match_id, step, attempt);
CREATE TRIGGER spare_spent AFTER INSERT ON attempts BEGIN
    DELETE FROM spares WHERE (match_id, step, attempt) = (NEW.match_id, NEW.step, NEW.attempt);
    DELETE FROM holds WHERE call = printf('%s %d %d %s', NEW.match_id, NEW.step, NEW.attempt, NEW.messages);
END;
