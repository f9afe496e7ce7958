"""These modules check a run's cost and players before it is played, and its facts afterwards."""
