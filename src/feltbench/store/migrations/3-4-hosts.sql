-- A gateway such as OpenRouter names the host that ran the model.

ALTER TABLE attempts ADD COLUMN host TEXT;
ALTER TABLE spares ADD COLUMN host TEXT;
