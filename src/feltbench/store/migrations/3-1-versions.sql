-- Format 3 names the version of everything that a match was played under.

ALTER TABLE matches RENAME COLUMN edition TO request_version;
ALTER TABLE matches ADD COLUMN bot_versions TEXT NOT NULL DEFAULT '{}'; -- of the seated bots that are past version 1
ALTER TABLE matches ADD COLUMN sample INTEGER NOT NULL DEFAULT 0;
ALTER TABLE matches ADD COLUMN release TEXT; -- null before 2.0

-- A question is its position. What its answers are worth is derived, and kept by the grader's version.
CREATE TABLE keys (
    seed TEXT NOT NULL,
    question TEXT NOT NULL, -- id in questions
    version INTEGER NOT NULL,
    digest TEXT NOT NULL,
    body BLOB NOT NULL, -- packed
    PRIMARY KEY (seed, question, version)
);
