"""These modules put the game into words and pictures."""
