-- A decision's calls are numbered from 0. A call need not be a retry: it may follow a tool's result.
ALTER TABLE attempts RENAME COLUMN attempt TO call;
ALTER TABLE rejections RENAME COLUMN attempt TO call;
ALTER TABLE spares RENAME COLUMN attempt TO call;

-- In the column messages, a message that is not plain text is [role, hash of its parts as JSON, "parts"].
ALTER TABLE attempts ADD COLUMN tool_calls TEXT; -- hash in texts of the reply's tool calls as JSON, if it made any
ALTER TABLE spares ADD COLUMN tool_calls TEXT;

-- A line answers one call of its match. Its batch lists it too, so that `repair` can rebuild either from the other.
ALTER TABLE batch_lines ADD COLUMN call INTEGER;
ALTER TABLE batches ADD COLUMN calls BLOB; -- packed [[match_id, call, usd], ...], in the order of the lines
UPDATE batch_lines SET call = (SELECT count(*) FROM attempts WHERE match_id = batch_lines.match_id)
    + (SELECT count(*) FROM spares WHERE match_id = batch_lines.match_id);

-- Calls in a batch now stand at the listed batch price, so the next resume prices every reply again.
DELETE FROM prices;

-- Every request that an answer sheet has had. It is open while batch_lines has its label and number, and no reply is here.
CREATE TABLE sheet_lines (
    id TEXT PRIMARY KEY,
    sheet TEXT NOT NULL,
    label TEXT NOT NULL, -- in batches
    number INTEGER NOT NULL,
    request BLOB NOT NULL, -- packed
    reply BLOB -- packed: the line of the replies file
);
