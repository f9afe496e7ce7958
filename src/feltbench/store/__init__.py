"""A run is one SQLite file, to which facts are only added."""
