"""Files in and out of a run."""
