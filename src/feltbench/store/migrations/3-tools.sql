-- What the tool gave for each call that a reply made. It is committed before the model is told.
CREATE TABLE tool_results (
    match_id TEXT NOT NULL,
    step INTEGER NOT NULL,
    call INTEGER NOT NULL, -- in attempts
    place INTEGER NOT NULL, -- among the reply's tool calls
    call_id TEXT NOT NULL,
    is_error INTEGER NOT NULL,
    result TEXT NOT NULL, -- hash in texts
    PRIMARY KEY (match_id, step, call, place)
);
