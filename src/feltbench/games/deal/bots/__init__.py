"""These modules hold the bots, and the moves that they choose among."""
