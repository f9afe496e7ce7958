-- A sitting is a player's work on one setup. It stays open through pauses, until a command has played all that it asked for.
CREATE TABLE sittings (
    setup TEXT NOT NULL,
    player TEXT NOT NULL,
    state TEXT NOT NULL, -- open, ended or withdrawn
    longest INTEGER NOT NULL, -- the most matches that an earlier sitting was planned to have, and ended with
    PRIMARY KEY (setup, player)
);
INSERT INTO sittings SELECT setup, player, 'open', 0 FROM plans
WHERE EXISTS (SELECT id FROM matches EXCEPT SELECT match_id FROM results);

-- Matches that a later sitting took from the store, rather than asking the player again. A gate does not count them.
CREATE TABLE reused (
    match_id TEXT NOT NULL,
    player TEXT NOT NULL,
    PRIMARY KEY (match_id, player)
);

-- Unfinished matches that nobody waits for. One that was withdrawn, and not merely left out of a shorter plan, is a gap.
CREATE TABLE set_aside (
    match_id TEXT PRIMARY KEY,
    withdrawn INTEGER NOT NULL
);
