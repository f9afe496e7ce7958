"""These modules value moves and score matches."""
