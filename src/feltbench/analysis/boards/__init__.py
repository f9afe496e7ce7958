"""These modules sort a run's matches into boards, and rank the players on each."""
