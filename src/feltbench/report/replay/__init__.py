"""These modules turn a match into the data that its replay reads."""
