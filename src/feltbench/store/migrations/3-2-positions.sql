-- Format 2 kept a question with its key, and named its matches by both. This parts them, and renames those matches.
-- It changes only rows of format 2, so `repair` can run it on what it salvages. __init__.py has the functions.

CREATE TEMP TABLE parted AS
SELECT rowid AS stored, id AS old, setup, seed, format_2_question(id, body, 'id') AS new FROM questions;
DELETE FROM parted WHERE new IS NULL;

INSERT OR IGNORE INTO keys
SELECT parted.seed, new, 1, format_2_question(id, body, 'digest'), format_2_question(id, body, 'key')
FROM parted JOIN questions ON questions.rowid = stored ORDER BY stored;

-- A batch line or a fault can name a match that was never stored, so every player's match on every question is listed.
CREATE TEMP TABLE renamed (old TEXT PRIMARY KEY, new TEXT UNIQUE);
INSERT OR IGNORE INTO renamed
SELECT format_2_match(setups.setup, seed, key, old), format_2_match(setups.setup, seed, key, new)
FROM parted JOIN players JOIN (SELECT setup FROM questions UNION SELECT setup FROM plans) AS setups
WHERE parted.setup IN (setups.setup, '')
ORDER BY format_2_match(setups.setup, seed, key, old) NOT IN (SELECT id FROM matches), stored;

-- What an answer is called and what it is worth come from the key, so they leave the facts.
UPDATE steps SET events = json_array(json_array('answer', json_object('move', json(move)), NULL))
WHERE json_valid(move) AND match_id IN (SELECT id FROM matches WHERE question IN (SELECT old FROM parted));
UPDATE results SET payoffs = '[0.0]', data = '{}'
WHERE match_id IN (SELECT id FROM matches WHERE question IN (SELECT old FROM parted));

CREATE INDEX temp.parted_by_old ON parted (old);
UPDATE matches SET question = (SELECT new FROM parted WHERE old = question) WHERE question IN (SELECT old FROM parted);
UPDATE OR REPLACE questions SET id = format_2_question(id, body, 'id'), body = format_2_question(id, body, 'position')
WHERE rowid IN (SELECT stored FROM parted);

UPDATE matches SET id = new FROM renamed WHERE id = old;
UPDATE steps SET match_id = new FROM renamed WHERE match_id = old;
UPDATE attempts SET match_id = new FROM renamed WHERE match_id = old;
UPDATE rejections SET match_id = new FROM renamed WHERE match_id = old;
UPDATE results SET match_id = new FROM renamed WHERE match_id = old;
UPDATE grades SET match_id = new FROM renamed WHERE match_id = old;
UPDATE scores SET match_id = new FROM renamed WHERE match_id = old;
UPDATE reviews SET match_id = new FROM renamed WHERE match_id = old;
UPDATE spares SET match_id = new FROM renamed WHERE match_id = old;
UPDATE faults SET match_id = new FROM renamed WHERE match_id = old;
UPDATE batch_lines SET match_id = new FROM renamed WHERE match_id = old;
UPDATE holds SET call = new || substr(call, 21) FROM renamed WHERE substr(call, 1, 20) = old;

DROP TABLE parted;
DROP TABLE renamed;
