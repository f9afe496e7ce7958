"""These modules seat models, bots, people and Python functions."""
