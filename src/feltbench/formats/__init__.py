"""These modules import files into a run, and export a run to files."""
