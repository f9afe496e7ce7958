"""These modules turn a plan into stored matches, within its limits and budget, here or on a cluster."""
