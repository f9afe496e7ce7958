"""These modules hold the scripted bots."""
