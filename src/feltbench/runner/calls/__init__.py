"""These modules admit, retry and store the calls to players."""
