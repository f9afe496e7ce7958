-- Format 3 names the version of everything that a match was played under.

ALTER TABLE matches RENAME COLUMN edition TO request_version;
