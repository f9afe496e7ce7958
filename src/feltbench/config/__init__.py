"""These modules lay flags over a config file, and make the plan of what a run is to play."""
