"""These modules save what can still be read of a damaged database."""
