"""These are other ways to tell a model what `prompt` and `rulebook` do. They carry the same facts."""
