"""What a run is asked to play: a config file, flags laid over it, and the plan that results."""
